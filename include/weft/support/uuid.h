#pragma once

#include <CL/cl.h>

#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <string_view>

namespace weft {

/// A UUID (version 8) that follows from `name`, and is the same in every build of Weft.
inline std::array<cl_uchar, 16> uuidFor(std::string_view name) {
  // Unlike `std::hash`, this mixes in a way that the standard spells out.
  std::array<uint32_t, 4> words{};
  std::seed_seq(name.begin(), name.end()).generate(words.begin(), words.end());
  auto uuid = std::bit_cast<std::array<cl_uchar, 16>>(words);
  uuid[6] = 0x80 | (uuid[6] & 0x0F);
  uuid[8] = 0x80 | (uuid[8] & 0x3F);
  return uuid;
}

} // namespace weft
