#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace differential {

/// SplitMix64. Unlike the standard distributions, it gives a seed the same meaning everywhere.
///
/// For the same reason, two calls that draw numbers are never arguments of one function call,
/// whose order C++ leaves open: they go in braces, or in statements of their own.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) { state_ = bits(); }

  uint64_t bits() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }
  int below(uint64_t limit) { return int(bits() % limit); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool percent(int chance) { return below(100) < chance; }
  template <class T> T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class T> T pick(const std::vector<T> &choices) {
    return choices[below(choices.size())];
  }

private:
  uint64_t state_;
};

} // namespace differential
