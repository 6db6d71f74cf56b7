#include "runtime/image.h"

#include "weft/support/floating_point.h"

#include <CL/cl_half.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace weft {
namespace {

constexpr size_t maxSide = 16384, maxSide3d = 2048, maxLayers = 2048, maxBufferPixels = 1 << 27;

constexpr auto imageTypes = std::to_array<ImageType>({
    {CL_MEM_OBJECT_IMAGE1D, "1D image", 1, false, {maxSide, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, "1D image buffer", 1, false, {maxBufferPixels, 1, 1}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, "1D image array", 1, true, {maxSide, 1, maxLayers}},
    {CL_MEM_OBJECT_IMAGE2D, "2D image", 2, false, {maxSide, maxSide, 1}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, "2D image array", 2, true, {maxSide, maxSide, maxLayers}},
    {CL_MEM_OBJECT_IMAGE3D, "3D image", 3, false, {maxSide3d, maxSide3d, maxSide3d}},
});

double toSrgb(double linear) {
  return linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

/// The bits to store for a component, which is given by its own 32.
uint32_t encodeChannel(const ChannelType &type, bool isCurved, uint32_t component) {
  if (type.kind == ChannelType::Unsigned) return std::min(component, type.maximum());
  if (type.kind == ChannelType::Signed) {
    const auto maximum = int32_t(type.maximum());
    return std::clamp(int32_t(component), -maximum - 1, maximum);
  }
  auto real = std::bit_cast<float>(component);
  if (type.kind == ChannelType::Float)
    return type.bits == 16 ? cl_half_from_float(real, CL_HALF_RTE) : component;

  if (std::isnan(real)) return 0;
  if (isCurved) real = float(toSrgb(real));
  const auto maximum = float(type.maximum());
  return std::lrint(std::clamp(real * maximum, type.isSigned() ? -maximum - 1 : 0, maximum));
}

} // namespace

const ImageType *ImageType::find(cl_mem_object_type name) {
  const auto *type = std::ranges::find(imageTypes, name, &ImageType::name);
  return type == imageTypes.end() ? nullptr : type;
}

ImageSlot ImageLayout::slot() const {
  return {.width = uint32_t(size[0]),
          .height = uint16_t(size[1]),
          .depth = uint16_t(size[2]),
          .rowPitch = uint32_t(rowPitch / format.pixelBytes()),
          .slicePitch = uint32_t(slicePitch / rowPitch)};
}

std::vector<std::byte> encodePixel(ImageFormat format, const void *colour) {
  const DefaultFloatingPoint floatingPoint;
  std::vector<std::byte> pixel(format.pixelBytes());
  const size_t channelBytes = format.type->bits / 8;
  for (size_t channel = 0; channel < format.order->channels.size(); ++channel) {
    uint32_t bits = 0;
    std::memcpy(&bits, static_cast<const char *>(colour) + 4 * format.order->componentOf(channel),
                sizeof bits);
    bits = encodeChannel(*format.type, format.order->isCurved(channel), bits);
    std::memcpy(&pixel[channel * channelBytes], &bits, channelBytes);
  }
  return pixel;
}

} // namespace weft
