// The specification's lists of errors, call by call. Images and programs have theirs elsewhere.

#include "../../lib/api/dispatch.h"
#include "api/api_test.h"

namespace weft::test {
namespace {

using Size3 = std::array<size_t, 3>;

/// The code for a bad handle of each type.
template <class T> constexpr cl_int invalid = CL_SUCCESS;
template <> constexpr cl_int invalid<cl_platform_id> = CL_INVALID_PLATFORM;
template <> constexpr cl_int invalid<cl_device_id> = CL_INVALID_DEVICE;
template <> constexpr cl_int invalid<cl_context> = CL_INVALID_CONTEXT;
template <> constexpr cl_int invalid<cl_command_queue> = CL_INVALID_COMMAND_QUEUE;
template <> constexpr cl_int invalid<cl_mem> = CL_INVALID_MEM_OBJECT;
template <> constexpr cl_int invalid<cl_sampler> = CL_INVALID_SAMPLER;
template <> constexpr cl_int invalid<cl_program> = CL_INVALID_PROGRAM;
template <> constexpr cl_int invalid<cl_kernel> = CL_INVALID_KERNEL;
template <> constexpr cl_int invalid<cl_event> = CL_INVALID_EVENT;

/// Calls any entry point with arguments that are chosen by their types, and are otherwise zero.
struct AnyCall {
  template <class Result, class First, class... Rest>
  cl_int operator()(Result (*function)(First, Rest...)) {
    cl_int code = CL_SUCCESS;
    [[maybe_unused]] const auto argument = [&]<class T>(T zero) -> T {
      if constexpr (std::is_same_v<T, cl_uint>) return count;
      if constexpr (std::is_same_v<T, const cl_event *>) return events;
      if constexpr (std::is_same_v<T, cl_int *>) return &code;
      return zero;
    };
    const Result result = function(static_cast<First>(first), argument(Rest{})...);
    if constexpr (std::is_same_v<Result, cl_int>) return result;
    return result ? CL_SUCCESS : code;
  }

  void *first;
  cl_uint count = 0;
  const cl_event *events = nullptr;
};

struct EntryPoint {
  std::string_view name;
  cl_int invalidCode = CL_SUCCESS; ///< Of its first parameter, if that is a handle.
  bool takesWaitList = false;
  cl_int (*call)(AnyCall) = nullptr;
};

const DispatchTable &dispatch() {
  return **reinterpret_cast<const DispatchTable *const *>(platform());
}

template <auto Slot, class Result, class... Parameters>
EntryPoint describe(std::string_view name, Result (*)(Parameters...)) {
  using First = std::tuple_element_t<0, std::tuple<Parameters..., int>>;
  constexpr bool givesCode =
      std::is_same_v<Result, cl_int> || (std::is_same_v<Parameters, cl_int *> || ...);
  if constexpr (invalid<First> != CL_SUCCESS && givesCode)
    return {name, invalid<First>, (std::is_same_v<Parameters, const cl_event *> || ...),
            [](AnyCall call) { return call(dispatch().*Slot); }};
  return {name};
}

std::vector<EntryPoint> entryPoints() {
  return {
#define WEFT_ENTRY(version, name)                                                                  \
  describe<&DispatchTable::name>(#name, decltype(DispatchTable::name){}),
#include "../../lib/api/entry_points.def"
#undef WEFT_ENTRY
  };
}

class Errors : public DeviceTest {
protected:
  /// One row: a call has given `code`, and the context has heard a sentence that has `words`.
  void row(cl_int expected, const char *words, cl_int code,
           std::source_location where = std::source_location::current()) const {
    if (code != expected || lastMessage().find(words) == std::string::npos)
      ADD_FAILURE_AT(where.file_name(), where.line())
          << "expected " << expected << " and '" << words << "', but got " << code << " and "
          << lastMessage();
  }

  Event failedEvent() const {
    Event event(create(clCreateUserEvent, context));
    check(clSetUserEventStatus(event, -1));
    return event;
  }

  static constexpr cl_int value = CL_INVALID_VALUE, operation = CL_INVALID_OPERATION,
                          cancelled = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  const Session other{device};
  const Buffer buffer = allocate(256), foreign = other.allocate(256);
  alignas(128) std::array<char, 256> bytes{};
  char *const host = bytes.data();
};
WEFT_ON_EVERY_DEVICE(Errors);

// The last three arguments of a clEnqueue* call.
#define NO_EVENTS 0, nullptr, nullptr

TEST_P(Errors, EveryCallRefusesANullHandleOrOneOfTheWrongKind) {
  int tried = 0;
  for (const EntryPoint &entry : entryPoints()) {
    if (!entry.call) continue;
    void *wrong = entry.invalidCode == CL_INVALID_CONTEXT ? static_cast<void *>(queue) : context;
    EXPECT_EQ(entry.call({wrong}), entry.invalidCode) << entry.name;
    // The specification leaves a null platform to the implementation.
    if (entry.invalidCode == CL_INVALID_PLATFORM) continue;
    EXPECT_EQ(entry.call({nullptr}), entry.invalidCode) << entry.name;
    ++tried;
  }
  EXPECT_GT(tried, 110);
}

TEST_P(Errors, EveryCommandChecksItsWaitList) {
  const Event own = failedEvent(), stranger(create(clCreateUserEvent, other.context));
  cl_event null = nullptr;
  int tried = 0;
  for (const EntryPoint &entry : entryPoints()) {
    if (!entry.takesWaitList || entry.name.find("GL") != std::string_view::npos ||
        entry.name == "clEnqueueWaitForEvents")
      continue;
    SCOPED_TRACE(entry.name);
    row(CL_INVALID_EVENT_WAIT_LIST, "is null, but its length is 1", entry.call({queue, 1}));
    row(CL_INVALID_EVENT_WAIT_LIST, "its length is 0", entry.call({queue, 0, own.address()}));
    row(CL_INVALID_EVENT_WAIT_LIST, "the event is null", entry.call({queue, 1, &null}));
    row(CL_INVALID_CONTEXT, "another context", entry.call({queue, 1, stranger.address()}));
    ++tried;
  }
  EXPECT_EQ(tried, 28);
}

TEST_P(Errors, EveryQueryRefusesVendorsNamesAndTooLittleRoom) {
  const Kernel kernel = buildKernel(incrementSource, "-cl-kernel-arg-info");
  const auto program = info<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  const Queue profiled = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  const Event event = store(profiled, buffer, 1);
  check(clFinish(profiled));
  const auto tryOut = [&](cl_uint known, auto query, auto... objects) {
    // Those of NVIDIA, AMD, Intel, Arm and PoCL that programs commonly try.
    for (const cl_uint name : {0U, 0x400BU, 0x4038U, 0x4250U, 0x40B6U, 0x4501U, ~0U})
      EXPECT_EQ(query(objects..., name, bytes.size(), host, nullptr), value)
          << known << ' ' << name;
    EXPECT_EQ(query(objects..., known, bytes.size(), host, nullptr), CL_SUCCESS) << known;
    EXPECT_EQ(query(objects..., known, 1, host, nullptr), value) << known;
  };
  tryOut(CL_PLATFORM_NAME, clGetPlatformInfo, platform());
  tryOut(CL_DEVICE_TYPE, clGetDeviceInfo, device);
  tryOut(CL_CONTEXT_DEVICES, clGetContextInfo, context.get());
  tryOut(CL_QUEUE_DEVICE, clGetCommandQueueInfo, queue.get());
  tryOut(CL_MEM_SIZE, clGetMemObjectInfo, buffer.get());
  tryOut(CL_PROGRAM_CONTEXT, clGetProgramInfo, program);
  tryOut(CL_PROGRAM_BUILD_STATUS, clGetProgramBuildInfo, program, device);
  tryOut(CL_KERNEL_NUM_ARGS, clGetKernelInfo, kernel.get());
  tryOut(CL_KERNEL_ARG_NAME, clGetKernelArgInfo, kernel.get(), 0);
  tryOut(CL_KERNEL_LOCAL_MEM_SIZE, clGetKernelWorkGroupInfo, kernel.get(), device);
  tryOut(CL_EVENT_CONTEXT, clGetEventInfo, event.get());
  tryOut(CL_PROFILING_COMMAND_END, clGetEventProfilingInfo, event.get());
}

TEST_P(Errors, OfContextsQueuesAndEvents) {
  cl_ulong time = 0;
  EXPECT_EQ(clGetHostTimer(device, nullptr), value);
  EXPECT_EQ(clGetDeviceAndHostTimer(device, nullptr, &time), value);
  EXPECT_EQ(clGetDeviceAndHostTimer(device, &time, nullptr), value);
  const std::array<cl_device_id, 2> oneNull{device, nullptr};
  EXPECT_EQ(failureOf(clCreateContext, nullptr, 2, oneNull.data(), nullptr, nullptr),
            CL_INVALID_DEVICE);
  EXPECT_EQ(failureOf(clCreateContextFromType, nullptr, 1 << 20, nullptr, nullptr),
            CL_INVALID_DEVICE_TYPE);
  row(value, "pfn_notify is null", clSetContextDestructorCallback(context, nullptr, nullptr));

  const auto queueWith = [&](std::vector<cl_queue_properties> list) {
    return failureOf(clCreateCommandQueueWithProperties, context, device, list.data());
  };
  constexpr cl_bitfield onDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  row(value, "0x7777 is no queue property", queueWith({0x7777, 0, 0}));
  row(value, "given twice", queueWith({CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0}));
  row(value, "cannot be combined", queueWith({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE, 0}));
  row(CL_INVALID_QUEUE_PROPERTIES, "no on-device", queueWith({CL_QUEUE_PROPERTIES, onDevice, 0}));
  row(value, "unknown queue", failureOf(clCreateCommandQueue, context, device, onDevice));
  row(CL_INVALID_DEVICE, "device is null", failureOf(clCreateCommandQueue, context, nullptr, 0));
  row(value, "unknown queue", clSetCommandQueueProperty(queue, 1 << 20, CL_TRUE, nullptr));
  row(CL_INVALID_COMMAND_QUEUE, "only an on-device queue",
      clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, nullptr, nullptr));
  row(CL_INVALID_DEVICE, "device is null", clSetDefaultDeviceCommandQueue(context, nullptr, queue));
  row(operation, "on-device queues", clSetDefaultDeviceCommandQueue(context, device, queue));

  const Event failed = failedEvent(), command = store(queue, buffer, 1),
              stranger(create(clCreateUserEvent, other.context));
  const std::array<cl_event, 3> mixed{failed, stranger, nullptr};
  const auto callback = [](cl_event, cl_int, void *) {};
  row(CL_INVALID_EVENT, "not a user event", clSetUserEventStatus(command, CL_COMPLETE));
  row(value, "neither CL_COMPLETE nor negative", clSetUserEventStatus(failed, CL_QUEUED));
  row(operation, "already been set", clSetUserEventStatus(failed, CL_COMPLETE));
  row(CL_INVALID_CONTEXT, "another context", clWaitForEvents(2, mixed.data()));
  row(cancelled, "has failed", clWaitForEvents(1, failed.address()));
  row(value, "pfn_notify is null", clSetEventCallback(command, CL_COMPLETE, nullptr, nullptr));
  row(value, "is not CL_SUBMITTED", clSetEventCallback(command, CL_QUEUED, callback, nullptr));
  row(CL_PROFILING_INFO_NOT_AVAILABLE, "CL_QUEUE_PROFILING_ENABLE",
      clGetEventProfilingInfo(command, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr));
  row(value, "event is null", clEnqueueMarker(queue, nullptr));
  row(value, "its length is 0", clEnqueueWaitForEvents(queue, 0, mixed.data()));
  row(value, "event_list is null", clEnqueueWaitForEvents(queue, 1, nullptr));
  row(CL_INVALID_CONTEXT, "another context", clEnqueueWaitForEvents(queue, 2, mixed.data()));
  row(CL_INVALID_EVENT, "event is null", clEnqueueWaitForEvents(queue, 1, &mixed[2]));
}

TEST_P(Errors, OfMakingBuffers) {
  const auto made = [&](cl_mem_flags flags, size_t size, void *pointer) {
    return failureOf(clCreateBuffer, context, flags, size, pointer);
  };
  const auto limit = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  row(value, "exclude each other", made(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY, 4, nullptr));
  row(value, "not allowed here", made(CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, nullptr));
  row(CL_INVALID_BUFFER_SIZE, "must be from 1 to", made(0, limit + 1, nullptr));
  row(CL_INVALID_HOST_PTR, "null despite", made(CL_MEM_COPY_HOST_PTR, 4, nullptr));
  row(CL_INVALID_HOST_PTR, "given without", made(CL_MEM_ALLOC_HOST_PTR, 4, host));
  void *shared = clSVMAlloc(context, 0, 8, 0);
  row(CL_INVALID_BUFFER_SIZE, "SVM allocation", made(CL_MEM_USE_HOST_PTR, 9, shared));

  const Buffer narrow = allocate(256, CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
  const auto part = [](cl_mem of, cl_mem_flags flags, cl_buffer_region region) {
    return failureOf(clCreateSubBuffer, of, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  row(CL_INVALID_MEM_OBJECT, "itself a sub-buffer", part(subBuffer(buffer, 0, 8), 0, {0, 4}));
  row(value, "forbids", part(narrow, CL_MEM_READ_ONLY, {0, 4}));
  row(value, "forbids", part(narrow, CL_MEM_HOST_READ_ONLY, {0, 4}));
  row(value, "not allowed here", part(buffer, CL_MEM_USE_HOST_PTR, {0, 4}));
  row(value, "do not fit", part(buffer, 0, {128, 129}));
  row(CL_INVALID_BUFFER_SIZE, "size is 0", part(buffer, 0, {0, 0}));
  row(CL_MISALIGNED_SUB_BUFFER_OFFSET, "not a multiple of 128", part(buffer, 0, {64, 4}));
  row(value, "buffer_create_type", failureOf(clCreateSubBuffer, buffer, 0, 0, host));
  row(value, "buffer_create_info is null",
      failureOf(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, nullptr));
  row(value, "pfn_notify is null", clSetMemObjectDestructorCallback(buffer, nullptr, nullptr));
}

TEST_P(Errors, OfEveryCommandOnABuffer) {
  const Buffer closed = allocate(256, CL_MEM_HOST_NO_ACCESS), spare = allocate(512);
  const Event failed = failedEvent();
  const Size3 zero{}, four{4, 1, 1};
  enum Call { Read, Write, ReadBox, WriteBox, Map, Copy, CopyTo, CopyBox, Fill, End };
  // Each touches four bytes at `at`. Those before `Copy` block, and are the host's own access.
  const auto call = [&](int which, cl_mem of, size_t at, const cl_event *after = nullptr) {
    const Size3 origin{at, 0, 0};
    const cl_uint waits = after ? 1 : 0;
    switch (which) {
    case Read: return clEnqueueReadBuffer(queue, of, CL_TRUE, at, 4, host, waits, after, nullptr);
    case Write: return clEnqueueWriteBuffer(queue, of, CL_TRUE, at, 4, host, waits, after, nullptr);
    case ReadBox:
      return clEnqueueReadBufferRect(queue, of, CL_TRUE, origin.data(), zero.data(), four.data(), 0,
                                     0, 0, 0, host, waits, after, nullptr);
    case WriteBox:
      return clEnqueueWriteBufferRect(queue, of, CL_TRUE, origin.data(), zero.data(), four.data(),
                                      0, 0, 0, 0, host, waits, after, nullptr);
    case Map:
      return failureOf(clEnqueueMapBuffer, queue, of, CL_TRUE, CL_MAP_WRITE, at, 4, waits, after,
                       nullptr);
    case Copy: return clEnqueueCopyBuffer(queue, of, spare, at, 0, 4, NO_EVENTS);
    case CopyTo: return clEnqueueCopyBuffer(queue, spare, of, 0, at, 4, NO_EVENTS);
    case CopyBox:
      return clEnqueueCopyBufferRect(queue, spare, of, zero.data(), origin.data(), four.data(), 0,
                                     0, 0, 0, NO_EVENTS);
    default: return clEnqueueFillBuffer(queue, of, host, 1, at, 4, NO_EVENTS);
    }
  };
  for (int which = Read; which < End; ++which) {
    SCOPED_TRACE(which);
    row(CL_INVALID_MEM_OBJECT, "memory object is null", call(which, nullptr, 0));
    row(CL_INVALID_CONTEXT, "another context", call(which, foreign, 0));
    row(value, "4 bytes at offset 253 do not fit", call(which, buffer, 253));
    if (which >= Copy) continue;
    row(operation, "forbid the host", call(which, closed, 0));
    row(cancelled, "wait list has failed", call(which, buffer, 0, failed.address()));
  }
}

TEST_P(Errors, OfParticularCommandsOnBuffers) {
  const Size3 zero{}, far{128, 0, 0}, box{4, 2, 2}, flat{4, 0, 1};
  const auto read = [&](const size_t *origin, const size_t *region, size_t rowPitch,
                        size_t slicePitch, void *to) {
    return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero.data(), origin, region, 0, 0,
                                   rowPitch, slicePitch, to, NO_EVENTS);
  };
  row(value, "ptr is null", clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, nullptr, NO_EVENTS));
  row(value, "ptr is null", read(zero.data(), box.data(), 0, 0, nullptr));
  row(value, "origin is null", read(nullptr, box.data(), 0, 0, host));
  row(value, "region is null", read(zero.data(), nullptr, 0, 0, host));
  row(value, "a size of 0", read(zero.data(), flat.data(), 0, 0, host));
  row(value, "row pitch 3", read(zero.data(), box.data(), 3, 0, host));
  row(value, "slice pitch 4", read(zero.data(), box.data(), 4, 4, host));
  row(value, "slice pitch 9", read(zero.data(), box.data(), 4, 9, host));

  const auto within = [&](const Size3 &to, size_t rowPitch, size_t slicePitch) {
    return clEnqueueCopyBufferRect(queue, buffer, buffer, zero.data(), to.data(), box.data(), 4, 16,
                                   rowPitch, slicePitch, NO_EVENTS);
  };
  row(value, "different sets of pitches", within(far, 8, 16));
  row(value, "different sets of pitches", within(far, 4, 32));
  row(CL_MEM_COPY_OVERLAP, "overlap", within({3, 0, 0}, 4, 16));
  row(CL_MEM_COPY_OVERLAP, "overlap",
      clEnqueueCopyBuffer(queue, buffer, subBuffer(buffer, 128, 8), 125, 0, 4, NO_EVENTS));

  row(value, "pattern is null", clEnqueueFillBuffer(queue, buffer, nullptr, 4, 0, 4, NO_EVENTS));
  row(value, "power of two", clEnqueueFillBuffer(queue, buffer, host, 3, 0, 6, NO_EVENTS));
  row(value, "multiples of", clEnqueueFillBuffer(queue, buffer, host, 4, 2, 4, NO_EVENTS));

  const auto map = [&](cl_map_flags flags, size_t offset, size_t size) {
    cl_int code = CL_SUCCESS;
    clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, NO_EVENTS, &code);
    return code;
  };
  row(value, "size is 0", map(CL_MAP_READ, 0, 0));
  row(value, "map flags", map(CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION, 0, 4));
  void *mapped = create(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 8, 8, NO_EVENTS);
  row(operation, "already mapped for writing", map(CL_MAP_WRITE, 0, 9));
  row(operation, "already mapped for writing", map(CL_MAP_WRITE_INVALIDATE_REGION, 15, 4));
  EXPECT_EQ(map(CL_MAP_WRITE, 0, 8), CL_SUCCESS);
  EXPECT_EQ(map(CL_MAP_WRITE, 16, 8), CL_SUCCESS);
  check(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
  row(value, "not a mapping", clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
  EXPECT_EQ(map(CL_MAP_WRITE, 8, 8), CL_SUCCESS);
  row(CL_INVALID_MEM_OBJECT, "is null", clEnqueueUnmapMemObject(queue, nullptr, host, NO_EVENTS));
  row(CL_INVALID_CONTEXT, "another", clEnqueueUnmapMemObject(queue, foreign, host, NO_EVENTS));

  const std::array<cl_mem, 3> list{buffer, foreign, nullptr};
  const auto migrate = [&](cl_uint count, const cl_mem *objects, cl_bitfield flags) {
    return clEnqueueMigrateMemObjects(queue, count, objects, flags, NO_EVENTS);
  };
  row(value, "its length is 0", migrate(0, list.data(), 0));
  row(value, "mem_objects is null", migrate(1, nullptr, 0));
  row(value, "migration flags", migrate(1, list.data(), 4));
  row(CL_INVALID_CONTEXT, "another context", migrate(2, list.data(), 0));
  row(CL_INVALID_MEM_OBJECT, "is null", migrate(1, &list[2], 0));
}

TEST_P(Errors, OfSharedVirtualMemory) {
  const auto allocation = [&](cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return clSVMAlloc(context, flags, size, alignment) ? CL_SUCCESS : value;
  };
  row(value, "exclude each other", allocation(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, 0));
  row(value, "not allowed here", allocation(CL_MEM_USE_HOST_PTR, 4, 0));
  row(value, "needs CL_MEM_SVM_FINE_GRAIN_BUFFER", allocation(CL_MEM_SVM_ATOMICS, 4, 0));
  row(value, "the size is 0", allocation(0, 0, 0));
  row(value, "must be from 1 to", allocation(0, SIZE_MAX, 0));
  row(value, "power of two", allocation(0, 4, 48));

  auto *shared = static_cast<char *>(clSVMAlloc(context, 0, 64, 0));
  const Event failed = failedEvent();
  void *middle = shared + 8;
  row(value, "its length is 0", clEnqueueSVMFree(queue, 0, &middle, nullptr, nullptr, NO_EVENTS));
  row(value, "its length is 1", clEnqueueSVMFree(queue, 1, nullptr, nullptr, nullptr, NO_EVENTS));
  row(value, "clSVMAlloc", clEnqueueSVMFree(queue, 1, &middle, nullptr, nullptr, NO_EVENTS));

  const auto copy = [&](void *to, void *from, size_t size) {
    return clEnqueueSVMMemcpy(queue, CL_TRUE, to, from, size, 1, failed.address(), nullptr);
  };
  row(value, "dst_ptr is null", copy(nullptr, host, 4));
  row(value, "src_ptr is null", copy(host, nullptr, 4));
  row(value, "57 bytes at offset 8 do not fit", copy(middle, host, 57));
  row(CL_MEM_COPY_OVERLAP, "overlap", copy(shared, middle, 9));
  row(CL_MEM_COPY_OVERLAP, "overlap", copy(middle, shared, 9));
  row(cancelled, "wait list has failed", copy(middle, shared, 8));

  row(value, "svm_ptr is null", clEnqueueSVMMemFill(queue, nullptr, host, 4, 4, NO_EVENTS));
  row(value, "pattern is null", clEnqueueSVMMemFill(queue, shared, nullptr, 4, 4, NO_EVENTS));
  row(value, "power of two", clEnqueueSVMMemFill(queue, shared, host, 0, 4, NO_EVENTS));
  row(value, "multiples of", clEnqueueSVMMemFill(queue, middle, host, 16, 16, NO_EVENTS));
  row(value, "multiples of", clEnqueueSVMMemFill(queue, shared, host, 4, 6, NO_EVENTS));

  const auto map = [&](cl_map_flags flags, void *pointer, size_t size) {
    return clEnqueueSVMMap(queue, CL_TRUE, flags, pointer, size, 1, failed.address(), nullptr);
  };
  row(value, "svm_ptr is null", map(CL_MAP_READ, nullptr, 4));
  row(value, "size is 0", map(CL_MAP_READ, shared, 0));
  row(value, "map flags", map(8, shared, 4));
  row(cancelled, "wait list has failed", map(CL_MAP_READ, shared, 4));
  row(value, "svm_ptr is null", clEnqueueSVMUnmap(queue, nullptr, NO_EVENTS));

  const auto migrate = [&](cl_uint count, const void *pointer, size_t size, cl_bitfield flags) {
    return clEnqueueSVMMigrateMem(queue, count, &pointer, &size, flags, NO_EVENTS);
  };
  row(value, "its length is 0", migrate(0, shared, 4, 0));
  row(value, "migration flags", migrate(1, shared, 4, 4));
  row(value, "do not fit", migrate(1, middle, 57, 0));
  row(value, "not from clSVMAlloc", migrate(1, host, 4, 0));
}

TEST_P(Errors, OfKernelsAndTheirLaunches) {
  const std::string source = "kernel __attribute__((reqd_work_group_size(2, 1, 1)))"
                             "void k(global int *p, int n) {} kernel void bare() {}";
  const Program program = buildProgram(source), unbuilt = makeProgram(source);
  row(CL_INVALID_PROGRAM_EXECUTABLE, "not been built", failureOf(clCreateKernel, unbuilt, "k"));
  row(CL_INVALID_KERNEL_NAME, "no kernel 'x'", failureOf(clCreateKernel, program, "x"));
  row(value, "kernel_name is null", failureOf(clCreateKernel, program, nullptr));
  const auto builtIn = [&](cl_device_id on) {
    return failureOf(clCreateProgramWithBuiltInKernels, context, 1, &on, "k");
  };
  row(CL_INVALID_DEVICE, "device is null", builtIn(nullptr));
  row(value, "built-in kernels", builtIn(device));
  cl_kernel room = nullptr;
  row(value, "num_kernels is 1", clCreateKernelsInProgram(program, 1, &room, nullptr));
  row(CL_INVALID_PROGRAM_EXECUTABLE, "not been built",
      clCreateKernelsInProgram(unbuilt, 0, nullptr, nullptr));

  const Kernel kernel = makeKernel(program, "k"), bare = makeKernel(program, "bare"),
               stranger = other.buildKernel("kernel void k() {}");
  row(CL_INVALID_ARG_INDEX, "no argument 2", clSetKernelArg(kernel, 2, 4, host));
  row(CL_INVALID_CONTEXT, "another context", clSetKernelArg(kernel, 0, 8, foreign.address()));
  row(CL_INVALID_MEM_OBJECT, "live buffer", clSetKernelArg(kernel, 0, 8, queue.address()));
  row(CL_INVALID_ARG_SIZE, "takes 4 bytes", clSetKernelArg(kernel, 1, 2, host));
  row(CL_INVALID_ARG_VALUE, "arg_value is null", clSetKernelArg(kernel, 1, 4, nullptr));
  row(CL_INVALID_ARG_INDEX, "no argument 2", clSetKernelArgSVMPointer(kernel, 2, host));
  row(CL_INVALID_ARG_VALUE, "not a pointer", clSetKernelArgSVMPointer(kernel, 1, host));
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU)
    row(CL_INVALID_ARG_VALUE, "aligned to 4", clSetKernelArgSVMPointer(kernel, 0, host + 2));
  row(value, "is no execution property", clSetKernelExecInfo(kernel, 0, 4, host));
  row(value, "is null", clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, nullptr));
  row(value, "pointers", clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 4, host));
  row(value, "cl_bool",
      clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 1, host));
  row(CL_INVALID_ARG_INDEX, "no argument 2",
      clGetKernelArgInfo(kernel, 2, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr));
  row(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "-cl-kernel-arg-info",
      clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr));
  row(value, "built-in kernels",
      clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_GLOBAL_WORK_SIZE, 0, nullptr, nullptr));

  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clGetKernelSuggestedLocalWorkSizeKHR"));
  Size3 local{};
  for (const bool launches : {true, false}) {
    SCOPED_TRACE(launches);
    const auto call = [&](cl_kernel of, cl_uint dimensions, Size3 global, Size3 offset = {}) {
      return launches ? clEnqueueNDRangeKernel(queue, of, dimensions, offset.data(), global.data(),
                                               nullptr, NO_EVENTS)
                      : suggest(queue, of, dimensions, offset.data(), global.data(), local.data());
    };
    row(CL_INVALID_KERNEL, "kernel is null", call(nullptr, 1, {2}));
    row(CL_INVALID_CONTEXT, "another context", call(stranger, 1, {2}));
    row(CL_INVALID_KERNEL_ARGS, "has not been set", call(kernel, 1, {2}));
    row(CL_INVALID_WORK_DIMENSION, "work_dim is 0", call(bare, 0, {2}));
    row(CL_INVALID_WORK_DIMENSION, "work_dim is 4", call(bare, 4, {2}));
    row(CL_INVALID_GLOBAL_OFFSET, "does not fit", call(bare, 1, {2}, {SIZE_MAX}));
    row(CL_INVALID_GLOBAL_WORK_SIZE, "2^64", call(bare, 2, {SIZE_MAX, 2}));
  }
  const Size3 ones{1, 1, 1}, empty{};
  row(CL_INVALID_GLOBAL_WORK_SIZE, "empty",
      suggest(queue, bare, 1, nullptr, nullptr, local.data()));
  row(CL_INVALID_GLOBAL_WORK_SIZE, "empty",
      suggest(queue, bare, 1, nullptr, empty.data(), local.data()));
  row(value, "is null", suggest(queue, bare, 1, nullptr, ones.data(), nullptr));

  setArguments(kernel, buffer, 1);
  row(CL_INVALID_WORK_GROUP_SIZE, "requires 2x1x1", enqueue(kernel, {{4}, {4}}));
  row(CL_INVALID_WORK_GROUP_SIZE, "requires 2x1x1", clEnqueueTask(queue, kernel, NO_EVENTS));
  row(CL_INVALID_WORK_GROUP_SIZE, "does not divide", enqueue(bare, {{4}, {3}}));
  row(CL_INVALID_WORK_GROUP_SIZE, "has 0 work-items", enqueue(bare, {{4}, {0}}));
  row(CL_INVALID_WORK_GROUP_SIZE, "takes from 1 to", enqueue(bare, {{512, 512}, {512, 512}}));
  row(CL_INVALID_WORK_ITEM_SIZE, "exceeds the device's", enqueue(bare, {{1 << 20}, {1 << 20}}));
}

TEST_P(Errors, OfNativeKernels) {
  const auto nothing = [](void *) {};
  const auto call = [&](void *arguments, size_t size, cl_uint count, const cl_mem *list,
                        const void *place) {
    return clEnqueueNativeKernel(queue, nothing, arguments, size, count, list,
                                 place ? &place : nullptr, NO_EVENTS);
  };
  row(value, "user_func is null",
      clEnqueueNativeKernel(queue, nullptr, host, 8, 0, nullptr, nullptr, NO_EVENTS));
  row(value, "args is null", call(nullptr, 8, 0, nullptr, nullptr));
  row(value, "args is not null", call(host, 0, 0, nullptr, nullptr));
  row(value, "mem_list is null", call(host, 8, 1, nullptr, host));
  row(value, "mem_list is not null", call(host, 8, 0, buffer.address(), nullptr));
  row(value, "args_mem_loc is null", call(host, 8, 1, buffer.address(), nullptr));
  row(value, "not within the 0 bytes", call(nullptr, 0, 1, buffer.address(), host));
  row(value, "not within the 8 bytes", call(host, 8, 1, buffer.address(), host + 1));
  row(CL_INVALID_MEM_OBJECT, "not a live memory object",
      call(host, 8, 1, reinterpret_cast<const cl_mem *>(queue.address()), host));
}

} // namespace
} // namespace weft::test
