#pragma once

#include "cuda_api.h"
#include "weft/support/error.h"

/// NVIDIA's library, opened at run time. `call::cuInit(0)` throws if it fails, and
/// `call::cuInit.attempt(0)` returns the result.
namespace weft::cuda {

/// Finds every function and starts CUDA, or throws a sentence that says why it cannot.
void openLibrary();

/// An error that names the function and its result.
Error failure(const char *function, CUresult result);

/// True in a child of the process that started CUDA, where no call may be made.
bool isForkedChild();

template <class Signature> struct EntryPoint;
template <class... Parameters> struct EntryPoint<CUresult(Parameters...)> {
  void operator()(Parameters... arguments) const { check(attempt(arguments...)); }
  CUresult attempt(Parameters... arguments) const {
    return isForkedChild() ? CUDA_ERROR_NOT_INITIALIZED : address(arguments...);
  }
  void check(CUresult result) const {
    if (result != CUDA_SUCCESS) throw failure(name, result);
  }

  const char *name;
  CUresult (*address)(Parameters...) = nullptr;
};

namespace call {
#define WEFT_DECLARE(name, version, parameters) inline EntryPoint<CUresult parameters> name{#name};
WEFT_CUDA_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
} // namespace call

} // namespace weft::cuda
