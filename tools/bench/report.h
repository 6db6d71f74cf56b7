#pragma once

#include "bench/runtimes.h"

#include <optional>

namespace weft::tools {

/// One quantity on each runtime. A runtime that failed has no time.
struct Times {
  std::vector<std::optional<double>> byRuntime;

  /// The best other runtime's time over the first's, so that above 1 the first wins.
  std::optional<double> lead() const;
};

struct Result {
  std::string name;
  std::map<std::string, Times> figures;
  std::vector<std::string> failures, differences; ///< Sentences.

  bool isSound() const { return failures.empty() && differences.empty(); }
};

/// Prints a table as results arrive, or JSON once they all have.
class Report {
public:
  Report(std::vector<Runtime> runtimes, bool json);

  /// Shows what is being measured, on a terminal, until the next thing is printed.
  void showProgress(const std::string &activity) const;

  void beginCases(size_t longestName);
  void addCase(const Result &result);
  void endCases() const;
  const std::vector<Result> &results() const { return results_; }
  /// The key of each figure, and what the table calls it.
  using Labels = std::vector<std::pair<std::string, std::string>>;
  void printFigures(const Result &result, const Labels &labels) const;

private:
  std::string headings() const;
  std::string cells(const Times &times) const;
  int columnWidth(size_t runtime) const;

  std::vector<Runtime> runtimes_;
  bool json_;
  size_t nameWidth_ = 0;
  std::vector<Result> results_;
};

} // namespace weft::tools
