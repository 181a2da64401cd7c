#include "study/chart.hpp"

#include "study/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rbfmap::study
{
namespace
{

constexpr double width = 500;
constexpr double left = 84;
constexpr double right = width - 24;
constexpr double top = 12;
constexpr double bottom = 322;

struct Style {
  const char *colour; ///< of Okabe and Ito's palette for colour-blind readers, with grey for its faint yellow
  const char *dashes;
  const char *marker;
};

constexpr std::array<Style, Chart::styles> styles{{
    {"#0072b2", "none", "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z"},
    {"#d55e00", "7 3", "m-3.5-3.5h7v7h-7z"},
    {"#009e73", "2 2", "m0-5l4.5 8h-9z"},
    {"#000000", "8 3 2 3", "m0-5l4.5 5l-4.5 5l-4.5-5z"},
    {"#cc79a7", "none", "m0 5l4.5-8h-9z"},
    {"#e69f00", "7 3", "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z"},
    {"#56b4e9", "2 2", "m5 0l-8 4.5v-9z"},
    {"#777777", "8 3 2 3", "m-5 0l8 4.5v-9z"},
}};

struct Tick {
  double value;
  std::string label{}; ///< empty for a minor one
};

class Axis
{
public:
  /// Spans one coordinate of the curves, from pixel `from` to pixel `to`.
  Axis(const Chart &chart, int coordinate, double from, double to)
      : logarithmic_(coordinate == 1 || chart.logarithmic_x), from_(from), to_(to)
  {
    for (const Curve &curve : chart.curves) {
      for (const auto &point : curve.points) {
        whole_ = whole_ && is_whole(point[coordinate]);
        low_ = std::min(low_, scaled(point[coordinate]));
        high_ = std::max(high_, scaled(point[coordinate]));
      }
    }
    const double span = high_ - low_;
    double margin = std::max(0.07 * span, logarithmic_ ? (0.6 - span) / 2 : 1e-4 * std::abs(high_));
    if (coordinate == 0 && !chart.categories.empty()) {
      low_ = 0;
      high_ = static_cast<double>(chart.categories.size() - 1);
      margin = 0.5;
    }
    margin = margin > 1e-300 ? margin : 1;
    // Reference slopes go below the curves.
    low_ -= margin + (coordinate == 1 && !chart.slopes.empty() ? 0.1 * span : 0);
    high_ += margin;
  }

  double operator()(double value) const { return from_ + (to_ - from_) * (scaled(value) - low_) / (high_ - low_); }
  [[nodiscard]] double pixels_per_unit() const { return std::abs(to_ - from_) / (high_ - low_); }

  [[nodiscard]] std::vector<Tick> ticks() const
  {
    std::vector<Tick> ticks = logarithmic_ ? logarithmic_ticks() : linear_ticks();
    std::erase_if(ticks,
                  [&](const Tick &tick) { return !(scaled(tick.value) >= low_ && scaled(tick.value) <= high_); });
    return ticks;
  }

private:
  [[nodiscard]] double scaled(double value) const { return logarithmic_ ? std::log10(value) : value; }

  [[nodiscard]] std::vector<Tick> logarithmic_ticks() const
  {
    const double span = high_ - low_;
    const int stride = static_cast<int>(span / 10) + 1;
    const bool plain = span < 2.2 && low_ > -3.4 && high_ < 4;
    std::vector<Tick> ticks;
    for (int exponent = static_cast<int>(std::floor(low_)); exponent <= high_; ++exponent) {
      for (int digit = 1; digit <= (stride == 1 ? 9 : 1); ++digit) {
        Tick &tick = ticks.emplace_back(Tick{digit * std::pow(10.0, exponent)});
        if (digit == 1 ? exponent % stride == 0
                       : span < 2.2 && (digit == 2 || digit == 5 || (digit == 3 && span < 1))) {
          tick.label = plain ? fmt::format("{:g}", tick.value)
                             : (digit == 1 ? "" : fmt::format("{}×", digit)) + svg_power(exponent);
        }
      }
    }
    return ticks;
  }

  [[nodiscard]] std::vector<Tick> linear_ticks() const
  {
    const double rough = (high_ - low_) / 7;
    const double decade = std::pow(10.0, std::floor(std::log10(rough)));
    const double step = std::max(decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2), whole_ ? 1.0 : 0.0);
    std::vector<Tick> ticks;
    for (int i = 0; i < 10; ++i) {
      const double value = (std::floor(low_ / step) + i) * step;
      ticks.push_back({value, fmt::format("{:g}", value)});
    }
    return ticks;
  }

  bool logarithmic_;
  bool whole_ = true;
  double from_;
  double to_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

std::string stroke(const std::string &path, const Style &style)
{
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="1.6" stroke-dasharray="{}"/>)", path,
                     style.colour, style.dashes);
}

std::string marker(double x, double y, const Style &style)
{
  return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}"/>)", x, y, style.marker, style.colour);
}

/// Breaks a text at spaces, into lines that fit the legend.
std::vector<std::string> wrapped(std::string_view text)
{
  constexpr std::size_t columns = 56;
  std::vector<std::string> lines;
  while (text.size() > columns) {
    std::size_t end = text.rfind(' ', columns);
    for (end = end == text.npos || end == 0 ? columns : end; end > 1 && (text[end] & 0xC0) == 0x80; --end) {
    }
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  lines.emplace_back(text);
  return lines;
}

/// Moves `base` from the first line of the labels to their last.
std::string draw_axes(const Chart &chart, const Axis &x, const Axis &y, double &base)
{
  std::string svg;
  for (const Tick &tick : y.ticks()) {
    const double at = y(tick.value);
    if (!tick.label.empty()) {
      svg += svg_line(left, at, right, at, "#e4e4e4") + svg_text(left - 6, at + 4.5, "end", tick.label);
    }
    svg += svg_line(left, at, left + (tick.label.empty() ? 3 : 6), at, "#000");
  }
  std::vector<Tick> ticks = chart.categories.empty() ? x.ticks() : std::vector<Tick>();
  std::size_t longest = 0;
  for (const std::string &category : chart.categories) {
    ticks.push_back({static_cast<double>(ticks.size()), escaped(category)});
    longest = std::max(longest, category.size());
  }
  const bool upright = static_cast<double>(7 * longest * ticks.size()) > right - left;
  for (const Tick &tick : ticks) {
    const double at = x(tick.value);
    if (!tick.label.empty()) {
      svg += svg_line(at, top, at, bottom, "#e4e4e4") + (upright ? svg_text(at + 4, bottom + 6, "end", tick.label, true)
                                                                 : svg_text(at, base, "middle", tick.label));
    }
    svg += svg_line(at, bottom, at, bottom - (tick.label.empty() ? 3 : 6), "#000");
  }
  base += 21 + (upright ? 6.5 * static_cast<double>(std::min<std::size_t>(longest, 40)) : 0);
  return svg + svg_text((left + right) / 2, base, "middle", escaped(chart.x_label)) +
         svg_text(15, (top + bottom) / 2, "middle", escaped(chart.y_label), true) +
         fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="none" stroke="#000"/>)", left, top,
                     right - left, bottom - top);
}

/// A fan in the lower right corner, which converging curves leave free.
std::string draw_slopes(const Chart &chart, const Axis &x, const Axis &y)
{
  const double steepest = *std::max_element(chart.slopes.begin(), chart.slopes.end());
  const double decades = std::min(85 / x.pixels_per_unit(), 85 / (steepest * y.pixels_per_unit()));
  const double end = right - 32;
  std::string svg;
  for (const int slope : chart.slopes) {
    const double height = bottom - 16 - slope * decades * y.pixels_per_unit();
    svg +=
        svg_line(end - decades * x.pixels_per_unit(), bottom - 16, end, height, "#666") +
        svg_text(end + 4, height + 4, "start",
                 fmt::format(R"(<tspan font-style="italic">h</tspan><tspan dy="-5" font-size="10">{}</tspan>)", slope));
  }
  return svg;
}

} // namespace

std::string draw(const Chart &chart)
{
  const Axis x(chart, 0, left, right);
  const Axis y(chart, 1, bottom, top);
  double base = bottom + 19;
  std::string svg = draw_axes(chart, x, y, base) + (chart.slopes.empty() ? "" : draw_slopes(chart, x, y));
  base += 8;
  for (const Curve &curve : chart.curves) {
    const Style &style = styles[curve.style % styles.size()];
    std::string path;
    for (const auto &point : curve.points) {
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x(point[0]), y(point[1]));
      svg += marker(x(point[0]), y(point[1]), style);
    }
    const bool joined = chart.categories.empty() && curve.points.size() > 1;
    svg += joined ? stroke(path, style) : "";
    if (!curve.label.empty()) {
      svg += (joined ? stroke(fmt::format("M{} {:.1f}h36", left, base + 13.5), style) : "") +
             marker(left + 18, base + 13.5, style);
      for (const std::string &line : wrapped(curve.label)) {
        base += 18;
        svg += svg_text(left + 44, base, "start", escaped(line));
      }
    }
  }
  return svg_document(width, base + 8, chart.title, svg);
}

} // namespace rbfmap::study
