#pragma once

#include "runtime/context.h"
#include "weft/abi/images.h"

namespace weft {

/// A kernel copies a sampler's state when the argument is set, so nothing else ever holds one.
class Sampler : public Object<_cl_sampler> {
public:
  static constexpr std::string_view noun = "sampler";

  Sampler(Context &context, SamplerState state, std::vector<cl_sampler_properties> properties)
      : context_(context), state_(state), properties_(std::move(properties)) {}

  Context &context() const { return *context_; }
  SamplerState state() const { return state_; }
  const std::vector<cl_sampler_properties> &properties() const { return properties_; }

private:
  Ref<Context> context_;
  SamplerState state_;
  std::vector<cl_sampler_properties> properties_;
};

} // namespace weft
