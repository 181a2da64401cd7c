#include "algebra/function_table.hpp"

#include <bit>
#include <numbers>

namespace rbfmap
{

Buffer<double> tabulate(Backend &backend, Basis &basis, double extent)
{
  constexpr int terms = Tabulated::terms;
  const std::int64_t first = (Tabulated::bits_of(2 * extent * extent) >> Tabulated::low_bits) - Tabulated::pieces;
  const auto start = [&](int piece) { return std::bit_cast<double>((first + piece) << Tabulated::low_bits); };
  std::vector<double> factors(Index{Tabulated::pieces} * terms);
  for (int piece = 0; piece < Tabulated::pieces; ++piece) {
    for (int node = 0; node < terms; ++node) {
      const double angle = std::numbers::pi * (node + 0.5) / terms;
      const double r2 = std::lerp(start(piece), start(piece + 1), (1 + std::cos(angle)) / 2);
      const double value = basis.custom->value(std::sqrt(r2) / basis.length);
      for (int k = 0; k < terms; ++k) {
        factors[piece * terms + k] += (k == 0 ? 1.0 : 2.0) / terms * value * std::cos(k * angle);
      }
    }
  }
  Buffer<double> result(backend, std::span<const double>(factors));
  basis.table = {result.data(), first};
  return result;
}

} // namespace rbfmap
