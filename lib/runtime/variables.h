#pragma once

#include "runtime/device.h"

namespace weft {

/// A built program's `global` variables on one device, which all its kernels share.
class Variables {
public:
  /// Allocates the block and gives it its first contents.
  Variables(const Device &device, const VariableBlock &block);

  driver::Address address() const { return address_; }

private:
  std::unique_ptr<driver::Memory> memory_;
  driver::Address address_;
};

/// Runs the constructors of the module's variables, if it has any, and waits for their end.
void construct(const Device &device, const Module &module, driver::Executable &executable,
               const Variables *variables);

} // namespace weft
