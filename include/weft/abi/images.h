#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

/// What the runtime and the compiler agree on about images. An image is rows of pixels in ordinary
/// memory, on every device, and a sampler exists only in the code that is generated for it.
namespace weft {

struct ChannelType {
  enum Kind { Unorm, Snorm, Unsigned, Signed, Float };

  cl_channel_type name;
  Kind kind;
  unsigned bits;

  constexpr bool isSigned() const { return kind == Snorm || kind == Signed; }
  constexpr bool isNormalised() const { return kind == Unorm || kind == Snorm; }
  /// Of the stored integer. That of a normalised type stands for 1.
  constexpr uint32_t maximum() const { return UINT32_MAX >> (32 - bits + isSigned()); }
};

inline constexpr auto channelTypes = std::to_array<ChannelType>({
    {CL_UNORM_INT8, ChannelType::Unorm, 8},
    {CL_UNORM_INT16, ChannelType::Unorm, 16},
    {CL_SNORM_INT8, ChannelType::Snorm, 8},
    {CL_SNORM_INT16, ChannelType::Snorm, 16},
    {CL_UNSIGNED_INT8, ChannelType::Unsigned, 8},
    {CL_UNSIGNED_INT16, ChannelType::Unsigned, 16},
    {CL_UNSIGNED_INT32, ChannelType::Unsigned, 32},
    {CL_SIGNED_INT8, ChannelType::Signed, 8},
    {CL_SIGNED_INT16, ChannelType::Signed, 16},
    {CL_SIGNED_INT32, ChannelType::Signed, 32},
    {CL_HALF_FLOAT, ChannelType::Float, 16},
    {CL_FLOAT, ChannelType::Float, 32},
});

using ChannelTypeList = std::array<cl_channel_type, 6>;
inline constexpr ChannelTypeList byteChannels{CL_UNORM_INT8, CL_SNORM_INT8, CL_UNSIGNED_INT8,
                                              CL_SIGNED_INT8};
inline constexpr ChannelTypeList realChannels{CL_UNORM_INT8,  CL_UNORM_INT16, CL_SNORM_INT8,
                                              CL_SNORM_INT16, CL_HALF_FLOAT,  CL_FLOAT};

struct ChannelOrder {
  cl_channel_order name;
  std::string_view channels;  ///< The components that a pixel holds, in memory order.
  ChannelTypeList onlyWith{}; ///< If none is named, it takes all of `channelTypes`.
  bool isSrgb = false;
  size_t spread = 1; ///< How many components of a colour a read of one channel fills.

  /// Which of a colour's four components a channel is.
  constexpr size_t componentOf(size_t channel) const {
    return std::string_view("rgba").find(channels[channel]);
  }
  /// Whether a channel is stored on the sRGB curve. Alpha never is.
  constexpr bool isCurved(size_t channel) const { return isSrgb && channels[channel] != 'a'; }
  constexpr bool takes(cl_channel_type type) const {
    return !onlyWith[0] || std::ranges::count(onlyWith, type);
  }
};

/// The supported formats. Kernels can read and write each of them.
inline constexpr auto channelOrders = std::to_array<ChannelOrder>({
    {CL_RGBA, "rgba"},
    {CL_R, "r"},
    {CL_RG, "rg"},
    {CL_BGRA, "bgra", byteChannels},
    {CL_sRGBA, "rgba", {CL_UNORM_INT8}, true},
    {CL_sBGRA, "bgra", {CL_UNORM_INT8}, true},
    {CL_DEPTH, "r", {CL_UNORM_INT16, CL_FLOAT}},
    {CL_A, "a"},
    {CL_RA, "ra"},
    {CL_ARGB, "argb", byteChannels},
    {CL_ABGR, "abgr", byteChannels},
    {CL_LUMINANCE, "r", realChannels, false, 3},
    {CL_INTENSITY, "r", realChannels, false, 4},
});

/// One of the supported formats.
struct ImageFormat {
  const ChannelOrder *order = &channelOrders[0];
  const ChannelType *type = &channelTypes[0];

  constexpr size_t pixelBytes() const { return order->channels.size() * type->bits / 8; }

  /// The format as one number, and back.
  constexpr uint32_t code() const {
    return (order - channelOrders.data()) * channelTypes.size() + (type - channelTypes.data());
  }
  static constexpr ImageFormat fromCode(uint32_t code) {
    return {&channelOrders.at(code / channelTypes.size()),
            &channelTypes[code % channelTypes.size()]};
  }

  bool operator==(const ImageFormat &) const = default;
};

/// An image argument. A dimension that the image lacks has a size of 1.
struct ImageSlot {
  uint64_t address;
  uint32_t width;
  uint16_t height;
  uint16_t depth;      ///< For an array of either kind, its layers.
  uint32_t rowPitch;   ///< In pixels.
  uint32_t slicePitch; ///< In rows.
};

/// A sampler, and the bits that OpenCL C's `CLK_*` constants make of it.
struct SamplerState {
  bool normalised = false;
  cl_addressing_mode addressing = CL_ADDRESS_NONE;
  cl_filter_mode filter = CL_FILTER_NEAREST;

  constexpr uint32_t bits() const {
    return uint32_t{normalised} | (addressing - CL_ADDRESS_NONE) << 1 |
           (filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
  }
  static constexpr SamplerState fromBits(uint32_t bits) {
    return {(bits & 1) != 0, CL_ADDRESS_NONE + (bits >> 1 & 7),
            cl_filter_mode(bits & 0x20 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST)};
  }
};

} // namespace weft
