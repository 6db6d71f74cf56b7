#pragma once

#include "weft/abi/images.h"
#include "weft/driver/kernel_info.h"

#include <span>

namespace weft {

/// One of the six kinds of image.
struct ImageType {
  cl_mem_object_type name;
  std::string_view description;
  unsigned dimensions; ///< Of one layer.
  bool isArray;
  Size3 maxSize; ///< See `ImageLayout::size`.

  bool hasSlices() const { return isArray || dimensions == 3; }
  /// Depth images are flat.
  bool takes(const ChannelOrder &order) const { return order.name != CL_DEPTH || dimensions == 2; }

  /// Null if `name` is not that of an image.
  static const ImageType *find(cl_mem_object_type name);
};

/// Where the pixels of an image lie in the bytes of its `Buffer`.
struct ImageLayout {
  const ImageType *type;
  ImageFormat format;
  Size3 size;                  ///< Width, height, and depth or layers; 1 for those that it lacks.
  size_t rowPitch, slicePitch; ///< In bytes, and never 0.

  /// From the first pixel to the end of the last.
  size_t span() const {
    return (size[2] - 1) * slicePitch + (size[1] - 1) * rowPitch + size[0] * format.pixelBytes();
  }

  /// The image as a kernel's argument, without its address.
  ImageSlot slot() const;
};

/// A pixel of one colour: four floats or integers, as the format takes, or one float for a depth.
std::vector<std::byte> encodePixel(ImageFormat format, const void *colour);

} // namespace weft
