#pragma once

// Tells where a cluster does not resolve a field: there, polynomials of a low degree leave much of it unexplained.

#include "runtime/buffer.hpp"

namespace rbfmap
{

/// Orthonormal polynomials at the centres of a set's clusters. Sixteen bits tell residuals down to 0.3% of the range.
struct Spectra {
  static constexpr double unit = 32767;

  struct Scales {
    /// Turn a squared residual over the squared range into 1 where doubt begins.
    float coarse; ///< after the terms up to degree 2
    float fine;   ///< after all terms
    float per_centre;
  };

  bool has_volumes = false;
  bool is_fine = false;          ///< whether there are terms beyond degree 2
  Buffer<std::int16_t> values{}; ///< by cluster, four centres, term, and centre
  Buffer<Scales> scales{};
};

/// All three coordinates are terms, so that no linear field is in doubt on any surface. Those of higher degrees run
/// over the chart's own dimensions: up to degree 4 on a curve or a surface, and 3 in a volume.
constexpr int count_terms(bool has_volumes, bool is_fine)
{
  return is_fine ? (has_volumes ? 19 : 15) : has_volumes ? 9 : 6;
}

/// Calls `use(coarse, all)` with the numbers of terms, as types.
template <class Use>
void with_terms(const Spectra &spectra, const Use &use)
{
  const auto of = [&]<bool HasVolumes>(std::bool_constant<HasVolumes>) {
    const std::integral_constant<int, count_terms(HasVolumes, false)> coarse;
    spectra.is_fine ? use(coarse, std::integral_constant<int, count_terms(HasVolumes, true)>{}) : use(coarse, coarse);
  };
  spectra.has_volumes ? of(std::true_type{}) : of(std::false_type{});
}

/// Of one component in one cluster. A doubt runs from 0 to 1.
struct Verdict {
  double low;
  double high;
  /// The same, with room for an extremum between the centres.
  double trough;
  double peak;
  float coarse_doubt;
  float fine_doubt;
};

/// By cluster and component.
struct Verdicts {
  Verdict *all = nullptr;
  std::uint8_t *has_doubt = nullptr; ///< spares a smooth field the reading of its verdicts; may be null

  [[nodiscard]] Verdicts from(Index first) const { return {all + first, has_doubt + first}; }
};

/// Has a map judge its field, if there are spectra. It leaves no room for extrema yet.
struct Judging {
  const Spectra *spectra = nullptr;
  Verdicts verdicts{};
};

/// The same for kernels. The values count from that of the cluster's last centre, which its list repeats to its end.
struct Judge {
  const std::int16_t *values = nullptr;
  const Spectra::Scales *scales = nullptr;
  int quads = 0;
  int coarse_terms = 0;
  int terms = 0;
  Verdicts verdicts{};

  struct Sums {
    double low;
    double high;
    double sum;
    double left; ///< of the sum of squares, by the coarse terms
    double fine; ///< what the other terms take of that

    [[nodiscard]] RBFMAP_KERNEL double squared_range() const { return (high - low) * (high - low); }
    [[nodiscard]] RBFMAP_KERNEL double residual(Spectra::Scales scale) const
    {
      return left - sum * sum * scale.per_centre;
    }
    [[nodiscard]] RBFMAP_KERNEL bool leave_doubt(Spectra::Scales scale) const
    {
      return max(scale.coarse * residual(scale), scale.fine * (residual(scale) - fine)) > squared_range();
    }
  };

  Judge(const Judging &judging, int size) : quads(divide_up(size, 4)), verdicts(judging.verdicts)
  {
    if (const Spectra *spectra = judging.spectra; spectra != nullptr) {
      values = spectra->values.data();
      scales = spectra->scales.data();
      coarse_terms = count_terms(spectra->has_volumes, false);
      terms = count_terms(spectra->has_volumes, spectra->is_fine);
    }
  }

  [[nodiscard]] RBFMAP_KERNEL const std::int16_t *of(Index cluster) const
  {
    return values + cluster * (4 * quads * terms);
  }

  /// What a term takes of the sum of squares, from its product with the values.
  RBFMAP_KERNEL static double taken_by(double product)
  {
    return product * product * (1 / (Spectra::unit * Spectra::unit));
  }

  RBFMAP_KERNEL void record(Index place, Spectra::Scales scale, const Sums &sums) const
  {
    const double range = sums.squared_range();
    const auto doubt = [&](double scaled) {
      return scaled > range ? static_cast<float>(min(std::sqrt(scaled / range) - 1, 1.0)) : 0.0F;
    };
    const double residual = sums.residual(scale);
    const float coarse = doubt(scale.coarse * residual);
    const float fine = doubt(scale.fine * (residual - sums.fine));
    verdicts.all[place] = {sums.low, sums.high, -infinity, infinity, coarse, fine};
    verdicts.has_doubt[place] = coarse > 0 || fine > 0 ? 1 : 0;
  }
};

} // namespace rbfmap
