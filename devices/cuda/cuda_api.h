#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// The part of the CUDA Driver API that Weft uses, declared here so that building needs no toolkit.
/// Names are NVIDIA's. tests/cuda/api_test.cpp compares all of it with `cuda.h`, where there is
/// one.
namespace weft::cuda {

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = struct Context *;
using CUmodule = struct CodeModule *;
using CUfunction = struct Function *;
using CUstream = struct StreamHandle *;
using CUmemoryPool = struct PoolHandle *;
using CUevent = struct EventHandle *;
using CUgraph = struct GraphHandle *;
using CUgraphExec = struct GraphExecHandle *;

// clang-format off
#define WEFT_CUDA_RESULTS(X) \
  X(CUDA_SUCCESS, 0) \
  X(CUDA_ERROR_INVALID_VALUE, 1) \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X(CUDA_ERROR_NOT_INITIALIZED, 3) \
  X(CUDA_ERROR_DEINITIALIZED, 4) \
  X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46) \
  X(CUDA_ERROR_NO_DEVICE, 100) \
  X(CUDA_ERROR_INVALID_DEVICE, 101) \
  X(CUDA_ERROR_INVALID_CONTEXT, 201) \
  X(CUDA_ERROR_INVALID_PTX, 218) \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
  X(CUDA_ERROR_INVALID_HANDLE, 400) \
  X(CUDA_ERROR_NOT_FOUND, 500) \
  X(CUDA_ERROR_NOT_READY, 600) \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
  X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701) \
  X(CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
  X(CUDA_ERROR_HARDWARE_STACK_ERROR, 714) \
  X(CUDA_ERROR_LAUNCH_FAILED, 719) \
  X(CUDA_ERROR_NOT_PERMITTED, 800) \
  X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803) \
  X(CUDA_ERROR_UNKNOWN, 999)

#define WEFT_CUDA_DEVICE_ATTRIBUTES(X) \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2) \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3) \
  X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4) \
  X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
  X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6) \
  X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7) \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
  X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10) \
  X(CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11) \
  X(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12) \
  X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13) \
  X(CU_DEVICE_ATTRIBUTE_GPU_OVERLAP, 15) \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 17) \
  X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20) \
  X(CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 32) \
  X(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 33) \
  X(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34) \
  X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39) \
  X(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 40) \
  X(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41) \
  X(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 50) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89) \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
  X(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115)

#define WEFT_CUDA_FUNCTION_ATTRIBUTES(X) \
  X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
  X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
  X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3) \
  X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4) \
  X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)

#define WEFT_CUDA_JIT_OPTIONS(X) \
  X(CU_JIT_ERROR_LOG_BUFFER, 5) \
  X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
  X(CU_JIT_GENERATE_LINE_INFO, 13)

#define WEFT_CUDA_POOL_ATTRIBUTES(X) \
  X(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)

#define WEFT_CUDA_MEMORY_TYPES(X) \
  X(CU_MEMORYTYPE_HOST, 1) \
  X(CU_MEMORYTYPE_DEVICE, 2)

#define WEFT_CUDA_CAPTURE_MODES(X) \
  X(CU_STREAM_CAPTURE_MODE_GLOBAL, 0) \
  X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)

/// Flags, and values that `cuda.h` has as macros, which is why these have names of their own.
#define WEFT_CUDA_CONSTANTS(X) \
  X(computeModeProhibited, CU_COMPUTEMODE_PROHIBITED, 2) \
  X(streamNonBlocking, CU_STREAM_NON_BLOCKING, 1) \
  X(eventDisableTiming, CU_EVENT_DISABLE_TIMING, 2) \
  X(hostAllocPortable, CU_MEMHOSTALLOC_PORTABLE, 1) \
  X(hostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP, 2) \
  X(hostRegisterPortable, CU_MEMHOSTREGISTER_PORTABLE, 1) \
  X(allocationTypePinned, CU_MEM_ALLOCATION_TYPE_PINNED, 1) \
  X(locationTypeDevice, CU_MEM_LOCATION_TYPE_DEVICE, 1) \
  X(memAttachGlobal, CU_MEM_ATTACH_GLOBAL, 1) \
  X(procAddressLegacyStream, CU_GET_PROC_ADDRESS_LEGACY_STREAM, 1)

#define WEFT_ENUMERATOR(name, value) name = (value),
enum CUresult : unsigned { WEFT_CUDA_RESULTS(WEFT_ENUMERATOR) };
enum CUdevice_attribute : unsigned { WEFT_CUDA_DEVICE_ATTRIBUTES(WEFT_ENUMERATOR) };
enum CUfunction_attribute : unsigned { WEFT_CUDA_FUNCTION_ATTRIBUTES(WEFT_ENUMERATOR) };
enum CUjit_option : unsigned { WEFT_CUDA_JIT_OPTIONS(WEFT_ENUMERATOR) };
enum CUmemPool_attribute : unsigned { WEFT_CUDA_POOL_ATTRIBUTES(WEFT_ENUMERATOR) };
enum CUmemorytype : unsigned { WEFT_CUDA_MEMORY_TYPES(WEFT_ENUMERATOR) };
enum CUstreamCaptureMode : unsigned { WEFT_CUDA_CAPTURE_MODES(WEFT_ENUMERATOR) };
#undef WEFT_ENUMERATOR

#define WEFT_CONSTANT(name, original, value) inline constexpr unsigned name = (value);
WEFT_CUDA_CONSTANTS(WEFT_CONSTANT)
#undef WEFT_CONSTANT
// clang-format on

/// CU_DEVICE_CPU.
inline constexpr CUdevice hostDevice = -1;

struct CUuuid {
  std::array<char, 16> bytes;
};

struct CUmemPoolProps {
  unsigned allocType, handleTypes;
  struct {
    unsigned type;
    int id;
  } location;
  void *win32SecurityAttributes;
  std::array<unsigned char, 64> reserved;
};

struct CUDA_MEMCPY2D {
  size_t srcXInBytes, srcY;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  void *srcArray;
  size_t srcPitch;

  size_t dstXInBytes, dstY;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  void *dstArray;
  size_t dstPitch;

  size_t WidthInBytes, Height;
};

/// The one symbol that is looked up in the library, which has had it since CUDA 12.0. It finds the
/// others. `status` may be null.
inline constexpr const char *libraryName = "libcuda.so.1";
inline constexpr const char *getProcAddressSymbol = "cuGetProcAddress_v2";
using GetProcAddress = CUresult(const char *symbol, void **function, int version, uint64_t flags,
                                unsigned *status);

/// X(name, the CUDA version that gave it this signature, parameters). All return `CUresult`.
// clang-format off
#define WEFT_CUDA_FUNCTIONS(X) \
  X(cuGetErrorName, 6000, (CUresult error, const char **name)) \
  X(cuGetErrorString, 6000, (CUresult error, const char **text)) \
  X(cuInit, 2000, (unsigned flags)) \
  X(cuDriverGetVersion, 2020, (int *version)) \
  X(cuDeviceGetCount, 2000, (int *count)) \
  X(cuDeviceGet, 2000, (CUdevice *device, int ordinal)) \
  X(cuDeviceGetName, 2000, (char *name, int length, CUdevice device)) \
  X(cuDeviceGetUuid, 11040, (CUuuid *uuid, CUdevice device)) \
  X(cuDeviceGetAttribute, 2000, (int *value, CUdevice_attribute attribute, CUdevice device)) \
  X(cuDeviceTotalMem, 3020, (size_t *bytes, CUdevice device)) \
  X(cuDevicePrimaryCtxRetain, 7000, (CUcontext *context, CUdevice device)) \
  X(cuCtxPushCurrent, 4000, (CUcontext context)) \
  X(cuCtxPopCurrent, 4000, (CUcontext *context)) \
  X(cuThreadExchangeStreamCaptureMode, 10010, (CUstreamCaptureMode *mode)) \
  X(cuMemAlloc, 3020, (CUdeviceptr *address, size_t bytes)) \
  X(cuMemAllocManaged, 6000, (CUdeviceptr *address, size_t bytes, unsigned flags)) \
  X(cuMemPrefetchAsync, 8000, (CUdeviceptr start, size_t bytes, CUdevice to, CUstream stream)) \
  X(cuMemFree, 3020, (CUdeviceptr address)) \
  X(cuMemHostAlloc, 2020, (void **pointer, size_t bytes, unsigned flags)) \
  X(cuMemFreeHost, 2000, (void *pointer)) \
  X(cuMemHostRegister, 6050, (void *pointer, size_t bytes, unsigned flags)) \
  X(cuMemHostUnregister, 4000, (void *pointer)) \
  X(cuMemPoolCreate, 11020, (CUmemoryPool *pool, const CUmemPoolProps *properties)) \
  X(cuMemPoolSetAttribute, 11020, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value)) \
  X(cuMemPoolTrimTo, 11020, (CUmemoryPool pool, size_t bytesToKeep)) \
  X(cuMemAllocFromPoolAsync, 11020, (CUdeviceptr *address, size_t bytes, CUmemoryPool pool, \
                                     CUstream stream)) \
  X(cuMemFreeAsync, 11020, (CUdeviceptr address, CUstream stream)) \
  X(cuMemcpyHtoDAsync, 3020, (CUdeviceptr to, const void *from, size_t bytes, CUstream stream)) \
  X(cuMemcpyDtoHAsync, 3020, (void *to, CUdeviceptr from, size_t bytes, CUstream stream)) \
  X(cuMemcpyDtoDAsync, 3020, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)) \
  X(cuMemcpy2DAsync, 3020, (const CUDA_MEMCPY2D *copy, CUstream stream)) \
  X(cuMemsetD8Async, 3020, (CUdeviceptr to, unsigned char value, size_t count, CUstream stream)) \
  X(cuMemsetD16Async, 3020, (CUdeviceptr to, unsigned short value, size_t count, CUstream stream)) \
  X(cuMemsetD32Async, 3020, (CUdeviceptr to, unsigned value, size_t count, CUstream stream)) \
  X(cuModuleLoadDataEx, 2010, (CUmodule *module, const void *image, unsigned optionCount, \
                               CUjit_option *options, void **values)) \
  X(cuModuleUnload, 2000, (CUmodule module)) \
  X(cuModuleGetFunction, 2000, (CUfunction *function, CUmodule module, const char *name)) \
  X(cuFuncGetAttribute, 2020, (int *value, CUfunction_attribute attribute, CUfunction function)) \
  X(cuFuncSetAttribute, 9000, (CUfunction function, CUfunction_attribute attribute, int value)) \
  X(cuLaunchKernel, 4000, (CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, \
                           unsigned blockX, unsigned blockY, unsigned blockZ, \
                           unsigned sharedBytes, CUstream stream, void **parameters, void **extra)) \
  X(cuStreamCreate, 2000, (CUstream *stream, unsigned flags)) \
  X(cuStreamDestroy, 4000, (CUstream stream)) \
  X(cuStreamWaitEvent, 3020, (CUstream stream, CUevent event, unsigned flags)) \
  X(cuStreamQuery, 2000, (CUstream stream)) \
  X(cuStreamSynchronize, 2000, (CUstream stream)) \
  X(cuStreamBeginCapture, 10010, (CUstream stream, CUstreamCaptureMode mode)) \
  X(cuStreamEndCapture, 10000, (CUstream stream, CUgraph *graph)) \
  X(cuGraphInstantiateWithFlags, 11040, (CUgraphExec *executable, CUgraph graph, \
                                         unsigned long long flags)) \
  X(cuGraphDestroy, 10000, (CUgraph graph)) \
  X(cuGraphLaunch, 10000, (CUgraphExec executable, CUstream stream)) \
  X(cuGraphExecDestroy, 10000, (CUgraphExec executable)) \
  X(cuEventCreate, 2000, (CUevent *event, unsigned flags)) \
  X(cuEventDestroy, 4000, (CUevent event)) \
  X(cuEventRecord, 2000, (CUevent event, CUstream stream)) \
  X(cuEventQuery, 2000, (CUevent event)) \
  X(cuEventElapsedTime, 2000, (float *milliseconds, CUevent start, CUevent end))
// clang-format on

} // namespace weft::cuda
