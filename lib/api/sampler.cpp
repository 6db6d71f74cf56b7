#include "runtime/sampler.h"
#include "api/image.h"

using namespace weft;

namespace {

bool checkNormalised(cl_ulong value) {
  if (value == CL_TRUE || value == CL_FALSE) return value;
  throw Error(CL_INVALID_VALUE, "normalized_coords is {}, not CL_TRUE or CL_FALSE", value);
}

cl_addressing_mode checkAddressing(cl_ulong value) {
  if (value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT) return value;
  throw Error(CL_INVALID_VALUE, "{} is not an addressing mode", nameOf(value));
}

cl_filter_mode checkFilter(cl_ulong value) {
  if (value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR) return value;
  throw Error(CL_INVALID_VALUE, "{} is not a filter mode", nameOf(value));
}

} // namespace

cl_sampler clCreateSampler(cl_context handle, cl_bool normalised, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    requireImages(context);
    const SamplerState state{checkNormalised(normalised), checkAddressing(addressing),
                             checkFilter(filter)};
    return make<Sampler>(context, state, std::vector<cl_sampler_properties>())->retain();
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties *list,
                                         cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    requireImages(context);
    SamplerState state{true, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    auto properties = readProperties(list, CL_INVALID_VALUE, [&](auto name, auto value) {
      switch (name) {
      case CL_SAMPLER_NORMALIZED_COORDS: state.normalised = checkNormalised(value); break;
      case CL_SAMPLER_ADDRESSING_MODE: state.addressing = checkAddressing(value); break;
      case CL_SAMPLER_FILTER_MODE: state.filter = checkFilter(value); break;
      default:
        throw Error(CL_INVALID_VALUE, "{} is no sampler property that Weft takes", nameOf(name));
      }
    });
    return make<Sampler>(context, state, std::move(properties))->retain();
  });
}

cl_int clRetainSampler(cl_sampler handle) {
  return guarded(handle, [](Sampler &sampler) { sampler.retain(); });
}

cl_int clReleaseSampler(cl_sampler handle) {
  return guarded(handle, [](Sampler &sampler) { sampler.release(); });
}

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t size, void *value,
                        size_t *sizeOut) {
  return guarded(handle, [&](Sampler &sampler) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return reply(sampler.references());
    case CL_SAMPLER_CONTEXT: return reply(sampler.context().handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return reply(cl_bool{sampler.state().normalised});
    case CL_SAMPLER_ADDRESSING_MODE: return reply(sampler.state().addressing);
    case CL_SAMPLER_FILTER_MODE: return reply(sampler.state().filter);
    case CL_SAMPLER_PROPERTIES: return reply(sampler.properties());
    default: throw unknownQuery(name);
    }
  });
}
