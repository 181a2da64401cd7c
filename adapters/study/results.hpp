#pragma once

#include "study/study_file.hpp"

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace rbfmap::study
{

/// What one run found. The names are the columns of results.csv; what does not apply is absent.
struct Result {
  std::map<std::string, double> numbers{};
  std::map<std::string, std::string> texts{};
  std::vector<std::string> warnings{};

  /// NaN if absent.
  [[nodiscard]] double number(const std::string &name) const;
  [[nodiscard]] std::string text(const std::string &name) const;
  [[nodiscard]] bool failed() const { return texts.contains("failure"); }
};

/// A run, and its place in the study.
struct Row {
  const MeshSeries *mesh;
  std::size_t level;
  const TestFunction *function;
  const Variant *variant;
  Result result{};
};

/// The runs of one variant and function on the levels of a mesh series.
struct Series {
  std::vector<Row> rows{};
  std::optional<double> order{};
};

/// Groups the rows by mesh, function and variant, in the study's order, and adds the observed orders.
std::vector<Series> make_series(const std::vector<Row> &rows);

/// As "key: value, key: value".
std::string describe(const std::vector<Setting> &settings);

using Cell = std::variant<std::monostate, double, std::string>;

/// The same columns for every row.
std::vector<std::pair<std::string, Cell>> cells_of(const Row &row, const Series &series);

std::string results_csv(const std::vector<Series> &all);

} // namespace rbfmap::study
