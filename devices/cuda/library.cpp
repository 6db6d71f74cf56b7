#include "library.h"

#include <dlfcn.h>
#include <pthread.h>

namespace weft::cuda {
namespace {

bool forked = false;

/// Each function is asked for at the version of its signature, since later ones may differ.
void *find(GetProcAddress &getProcAddress, const char *name, int version) {
  void *address = nullptr;
  if (getProcAddress(name, &address, version, procAddressLegacyStream, nullptr) || !address)
    throw Error(CL_DEVICE_NOT_FOUND, "NVIDIA's driver lacks {}", name);
  return address;
}

bool isKernelFault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

} // namespace

void openLibrary() {
  void *library = dlopen(libraryName, RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Error(CL_DEVICE_NOT_FOUND, "cannot load NVIDIA's driver: {}", dlerror());
  auto *getProcAddress = reinterpret_cast<GetProcAddress *>(dlsym(library, getProcAddressSymbol));
  if (!getProcAddress)
    throw Error(CL_DEVICE_NOT_FOUND, "NVIDIA's driver is older than release 525 (CUDA 12.0)");

#define WEFT_FIND(name, version, parameters)                                                       \
  call::name.address =                                                                             \
      reinterpret_cast<decltype(call::name.address)>(find(*getProcAddress, #name, version));
  WEFT_CUDA_FUNCTIONS(WEFT_FIND)
#undef WEFT_FIND

  call::cuInit(0);
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

bool isForkedChild() { return forked; }

Error failure(const char *function, CUresult result) {
  if (forked)
    return {CL_OUT_OF_RESOURCES, "CUDA cannot be used in a child of the process that started it"};
  const char *name = nullptr, *text = nullptr;
  if (call::cuGetErrorName.attempt(result, &name) || call::cuGetErrorString.attempt(result, &text))
    return {CL_OUT_OF_RESOURCES, "{} failed with CUDA error {}", function, unsigned{result}};
  return {CL_OUT_OF_RESOURCES,
          "{} failed with {}: {}{}",
          function,
          name,
          text,
          isKernelFault(result) ? "; a kernel has faulted, and the card is lost to this process"
                                : ""};
}

} // namespace weft::cuda
