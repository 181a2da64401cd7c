#include "study/results.hpp"

#include "files/text.hpp"
#include "study/markup.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace rbfmap::study
{
namespace
{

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
  const bool formula = !io::trim(clean).empty() && std::string_view("=+-@").find(io::trim(clean)[0]) != clean.npos;
  std::string result = formula ? "\"'" : "\"";
  for (const char character : clean) {
    result.append(character == '"' ? 2 : 1, character);
  }
  return result + '"';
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

std::vector<std::pair<std::string, Cell>> cells_of(const Row &row, const Series &series)
{
  const Level &level = row.mesh->levels[row.level];
  std::vector<std::pair<std::string, Cell>> cells;
  const auto add_text = [&](const char *name, const std::string &text) {
    cells.emplace_back(name, text.empty() ? Cell() : Cell(text));
  };
  const auto add_number = [&](const char *name, double number) {
    cells.emplace_back(name, std::isfinite(number) ? Cell(number) : Cell());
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
  std::string warnings;
  for (const std::string &warning : row.result.warnings) {
    warnings += (warnings.empty() ? "" : " | ") + warning;
  }
  add_text("warnings", warnings);
  add_text("source", level.source);
  add_text("target", level.target);
  return cells;
}

std::string results_csv(const std::vector<Series> &all)
{
  std::string csv;
  for (const auto &cell : cells_of(all.at(0).rows.at(0), all[0])) {
    csv += cell.first + ',';
  }
  csv.back() = '\n';
  for (const Series &series : all) {
    for (const Row &row : series.rows) {
      for (const auto &cell : cells_of(row, series)) {
        if (const auto *number = std::get_if<double>(&cell.second)) {
          is_whole(*number) ? io::append_number(csv, std::llround(*number)) : io::append_number(csv, *number);
        } else if (const auto *text = std::get_if<std::string>(&cell.second)) {
          csv += csv_text(*text);
        }
        csv += ',';
      }
      csv.back() = '\n';
    }
  }
  return csv;
}

} // namespace rbfmap::study
