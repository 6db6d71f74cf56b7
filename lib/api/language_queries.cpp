#include "api/language_queries.h"

#include "api/versions.h"
#include "runtime/plugins.h"
#include "weft/driver/features.h"
#include "weft/support/newer_opencl.h"

namespace weft {
namespace {

constexpr cl_bitfield floatLoadStore = CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT,
                      floatAdd = CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT,
                      floatMinMax = CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT;
constexpr unsigned localAtomicsShift = 16;

cl_bitfield ifHas(const Target &target, std::string_view name, cl_bitfield bits) {
  const auto *feature = std::ranges::find(languageFeatures, name, &Feature::name);
  return feature != languageFeatures.end() && feature->isOn(target) ? bits : 0;
}

cl_device_atomic_capabilities atomicCapabilities(const Target &target) {
  return CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
         ifHas(target, "__opencl_c_atomic_order_acq_rel", CL_DEVICE_ATOMIC_ORDER_ACQ_REL) |
         ifHas(target, "__opencl_c_atomic_order_seq_cst", CL_DEVICE_ATOMIC_ORDER_SEQ_CST) |
         ifHas(target, "__opencl_c_atomic_scope_device", CL_DEVICE_ATOMIC_SCOPE_DEVICE) |
         ifHas(target, "__opencl_c_atomic_scope_all_devices", CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
}

cl_bitfield floatAtomicCapabilities(const Target &target, unsigned bits) {
  const auto in = [&](std::string_view space) {
    const std::string prefix = fmt::format("__opencl_c_ext_fp{}_{}_atomic_", bits, space);
    // Loads and stores of floats and doubles are part of the core language.
    return (bits > 16 ? floatLoadStore : ifHas(target, prefix + "load_store", floatLoadStore)) |
           ifHas(target, prefix + "add", floatAdd) | ifHas(target, prefix + "min_max", floatMinMax);
  };
  return in("global") | in("local") << localAtomicsShift;
}

NameVersions languageVersions() {
  NameVersions list;
  for (const cl_version version :
       {CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0),
        CL_MAKE_VERSION(3, 0, 0), CL_MAKE_VERSION(3, 1, 0)})
    if (version <= openclVersion()) list.push_back(nameVersion("OpenCL C", version));
  return list;
}

NameVersions optionalFeatures(const Target &target) {
  NameVersions list;
  for (const Feature &feature : languageFeatures)
    if (!feature.isExtension() && feature.isOn(target))
      list.push_back(nameVersion(feature.name, feature.version));
  return list;
}

NameVersions spirvVersions() {
  NameVersions list;
  for (cl_uint minor = 0; readsSpirv() && minor <= spirv::lastMinorVersion; ++minor)
    list.push_back(nameVersion("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  return list;
}

std::string spirvVersionsText() {
  std::string text;
  for (const cl_name_version &entry : spirvVersions())
    text += fmt::format("{}SPIR-V_1.{}", text.empty() ? "" : " ", CL_VERSION_MINOR(entry.version));
  return text;
}

bool replyForSpirv(const Target &target, cl_device_info name, const InfoReply &reply) {
  switch (name) {
  case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR: reply(spirv::instructionSets); break;
  case CL_DEVICE_SPIRV_EXTENSIONS_KHR: reply(spirv::extensions); break;
  case CL_DEVICE_SPIRV_CAPABILITIES_KHR: {
    std::vector<cl_uint> numbers;
    for (const spirv::Capability &capability : spirv::capabilities)
      if (!capability.needs || target.*capability.needs) numbers.push_back(capability.number);
    reply(numbers);
    break;
  }
  default: return false;
  }
  return true;
}

} // namespace

bool replyForLanguage(const Target &target, cl_device_info name, const InfoReply &reply) {
  switch (name) {
  // Later versions of OpenCL C are not supersets of 1.2, so only the list may name them.
  case CL_DEVICE_OPENCL_C_VERSION: reply("OpenCL C 1.2 Weft"); break;
  case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: reply(cl_version{CL_MAKE_VERSION(1, 2, 0)}); break;
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS: reply(languageVersions()); break;
  case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: // That of -cl-std=CLC++.
    reply(cl_version{CL_MAKE_VERSION(1, 0, 0)});
    break;
  case CL_DEVICE_OPENCL_C_FEATURES: reply(optionalFeatures(target)); break;
  case CL_DEVICE_IL_VERSION: reply(spirvVersionsText()); break;
  case CL_DEVICE_ILS_WITH_VERSION: reply(spirvVersions()); break;
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: reply(cl_bool{CL_TRUE}); break;
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    reply(cl_bool(ifHas(target, "__opencl_c_generic_address_space", CL_TRUE)));
    break;
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
    reply(size_t{ifHas(target, "__opencl_c_program_scope_global_variables", maxVariableBytes)});
    break;
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: reply(atomicCapabilities(target)); break;
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    reply(atomicCapabilities(target) | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
          CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    break;
  case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: reply(floatAtomicCapabilities(target, 16)); break;
  case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
    reply(floatAtomicCapabilities(target, 32));
    break;
  case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
    reply(target.hasDoubles ? floatAtomicCapabilities(target, 64) : 0);
    break;
  default: return readsSpirv() && replyForSpirv(target, name, reply);
  }
  return true;
}

} // namespace weft
