#include "api/api_test.h"
#include "runtime/statistics.h"

#include <sstream>

namespace weft::test {
namespace {

TEST(Statistics, DemanglesNamesAndFitsTheTerminal) {
  const std::string longName =
      "_ZTSN5outer5inner6scalerIdNS_32a_policy_with_a_rather_long_nameELi64EEE";
  Statistics table;
  table.add(true, "_ZTSN3lib4fillIfEE", "cpu:0", 3'000'000);
  table.add(true, longName, "cpu:0", 1'000'000);
  table.addRemark("kernel '" + longName +
                  "' now runs code without vectors, which took 0.50 of the time");
  const std::string text = table.format(80);
  EXPECT_TRUE(contains(text, "\nlib::fill<float> "));
  EXPECT_TRUE(contains(text, "\nscaler<double, outer...me, 64> "));
  EXPECT_TRUE(contains(text, "note: kernel 'scaler<double, outer...me, 64>' now"));
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 80U) << line;
}

} // namespace
} // namespace weft::test
