#include "api/kernel.h"
#include "api/image.h"
#include "api/versions.h"

#include <CL/cl_ext.h>
#include <fmt/ranges.h>

using namespace weft;

namespace {

std::string attributesOf(const KernelInfo &info) {
  std::vector<std::string> all;
  if (info.requiredGroupSize)
    all.push_back(fmt::format("reqd_work_group_size({})", fmt::join(*info.requiredGroupSize, ",")));
  if (info.groupSizeHint)
    all.push_back(fmt::format("work_group_size_hint({})", fmt::join(*info.groupSizeHint, ",")));
  if (!info.vectorTypeHint.empty())
    all.push_back(fmt::format("vec_type_hint({})", info.vectorTypeHint));
  if (info.requiredSubGroupSize)
    all.push_back(fmt::format("intel_reqd_sub_group_size({})", *info.requiredSubGroupSize));
  return fmt::format("{}", fmt::join(all, " "));
}

} // namespace

cl_kernel clCreateKernel(cl_program handle, const char *name, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Program &program) {
    program.buildIfExecutable();
    return make<Kernel>(program, required(name, "kernel_name"))->retain();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel *kernelsOut,
                                cl_uint *countOut) {
  return guarded(handle, [&](Program &program) {
    program.buildIfExecutable();
    const auto module = program.executableModule();
    const size_t count = module->listedKernels().size();
    if (kernelsOut) {
      if (room < count)
        throw Error(CL_INVALID_VALUE, "the program has {} kernels, but num_kernels is {}", count,
                    room);
      std::vector<Ref<Kernel>> kernels;
      for (const KernelInfo &info : module->listedKernels())
        kernels.push_back(make<Kernel>(program, info.name));
      for (const Ref<Kernel> &kernel : kernels) *kernelsOut++ = kernel->retain();
    }
    give(countOut, count);
  });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int *codeOut) {
  return creating(handle, codeOut, [](Kernel &kernel) { return make<Kernel>(kernel)->retain(); });
}

cl_int clRetainKernel(cl_kernel handle) {
  return guarded(handle, [](Kernel &kernel) { kernel.retain(); });
}

cl_int clReleaseKernel(cl_kernel handle) {
  return guarded(handle, [](Kernel &kernel) { kernel.release(); });
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value) {
  return guarded(handle, [&](Kernel &kernel) {
    const ArgumentInfo &argument = kernel.declaration(index);
    const auto refuse = [&](cl_int code, std::string_view because) {
      return Error(code, "{} {}", kernel.describeArgument(index), because);
    };
    const auto checkSize = [&](size_t expected, std::string_view type) {
      if (size == expected) return;
      throw refuse(CL_INVALID_ARG_SIZE,
                   fmt::format("takes {} bytes ({}), but arg_size is {}", expected, type, size));
    };
    switch (argument.kind) {
    case ArgumentKind::Value:
      if (!value) throw refuse(CL_INVALID_ARG_VALUE, "takes a value, but arg_value is null");
      checkSize(argument.size, argument.typeName);
      return kernel.setValue(index, value);
    case ArgumentKind::Local:
      if (value) throw refuse(CL_INVALID_ARG_VALUE, "is local memory, so arg_value must be null");
      if (size == 0 && openclVersion() < CL_MAKE_VERSION(3, 1, 0))
        throw refuse(CL_INVALID_ARG_SIZE, "is local memory, but arg_size is 0");
      return kernel.setLocal(index, size);
    case ArgumentKind::Image:
      checkSize(sizeof(cl_mem), "cl_mem");
      return setImageArgument(kernel, index, value);
    case ArgumentKind::Sampler:
      checkSize(sizeof(cl_sampler), "cl_sampler");
      return setSamplerArgument(kernel, index, value);
    case ArgumentKind::Buffer: {
      checkSize(sizeof(cl_mem), "cl_mem");
      cl_mem buffer = nullptr;
      if (value) std::memcpy(static_cast<void *>(&buffer), value, sizeof(cl_mem));
      if (!buffer) return kernel.setBuffer(index, nullptr);
      if (!Buffer::isValid(buffer)) throw refuse(CL_INVALID_MEM_OBJECT, "takes a live buffer");
      if (&Buffer::from(buffer).context() != &kernel.context())
        throw refuse(CL_INVALID_CONTEXT, "is given a buffer of another context");
      if (Buffer::from(buffer).image())
        throw refuse(CL_INVALID_MEM_OBJECT, "takes a buffer, not an image");
      return kernel.setBuffer(index, &Buffer::from(buffer));
    }
    }
  });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t size, void *value,
                       size_t *sizeOut) {
  return guarded(handle, [&](Kernel &kernel) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return reply(kernel.info().name);
    case CL_KERNEL_NUM_ARGS: return reply(cl_uint(kernel.arguments().size()));
    case CL_KERNEL_REFERENCE_COUNT: return reply(kernel.references());
    case CL_KERNEL_CONTEXT: return reply(kernel.context().handle());
    case CL_KERNEL_PROGRAM: return reply(kernel.program().handle());
    case CL_KERNEL_ATTRIBUTES: return reply(attributesOf(kernel.info()));
    default: throw unknownQuery(name);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t size,
                          void *value, size_t *sizeOut) {
  return guarded(handle, [&](Kernel &kernel) {
    const ArgumentInfo &argument = kernel.declaration(index);
    if (!kernel.program().describesArguments)
      throw Error(CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                  "the program's build options do not include -cl-kernel-arg-info");
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return reply(argument.addressSpace);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return reply(argument.access);
    case CL_KERNEL_ARG_TYPE_NAME: return reply(argument.typeName);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return reply(argument.qualifiers);
    case CL_KERNEL_ARG_NAME: return reply(argument.name);
    default: throw unknownQuery(name);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id deviceHandle,
                                cl_kernel_work_group_info name, size_t size, void *value,
                                size_t *sizeOut) {
  return guarded(handle, [&](Kernel &kernel) {
    const Device &device = queriedDevice(kernel, deviceHandle);
    const auto code = kernel.codeFor(device);
    const KernelInfo &info = *code->info;
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: {
      // Applications launch with this answer, which must then suit a required size too.
      const size_t limit = code->kernel->maxGroupItems();
      const Size3 fixed = info.requiredGroupSize.value_or(Size3{limit, 1, 1});
      return reply(std::min(limit, fixed[0] * fixed[1] * fixed[2]));
    }
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return reply(info.requiredGroupSize.value_or(Size3{}));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return reply(device.properties().groupSizeMultiple);
    case CL_KERNEL_LOCAL_MEM_SIZE: return reply(cl_ulong{kernel.localBytes(info)});
    case CL_KERNEL_PRIVATE_MEM_SIZE: return reply(cl_ulong{info.privateBytes});
    // Zero would promise that nothing spills, which is not known before a launch.
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return reply(std::max<cl_ulong>(info.privateBytes, 1));
    case CL_KERNEL_GLOBAL_WORK_SIZE:
      throw Error(CL_INVALID_VALUE, "CL_KERNEL_GLOBAL_WORK_SIZE is only for built-in kernels");
    default: throw unknownQuery(name);
    }
  });
}
