// Creating images, and the queries about them.

#include "api/image.h"
#include "api/memory.h"

#include <CL/cl_gl.h>
#include <fmt/format.h>

using namespace weft;

namespace {

constexpr cl_mem_flags imageFlags =
    kernelAccess | hostAccess | hostMemory | CL_MEM_KERNEL_READ_AND_WRITE;

/// Whether the specification allows a format, supported or not.
bool isValid(const cl_image_format &format) {
  const auto [order, type] = format;
  const auto typeIn = [&](std::initializer_list<cl_channel_type> types) {
    return std::ranges::count(types, format.image_channel_data_type) > 0;
  };
  const bool isPacked = typeIn({CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010});
  if (order == CL_RGB || order == CL_RGBx) return isPacked;
  if (type == CL_UNORM_INT_101010_2) return order == CL_RGBA;
  if (order < CL_R || order > CL_ABGR || order == CL_DEPTH_STENCIL) return false;
  if (order == CL_DEPTH) return typeIn({CL_UNORM_INT16, CL_FLOAT});
  return std::ranges::count(channelTypes, type, &ChannelType::name);
}

ImageFormat checkFormat(const cl_image_format *format, const ImageType &imageType) {
  if (!format) throw Error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null");
  const auto [orderName, typeName] = *format;
  if (!isValid(*format))
    throw Error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "channel order {} with data type {} is not an image format", nameOf(orderName),
                nameOf(typeName));
  const auto *order = std::ranges::find(channelOrders, orderName, &ChannelOrder::name);
  const auto *type = std::ranges::find(channelTypes, typeName, &ChannelType::name);
  if (order == channelOrders.end() || type == channelTypes.end() || !order->takes(typeName) ||
      !imageType.takes(*order))
    throw Error(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                "a {} cannot have channel order {} with data type {}", imageType.description,
                nameOf(orderName), nameOf(typeName));
  return {order, type};
}

Size3 checkSize(const cl_image_desc &description, const ImageType &type) {
  Size3 size{description.image_width, 1, 1};
  if (type.dimensions >= 2) size[1] = description.image_height;
  if (type.dimensions == 3) size[2] = description.image_depth;
  if (type.isArray) size[2] = description.image_array_size;
  const std::array names{"width", "height", type.isArray ? "array size" : "depth"};
  for (size_t axis = 0; axis < 3; ++axis)
    if (size[axis] == 0 || size[axis] > type.maxSize[axis])
      throw Error(CL_INVALID_IMAGE_SIZE, "the {} is {}, but that of a {} must be from 1 to {}",
                  names[axis], size[axis], type.description, type.maxSize[axis]);
  return size;
}

/// A pitch of 0 means tightly packed. `ImageSlot` counts a pitch's units in 32 bits.
size_t checkPitch(size_t pitch, size_t unit, size_t count, std::string_view name, cl_int code) {
  if (pitch == 0) return unit * count;
  if (pitch % unit || pitch / unit < count || pitch / unit > UINT32_MAX)
    throw Error(code,
                "the {} pitch is {}, but must be a multiple of {}, from {} up to 2^32 of them",
                name, pitch, unit, unit * count);
  return pitch;
}

ImageLayout layOut(const cl_image_format *givenFormat, const cl_image_desc *description,
                   const void *hostPointer, cl_int pitchCode) {
  if (!description) throw Error(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null");
  const ImageType *type = ImageType::find(description->image_type);
  if (!type)
    throw Error(CL_INVALID_IMAGE_DESCRIPTOR, "{} is not an image type",
                nameOf(description->image_type));
  const ImageFormat format = checkFormat(givenFormat, *type);
  if (description->num_mip_levels || description->num_samples)
    throw Error(CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
  const Size3 size = checkSize(*description, *type);

  const size_t givenSlicePitch = type->hasSlices() ? description->image_slice_pitch : 0;
  if (!hostPointer && !description->mem_object && (description->image_row_pitch || givenSlicePitch))
    throw Error(pitchCode, "a pitch is given without host_ptr");
  const size_t rowPitch =
      checkPitch(description->image_row_pitch, format.pixelBytes(), size[0], "row", pitchCode);
  return {type, format, size, rowPitch,
          checkPitch(givenSlicePitch, rowPitch, size[1], "slice", pitchCode)};
}

void checkViewOfBuffer(const ImageLayout &image, const Buffer &buffer) {
  const bool is2d = image.type->name == CL_MEM_OBJECT_IMAGE2D;
  if (const size_t bytes = is2d ? image.slicePitch : image.span(); bytes > buffer.size())
    throw Error(CL_INVALID_IMAGE_SIZE, "the image takes {} bytes, but its buffer has {}", bytes,
                buffer.size());
  if (is2d && reinterpret_cast<uintptr_t>(buffer.hostPointer()) % image.format.pixelBytes())
    throw Error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "the buffer's host_ptr is not aligned to a pixel of {} bytes",
                image.format.pixelBytes());
}

/// Only the order may differ, and only so that the channels stay where they are.
void checkViewOfImage(const ImageLayout &view, const ImageLayout &image, size_t givenRowPitch) {
  if (view.type != image.type || view.type->name != CL_MEM_OBJECT_IMAGE2D)
    throw Error(CL_INVALID_IMAGE_DESCRIPTOR, "a {} cannot be made from a {}",
                view.type->description, image.type->description);
  if (view.size != image.size || (givenRowPitch && givenRowPitch != image.rowPitch))
    throw Error(CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is {}x{} with a row pitch of {}",
                image.size[0], image.size[1], image.rowPitch);
  if (view.format.type != image.format.type ||
      view.format.order->channels != image.format.order->channels ||
      view.format.order->spread != image.format.order->spread)
    throw Error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                "the format does not match mem_object's channel order {} and data type {}",
                nameOf(image.format.order->name), nameOf(image.format.type->name));
}

/// An image in the bytes of another memory object.
Ref<Buffer> createView(Context &context, std::vector<cl_mem_properties> properties,
                       cl_mem_flags flags, ImageLayout image, const cl_image_desc &description) {
  if (image.type->name != CL_MEM_OBJECT_IMAGE1D_BUFFER && image.type->name != CL_MEM_OBJECT_IMAGE2D)
    throw Error(CL_INVALID_IMAGE_DESCRIPTOR, "a {} takes no mem_object", image.type->description);
  Buffer &parent = context.own(Buffer::from(description.mem_object, CL_INVALID_IMAGE_DESCRIPTOR));
  if (const ImageLayout *viewed = parent.image()) {
    checkViewOfImage(image, *viewed, description.image_row_pitch);
    image.rowPitch = viewed->rowPitch;
    image.slicePitch = viewed->slicePitch;
  } else {
    checkViewOfBuffer(image, parent);
  }
  const cl_mem_flags both = flags & CL_MEM_KERNEL_READ_AND_WRITE;
  return make<Buffer>(parent, inheritFlags(flags & ~both, parent.flags()) | both, image,
                      std::move(properties));
}

/// The functions of OpenCL 1.1 have another code for a bad pitch.
cl_mem createImage(Context &context, std::vector<cl_mem_properties> properties, cl_mem_flags flags,
                   const cl_image_format *format, const cl_image_desc *description,
                   void *hostPointer, cl_int pitchCode = CL_INVALID_IMAGE_DESCRIPTOR) {
  requireImages(context);
  checkFlags(flags, imageFlags);
  // A view may have no flags about host memory at all, which is a different error.
  if (!description || !description->mem_object || !(flags & hostMemory))
    checkHostPointer(flags, hostPointer);
  const ImageLayout image = layOut(format, description, hostPointer, pitchCode);
  if (description->mem_object)
    return createView(context, std::move(properties), flags, image, *description)->retain();
  if (image.type->name == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    throw Error(CL_INVALID_IMAGE_DESCRIPTOR, "a 1D image buffer needs a mem_object");

  const cl_ulong limit = allocationLimit(context);
  // The first test keeps the span from overflowing.
  if ((image.size[2] > 1 && image.slicePitch > limit) || image.span() > limit)
    throw Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image takes more than the limit of {} bytes",
                limit);
  if (flags == 0) flags = CL_MEM_READ_WRITE;
  return make<Buffer>(context, flags, image, hostPointer, std::move(properties))->retain();
}

} // namespace

Buffer &weft::requireImage(Buffer &object) {
  if (object.image()) return object;
  throw Error(CL_INVALID_MEM_OBJECT, "the memory object is a buffer, not an image");
}

bool weft::hasImages(const Context &context) {
  return std::ranges::any_of(context.devices(), [](const Device *device) {
    return device->properties().target.hasImages;
  });
}

void weft::requireImages(const Context &context) {
  if (!hasImages(context))
    throw Error(CL_INVALID_OPERATION, "no device of the context supports images");
}

bool weft::replyForImages(const Target &target, cl_device_info name, const InfoReply &reply) {
  const auto limit = [&](cl_mem_object_type type, size_t axis) {
    reply(target.hasImages ? ImageType::find(type)->maxSize[axis] : 0);
  };
  switch (name) {
  case CL_DEVICE_IMAGE_SUPPORT: reply(cl_bool{target.hasImages}); break;
  // Only the size of the argument block limits these. On every device it has room for as many.
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_SAMPLERS: reply(cl_uint{target.hasImages ? 128U : 0}); break;
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: reply(cl_uint{target.hasImages}); break;
  case CL_DEVICE_IMAGE2D_MAX_WIDTH: limit(CL_MEM_OBJECT_IMAGE2D, 0); break;
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT: limit(CL_MEM_OBJECT_IMAGE2D, 1); break;
  case CL_DEVICE_IMAGE3D_MAX_WIDTH: limit(CL_MEM_OBJECT_IMAGE3D, 0); break;
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT: limit(CL_MEM_OBJECT_IMAGE3D, 1); break;
  case CL_DEVICE_IMAGE3D_MAX_DEPTH: limit(CL_MEM_OBJECT_IMAGE3D, 2); break;
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: limit(CL_MEM_OBJECT_IMAGE1D_BUFFER, 0); break;
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: limit(CL_MEM_OBJECT_IMAGE2D_ARRAY, 2); break;
  default: return false;
  }
  return true;
}

cl_mem clCreateImage(cl_context handle, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *description, void *hostPointer, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    return createImage(context, {}, flags, format, description, hostPointer);
  });
}

cl_mem clCreateImageWithProperties(cl_context handle, const cl_mem_properties *list,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *description, void *hostPointer,
                                   cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    auto properties = readProperties(list, CL_INVALID_PROPERTY, [](auto name, auto) {
      throw Error(CL_INVALID_PROPERTY, "{} is no memory property that Weft takes", nameOf(name));
    });
    return createImage(context, std::move(properties), flags, format, description, hostPointer);
  });
}

cl_mem clCreateImage2D(cl_context handle, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t rowPitch, void *hostPointer,
                       cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, rowPitch};
    return createImage(context, {}, flags, format, &description, hostPointer,
                       CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context handle, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t rowPitch,
                       size_t slicePitch, void *hostPointer, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    if (depth <= 1) throw Error(CL_INVALID_IMAGE_SIZE, "the depth is {}, but must exceed 1", depth);
    const cl_image_desc description{
        CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, rowPitch, slicePitch};
    return createImage(context, {}, flags, format, &description, hostPointer,
                       CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context handle, cl_mem_flags flags,
                                  cl_mem_object_type typeName, cl_uint room,
                                  cl_image_format *formatsOut, cl_uint *countOut) {
  return guarded(handle, [&](Context &context) {
    checkFlags(flags, imageFlags);
    const ImageType *imageType = ImageType::find(typeName);
    if (!imageType) throw Error(CL_INVALID_VALUE, "{} is not an image type", nameOf(typeName));
    if (formatsOut && room == 0)
      throw Error(CL_INVALID_VALUE, "num_entries is 0, but a list is given");
    cl_uint count = 0;
    for (const ChannelOrder &order : channelOrders)
      for (const ChannelType &type : channelTypes) {
        if (!hasImages(context) || !imageType->takes(order) || !order.takes(type.name)) continue;
        if (formatsOut && count < room) formatsOut[count] = {order.name, type.name};
        ++count;
      }
    give(countOut, count);
  });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info name, size_t size, void *value,
                      size_t *sizeOut) {
  return guarded(handle, [&](Buffer &object) {
    const ImageLayout &image = *requireImage(object).image();
    const ImageType &type = *image.type;
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_IMAGE_FORMAT:
      return reply(cl_image_format{image.format.order->name, image.format.type->name});
    case CL_IMAGE_ELEMENT_SIZE: return reply(image.format.pixelBytes());
    case CL_IMAGE_ROW_PITCH: return reply(image.rowPitch);
    case CL_IMAGE_SLICE_PITCH: return reply(type.hasSlices() ? image.slicePitch : 0);
    case CL_IMAGE_WIDTH: return reply(image.size[0]);
    case CL_IMAGE_HEIGHT: return reply(type.dimensions >= 2 ? image.size[1] : 0);
    case CL_IMAGE_DEPTH: return reply(type.dimensions == 3 ? image.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return reply(type.isArray ? image.size[2] : 0);
    case CL_IMAGE_BUFFER: {
      const Buffer *buffer = object.parent();
      while (buffer && buffer->image()) buffer = buffer->parent();
      return reply(buffer ? buffer->handle() : nullptr);
    }
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return reply(cl_uint{0});
    default: throw unknownQuery(name);
    }
  });
}
