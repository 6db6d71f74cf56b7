// cl_khr_command_buffer, version 0.9.8.

#include "api/command_buffer.h"

#include "api/recordable.h"
#include "api/shared_memory.h"
#include "runtime/command_buffer.h"
#include "weft/support/newer_opencl.h"

namespace weft {
namespace {

using SyncPoint = cl_sync_point_khr;

/// The arguments that every clCommand* call has.
struct Placing {
  cl_command_buffer_khr buffer;
  cl_command_queue queue;
  const cl_properties *properties;
  cl_uint waitCount;
  const SyncPoint *waitList;
  SyncPoint *syncPointOut;
  cl_mutable_command_khr *mutableOut;

  /// `add` records the command, and returns its synchronisation point.
  template <class Add> cl_int record(const char *call, Add add) const {
    const auto body = [&](CommandBuffer &target) {
      check(target);
      give(syncPointOut, add(target));
    };
    return guarded(buffer, body, call);
  }

  void check(const CommandBuffer &target) const {
    if (queue) throw Error(CL_INVALID_COMMAND_QUEUE, "command_queue must be null");
    target.requireRecording();
    if (properties && *properties)
      throw Error(CL_INVALID_VALUE, "{} is no command property that Weft takes",
                  nameOf(*properties));
    if (mutableOut) throw Error(CL_INVALID_VALUE, "mutable_handle must be null");
    constexpr cl_int code = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
    for (const SyncPoint point : listOf(waitCount, waitList, "sync_point_wait_list", code))
      if (!target.hasSyncPoint(point))
        throw Error(code, "the command buffer has no synchronisation point {}", point);
  }
};

/// A function's name, as a template argument.
template <size_t Size> struct Name {
  consteval Name(const char (&text)[Size]) { std::copy_n(text, Size, letters); }
  char letters[Size]{};
};

using Entry = std::pair<std::string_view, void *>;

/// The entry point that records what `Make` makes. Its parameters stand between the common ones.
template <Name Call, cl_command_type Type, auto Make> Entry transfer() {
  return []<class... Own>(std::unique_ptr<Command> (*)(const Queue &, Own...)) {
    const auto entry = [](cl_command_buffer_khr buffer, cl_command_queue queue,
                          const cl_properties *properties, Own... own, cl_uint waitCount,
                          const SyncPoint *waitList, SyncPoint *syncPointOut,
                          cl_mutable_command_khr *mutableOut) {
      return Placing{buffer, queue, properties, waitCount, waitList, syncPointOut, mutableOut}
          .record(Call.letters, [&](CommandBuffer &target) {
            return target.record(Type, Make(target.queue(), own...));
          });
    };
    return Entry(Call.letters, reinterpret_cast<void *>(+entry));
  }(Make);
}

std::unique_ptr<Command> barrier(const Queue &) { return nullptr; }

std::unique_ptr<Command> fillSvm(const Queue &queue, void *pointer, const void *pattern,
                                 size_t patternSize, size_t size) {
  return fillAtPointer(queue, pointer, "svm_ptr", pattern, patternSize, size);
}

cl_int clCommandNDRangeKernelKHR(cl_command_buffer_khr buffer, cl_command_queue queue,
                                 const cl_properties *properties, cl_kernel kernelHandle,
                                 cl_uint dimensions, const size_t *offset, const size_t *global,
                                 const size_t *local, cl_uint waitCount, const SyncPoint *waitList,
                                 SyncPoint *syncPointOut, cl_mutable_command_khr *mutableOut) {
  return Placing{buffer, queue, properties, waitCount, waitList, syncPointOut, mutableOut}.record(
      __func__, [&](CommandBuffer &target) {
        const Kernel &kernel = target.context().own(Kernel::from(kernelHandle));
        const auto code = kernel.codeFor(target.queue().device());
        return target.record(
            kernel, checkedRange(target.queue(), *code, dimensions, offset, global, local));
      });
}

cl_command_queue onlyQueue(cl_uint count, const cl_command_queue *queues) {
  if (count != 1) throw Error(CL_INVALID_VALUE, "num_queues is {}, but must be 1", count);
  return *required(queues, "queues");
}

void checkProperty(cl_properties name, cl_properties value) {
  if (name != CL_COMMAND_BUFFER_FLAGS_KHR)
    throw Error(CL_INVALID_VALUE, "{} is no command buffer property that Weft takes", nameOf(name));
  // The extensions for mutable commands and for several devices define the lowest three.
  if (value)
    throw Error(value < 8 ? CL_INVALID_PROPERTY : CL_INVALID_VALUE,
                "CL_COMMAND_BUFFER_FLAGS_KHR is {:#x}, but Weft supports no flag", value);
}

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint count, const cl_command_queue *queues,
                                               const cl_properties *properties, cl_int *codeOut) {
  cl_command_queue queue = nullptr;
  if (const cl_int code = guarded([&] { queue = onlyQueue(count, queues); })) {
    give(codeOut, code);
    return nullptr;
  }
  return creating(queue, codeOut, [&](Queue &owner) {
    return make<CommandBuffer>(owner, readProperties(properties, CL_INVALID_VALUE, checkProperty))
        ->retain();
  });
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr handle) {
  return guarded(handle, [](CommandBuffer &buffer) { buffer.retain(); });
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr handle) {
  return guarded(handle, [](CommandBuffer &buffer) { buffer.release(); });
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr handle) {
  return guarded(handle, [](CommandBuffer &buffer) { buffer.finalise(); });
}

cl_int clEnqueueCommandBufferKHR(cl_uint count, cl_command_queue *queues,
                                 cl_command_buffer_khr handle, cl_uint waitCount,
                                 const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](CommandBuffer &buffer) {
    Queue &queue = count || queues ? buffer.context().own(Queue::from(onlyQueue(count, queues)))
                                   : buffer.queue();
    if (&queue.device() != &buffer.queue().device())
      throw Error(CL_INVALID_DEVICE, "the queue is of device {}, but the command buffer of {}",
                  queue.device().selector(), buffer.queue().device().selector());
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_COMMAND_BUFFER_KHR, buffer.command(queue));
  });
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr handle, cl_uint name, size_t size,
                                 void *value, size_t *sizeOut) {
  return guarded(handle, [&](CommandBuffer &buffer) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_COMMAND_BUFFER_QUEUES_KHR: return reply(buffer.queue().handle());
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return reply(cl_uint{1});
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return reply(buffer.references());
    case CL_COMMAND_BUFFER_STATE_KHR:
      return reply(cl_uint(buffer.isFinalised() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                                : CL_COMMAND_BUFFER_STATE_RECORDING_KHR));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return reply(buffer.properties());
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return reply(buffer.context().handle());
    default: throw unknownQuery(name);
    }
  });
}

} // namespace

void *findCommandBufferFunction(std::string_view name) {
#define WEFT_FUNCTION(function) Entry(#function, reinterpret_cast<void *>(&(function)))
  const Entry entries[] = {
      WEFT_FUNCTION(clCreateCommandBufferKHR),
      WEFT_FUNCTION(clRetainCommandBufferKHR),
      WEFT_FUNCTION(clReleaseCommandBufferKHR),
      WEFT_FUNCTION(clFinalizeCommandBufferKHR),
      WEFT_FUNCTION(clEnqueueCommandBufferKHR),
      WEFT_FUNCTION(clGetCommandBufferInfoKHR),
      WEFT_FUNCTION(clCommandNDRangeKernelKHR),
      transfer<"clCommandBarrierWithWaitListKHR", CL_COMMAND_BARRIER, barrier>(),
      transfer<"clCommandCopyBufferKHR", CL_COMMAND_COPY_BUFFER, copyBuffer>(),
      transfer<"clCommandCopyBufferRectKHR", CL_COMMAND_COPY_BUFFER_RECT, copyBufferRect>(),
      transfer<"clCommandFillBufferKHR", CL_COMMAND_FILL_BUFFER, fillBuffer>(),
      transfer<"clCommandCopyImageKHR", CL_COMMAND_COPY_IMAGE, copyImage>(),
      transfer<"clCommandCopyImageToBufferKHR", CL_COMMAND_COPY_IMAGE_TO_BUFFER,
               copyImageToBuffer>(),
      transfer<"clCommandCopyBufferToImageKHR", CL_COMMAND_COPY_BUFFER_TO_IMAGE,
               copyBufferToImage>(),
      transfer<"clCommandFillImageKHR", CL_COMMAND_FILL_IMAGE, fillImage>(),
      transfer<"clCommandSVMMemcpyKHR", CL_COMMAND_SVM_MEMCPY, copyBetweenPointers>(),
      transfer<"clCommandSVMMemFillKHR", CL_COMMAND_SVM_MEMFILL, fillSvm>(),
  };
#undef WEFT_FUNCTION
  const Entry *found = std::ranges::find(entries, name, &Entry::first);
  return found == std::end(entries) ? nullptr : found->second;
}

} // namespace weft
