#include "study/figures.hpp"

#include "files/text.hpp"
#include "study/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace rbfmap::study
{
namespace
{

void append(std::string &text, const std::string &part)
{
  text += (text.empty() || part.empty() ? "" : ", ") + part;
}

std::string swept_values(const Variant &variant, const std::string &except = "")
{
  std::vector<Setting> settings = variant.settings;
  std::erase_if(settings, [&](const Setting &setting) { return !setting.swept || setting.key == except; });
  return describe(settings);
}

bool is_drawable(const Row &row)
{
  return row.result.number("rms_error") > 0;
}

/// Adds the chart, or several if it has more curves than there are styles. A curve keeps its style in every chart.
void add_chart(std::vector<Figure> &figures, const std::string &kind, Chart chart)
{
  const std::vector<Curve> curves = std::move(chart.curves);
  for (std::size_t first = 0; first < curves.size(); first += Chart::styles) {
    chart.curves.clear();
    for (std::size_t i = first; i < std::min(first + Chart::styles, curves.size()); ++i) {
      if (!curves[i].points.empty()) {
        chart.curves.push_back({curves[i].label, curves[i].points, i});
      }
    }
    if (!chart.curves.empty()) {
      figures.push_back({kind, chart.title, draw(chart)});
    }
  }
}

/// A curve per series, from its coarsest level to its finest.
std::vector<Curve> series_curves(Section section, double (*x_of)(const Result &))
{
  const bool one_mapping = section.front().rows[0].variant->mapping == section.back().rows[0].variant->mapping;
  std::vector<Curve> curves;
  for (const Series &series : section) {
    const Variant &variant = *series.rows[0].variant;
    Curve &curve = curves.emplace_back(Curve{one_mapping ? swept_values(variant) : variant_name(variant)});
    std::multimap<double, const Result *, std::greater<>> sorted;
    for (const Row &row : series.rows) {
      if (is_drawable(row) && x_of(row.result) > 0) {
        sorted.emplace(std::fmax(row.result.number("spacing"), 0), &row.result);
      }
    }
    for (const auto &entry : sorted) {
      curve.points.push_back({x_of(*entry.second), entry.second->number("rms_error")});
    }
  }
  return curves;
}

void plot_spacing(Section section, const std::string &subject, std::vector<Figure> &figures)
{
  Chart chart{.title = fmt::format("Error against mesh spacing {}.", subject),
              .x_label = "Mesh spacing h",
              .y_label = "RMS error",
              .curves = series_curves(section, [](const Result &result) { return result.number("spacing"); })};
  std::set<int> orders;
  for (std::size_t i = 0; i < section.size(); ++i) {
    if (const auto order = section[i].order) {
      append(chart.curves[i].label, fmt::format("order {:.1f}", *order));
      orders.insert(static_cast<int>(std::clamp(std::round(*order), 1.0, 12.0)));
    }
  }
  if (!orders.empty()) {
    chart.slopes = {*orders.begin(), *orders.rbegin()};
    chart.slopes.resize(std::min<std::size_t>(orders.size(), 2));
    chart.title += " Grey lines are reference slopes.";
  }
  const auto varies = [](const Curve &c) { return !c.points.empty() && c.points.front()[0] != c.points.back()[0]; };
  if (std::any_of(chart.curves.begin(), chart.curves.end(), varies)) {
    add_chart(figures, "spacing", chart);
  }
}

/// The error against one option of one mapping, with a curve per level and per value of its other swept options.
void plot_sweep(Section variants, std::size_t option, const std::string &subject, std::vector<Figure> &figures)
{
  const Row &first = variants[0].rows[0];
  const std::string &key = first.variant->settings[option].key;
  Chart chart{.title = fmt::format("Error of {} against {} {}.", first.variant->mapping, key, subject),
              .x_label = key,
              .y_label = "RMS error"};
  std::vector<std::string> values;
  std::set<double> numbers;
  for (const Series &series : variants) {
    const std::string &value = series.rows[0].variant->settings[option].value;
    if (std::find(values.begin(), values.end(), value) == values.end()) {
      values.push_back(value);
      if (const auto number = io::parse_number<double>(value); number && std::abs(*number) < 1e300) {
        numbers.insert(*number);
      }
    }
  }
  // Only positive numbers that span about a decade suit a logarithmic axis.
  if (numbers.size() < values.size() || *numbers.begin() <= 0 || *numbers.rbegin() < 8 * *numbers.begin()) {
    chart.categories = values;
  }
  std::map<std::pair<std::size_t, std::string>, std::size_t> places;
  for (const Series &series : variants) {
    const std::string others = swept_values(*series.rows[0].variant, key);
    const std::string &value = series.rows[0].variant->settings[option].value;
    const double x = chart.categories.empty()
                         ? io::parse_number<double>(value).value_or(0)
                         : static_cast<double>(std::find(values.begin(), values.end(), value) - values.begin());
    for (const Row &row : series.rows) {
      const auto [place, is_new] = places.emplace(std::pair(row.level, others), chart.curves.size());
      if (is_new) {
        Curve &curve = chart.curves.emplace_back(Curve{others});
        if (series.rows.size() > 1) {
          append(curve.label, sizes(row) + " vertices");
        }
      }
      if (is_drawable(row)) {
        auto &points = chart.curves[place->second].points;
        const std::array point{x, row.result.number("rms_error")};
        points.insert(std::upper_bound(points.begin(), points.end(), point), point);
      }
    }
  }
  add_chart(figures, "sweep", chart);
}

} // namespace

std::string sizes(const Row &row)
{
  return row.result.numbers.contains("source_vertices")
             ? fmt::format("{:.0f} → {:.0f}", row.result.number("source_vertices"),
                           row.result.number("target_vertices"))
             : fmt::format("level {}", row.level + 1);
}

std::string variant_name(const Variant &variant)
{
  std::string name = variant.mapping;
  append(name, swept_values(variant));
  return name;
}

std::vector<Figure> plot(Section section)
{
  const Row &first = section[0].rows[0];
  const std::string subject = fmt::format("for {} ({})", first.function->name, first.mesh->name);
  std::vector<Figure> figures;
  plot_spacing(section, subject, figures);
  if (section.size() > 1 || section[0].rows.size() > 1) {
    add_chart(figures, "time",
              {.title = fmt::format("Error against the time for the set-up and one map {}.", subject),
               .x_label = "Set-up and map time (s)",
               .y_label = "RMS error",
               .curves = series_curves(
                   section, [](const Result &r) { return r.number("setup_seconds") + r.number("map_seconds"); })});
  }
  for (auto begin = section.begin(); begin != section.end();) {
    const Variant &variant = *begin->rows[0].variant;
    const auto end = std::find_if(
        begin, section.end(), [&](const Series &other) { return other.rows[0].variant->mapping != variant.mapping; });
    for (std::size_t option = 0; option < variant.settings.size(); ++option) {
      if (variant.settings[option].swept) {
        plot_sweep({begin, end}, option, subject, figures);
      }
    }
    begin = end;
  }
  return figures;
}

} // namespace rbfmap::study
