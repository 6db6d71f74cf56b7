#include "runtime/printf.h"
#include "weft/abi/printf_buffer.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <random>

namespace weft {
namespace {

using Kind = PrintfArgument::Kind;

template <class T> std::string bytesOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

template <class T> std::string lanes(std::initializer_list<T> values, Kind kind) {
  std::string bytes = bytesOf(PrintfArgument{kind, sizeof(T), uint32_t(values.size())});
  for (const T &value : values) bytes += bytesOf(value);
  return bytes;
}

template <class T> std::string ints(std::initializer_list<T> all) {
  return lanes(all, Kind::Integer);
}
template <class T> std::string floats(std::initializer_list<T> all) {
  return lanes(all, Kind::Float);
}

std::string text(const std::string &value) {
  return bytesOf(PrintfArgument{Kind::String, 1, uint32_t(value.size())}) + value;
}

std::string record(const std::string &format, const std::string &arguments = "") {
  return bytesOf(uint32_t(4 + format.size() + 1 + arguments.size())) + format + '\0' + arguments;
}

std::string print(const std::string &format, const std::string &arguments = "") {
  return formatPrintfRecords(record(format, arguments));
}

TEST(Printf, FormatsIntegersAsC) {
  EXPECT_EQ(print("%d %i %u", ints({-1}) + ints({7}) + ints({-1})), "-1 7 4294967295");
  EXPECT_EQ(
      print("%5d|%-5d|%05d|%+.3d|% d", ints({1}) + ints({2}) + ints({-3}) + ints({4}) + ints({5})),
      "    1|2    |-0003|+004| 5");
  EXPECT_EQ(print("%#x %X %#o %c", ints({255}) + ints({171}) + ints({8}) + ints({65})),
            "0xff AB 010 A");
  EXPECT_EQ(print("%ld %lx", ints({INT64_MIN}) + ints({int64_t{-1}})),
            "-9223372036854775808 ffffffffffffffff");
  EXPECT_EQ(print("%hhd %hu", ints({0x1FF}) + ints({0x10001})), "-1 1");
}

TEST(Printf, FormatsFloatsOfEveryWidthAsC) {
  EXPECT_EQ(print("%f %8.2e %g", floats({1.5F}) + floats({1234.5678}) + floats({1e-5})),
            "1.500000 1.23e+03 1e-05");
  EXPECT_EQ(print("%a %.f %#.0f", floats({0.5}) + floats({2.5}) + floats({3.0})), "0x1p-1 2 3.");
  EXPECT_EQ(print("%f %F", floats({-INFINITY}) + floats({NAN})), "-inf NAN");
  EXPECT_EQ(print("%v2hg", floats<uint16_t>({0x3C00, 0xC100})), "1,-2.5");
}

TEST(Printf, FormatsTheSpecificationsVectorExamples) {
  EXPECT_EQ(print("f4 = %2.2v4hlf\n", floats({1.0F, 2.0F, 3.0F, 4.0F})),
            "f4 = 1.00,2.00,3.00,4.00\n");
  EXPECT_EQ(print("uc = %#v4hhx\n", ints<uint8_t>({0xFA, 0xFB, 0xFC, 0xFD})),
            "uc = 0xfa,0xfb,0xfc,0xfd\n");
  EXPECT_EQ(print("%3v3hd", ints<int16_t>({-1, 2, -3})), " -1,  2, -3");
}

TEST(Printf, KeepsStringsAsText) {
  EXPECT_EQ(print("%s|%-4s|%.2s|100%%", text("%n%s") + text("a") + text("xyz")),
            "%n%s|a   |xy|100%");
}

TEST(Printf, ShowsAConversionThatItCannotMakeAsWritten) {
  EXPECT_EQ(print("%d and %s"), "%d and %s");
  EXPECT_EQ(print("%s %d", ints({1}) + ints({2})), "%s 2");
  EXPECT_EQ(print("%n %*d %d %", ints({3})), "%n %*d 3 %");
  EXPECT_EQ(print("%v4hld", ints({1, 2})), "%v4hld");
  EXPECT_EQ(print("%99999999999d", ints({1})).size(), 65536U);
}

TEST(Printf, IgnoresTheHostsRoundingMode) {
  std::fesetround(FE_UPWARD);
  const std::string printed = print("%.1f", floats({0.125}));
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(printed, "0.1");
}

TEST(Printf, KeepsTheRecordsBeforeADamagedOne) {
  const std::string good = record("one ") + record("%d ", ints({2}));
  const std::string last = record("%s %v2hlf %ld", text("abc") + floats({1.F, 2.F}) + ints({3L}));
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): runs must repeat
  for (int round = 0; round < 5000; ++round) {
    std::string damaged = last;
    for (int i = 0; i < 3; ++i) damaged[random() % damaged.size()] = static_cast<char>(random());
    ASSERT_TRUE(formatPrintfRecords(good + damaged).starts_with("one 2 "));
  }
  EXPECT_EQ(formatPrintfRecords(good + last.substr(0, 10)), "one 2 ");
}

} // namespace
} // namespace weft
