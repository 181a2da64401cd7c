#pragma once

// Raises the order of the automatic function, one degree at a time, as far as each site can afford.
//
// With M = LLᵀ the matrix of the interpolant, P the higher monomials at the centres less their linear parts, and
// U = L⁻¹P, a site's row L⁻ᵀy becomes exact for them if y gains U (UᵀU)⁻¹ (p - Uᵀy). Halfway through the solve with
// UᵀU, the entries are the sizes of independent steps, in order of degree: their squares add to the variance of the
// site's error, were the field a random one with the kernel as its covariance. A degree that would add much is taken
// only in part, and no later one is taken further.
//
// Where the chart leaves an axis out, the relief comes last: the centres' heights above their fitted surface, and
// those times each coordinate. It gives sites that follow an edge or a facet their accuracy, and costs others nothing.
// docs/default-method.md derives the constants.

#include "clusters/local_functions.hpp"
#include "clusters/local_interpolant.hpp"

namespace rbfmap::kernels
{

/// The higher terms of a cluster, in groups that are taken together.
struct TermGroups {
  int rank;
  int degree;

  /// The highest degree that leaves three tenths of the centres to spare. Stretched cells in a volume have five rows
  /// each way, which would leave none at degree 4.
  RBFMAP_KERNEL constexpr TermGroups(int dimensions, int centres, bool has_rows)
      : rank(dimensions), degree(dimensions < 3 ? 5
                                 : has_rows     ? 3
                                                : 4)
  {
    while (degree > 1 && 10 * monomial_count(rank, degree) > 7 * centres) {
      --degree;
    }
  }

  [[nodiscard]] RBFMAP_KERNEL constexpr int monomials() const { return monomial_count(rank, degree) - 1 - rank; }
  [[nodiscard]] RBFMAP_KERNEL constexpr int padded() const
  {
    return round_up(monomials() + (rank < 3 ? 1 + rank : 0), widest_pack);
  }

  /// Groups are numbered by their degree, and the relief's two follow.
  [[nodiscard]] RBFMAP_KERNEL int last() const { return degree + (rank < 3 ? 2 : 0); }
  [[nodiscard]] RBFMAP_KERNEL int size_of(int group) const
  {
    return group > degree ? (group == degree + 1 ? 1 : rank)
           : rank == 1    ? 1
           : rank == 2    ? group + 1
                          : (group + 1) * (group + 2) / 2;
  }
};

template <class AnyTeam>
class HigherTerms
{
  using Pack = Packs<AnyTeam>;
  using Interpolant = LocalInterpolant<AnyTeam, AutomaticFunction>;

public:
  static ScratchSize add_scratch(ScratchSize scratch, int centres, int terms)
  {
    return SmallSolver<Team>::add_scratch(scratch, terms)
        .add<double>((round_up(centres, widest_pack) + 4) * stride_for(terms));
  }

  RBFMAP_KERNEL HigherTerms(AnyTeam &team, const AutomaticFunction &function, const Interpolant &interpolant, int room)
      : team_(team), function_(function), interpolant_(interpolant),
        groups_(function.rank, interpolant.size, function.chart.rows > 1), padded_(groups_.padded()),
        solver_(team, padded_, room), u_{team.template scratch<double>((interpolant.padded + 4) * stride_for(room)),
                                         stride_for(room)},
        linear_parts_(u_.from(interpolant.padded))
  {
  }

  /// After the interpolant's own set-up. It ends with a barrier.
  RBFMAP_KERNEL void set_up(Points points, const Vertex *numbers)
  {
    const int centres = interpolant_.padded;
    team_.for_each(centres, [&](int j) {
      for (int k = 0; k < padded_; ++k) {
        u_[j][k] = 0;
      }
      if (j < interpolant_.size) {
        const Point local = function_.chart.local(points[numbers[j]]);
        const double relief = function_.relief(local, local);
        list(interpolant_.centres.lane(j), &relief, {u_[j], 1},
             [](double *to, const double *a, const double *b) { *to = b != nullptr ? *a * *b : *a; });
      }
    });
    team_.barrier();
    const Shared q = as_matrix(interpolant_.q);
    Pack::for_each(0, padded_, [&](int i) {
      Pack::entries(4, [&](int lane, int k) { linear_parts_[k][i + lane] = 0; });
      Pack::add_product(linear_parts_.lane(i), 4, 1, q.transposed(), u_.lane(i), centres);
      Pack::add_product(u_.lane(i), centres, -1, q, linear_parts_.lane(i), 4);
      interpolant_.solver.forward(u_.lane(i));
    });
    team_.barrier();
    const Lanes gram = solver_.columns();
    Pack::for_each(0, padded_, [&](int i) {
      const int rows = round_up(i + 1, widest_pack); // the lower triangle
      Pack::entries(padded_, [&](int lane, int k) { gram[k][i + lane] = 0; });
      Pack::add_product(gram.lane(i), rows, 1, as_matrix(u_), u_.lane(i), centres);
    });
    // A monomial that the centres cannot tell from the earlier ones is left out. Where they lie in a folded band, a
    // site at which it does differ lies off that band, and higher terms would amplify this offset.
    constexpr double least = 1e-4;
    const Chart &chart = function_.chart;
    solver_.factorise_part(least, chart.rows == 1 && chart.base < chart.dimensions ? 1 / std::sqrt(least) : 0);
  }

  /// Between the two halves of the interpolant's rows. The points have their relief as a fourth entry, and `steps` has
  /// room for the higher terms.
  RBFMAP_KERNEL void add_to(Lanes y, Lanes points, Lanes v, Lanes steps, const double *variances, bool leave_out) const
  {
    Pack::entries(padded_, [&](int lane, int k) { steps[k][lane] = 0; });
    if (!leave_out) {
      Pack::together([&](int lane) {
        list(points.lane(lane), points[3] + lane, steps.lane(lane), [](double *to, const double *a, const double *b) {
          AnyTeam::store(to, b != nullptr ? AnyTeam::load(a) * AnyTeam::load(b) : AnyTeam::load(a));
        });
      });
    }
    Pack::add_product(steps, padded_, -1, as_matrix(linear_parts_), v, 4);
    Pack::add_product(steps, padded_, -1, as_matrix(u_), y, interpolant_.padded);
    solver_.forward(steps);
    Pack::spread(Pack::width, [&](int lane) { damp(steps.lane(lane), variances[lane], leave_out); });
    solver_.backward(steps);
    Pack::add_product(y, interpolant_.padded, 1, as_matrix(u_).transposed(), steps, padded_);
  }

private:
  /// Writes the higher monomials of a point.
  template <class Multiply>
  RBFMAP_KERNEL void list(Lanes point, const double *relief, Lanes values, const Multiply &multiply) const
  {
    // In the order of `list_monomials`: x times all of the degree before, y times those without x, z times the last.
    const int rank = function_.rank;
    Lanes before = point;
    for (int degree = 2; degree <= groups_.degree && rank > 0; ++degree) {
      const Lanes own = values;
      const int count = groups_.size_of(degree - 1);
      for (int axis = 0; axis < rank; ++axis) {
        RBFMAP_ROLLED
        for (int k = axis == 0 ? 0 : axis + 1 == rank ? count - 1 : count - degree; k < count; ++k) {
          multiply(values[0], point[axis], before[k]);
          values = values.from(1);
        }
      }
      before = own;
    }
    for (int k = 0; k <= rank && rank < 3; ++k) {
      multiply(values[k], relief, k > 0 ? point[k - 1] : nullptr);
    }
  }

  RBFMAP_KERNEL void damp(Lanes steps, double own, bool leave_out) const
  {
    // For a centre that is left out, that figure is minus its entry on the diagonal of the inverse, and the variance
    // is the reciprocal of this entry.
    double diagonal = leave_out ? max(-own, 1e-30) : 0;
    own = leave_out ? 1 / diagonal : max(own, 0.0);
    // A centre that is left out leaves a hole twice as wide as any that a site lies in, and would lose degrees that the
    // sites keep. The small constant keeps round-off from deciding for a site next to a centre.
    const double affordable = (leave_out ? own : own / 3) + 1e-6 * function_.epsilon * function_.spacing;
    double share = 1;
    for (int group = 2; group <= groups_.last(); ++group) {
      const int count = groups_.size_of(group);
      double variance = 1e-100;
      RBFMAP_ROLLED
      for (int k = 0; k < count; ++k) {
        variance += *steps[k] * *steps[k];
      }
      if (leave_out) {
        const double rest = max(diagonal - variance, 1e-30);
        variance = max(1 / rest - 1 / diagonal, 1e-100);
        diagonal = rest;
      }
      // The sites across a gap all ask for the same step of the relief, so their loads would add up on a few centres.
      const double ratio = affordable / variance;
      share = min(share, group <= groups_.degree ? ratio : ratio * ratio / 16);
      RBFMAP_ROLLED
      for (int k = 0; k < count; ++k) {
        *steps[k] *= share;
      }
      steps = steps.from(count);
    }
  }

  AnyTeam &team_;
  const AutomaticFunction &function_;
  const Interpolant &interpolant_;
  TermGroups groups_;
  int padded_;
  SmallSolver<AnyTeam> solver_;
  Lanes u_;
  Lanes linear_parts_;
};

} // namespace rbfmap::kernels
