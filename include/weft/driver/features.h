#pragma once

#include "weft/driver/target.h"

#include <CL/cl.h>

#include <array>
#include <string_view>

namespace weft {

/// An extension, or an optional feature of OpenCL C.
struct Feature {
  std::string_view name;
  cl_version version;
  bool Target::*needs = nullptr; ///< The optional part of OpenCL that it belongs to, if any.
  bool needsSpirv = false;       ///< It is listed only if the SPIR-V helper is installed.

  /// Extensions are listed in CL_DEVICE_EXTENSIONS, the others in CL_DEVICE_OPENCL_C_FEATURES.
  constexpr bool isExtension() const { return name.starts_with("cl_"); }
  bool isOn(const Target &target) const { return !needs || target.*needs; }
  /// Features are for OpenCL C 3.0, unless they are parts of an extension that works without it.
  constexpr bool isInOpenClC1() const {
    return isExtension() || name.starts_with("__opencl_c_integer_dot_product");
  }
};

/// CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE.
inline constexpr size_t maxVariableBytes = size_t{256} << 20;

/// Extensions of the API alone, for which kernels have no macro.
inline constexpr auto apiExtensions = std::to_array<Feature>({
    {"cl_khr_command_buffer", CL_MAKE_VERSION(0, 9, 8)},
    {"cl_khr_create_command_queue", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_device_uuid", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_extended_versioning", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_icd", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_suggested_local_work_size", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_pci_bus_info", CL_MAKE_VERSION(1, 0, 0), &Target::isNvidiaCard},
    {"cl_nv_device_attribute_query", CL_MAKE_VERSION(1, 0, 0), &Target::isNvidiaCard},
    {"cl_khr_image2d_from_buffer", CL_MAKE_VERSION(1, 0, 0), &Target::hasImages},
    {"cl_ext_buffer_device_address", CL_MAKE_VERSION(1, 0, 2)},
    {"cl_ext_cxx_for_opencl", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_intel_unified_shared_memory", CL_MAKE_VERSION(1, 2, 0)},
    {"cl_khr_il_program", CL_MAKE_VERSION(1, 0, 0), {}, true},
    {"cl_khr_spirv_linkonce_odr", CL_MAKE_VERSION(1, 0, 0), {}, true},
    {"cl_khr_spirv_no_integer_wrap_decoration", CL_MAKE_VERSION(1, 0, 0), {}, true},
    {"cl_khr_spirv_queries", CL_MAKE_VERSION(1, 0, 0), {}, true},
});

/// The source of both the kernels' feature macros and the device queries, so that they agree.
inline constexpr auto languageFeatures = std::to_array<Feature>({
    {"cl_khr_byte_addressable_store", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_3d_image_writes", CL_MAKE_VERSION(1, 0, 0), &Target::hasImages},
    {"cl_khr_depth_images", CL_MAKE_VERSION(1, 0, 0), &Target::hasImages},
    {"cl_khr_srgb_image_writes", CL_MAKE_VERSION(1, 0, 0), &Target::hasImages},
    {"__opencl_c_images", CL_MAKE_VERSION(3, 0, 0), &Target::hasImages},
    {"__opencl_c_3d_image_writes", CL_MAKE_VERSION(3, 0, 0), &Target::hasImages},
    {"__opencl_c_read_write_images", CL_MAKE_VERSION(3, 0, 0), &Target::hasImages},
    {"cl_khr_expect_assume", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_extended_bit_ops", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_integer_dot_product", CL_MAKE_VERSION(2, 0, 0)},
    {"__opencl_c_integer_dot_product_input_4x8bit", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", CL_MAKE_VERSION(3, 0, 0)},
    {"cl_khr_fp16", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_fp64", CL_MAKE_VERSION(1, 0, 0), &Target::hasDoubles},
    {"cl_khr_subgroup_ballot", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_subgroup_clustered_reduce", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_subgroup_extended_types", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_subgroup_non_uniform_arithmetic", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_subgroup_non_uniform_vote", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_subgroup_rotate", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_subgroup_shuffle", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_subgroup_shuffle_relative", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_nv_compiler_options", CL_MAKE_VERSION(1, 0, 0), &Target::isNvidiaCard},
    {"cl_nv_pragma_unroll", CL_MAKE_VERSION(1, 0, 0), &Target::isNvidiaCard},
    {"cl_intel_required_subgroup_size", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_intel_subgroups", CL_MAKE_VERSION(1, 0, 0), &Target::hasIntelSubGroups},
    {"cl_intel_subgroups_char", CL_MAKE_VERSION(1, 0, 0), &Target::hasIntelSubGroups},
    {"cl_intel_subgroups_long", CL_MAKE_VERSION(1, 0, 0), &Target::hasIntelSubGroups},
    {"cl_intel_subgroups_short", CL_MAKE_VERSION(1, 0, 0), &Target::hasIntelSubGroups},
    {"cl_khr_global_int32_base_atomics", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_global_int32_extended_atomics", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_local_int32_base_atomics", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_local_int32_extended_atomics", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_int64_base_atomics", CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_int64_extended_atomics", CL_MAKE_VERSION(1, 0, 0)},
    {"__opencl_c_atomic_order_acq_rel", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_atomic_order_seq_cst", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_atomic_scope_device", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_atomic_scope_all_devices", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_generic_address_space", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_program_scope_global_variables", CL_MAKE_VERSION(3, 0, 0)},
    {"cl_ext_float_atomics", CL_MAKE_VERSION(1, 0, 0)},
    {"__opencl_c_ext_fp16_global_atomic_load_store", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp16_global_atomic_add", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp16_global_atomic_min_max", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp16_local_atomic_load_store", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp16_local_atomic_add", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp16_local_atomic_min_max", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp32_global_atomic_add", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp32_global_atomic_min_max", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp32_local_atomic_add", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp32_local_atomic_min_max", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_ext_fp64_global_atomic_add", CL_MAKE_VERSION(3, 0, 0), &Target::hasDoubles},
    {"__opencl_c_ext_fp64_global_atomic_min_max", CL_MAKE_VERSION(3, 0, 0), &Target::hasDoubles},
    {"__opencl_c_ext_fp64_local_atomic_add", CL_MAKE_VERSION(3, 0, 0), &Target::hasDoubles},
    {"__opencl_c_ext_fp64_local_atomic_min_max", CL_MAKE_VERSION(3, 0, 0), &Target::hasDoubles},
    {"__opencl_c_fp64", CL_MAKE_VERSION(3, 0, 0), &Target::hasDoubles},
    {"__opencl_c_int64", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_subgroups", CL_MAKE_VERSION(3, 0, 0)},
    {"__opencl_c_work_group_collective_functions", CL_MAKE_VERSION(3, 0, 0)},
});

} // namespace weft
