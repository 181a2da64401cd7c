#pragma once

#include "study/study_file.hpp"

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rbfmap::study
{

/// What one run found. The names are the columns of results.csv; what does not apply is absent.
struct Result {
  std::map<std::string, double> numbers{};
  std::map<std::string, std::string> texts{};
  std::vector<std::string> warnings{};

  /// An absent number is NaN, and an absent text is empty.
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

/// The settings as "key: value, key: value".
std::string describe(const std::vector<Setting> &settings);

/// The runs as results.json lists them. Every run has the same keys.
nlohmann::ordered_json runs_json(const std::vector<Series> &all);

/// The same keys as columns, with a run's options and its warnings as one text each.
std::string runs_csv(const std::vector<Series> &all);

} // namespace rbfmap::study
