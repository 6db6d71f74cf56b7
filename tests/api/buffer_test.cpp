#include "api/api_test.h"

#include <algorithm>

namespace weft::test {
namespace {

class Buffers : public DeviceTest {
protected:
  int *map(cl_mem buffer, cl_map_flags flags, size_t first, size_t count) const {
    return static_cast<int *>(create(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, first * 4,
                                     count * 4, 0, nullptr, nullptr));
  }
  cl_int mapFailure(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size) const {
    return failureOf(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, offset, size, 0, nullptr,
                     nullptr);
  }
  cl_int unmap(cl_mem buffer, void *pointer) const {
    return clEnqueueUnmapMemObject(queue, buffer, pointer, 0, nullptr, nullptr);
  }
};
WEFT_ON_EVERY_DEVICE(Buffers);

TEST_P(Buffers, CopyTheHostsMemoryWhenCreated) {
  for (const cl_mem_flags extra : {0, CL_MEM_ALLOC_HOST_PTR}) {
    std::vector<int> values = counting<int>(100);
    const Buffer buffer = allocate(400, CL_MEM_COPY_HOST_PTR | extra, values.data());
    values.assign(100, -1);
    EXPECT_EQ(read<int>(buffer), counting<int>(100));
    EXPECT_EQ(info<void *>(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR), nullptr);
  }
}

TEST_P(Buffers, MapIntoTheHostsOwnMemory) {
  std::vector<int> values = counting<int>(100);
  const Buffer buffer = allocate(400, CL_MEM_USE_HOST_PTR, values.data());
  run(buildKernel(incrementSource), {{100}}, buffer);
  EXPECT_EQ(map(buffer, CL_MAP_READ, 10, 90), &values[10]);
  EXPECT_EQ(std::vector(values.begin() + 10, values.end()), counting<int>(90, 11));
  check(unmap(buffer, &values[10]));
}

TEST_P(Buffers, WorkInHostMemoryThatIsLessAlignedThanTheKernelsType) {
  alignas(128) std::array<float, 65> values{};
  std::iota(values.begin(), values.end(), -1.0F);
  const Buffer buffer = allocate(256, CL_MEM_USE_HOST_PTR, &values[1]);
  run(buildKernel("kernel void k(global float16 *a, global const float16 *b) {"
                  "  a[get_global_id(0)] = b[get_global_id(0)] + 1; }"),
      {{4}}, buffer, buffer);
  EXPECT_EQ(read<float>(buffer), counting<float>(64, 1));
  EXPECT_EQ(values[0], -1);
}

TEST_P(Buffers, RefuseBadFlagsSizesAndPointers) {
  int host = 0;
  const auto with = [&](cl_mem_flags flags, size_t size, void *pointer) {
    return failureOf(clCreateBuffer, context, flags, size, pointer);
  };
  EXPECT_EQ(with(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(with(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(with(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(with(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, &host), CL_INVALID_VALUE);
  EXPECT_EQ(with(1 << 30, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(with(CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(with(0, 4, &host), CL_INVALID_HOST_PTR);
  EXPECT_EQ(with(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(with(0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  const std::array<cl_mem_properties, 3> unknown{0x7777, 1, 0};
  EXPECT_EQ(failureOf(clCreateBufferWithProperties, context, unknown.data(), 0, 4, nullptr),
            CL_INVALID_PROPERTY);
}

TEST_P(Buffers, EnforceHostAccessFlags) {
  int value = 0;
  for (const cl_mem_flags flags :
       {CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS}) {
    const Buffer buffer = allocate(4, flags);
    const bool reads = flags == CL_MEM_HOST_READ_ONLY, writes = flags == CL_MEM_HOST_WRITE_ONLY;
    EXPECT_EQ(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
              reads ? CL_SUCCESS : CL_INVALID_OPERATION);
    EXPECT_EQ(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
              writes ? CL_SUCCESS : CL_INVALID_OPERATION);
    EXPECT_EQ(mapFailure(buffer, reads ? CL_MAP_WRITE : CL_MAP_READ, 0, 4), CL_INVALID_OPERATION);
  }
}

TEST_P(Buffers, KeepWhatIsWrittenToAMappingAndWhatLiesAroundIt) {
  for (const cl_map_flags flags : {CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
    const Buffer buffer = makeBuffer(counting<int>(6));
    int *mapped = map(buffer, flags, 2, 2);
    if (flags == CL_MAP_WRITE) {
      EXPECT_EQ(mapped[1], 3);
    }
    mapped[0] = 20, mapped[1] = 30;
    check(unmap(buffer, mapped));
    EXPECT_EQ(read<int>(buffer), (std::vector{0, 1, 20, 30, 4, 5}));
  }
}

TEST_P(Buffers, CountTheirMappings) {
  const Buffer buffer = allocate(16);
  int *first = map(buffer, CL_MAP_READ, 0, 4), *second = map(buffer, CL_MAP_READ, 0, 2);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 2U);
  EXPECT_EQ(unmap(buffer, first + 1), CL_INVALID_VALUE);
  EXPECT_EQ(unmap(buffer, first), CL_SUCCESS);
  EXPECT_EQ(unmap(buffer, second), CL_SUCCESS);
  EXPECT_EQ(unmap(buffer, second), CL_INVALID_VALUE);
  EXPECT_EQ(mapFailure(buffer, CL_MAP_READ, 0, 0), CL_INVALID_VALUE);
  EXPECT_EQ(mapFailure(buffer, CL_MAP_READ, 8, 9), CL_INVALID_VALUE);
  EXPECT_EQ(mapFailure(buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4),
            CL_INVALID_VALUE);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0U);
}

TEST_P(Buffers, ShareTheirBytesWithSubBuffers) {
  const Buffer parent = makeBuffer(std::vector<int>(96));
  const Buffer middle = subBuffer(parent, 128, 128);
  run(buildKernel(incrementSource), {{32}}, middle);
  std::vector<int> expected(96);
  std::fill_n(&expected[32], 32, 1);
  EXPECT_EQ(read<int>(parent), expected);
  EXPECT_EQ(info<cl_mem>(clGetMemObjectInfo, middle, CL_MEM_ASSOCIATED_MEMOBJECT), parent.get());
  EXPECT_EQ(info<size_t>(clGetMemObjectInfo, middle, CL_MEM_OFFSET), 128U);
}

TEST_P(Buffers, LetSubBuffersNarrowTheirAccessOnly) {
  constexpr cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_ALLOC_HOST_PTR;
  const Buffer parent = allocate(512, flags), child = subBuffer(parent, 0, 256);
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, child, CL_MEM_FLAGS), flags);
  EXPECT_NO_THROW(subBuffer(parent, 0, 4, CL_MEM_HOST_NO_ACCESS));
  const auto with = [](cl_mem of, cl_mem_flags wanted, cl_buffer_region region) {
    return failureOf(clCreateSubBuffer, of, wanted, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(with(parent, CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(with(parent, CL_MEM_HOST_WRITE_ONLY, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(with(parent, CL_MEM_ALLOC_HOST_PTR, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(with(parent, 0, {128, SIZE_MAX}), CL_INVALID_VALUE);
  EXPECT_EQ(with(parent, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(with(parent, 0, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(with(child, 0, {0, 4}), CL_INVALID_MEM_OBJECT);
}

TEST_P(Buffers, LiveUntilTheirCommandsAndSubBuffersAreDone) {
  std::atomic<bool> destroyed = false;
  Buffer parent = allocate(256), child = subBuffer(parent, 128, 4);
  check(clSetMemObjectDestructorCallback(
      parent, [](cl_mem, void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; },
      &destroyed));
  const Event gate(create(clCreateUserEvent, context));
  const Event stored = store(queue, child, 1, {gate});
  parent.reset();
  child.reset();
  EXPECT_FALSE(destroyed);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
  EXPECT_TRUE(destroyed);
}

TEST_P(Buffers, KeepTheirContentsWhenMigrated) {
  const Buffer buffer = makeBuffer(counting<int>(10));
  const auto migrate = [&](cl_mem_migration_flags flags) {
    return clEnqueueMigrateMemObjects(queue, 1, buffer.address(), flags, 0, nullptr, nullptr);
  };
  EXPECT_EQ(migrate(CL_MIGRATE_MEM_OBJECT_HOST), CL_SUCCESS);
  EXPECT_EQ(migrate(0), CL_SUCCESS);
  EXPECT_EQ(migrate(4), CL_INVALID_VALUE);
  EXPECT_EQ(read<int>(buffer), counting<int>(10));
}

} // namespace
} // namespace weft::test
