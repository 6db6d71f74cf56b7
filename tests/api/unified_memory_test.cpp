// cl_intel_unified_shared_memory and cl_ext_buffer_device_address, on one device.

#include "api/api_test.h"
#include "api/pointer_extensions.h"

namespace weft::test {
namespace {

constexpr cl_uint everyType[] = {CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL,
                                 CL_MEM_TYPE_SHARED_INTEL};

/// Leaves 2 in `out` if `a` and `b` are one place, and 1 if not.
constexpr const char *aliasSource =
    "kernel void k(global int *a, global int *b, global int *out) { *a = 1; *b = 2; *out = *a; }";

class UnifiedMemory : public DeviceTest {
protected:
  /// It is freed with the context.
  int *make(cl_uint type, const std::vector<int> &values) const {
    void *start = allocateUnified(context, device, type, 4 * values.size());
    copy(start, values.data(), 4 * values.size());
    return static_cast<int *>(start);
  }

  void copy(void *to, const void *from, size_t bytes) const {
    check(WEFT_CALL(clEnqueueMemcpyINTEL)(queue, CL_TRUE, to, from, bytes, 0, nullptr, nullptr));
  }

  std::vector<int> contents(const int *start, size_t count) const {
    std::vector<int> values(count);
    copy(values.data(), start, 4 * count);
    return values;
  }

  template <class T> T ask(const void *pointer, cl_mem_info_intel name) const {
    return info<T>(WEFT_CALL(clGetMemAllocInfoINTEL), context, pointer, name);
  }

  static void setPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
    check(WEFT_CALL(clSetKernelArgMemPointerINTEL)(kernel, index, pointer));
  }
};
WEFT_ON_EVERY_DEVICE(UnifiedMemory);

TEST_P(UnifiedMemory, OfEveryTypeIsFilledCopiedAndUsedByKernels) {
  const Kernel increment = buildKernel(incrementSource);
  for (const cl_uint fromType : everyType)
    for (const cl_uint toType : everyType) {
      int *from = make(fromType, counting<int>(300)), *to = make(toType, std::vector(300, -1));
      const std::array pattern{7, 8};
      Event fill;
      check(WEFT_CALL(clEnqueueMemFillINTEL)(queue, from + 2, pattern.data(), 8, 24, 0, nullptr,
                                             fill.out()));
      EXPECT_EQ(info<cl_uint>(clGetEventInfo, fill, CL_EVENT_COMMAND_TYPE),
                cl_uint{CL_COMMAND_MEMFILL_INTEL});
      check(WEFT_CALL(clEnqueueMigrateMemINTEL)(queue, from, 1200, 0, 0, nullptr, nullptr));
      check(WEFT_CALL(clEnqueueMemAdviseINTEL)(queue, from, 1200, 0, 0, nullptr, nullptr));
      setPointer(increment, 0, from + 1);
      check(enqueue(increment, {{299}}));
      copy(to + 1, from, 40);
      EXPECT_EQ(contents(to, 12), (std::vector{-1, 0, 2, 8, 9, 8, 9, 8, 9, 9, 10, -1}));
      if (fromType != CL_MEM_TYPE_DEVICE_INTEL) {
        EXPECT_EQ(from[299], 300);
      }
    }
}

TEST_P(UnifiedMemory, IsDescribedFromAnyPointerIntoIt) {
  for (const cl_uint type : everyType) {
    int *start = make(type, counting<int>(10));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % 128, 0U);
    EXPECT_EQ(ask<cl_uint>(start + 9, CL_MEM_ALLOC_TYPE_INTEL), type);
    EXPECT_EQ(ask<void *>(start + 9, CL_MEM_ALLOC_BASE_PTR_INTEL), start);
    EXPECT_EQ(ask<size_t>(start, CL_MEM_ALLOC_SIZE_INTEL), 40U);
    EXPECT_EQ(ask<cl_device_id>(start, CL_MEM_ALLOC_DEVICE_INTEL),
              type == CL_MEM_TYPE_HOST_INTEL ? nullptr : device);
    EXPECT_EQ(ask<void *>(start + 10, CL_MEM_ALLOC_BASE_PTR_INTEL), nullptr);
    check(WEFT_CALL(clMemFreeINTEL)(context, start));
    EXPECT_EQ(ask<cl_uint>(start, CL_MEM_ALLOC_TYPE_INTEL), cl_uint{CL_MEM_TYPE_UNKNOWN_INTEL});
  }
  const cl_bitfield flags[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL,
                               0};
  void *unowned = create(WEFT_CALL(clSharedMemAllocINTEL), context, nullptr, flags, 4, 0);
  EXPECT_EQ(ask<cl_bitfield>(unowned, CL_MEM_ALLOC_FLAGS_INTEL), flags[1]);
  EXPECT_EQ(ask<cl_device_id>(unowned, CL_MEM_ALLOC_DEVICE_INTEL), nullptr);
  EXPECT_EQ(ask<size_t>(clSVMAlloc(context, 0, 4, 0), CL_MEM_ALLOC_SIZE_INTEL), 0U);
  EXPECT_TRUE(info<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL) &
              CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL);
}

TEST_P(UnifiedMemory, IsReachedThroughStoredPointersUntilABlockingFree) {
  const Kernel kernel = buildKernel(R"(typedef struct { global int *from, *to; } Pair;
                                       kernel void k(global Pair *pair) { *pair->to = *pair->from; })");
  int *from = make(CL_MEM_TYPE_DEVICE_INTEL, {42}), *to = make(CL_MEM_TYPE_HOST_INTEL, {0});
  auto **pair = static_cast<int **>(allocateUnified(context, device, CL_MEM_TYPE_SHARED_INTEL, 16));
  pair[0] = from, pair[1] = to;
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, 4, &yes));
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 8, &to));
  setPointer(kernel, 0, pair);

  const Event gate(create(clCreateUserEvent, context));
  check(clEnqueueBarrierWithWaitList(queue, 1, gate.address(), nullptr));
  Event launch;
  check(enqueue(kernel, {{1}}, launch.out()));
  const std::jthread opener([&] {
    linger();
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  check(WEFT_CALL(clMemBlockingFreeINTEL)(context, from));
  EXPECT_EQ(statusOf(launch), CL_COMPLETE);
  EXPECT_EQ(*to, 42);
}

TEST_P(UnifiedMemory, ArgumentsMayAliasOrLeadNowhere) {
  int *both = make(CL_MEM_TYPE_DEVICE_INTEL, {0, 0}), *out = make(CL_MEM_TYPE_SHARED_INTEL, {0});
  const Kernel kernel = buildKernel(aliasSource);
  for (const int distance : {1, 0}) {
    setPointer(kernel, 0, both);
    setPointer(kernel, 1, both + distance);
    setPointer(kernel, 2, out);
    run(kernel, {{1}});
    EXPECT_EQ(*out, 2 - distance);
  }
  const Kernel compares =
      buildKernel("kernel void k(global int *p, global int *out) { *out = (long)p; }");
  setPointer(compares, 0, reinterpret_cast<void *>(76));
  setPointer(compares, 1, out);
  run(compares, {{1}});
  EXPECT_EQ(*out, 76);
}

TEST_P(UnifiedMemory, RefusesBadArguments) {
  const auto with = [&](std::vector<cl_bitfield> properties, size_t size = 4,
                        cl_uint alignment = 0) {
    return failureOf(WEFT_CALL(clDeviceMemAllocINTEL), context, device, properties.data(), size,
                     alignment);
  };
  EXPECT_EQ(with({0}, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(with({0}, SIZE_MAX), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(with({0}, 4, 3), CL_INVALID_VALUE);
  EXPECT_EQ(with({0}, 4, 256), CL_INVALID_VALUE);
  EXPECT_EQ(with({0x7777, 1, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(with({CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0}),
            CL_INVALID_PROPERTY);
  EXPECT_EQ(failureOf(WEFT_CALL(clDeviceMemAllocINTEL), context, nullptr, nullptr, 4, 0),
            CL_INVALID_DEVICE);

  int *start = make(CL_MEM_TYPE_DEVICE_INTEL, counting<int>(4));
  std::array<int, 8> host{};
  const auto copyTo = [&](void *to, size_t bytes) {
    return WEFT_CALL(clEnqueueMemcpyINTEL)(queue, CL_TRUE, to, start, bytes, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copyTo(host.data(), 20), CL_INVALID_VALUE);
  EXPECT_EQ(copyTo(nullptr, 4), CL_INVALID_VALUE);
  EXPECT_EQ(copyTo(start + 1, 8), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(WEFT_CALL(clEnqueueMemFillINTEL)(queue, start + 1, &host, 8, 8, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(WEFT_CALL(clEnqueueMemAdviseINTEL)(queue, start, 4, 99, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(
      WEFT_CALL(clSetKernelArgMemPointerINTEL)(buildKernel("kernel void k(int n) {}"), 0, start),
      CL_INVALID_ARG_VALUE);
  EXPECT_EQ(WEFT_CALL(clMemFreeINTEL)(context, start + 1), CL_INVALID_VALUE);
  EXPECT_EQ(WEFT_CALL(clMemBlockingFreeINTEL)(context, nullptr), CL_SUCCESS);
  if (!info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY)) {
    EXPECT_EQ(failureOf(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, start),
              CL_INVALID_HOST_PTR);
  }
}

using DeviceAddresses = DeviceTest;
WEFT_ON_EVERY_DEVICE(DeviceAddresses);

TEST_P(DeviceAddresses, LeadIntoABufferAndItsSubBuffers) {
  const Buffer buffer = addressedBuffer(context, counting<int>(100));
  const cl_ulong start = addressesOf(buffer).at(0);
  EXPECT_EQ(addressesOf(subBuffer(buffer, 128, 4)).at(0), start + 128);
  const Kernel increment = buildKernel(incrementSource);
  for (const size_t first : {0, 99}) {
    check(WEFT_CALL(clSetKernelArgDevicePointerEXT)(increment, 0, start + 4 * first));
    run(increment, {{100 - first}});
  }
  std::vector expected = counting(100, 1);
  ++expected.back();
  EXPECT_EQ(read<int>(buffer), expected);
  EXPECT_EQ(addressesOf(buffer).at(0), start);
}

TEST_P(DeviceAddresses, InMemoryAreFollowedByAKernelAndItsClone) {
  const Buffer target = addressedBuffer(context, {1, 2});
  const cl_ulong second = addressesOf(target).at(0) + 4;
  const Kernel kernel =
      buildKernel("kernel void k(ulong address) { *(global int *)address *= 5; }");
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, 8, &second));
  run(kernel, {{1}}, second);
  auto *mapped = static_cast<int *>(create(clEnqueueMapBuffer, queue, target, CL_TRUE,
                                           CL_MAP_READ | CL_MAP_WRITE, 0, 8, 0, nullptr, nullptr));
  EXPECT_EQ(mapped[1]++, 10);
  check(clEnqueueUnmapMemObject(queue, target, mapped, 0, nullptr, nullptr));
  run(Kernel(create(clCloneKernel, kernel)), {{1}});
  EXPECT_EQ(read<int>(target), (std::vector{1, 55}));
}

TEST_P(DeviceAddresses, MayAliasOtherArguments) {
  const Buffer buffer = addressedBuffer(context, {0}), out = allocate(4);
  const cl_ulong start = addressesOf(buffer).at(0);
  const Kernel kernel = buildKernel(aliasSource);
  setArguments(kernel, buffer, buffer, out);
  for (const cl_uint index : {0, 1}) {
    check(WEFT_CALL(clSetKernelArgDevicePointerEXT)(kernel, index, start));
    run(kernel, {{1}});
    EXPECT_EQ(read<int>(out)[0], 2);
  }
  const Kernel indirect = buildKernel(R"(kernel void k(global int *a, ulong b, global int *out) {
                                           *a = 1; *(global int *)b = 3; *out = *a;
                                         })");
  run(indirect, {{1}}, buffer, start, out);
  EXPECT_EQ(read<int>(out)[0], 3);
}

TEST_P(DeviceAddresses, AreThoseOfSharedVirtualMemoryAroundIt) {
  void *start = clSVMAlloc(context, 0, 256, 0);
  const Buffer buffer(create(clCreateBufferWithProperties, context, addressProperty,
                             CL_MEM_USE_HOST_PTR, 256, start));
  EXPECT_EQ(addressesOf(buffer).at(0), reinterpret_cast<uintptr_t>(start));
}

TEST_P(DeviceAddresses, RefuseBadArguments) {
  EXPECT_EQ(clGetMemObjectInfo(allocate(4), CL_MEM_DEVICE_ADDRESS_EXT, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  const cl_mem_properties two[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, 2, 0};
  EXPECT_EQ(failureOf(clCreateBufferWithProperties, context, two, 0, 4, nullptr),
            CL_INVALID_PROPERTY);
  const Kernel kernel = buildKernel("kernel void k(constant int *table, int n) {}");
  for (const cl_uint index : {0, 1, 2})
    EXPECT_EQ(WEFT_CALL(clSetKernelArgDevicePointerEXT)(kernel, index, 0), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, 4, two),
            CL_INVALID_VALUE);
}

} // namespace
} // namespace weft::test
