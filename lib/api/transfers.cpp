#include "runtime/transfers.h"
#include "api/memory.h"
#include "api/recordable.h"

using namespace weft;

namespace {

/// One side of a rectangular copy that starts from `base`. A pitch of 0 means tightly packed.
Box boxOf(Box base, const size_t *origin, const Size3 &extent, size_t rowPitch, size_t slicePitch) {
  required(origin, "an origin");
  if (rowPitch == 0) rowPitch = extent[0];
  if (rowPitch < extent[0])
    throw Error(CL_INVALID_VALUE, "the row pitch {} is less than a row of {}", rowPitch, extent[0]);
  const size_t sliceBytes = multiplyAdd(extent[1], rowPitch, 0);
  if (slicePitch == 0) slicePitch = sliceBytes;
  if (slicePitch < sliceBytes || slicePitch % rowPitch)
    throw Error(CL_INVALID_VALUE,
                "the slice pitch {} is not a multiple of the row pitch {} that holds {} rows",
                slicePitch, rowPitch, extent[1]);

  const auto offsetOf = [&](size_t x, size_t y, size_t z) {
    return multiplyAdd(z, slicePitch, multiplyAdd(y, rowPitch, x));
  };
  const size_t offset = offsetOf(origin[0], origin[1], origin[2]);
  const size_t span = offsetOf(extent[0], extent[1] - 1, extent[2] - 1);
  if (base.buffer) checkRange(*base.buffer, offset, span);
  return {std::move(base.buffer), base.offset + offset, rowPitch, slicePitch};
}

} // namespace

cl_int clEnqueueReadBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *pointer, cl_uint waitCount, const cl_event *waitList,
                           cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    Box from = rowIn(hostReadable(bufferOf(queue, buffer)), offset, size);
    submit(CL_COMMAND_READ_BUFFER, copyCommand(std::move(from), rowAt(pointer), {size, 1, 1}),
           blockingIf(blocking));
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue handle, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *pointer, cl_uint waitCount,
                            const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    Box to = rowIn(hostWritable(bufferOf(queue, buffer)), offset, size);
    submit(CL_COMMAND_WRITE_BUFFER, copyCommand(rowAt(pointer), std::move(to), {size, 1, 1}),
           blockingIf(blocking));
  });
}

std::unique_ptr<Command> weft::copyBuffer(const Queue &queue, cl_mem source, cl_mem destination,
                                          size_t sourceOffset, size_t destinationOffset,
                                          size_t size) {
  Box from = rowIn(bufferOf(queue, source), sourceOffset, size);
  Box to = rowIn(bufferOf(queue, destination), destinationOffset, size);
  return copyBetweenBuffers(std::move(from), std::move(to), {size, 1, 1});
}

cl_int clEnqueueCopyBuffer(cl_command_queue handle, cl_mem source, cl_mem destination,
                           size_t sourceOffset, size_t destinationOffset, size_t size,
                           cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_COPY_BUFFER,
           copyBuffer(queue, source, destination, sourceOffset, destinationOffset, size));
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking,
                               const size_t *bufferOrigin, const size_t *hostOrigin,
                               const size_t *region, size_t bufferRowPitch, size_t bufferSlicePitch,
                               size_t hostRowPitch, size_t hostSlicePitch, void *pointer,
                               cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    Buffer &source = hostReadable(bufferOf(queue, buffer));
    const Size3 extent = extentOf(region);
    Box from = boxOf({source}, bufferOrigin, extent, bufferRowPitch, bufferSlicePitch);
    Box to = boxOf(rowAt(pointer), hostOrigin, extent, hostRowPitch, hostSlicePitch);
    submit(CL_COMMAND_READ_BUFFER_RECT, copyCommand(std::move(from), std::move(to), extent),
           blockingIf(blocking));
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue handle, cl_mem buffer, cl_bool blocking,
                                const size_t *bufferOrigin, const size_t *hostOrigin,
                                const size_t *region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void *pointer, cl_uint waitCount, const cl_event *waitList,
                                cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    Buffer &destination = hostWritable(bufferOf(queue, buffer));
    const Size3 extent = extentOf(region);
    Box from = boxOf(rowAt(pointer), hostOrigin, extent, hostRowPitch, hostSlicePitch);
    Box to = boxOf({destination}, bufferOrigin, extent, bufferRowPitch, bufferSlicePitch);
    submit(CL_COMMAND_WRITE_BUFFER_RECT, copyCommand(std::move(from), std::move(to), extent),
           blockingIf(blocking));
  });
}

std::unique_ptr<Command> weft::copyBufferRect(const Queue &queue, cl_mem source, cl_mem destination,
                                              const size_t *sourceOrigin,
                                              const size_t *destinationOrigin, const size_t *region,
                                              size_t sourceRowPitch, size_t sourceSlicePitch,
                                              size_t destinationRowPitch,
                                              size_t destinationSlicePitch) {
  const Size3 extent = extentOf(region);
  Box from =
      boxOf({bufferOf(queue, source)}, sourceOrigin, extent, sourceRowPitch, sourceSlicePitch);
  Box to = boxOf({bufferOf(queue, destination)}, destinationOrigin, extent, destinationRowPitch,
                 destinationSlicePitch);
  if (source == destination && (from.rowPitch != to.rowPitch || from.slicePitch != to.slicePitch))
    throw Error(CL_INVALID_VALUE, "a copy within one buffer has two different sets of pitches");
  return copyBetweenBuffers(std::move(from), std::move(to), extent);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue handle, cl_mem source, cl_mem destination,
                               const size_t *sourceOrigin, const size_t *destinationOrigin,
                               const size_t *region, size_t sourceRowPitch, size_t sourceSlicePitch,
                               size_t destinationRowPitch, size_t destinationSlicePitch,
                               cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_COPY_BUFFER_RECT,
           copyBufferRect(queue, source, destination, sourceOrigin, destinationOrigin, region,
                          sourceRowPitch, sourceSlicePitch, destinationRowPitch,
                          destinationSlicePitch));
  });
}

std::unique_ptr<Command> weft::fillBuffer(const Queue &queue, cl_mem bufferHandle,
                                          const void *pattern, size_t patternSize, size_t offset,
                                          size_t size) {
  Buffer &buffer = bufferOf(queue, bufferHandle);
  checkRange(buffer, offset, size);
  return fillCommand(buffer, offset, size, patternOf(pattern, patternSize, offset, size));
}

cl_int clEnqueueFillBuffer(cl_command_queue handle, cl_mem bufferHandle, const void *pattern,
                           size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_FILL_BUFFER,
           fillBuffer(queue, bufferHandle, pattern, patternSize, offset, size));
  });
}

void *clEnqueueMapBuffer(cl_command_queue handle, cl_mem bufferHandle, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waitCount,
                         const cl_event *waitList, cl_event *eventOut, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    Buffer &buffer = bufferOf(queue, bufferHandle);
    if (size == 0) throw Error(CL_INVALID_VALUE, "the size is 0");
    return submitMap(submit, CL_COMMAND_MAP_BUFFER, rowIn(buffer, offset, size), {size, 1, 1},
                     flags, blocking);
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue handle, cl_mem bufferHandle, void *pointer,
                               cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    Buffer &buffer = queue.context().own(Buffer::from(bufferHandle));
    const Buffer::Mapping mapping = buffer.takeMapping(pointer);
    try {
      // What the host has written is now the only current copy, and moves at its next use.
      std::unique_ptr<Command> command;
      if (mapping.mayWrite() && !buffer.storage().isHostOnly())
        command =
            moveCommand(rangesOf({buffer, mapping.offset, mapping.rowPitch, mapping.slicePitch},
                                 mapping.extent),
                        true, Access::Overwrite);
      submit(CL_COMMAND_UNMAP_MEM_OBJECT, std::move(command));
    } catch (const std::bad_alloc &) {
      buffer.addMapping(mapping); // The application may try again.
      throw;
    }
  });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue handle, cl_uint count, const cl_mem *buffers,
                                  cl_mem_migration_flags flags, cl_uint waitCount,
                                  const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    std::vector<BufferRange> ranges;
    for (cl_mem bufferHandle : nonEmptyListOf(count, buffers, "mem_objects")) {
      Buffer &buffer = queue.context().own(Buffer::from(bufferHandle));
      ranges.push_back({buffer, 0, buffer.size()});
    }
    checkMigrationFlags(flags);
    const bool discards = flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    submit(CL_COMMAND_MIGRATE_MEM_OBJECTS,
           moveCommand(std::move(ranges), flags & CL_MIGRATE_MEM_OBJECT_HOST,
                       discards ? Access::Overwrite : Access::Read));
  });
}
