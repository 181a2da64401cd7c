#include "study/results.hpp"

#include "files/tables/csv_syntax.hpp"
#include "study/markup.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <tuple>

namespace rbfmap::study
{
namespace
{

using Json = nlohmann::ordered_json;

/// The least-squares slope of log error over log spacing. Empty if the spacings hardly differ.
std::optional<double> fit_order(const std::vector<Result *> &results)
{
  const auto count = static_cast<double>(results.size());
  double mean = 0;
  for (const Result *result : results) {
    mean += std::log(result->number("spacing")) / count;
  }
  double variance = 0;
  double covariance = 0;
  for (const Result *result : results) {
    const double offset = std::log(result->number("spacing")) - mean;
    variance += offset * offset;
    covariance += offset * std::log(result->number("rms_error"));
  }
  return variance > 1e-3 ? std::optional(covariance / variance) : std::nullopt;
}

void observe_orders(Series &series)
{
  constexpr double round_off = 1e-12;
  std::vector<Result *> usable;
  for (Row &row : series.rows) {
    if (row.result.number("relative_l2_error") > round_off && row.result.number("spacing") > 0) {
      usable.push_back(&row.result);
    }
  }
  std::stable_sort(usable.begin(), usable.end(),
                   [](const Result *a, const Result *b) { return a->number("spacing") > b->number("spacing"); });
  for (std::size_t i = 1; i < usable.size(); ++i) {
    if (const auto order = fit_order({usable[i - 1], usable[i]})) {
      usable[i]->numbers["order"] = *order;
    }
  }
  series.order = fit_order(usable);
}

/// A spreadsheet runs a text that starts like a formula, unless an apostrophe comes first.
std::string csv_text(std::string_view text)
{
  const std::string clean = printable(text);
  std::ostringstream stream;
  stream << std::quoted((io::csv::is_formula(clean) ? "'" : "") + clean, '"', '"');
  return stream.str();
}

/// A run's columns, each a number, a text or null.
Json cells_of(const Row &row, const Series &series)
{
  Json cells;
  const auto add_text = [&](const char *name, const std::string &text) {
    cells[name] = text.empty() ? Json() : Json(text);
  };
  const auto add_number = [&](const char *name, double number) {
    const bool is_whole = std::abs(number) < 1e15 && number == std::floor(number);
    cells[name] = is_whole ? Json(std::llround(number)) : std::isfinite(number) ? Json(number) : Json();
  };
  add_text("mesh", row.mesh->name);
  add_number("level", static_cast<double>(row.level + 1));
  add_text("function", row.function->name);
  add_text("mapping", row.variant->mapping);
  add_text("options", describe(row.variant->settings));
  add_text("status", row.result.failed() ? "failed" : "ok");
  for (const char *name :
       {"source_vertices", "target_vertices", "spacing", "rms_error", "max_error", "relative_l2_error",
        "conservation_error", "leave_one_out_rms", "leave_one_out_max", "order"}) {
    add_number(name, row.result.number(name));
  }
  add_number("series_order", series.order.value_or(NAN));
  for (const char *name : {"amplification", "setup_seconds", "map_seconds", "memory_bytes", "peak_memory_bytes",
                           "iterations", "support_radius", "shape_parameter"}) {
    add_number(name, row.result.number(name));
  }
  for (const char *name :
       {"method", "constraint", "basis_function", "executor", "hardware", "error_field", "failure"}) {
    add_text(name, row.result.text(name));
  }
  add_text("warnings", fmt::format("{}", fmt::join(row.result.warnings, " | ")));
  add_text("source", row.mesh->levels[row.level].source);
  add_text("target", row.mesh->levels[row.level].target);
  return cells;
}

} // namespace

double Result::number(const std::string &name) const
{
  return numbers.contains(name) ? numbers.at(name) : NAN;
}

std::string Result::text(const std::string &name) const
{
  return texts.contains(name) ? texts.at(name) : "";
}

std::vector<Series> make_series(const std::vector<Row> &rows)
{
  std::map<std::tuple<const MeshSeries *, const TestFunction *, const Variant *>, Series> groups;
  for (const Row &row : rows) {
    groups[{row.mesh, row.function, row.variant}].rows.push_back(row);
  }
  std::vector<Series> all;
  for (auto &group : groups) {
    observe_orders(group.second);
    all.push_back(std::move(group.second));
  }
  return all;
}

std::string describe(const std::vector<Setting> &settings)
{
  std::string text;
  for (const Setting &setting : settings) {
    text += (text.empty() ? "" : ", ") + setting.key + ": " + setting.value;
  }
  return text;
}

Json runs_json(const std::vector<Series> &all)
{
  Json runs = Json::array();
  for (const Series &series : all) {
    for (const Row &row : series.rows) {
      Json &run = runs.emplace_back(cells_of(row, series));
      run["options"] = Json::object();
      for (const Setting &setting : row.variant->settings) {
        run["options"][setting.key] = setting.value;
      }
      run["warnings"] = row.result.warnings;
    }
  }
  return runs;
}

std::string runs_csv(const std::vector<Series> &all)
{
  std::string csv;
  const Json first = cells_of(all.at(0).rows.at(0), all[0]);
  for (const auto &cell : first.items()) {
    csv += cell.key() + ',';
  }
  csv.back() = '\n';
  for (const Series &series : all) {
    for (const Row &row : series.rows) {
      for (const Json &cell : cells_of(row, series)) {
        csv += (cell.is_string() ? csv_text(cell.get<std::string>()) : cell.is_null() ? "" : cell.dump()) + ',';
      }
      csv.back() = '\n';
    }
  }
  return csv;
}

} // namespace rbfmap::study
