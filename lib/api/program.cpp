#include "runtime/program.h"
#include "api/entry.h"
#include "runtime/plugins.h"
#include "weft/support/source_text.h"

using namespace weft;

namespace {

using Notify = void(CL_CALLBACK *)(cl_program, void *);

/// The devices that a call names, or all of those of `owner`, a context or a program.
template <class Owner>
Program::Devices devicesOf(const Owner &owner, cl_uint count, const cl_device_id *handles) {
  const auto list = listOf(count, handles, "device_list");
  if (list.empty()) return owner.devices();
  return distinctDevices(list,
                         [&](cl_device_id handle) -> Device & { return owner.device(handle); });
}

void requireSpirv() {
  if (readsSpirv()) return;
  throw Error(CL_INVALID_OPERATION,
              "Weft reads no SPIR-V without lib/weft/{}, which is not installed",
              spirv::helperProgram);
}

std::string orEmpty(const char *options) { return options ? options : ""; }

/// What is left to do once a build has ended, whether or not it has succeeded. The callback comes
/// last of all, since it may release the program.
class Conclusion {
public:
  Conclusion(Notify notify, void *data) : notify_(notify), data_(data) {}
  Conclusion(const Conclusion &) = delete;
  ~Conclusion() noexcept(false) {
    if (notify_ && program_) notify_(program_, data_);
  }

  void operator()(Program &program, const std::optional<Error> &failure) {
    program_ = program.handle();
    if (failure) throw Error(*failure);
  }

private:
  Notify notify_;
  void *data_;
  cl_program program_ = nullptr;
};

std::vector<std::string> binariesOf(const Program &program) {
  std::vector<std::string> binaries;
  for (const Device *device : program.devices()) {
    const auto module = program.buildOf(*device).module;
    binaries.push_back(module ? module->binary() : "");
  }
  return binaries;
}

std::vector<size_t> binarySizes(const Program &program) {
  std::vector<size_t> sizes;
  for (const std::string &binary : binariesOf(program)) sizes.push_back(binary.size());
  return sizes;
}

/// The application passes a pointer for each device, or null for a binary that it does not want.
void replyWithBinaries(const Program &program, const InfoReply &reply) {
  auto **next = static_cast<char **>(reply.reserve(program.devices().size() * sizeof(char *)));
  if (!next) return;
  for (const std::string &binary : binariesOf(program))
    if (char *to = *next++) binary.copy(to, binary.size());
}

std::string kernelNames(const Module &module) {
  std::string names;
  for (const KernelInfo &kernel : module.listedKernels())
    names.append(names.empty() ? "" : ";") += kernel.name;
  return names;
}

} // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    nonEmptyListOf(count, strings, "strings");
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      const char *text = required(strings[i], "one of the strings");
      const std::string_view string =
          lengths && lengths[i] ? std::string_view(text, lengths[i]) : text;
      // Applications often count the terminator, or a whole buffer, in the length. Wide text stays
      // whole, so that the build can name its encoding.
      source += wideEncodingOf(string) ? string : untilNul(string);
    }
    return make<Program>(context, std::move(source))->retain();
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void *il, size_t length,
                                 cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    requireSpirv();
    const std::string_view bytes(static_cast<const char *>(required(il, "il")), length);
    return make<Program>(context, compiler().readSpirv(bytes))->retain();
  });
}

cl_program clCreateProgramWithILKHR(cl_context context, const void *il, size_t length,
                                    cl_int *codeOut) {
  return clCreateProgramWithIL(context, il, length, codeOut);
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                          const void *value) {
  return guarded(handle, [&](Program &program) {
    requireSpirv();
    if (!program.spirv()) throw Error(CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    const auto &sizes = program.spirv()->constantSizes;
    if (!sizes.contains(id))
      throw Error(CL_INVALID_SPEC_ID, "the module has no specialisation constant {}", id);
    if (size != sizes.at(id))
      throw Error(CL_INVALID_VALUE, "specialisation constant {} has {} bytes, but spec_size is {}",
                  id, sizes.at(id), size);
    uint64_t bits = 0;
    std::memcpy(&bits, required(value, "spec_value"), size);
    program.specialise(id, bits);
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    Program::Devices distinct = devicesOf(context, count, required(devices, "device_list"));
    required(lengths, "lengths");
    required(binaries, "binaries");
    Program::Binaries modules;
    std::optional<Error> failure;
    for (cl_uint i = 0; i < count; ++i) {
      cl_int status = CL_SUCCESS;
      try {
        if (!binaries[i] || lengths[i] == 0) throw Error(CL_INVALID_VALUE, "binary {} is empty", i);
        modules[&Device::from(devices[i])] =
            compiler().open({reinterpret_cast<const char *>(binaries[i]), lengths[i]});
      } catch (const Error &error) {
        status = error.code();
        if (!failure) failure = error;
      }
      if (statuses) statuses[i] = status;
    }
    if (failure) throw Error(*failure);
    return make<Program>(context, std::move(distinct), std::move(modules))->retain();
  });
}

cl_int clRetainProgram(cl_program handle) {
  return guarded(handle, [](Program &program) { program.retain(); });
}

cl_int clReleaseProgram(cl_program handle) {
  return guarded(handle, [](Program &program) { program.release(); });
}

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id *deviceList,
                      const char *options, Notify notify, void *data) {
  Conclusion conclude(notify, data);
  return guarded(handle, [&](Program &program) {
    const Program::Devices devices = devicesOf(program, deviceCount, deviceList);
    checkCallback(notify, data);
    const std::optional<Error> failure = program.build(devices, orEmpty(options));
    program.describesArguments =
        !options || !program.source() || std::strstr(options, "-cl-kernel-arg-info");
    conclude(program, failure);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id *deviceList,
                        const char *options, cl_uint headerCount, const cl_program *headerPrograms,
                        const char **headerNames, Notify notify, void *data) {
  Conclusion conclude(notify, data);
  return guarded(handle, [&](Program &program) {
    const Program::Devices devices = devicesOf(program, deviceCount, deviceList);
    if (program.spirv()) {
      headerCount = 0; // The specification has them ignored.
    } else {
      listOf(headerCount, headerPrograms, "input_headers");
      listOf(headerCount, headerNames, "header_include_names");
    }
    checkCallback(notify, data);
    std::vector<SourceFile> headers;
    for (cl_uint i = 0; i < headerCount; ++i) {
      const std::string name = required(headerNames[i], "a header's name");
      const std::optional<std::string> &text =
          program.context().own(Program::from(headerPrograms[i])).source();
      if (!text) throw Error(CL_INVALID_OPERATION, "the program for '{}' has no source", name);
      // Of several headers with one name, the first is used.
      if (std::ranges::count(headers, name, &SourceFile::name) == 0)
        headers.push_back({name, *text});
    }
    conclude(program, program.compile(devices, orEmpty(options), headers));
  });
}

cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id *deviceList,
                         const char *options, cl_uint inputCount, const cl_program *inputList,
                         Notify notify, void *data, cl_int *codeOut) {
  Conclusion conclude(notify, data);
  cl_program result = nullptr;
  const cl_int code = guarded(handle, [&](Context &context) {
    Program::Devices devices = devicesOf(context, deviceCount, deviceList);
    checkCallback(notify, data);
    std::vector<Program *> inputs;
    for (cl_program input : nonEmptyListOf(inputCount, inputList, "input_programs"))
      inputs.push_back(&context.own(Program::from(input)));
    const Ref<Program> program = make<Program>(context, std::move(devices), Program::Binaries{});
    const std::optional<Error> failure = program->link(orEmpty(options), inputs);
    if (failure && failure->code() != CL_LINK_PROGRAM_FAILURE) throw Error(*failure);
    result = program->retain(); // After a failed link too, for its log.
    conclude(*program, failure);
  });
  give(codeOut, code);
  return result;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t size, void *value,
                        size_t *sizeOut) {
  return guarded(handle, [&](Program &program) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return reply(program.references());
    case CL_PROGRAM_CONTEXT: return reply(program.context().handle());
    case CL_PROGRAM_NUM_DEVICES: return reply(cl_uint(program.devices().size()));
    case CL_PROGRAM_DEVICES: return reply(handlesOf(program.devices()));
    case CL_PROGRAM_SOURCE: return reply(program.source().value_or(""));
    case CL_PROGRAM_IL:
      return reply(program.spirv() ? std::span(program.spirv()->bytes) : std::span<const char>());
    case CL_PROGRAM_BINARY_SIZES: return reply(binarySizes(program));
    case CL_PROGRAM_BINARIES: return replyWithBinaries(program, reply);
    case CL_PROGRAM_NUM_KERNELS: return reply(program.executableModule()->listedKernels().size());
    case CL_PROGRAM_KERNEL_NAMES: return reply(kernelNames(*program.executableModule()));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return reply(cl_bool{CL_FALSE});
    default: throw unknownQuery(name);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                             size_t size, void *value, size_t *sizeOut) {
  return guarded(handle, [&](Program &program) {
    const Program::Build build = program.buildOf(program.device(device));
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return reply(build.status);
    case CL_PROGRAM_BUILD_OPTIONS: return reply(build.options);
    case CL_PROGRAM_BUILD_LOG: return reply(build.log);
    case CL_PROGRAM_BINARY_TYPE:
      return reply(build.module ? build.module->type()
                                : cl_program_binary_type{CL_PROGRAM_BINARY_TYPE_NONE});
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return reply(build.variables ? build.module->variables()->bytes : 0);
    default: throw unknownQuery(name);
    }
  });
}
