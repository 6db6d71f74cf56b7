// Compares cuda_api.h with NVIDIA's own headers.

#include "cuda/cuda_api.h"

#include <gtest/gtest.h>

#if __has_include(<cudaTypedefs.h>)
#include <cudaTypedefs.h>

#include <type_traits>

namespace ours = weft::cuda;

namespace {

/// NVIDIA's type for one of ours.
template <class T> struct Theirs {
  using Type = T;
};
template <class T> struct Theirs<T *> {
  using Type = typename Theirs<T>::Type *;
};
template <class T> struct Theirs<const T> {
  using Type = const typename Theirs<T>::Type;
};
template <class Result, class... Parameters> struct Theirs<Result(Parameters...)> {
  using Type = typename Theirs<Result>::Type(typename Theirs<Parameters>::Type...);
};
#define SAME_NAME(name)                                                                            \
  template <> struct Theirs<ours::name> {                                                          \
    using Type = ::name;                                                                           \
    static_assert(sizeof(Type) == sizeof(ours::name));                                             \
  };
// NOLINTBEGIN(bugprone-sizeof-expression): handles are pointers
SAME_NAME(CUcontext)
SAME_NAME(CUmodule)
SAME_NAME(CUfunction)
SAME_NAME(CUstream)
SAME_NAME(CUevent)
SAME_NAME(CUgraph)
SAME_NAME(CUgraphExec)
SAME_NAME(CUmemoryPool)
// NOLINTEND(bugprone-sizeof-expression)
SAME_NAME(CUresult)
SAME_NAME(CUdevice_attribute)
SAME_NAME(CUfunction_attribute)
SAME_NAME(CUjit_option)
SAME_NAME(CUstreamCaptureMode)
SAME_NAME(CUmemPool_attribute)
SAME_NAME(CUmemPoolProps)
SAME_NAME(CUuuid)
SAME_NAME(CUDA_MEMCPY2D)

} // namespace

namespace weft::cuda {
namespace {

TEST(CudaApi, FunctionsHaveTheSignaturesOfTheirVersions) {
#define COMPARE(name, version, parameters)                                                         \
  EXPECT_TRUE((std::is_same_v<Theirs<CUresult parameters>::Type *, PFN_##name##_v##version>))      \
      << #name;
  WEFT_CUDA_FUNCTIONS(COMPARE)
#undef COMPARE
  static_assert(sizeof(CUdriverProcAddressQueryResult) == sizeof(unsigned));
}

TEST(CudaApi, ConstantsHaveNvidiasValues) {
#define COMPARE(name, value) EXPECT_EQ(unsigned{name}, unsigned{::name}) << #name;
  WEFT_CUDA_RESULTS(COMPARE)
  WEFT_CUDA_DEVICE_ATTRIBUTES(COMPARE)
  WEFT_CUDA_FUNCTION_ATTRIBUTES(COMPARE)
  WEFT_CUDA_JIT_OPTIONS(COMPARE)
  WEFT_CUDA_POOL_ATTRIBUTES(COMPARE)
  WEFT_CUDA_MEMORY_TYPES(COMPARE)
  WEFT_CUDA_CAPTURE_MODES(COMPARE)
#undef COMPARE
#define COMPARE(name, original, value) EXPECT_EQ(name, unsigned{original}) << #name;
  WEFT_CUDA_CONSTANTS(COMPARE)
#undef COMPARE
  EXPECT_EQ(hostDevice, CU_DEVICE_CPU);
}

TEST(CudaApi, TheCopyDescriptorHasNvidiasLayout) {
#define COMPARE(field) EXPECT_EQ(offsetof(CUDA_MEMCPY2D, field), offsetof(::CUDA_MEMCPY2D, field));
#define COMPARE_SIDE(side)                                                                         \
  COMPARE(side##XInBytes)                                                                          \
  COMPARE(side##Y)                                                                                 \
  COMPARE(side##MemoryType)                                                                        \
  COMPARE(side##Host) COMPARE(side##Device) COMPARE(side##Array) COMPARE(side##Pitch)
  COMPARE_SIDE(src)
  COMPARE_SIDE(dst)
  COMPARE(WidthInBytes)
  COMPARE(Height)
#undef COMPARE
}

TEST(CudaApi, ThePoolsPropertiesHaveNvidiasLayout) {
#define COMPARE(field)                                                                             \
  EXPECT_EQ(offsetof(CUmemPoolProps, field), offsetof(::CUmemPoolProps, field));
  COMPARE(allocType)
  COMPARE(handleTypes)
  COMPARE(location.type)
  COMPARE(location.id)
}

} // namespace
} // namespace weft::cuda

#else

TEST(CudaApi, MatchesNvidiasHeaders) { GTEST_SKIP() << "the CUDA toolkit was not found"; }

#endif
