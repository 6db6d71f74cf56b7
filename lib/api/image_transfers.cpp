// The commands on images, which are those on boxes of bytes once the pixels are counted.

#include "api/image.h"
#include "api/memory.h"
#include "api/recordable.h"

#include <fmt/ranges.h>

using namespace weft;

namespace {

Buffer &imageOf(const Queue &queue, cl_mem handle) {
  if (!queue.device().properties().target.hasImages)
    throw Error(CL_INVALID_OPERATION, "{} does not support images", queue.device().selector());
  return queue.context().own(requireImage(Buffer::from(handle)));
}

/// Origins and regions count the layers of a 1D array in their second place, as if they were rows.
bool hasLayersForRows(const ImageLayout &image) {
  return image.type->name == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

/// A region of an image, checked.
struct Region {
  Box box;
  Size3 extent; ///< With the width in bytes.

  Region(Buffer &object, const size_t *origin, const size_t *region) : extent(extentOf(region)) {
    const ImageLayout &image = *object.image();
    Size3 size = image.size;
    if (hasLayersForRows(image)) std::swap(size[1], size[2]);
    required(origin, "the origin");
    for (size_t axis = 0; axis < 3; ++axis)
      if (origin[axis] > size[axis] || extent[axis] > size[axis] - origin[axis])
        throw Error(CL_INVALID_VALUE, "a region of {} at ({}) does not fit in a {} of {}",
                    fmt::join(extent, "x"), fmt::join(origin, origin + 3, ", "),
                    image.type->description, fmt::join(size, "x"));

    const size_t pixelBytes = image.format.pixelBytes();
    const size_t rowPitch = hasLayersForRows(image) ? image.slicePitch : image.rowPitch;
    box = {object, origin[0] * pixelBytes + origin[1] * rowPitch + origin[2] * image.slicePitch,
           rowPitch, image.slicePitch};
    extent[0] *= pixelBytes;
  }

  /// The same region in the application's memory. A pitch of 0 means tightly packed.
  Box at(const void *pointer, size_t rowPitch, size_t slicePitch) const {
    const ImageLayout &image = *box.buffer->image();
    if (slicePitch && !image.type->hasSlices())
      throw Error(CL_INVALID_VALUE, "the slice pitch is {}, but a {} has no slices", slicePitch,
                  image.type->description);
    if (rowPitch == 0) rowPitch = extent[0];
    if (rowPitch < extent[0])
      throw Error(CL_INVALID_VALUE, "the row pitch {} is less than a row of {}", rowPitch,
                  extent[0]);
    const size_t sliceBytes = multiplyAdd(hasLayersForRows(image) ? 1 : extent[1], rowPitch, 0);
    if (slicePitch == 0) slicePitch = sliceBytes;
    if (slicePitch < sliceBytes)
      throw Error(CL_INVALID_VALUE, "the slice pitch {} is less than a slice of {}", slicePitch,
                  sliceBytes);
    if (hasLayersForRows(image)) rowPitch = slicePitch;
    const size_t address = rowAt(pointer).offset;
    multiplyAdd(extent[2] - 1, slicePitch, multiplyAdd(extent[1], rowPitch, address));
    return {{}, address, rowPitch, slicePitch};
  }

  /// The same region, tightly packed in a buffer.
  Box in(Buffer &buffer, size_t offset) const {
    if (box.buffer->parent() == &buffer && box.buffer->type() == CL_MEM_OBJECT_IMAGE1D_BUFFER)
      throw Error(CL_INVALID_MEM_OBJECT, "the image was created from this very buffer");
    Box packed = rowIn(buffer, offset, extent[0] * extent[1] * extent[2]);
    packed.rowPitch = extent[0];
    packed.slicePitch = extent[0] * extent[1];
    return packed;
  }
};

} // namespace

cl_int clEnqueueReadImage(cl_command_queue handle, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t rowPitch,
                          size_t slicePitch, void *pointer, cl_uint waitCount,
                          const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    const Region from(hostReadable(imageOf(queue, image)), origin, region);
    submit(CL_COMMAND_READ_IMAGE,
           copyCommand(from.box, from.at(pointer, rowPitch, slicePitch), from.extent),
           blockingIf(blocking));
  });
}

cl_int clEnqueueWriteImage(cl_command_queue handle, cl_mem image, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t rowPitch,
                           size_t slicePitch, const void *pointer, cl_uint waitCount,
                           const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    const Region to(hostWritable(imageOf(queue, image)), origin, region);
    submit(CL_COMMAND_WRITE_IMAGE,
           copyCommand(to.at(pointer, rowPitch, slicePitch), to.box, to.extent),
           blockingIf(blocking));
  });
}

std::unique_ptr<Command> weft::copyImage(const Queue &queue, cl_mem sourceHandle,
                                         cl_mem destinationHandle, const size_t *sourceOrigin,
                                         const size_t *destinationOrigin, const size_t *region) {
  Buffer &source = imageOf(queue, sourceHandle), &destination = imageOf(queue, destinationHandle);
  if (source.image()->format != destination.image()->format)
    throw Error(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
  const Region from(source, sourceOrigin, region), to(destination, destinationOrigin, region);
  return copyBetweenBuffers(from.box, to.box, from.extent);
}

cl_int clEnqueueCopyImage(cl_command_queue handle, cl_mem sourceHandle, cl_mem destinationHandle,
                          const size_t *sourceOrigin, const size_t *destinationOrigin,
                          const size_t *region, cl_uint waitCount, const cl_event *waitList,
                          cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_COPY_IMAGE, copyImage(queue, sourceHandle, destinationHandle, sourceOrigin,
                                            destinationOrigin, region));
  });
}

std::unique_ptr<Command> weft::copyImageToBuffer(const Queue &queue, cl_mem image, cl_mem buffer,
                                                 const size_t *origin, const size_t *region,
                                                 size_t offset) {
  Buffer &destination = bufferOf(queue, buffer);
  const Region from(imageOf(queue, image), origin, region);
  return copyBetweenBuffers(from.box, from.in(destination, offset), from.extent);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue handle, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_COPY_IMAGE_TO_BUFFER,
           copyImageToBuffer(queue, image, buffer, origin, region, offset));
  });
}

std::unique_ptr<Command> weft::copyBufferToImage(const Queue &queue, cl_mem buffer, cl_mem image,
                                                 size_t offset, const size_t *origin,
                                                 const size_t *region) {
  Buffer &source = bufferOf(queue, buffer);
  const Region to(imageOf(queue, image), origin, region);
  return copyBetweenBuffers(to.in(source, offset), to.box, to.extent);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue handle, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  cl_uint waitCount, const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_COPY_BUFFER_TO_IMAGE,
           copyBufferToImage(queue, buffer, image, offset, origin, region));
  });
}

std::unique_ptr<Command> weft::fillImage(const Queue &queue, cl_mem imageHandle, const void *colour,
                                         const size_t *origin, const size_t *region) {
  Buffer &image = imageOf(queue, imageHandle);
  const Region to(image, origin, region);
  return fillCommand(to.box, to.extent,
                     encodePixel(image.image()->format, required(colour, "fill_color")));
}

cl_int clEnqueueFillImage(cl_command_queue handle, cl_mem imageHandle, const void *colour,
                          const size_t *origin, const size_t *region, cl_uint waitCount,
                          const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_FILL_IMAGE, fillImage(queue, imageHandle, colour, origin, region));
  });
}

void *clEnqueueMapImage(cl_command_queue handle, cl_mem imageHandle, cl_bool blocking,
                        cl_map_flags flags, const size_t *origin, const size_t *region,
                        size_t *rowPitchOut, size_t *slicePitchOut, cl_uint waitCount,
                        const cl_event *waitList, cl_event *eventOut, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    const Region mapped(imageOf(queue, imageHandle), origin, region);
    const ImageLayout &image = *mapped.box.buffer->image();
    *required(rowPitchOut, "image_row_pitch") = image.rowPitch;
    if (image.type->hasSlices())
      *required(slicePitchOut, "image_slice_pitch") = image.slicePitch;
    else
      give(slicePitchOut, 0);
    return submitMap(submit, CL_COMMAND_MAP_IMAGE, mapped.box, mapped.extent, flags, blocking);
  });
}
