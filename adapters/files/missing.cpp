#include "files/missing.hpp"

#include <algorithm>
#include <cmath>

namespace rbfmap::io
{
namespace
{

/// A value may have passed through single precision, or through a text of six digits.
bool matches(double value, double marker)
{
  const double tolerance = marker == std::round(marker) && std::abs(marker) < 1e7 ? 0
                           : std::abs(marker) > 1e15                              ? 5e-6
                                                                                  : 1e-7;
  return value == marker || (std::isnan(value) && std::isnan(marker)) || std::abs(value / marker - 1) <= tolerance;
}

} // namespace

std::vector<Mark> hide_missing(const MeshFile &file, const Field &field, const std::vector<double> &missing)
{
  std::vector<Mark> marks = file.marks;
  for (std::size_t i = 0; i < field.size() && !missing.empty(); ++i) {
    if (std::ranges::any_of(missing, [&](double marker) { return matches(field.as_double(i), marker); })) {
      marks.resize(file.data.point_count());
      marks[i / field.components] = Mark::Hidden;
    }
  }
  return marks;
}

std::optional<double> find_fill_value(const MeshFile &file, const Field &field)
{
  // Of tables, 16-bit integers, climate models, Fortran codes, netCDF, and the largest floats.
  constexpr double usual[] = {-999,
                              -999.9,
                              -9999,
                              -9999.9,
                              -99999,
                              -999999,
                              -32767,
                              -32768,
                              1e20,
                              1e30,
                              1e35,
                              1e36,
                              1e38,
                              9.969209968386869e36,
                              3.4028234663852886e38,
                              1.7976931348623157e308};
  std::optional<double> found;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (std::size_t i = 0; i < field.size(); ++i) {
    const double value = field.as_double(i);
    if (!file.takes_part(i / field.components, Constraint::Consistent)) {
      continue;
    }
    if ((value <= -999 || value > 1e19) && std::ranges::any_of(usual, [&](double marker) {
          return matches(marker > 0 ? std::abs(value) : value, marker);
        })) {
      found = value;
    } else {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  return found && low <= high && std::max(low - *found, *found - high) > 2 * (high - low) ? found : std::nullopt;
}

} // namespace rbfmap::io
