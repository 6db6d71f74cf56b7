#include "bench/chart.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace weft::tools {
namespace {

constexpr double width = 760, left = 170, right = 700, top = 56, rowHeight = 18;

std::string escaped(std::string_view text) {
  std::string result;
  for (const unsigned char c : text)
    result += c < ' '                            ? " "
              : c == '<' || c == '>' || c == '&' ? fmt::format("&#{};", c)
                                                 : std::string(1, char(c));
  return result;
}

std::string label(double x, double y, const char *anchor, std::string_view text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                     escaped(text));
}

} // namespace

std::string drawChart(const std::vector<Result> &results, const std::vector<Runtime> &runtimes) {
  std::vector<std::pair<double, std::string>> bars;
  for (const Result &result : results)
    if (const auto lead = result.figures.at("run_ms").lead(); lead && result.isSound())
      bars.emplace_back(*lead, result.name);
  std::ranges::sort(bars, std::greater());
  int lowest = -1, highest = 1;
  for (const auto &[lead, name] : bars) {
    lowest = std::min(lowest, int(std::floor(std::log2(lead))));
    highest = std::max(highest, int(std::ceil(std::log2(lead))));
  }
  const auto place = [&](double lead) {
    return left + (right - left) * (std::log2(lead) - lowest) / (highest - lowest);
  };

  const double bottom = top + rowHeight * double(bars.size());
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' "
      "font-family='sans-serif' font-size='12'>\n<rect width='{0}' height='{1}' fill='white'/>\n",
      width, bottom + 12);
  std::vector<std::string> others;
  for (size_t i = 1; i < runtimes.size(); ++i) others.push_back(runtimes[i].name);
  svg += label(width / 2, 20, "middle",
               fmt::format("Speed of {} over the best of {}, on {}", runtimes[0].name,
                           fmt::join(others, " and "), runtimes[0].device));
  for (int power = lowest; power <= highest; ++power) {
    const double lead = std::exp2(power);
    svg += fmt::format("<path d='M{:.1f} {}V{}' stroke='{}'/>\n", place(lead), top - 4, bottom,
                       power ? "#ddd" : "#444");
    svg += label(place(lead), top - 10, "middle", fmt::format("{}×", lead));
  }
  double y = top;
  for (const auto &[lead, name] : bars) {
    const double from = place(std::min(lead, 1.0)), to = place(std::max(lead, 1.0));
    svg += fmt::format("<rect x='{:.1f}' y='{}' width='{:.1f}' height='12' fill='{}'/>\n", from,
                       y + 2, to - from, lead < 1 ? "#c0503c" : "#2f6fa8");
    svg += label(left - 8, y + 12, "end", name);
    svg += label(to + 4, y + 12, "start", fmt::format("{:.2f}", lead));
    y += rowHeight;
  }
  return svg + "</svg>\n";
}

} // namespace weft::tools
