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

#include "basis/monomials.hpp"
#include "clusters/automatic_interpolant.hpp"

namespace rbfmap::kernels
{

/// A product of powers of x, y and a third variable, which is z in a volume and the relief elsewhere.
struct alignas(4) Term {
  std::uint8_t powers[3];
  std::uint8_t group; ///< 0 after the last term
};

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
  [[nodiscard]] RBFMAP_KERNEL constexpr int tiles() const
  {
    return max(divide_up(monomials() + (rank < 3 ? 1 + rank : 0), tile_size), 1);
  }

  /// For any cluster with at most so many centres.
  RBFMAP_KERNEL static constexpr int most_tiles(int centres)
  {
    return max(TermGroups(2, centres, false).tiles(), TermGroups(3, centres, false).tiles());
  }

  /// Groups are numbered by their degree, and the relief's two follow.
  [[nodiscard]] RBFMAP_KERNEL int last() const { return degree + (rank < 3 ? 2 : 0); }
  [[nodiscard]] RBFMAP_KERNEL int size_of(int group) const
  {
    return group > degree ? (group == degree + 1 ? 1 : rank)
           : rank < 2     ? rank
           : rank == 2    ? group + 1
                          : (group + 1) * (group + 2) / 2;
  }

  /// Within a degree, the power of x falls, and then that of y.
  [[nodiscard]] RBFMAP_KERNEL Term term(int number) const
  {
    int group = 2;
    for (; group <= last() && number >= size_of(group); ++group) {
      number -= size_of(group);
    }
    const auto of = [&](int x, int y, int z) {
      using Byte = std::uint8_t;
      return Term{{static_cast<Byte>(x), static_cast<Byte>(y), static_cast<Byte>(z)}, static_cast<Byte>(group)};
    };
    if (group > degree) {
      return group > last() ? Term{} : group == degree + 1 ? of(0, 0, 1) : of(1 - number, number, 1);
    }
    if (rank < 3) {
      return of(group - number, number, 0);
    }
    int others = 0;
    while (number > others) {
      number -= ++others;
    }
    return of(group - others, others - number, number);
  }
};

enum class RowKind : std::uint8_t { Value, LeftOut, Slope };

template <class AnyTeam>
class HigherTerms
{
  using Pack = Packs<AnyTeam>;
  using Ops = Tiles<AnyTeam>;
  using Value = typename Ops::Value;
  using Tile = typename Ops::Tile;
  using Slim = typename Ops::Slim;

  static constexpr int powers = 6;
  static constexpr int table_size = 3 * powers * widest_pack;

public:
  /// For a team that works on so many packs at the same time.
  static ScratchSize add_scratch(ScratchSize scratch, int centre_tiles, int tiles, int packs)
  {
    return TileFactor<Team>::add_scratch(scratch, tiles)
        .add<double>(tiles * centre_tiles * tile_entries)
        .add<double>(4 * stride_for(tiles * tile_size))
        .add<Term>(tiles * tile_size)
        .add<double>(packs * table_size);
  }

  /// The terms are padded to so many tiles.
  RBFMAP_KERNEL HigherTerms(AnyTeam &team, const AutomaticInterpolant<AnyTeam> &interpolant, TermGroups groups,
                            int own_tiles, int packs)
      : tiles(own_tiles), interpolant_(interpolant), groups_(groups), factor_(team, tiles),
        u_(team.template scratch<double>(tiles * interpolant.tiles * tile_entries)),
        linear_parts_{team.template scratch<double>(4 * stride_for(tiles * tile_size)), stride_for(tiles * tile_size)},
        terms_(team.template scratch<Term>(tiles * tile_size)), table_{
                                                                    team.template scratch<double>(packs * table_size) +
                                                                        Pack::own_lane() / widest_pack * table_size,
                                                                    widest_pack}
  {
    team.for_each(tiles * tile_size, [&](int k) { terms_[k] = groups_.term(k); });
  }

  /// Memory that is free until `set_up`.
  [[nodiscard]] RBFMAP_KERNEL double *spare() const { return u_; }

  /// After the interpolant's own set-up. It overwrites both rows, and ends with a barrier.
  template <class Rows, class Steps>
  RBFMAP_KERNEL void set_up(Rows &rows, Steps &steps) const
  {
    Pack::for_each(0, interpolant_.padded(), [&](int j) {
      list(interpolant_.centres.lane(j), steps);
      const Value is_used = Ops::row_numbers(j) < Ops::all(interpolant_.size) ? Ops::all(1) : Value{};
      for_each_entry(steps, [&](int, Value &entry) { entry *= is_used; });
      for_each_tile(steps.size(), [&](int t) { Ops::store_transposed(u(t, j / tile_size), j, steps[t]); });
    });
    AnyTeam::barrier();
    Pack::for_each(0, tiles * tile_size, [&](int k) {
      for_each_tile(rows.size(), [&](int t) { rows.set(t, Ops::load(u(k / tile_size, t), k)); });
      Slim linear = thin_product(rows, interpolant_.q);
      linear.store(linear_parts_.lane(k));
      add_thin(rows, -linear, interpolant_.q);
      interpolant_.factor.forward(rows);
      for_each_tile(rows.size(), [&](int t) { Ops::store(u(k / tile_size, t), k, rows[t]); });
    });
    AnyTeam::barrier();
    // A monomial that the centres cannot tell from the earlier ones is left out. Where they lie in a folded band, a
    // site at which it does differ lies off that band, and higher terms would amplify this offset.
    // Two rows, for one, cannot tell a parabola from a line. With a least pivot of 1e-7, the benchmark's `wing` and
    // `aerofoil` amplify more noise; with 1e-2, its `coarse_fine` reverses 8% of its loads (10,000 vertices each).
    constexpr double least = 1e-4;
    const Chart &chart = interpolant_.function.chart;
    const double residual_factor = chart.rows == 1 && chart.base < chart.dimensions ? 1 / std::sqrt(least) : 0;
    factor_.factorise(tiles, least, residual_factor, [&](int k, int j) {
      Tile gram{};
      for_each_tile(rows.size(), [&](int t) {
        Ops::add_product(gram, Ops::load(u(k / tile_size, t), k), transpose(Square{u(j, t)}));
      });
      return gram;
    });
  }

  /// Gives each row the higher terms at its point, or their change over a way along one axis.
  template <class Steps>
  RBFMAP_KERNEL void list(Lanes points, Steps &steps, Lanes ways = {}) const
  {
    Ops::publish();
    for (int axis = Ops::member(); axis < 3; axis += Ops::sharers) {
      const Value base = Ops::load_rows(points[axis < 2 ? axis : Spare]);
      const Value way = ways.data != nullptr ? Ops::load_rows(ways[axis]) : Value{};
      Value power = Ops::all(1);
      Value lower{};
      RBFMAP_UNROLL
      for (int k = 0; k < powers; ++k) {
        AnyTeam::store(table_[3 * k + axis] + Ops::row(), way > 0 ? static_cast<double>(k) * way * lower : power);
        lower = power;
        power *= base;
      }
    }
    Ops::publish();
    for_each_tile(steps.size(), [&](int t) {
      steps.set(t, Tile::of([&](int c) {
                  const Term term = terms_[t * tile_size + c];
                  const auto power = [&](int axis) { return Ops::load_rows(table_[3 * term.powers[axis] + axis]); };
                  const Value product = power(0) * power(1) * power(2);
                  return term.group > 0 ? product : Value{};
                }));
    });
  }

  /// Between the two halves of the interpolant's rows. `steps` starts as the higher terms at the sites.
  template <class Rows, class Steps>
  RBFMAP_KERNEL void add_to(Rows &y, const Slim &v, Steps &steps, Value variance, RowKind kind) const
  {
    add_thin(steps, -v, linear_parts_);
    for_each_tile(steps.size(), [&](int k) {
      Tile rest = steps[k];
      for_each_tile(y.size(), [&](int t) { Ops::add_product(rest, -y[t], transpose(Square{u(k, t)})); });
      steps.set(k, rest);
    });
    factor_.forward(steps);
    damp(steps, variance, kind);
    factor_.backward(steps);
    for_each_tile(y.size(), [&](int t) {
      Tile sum = y[t];
      for_each_tile(steps.size(), [&](int k) { Ops::add_product(sum, steps[k], Square{u(k, t)}); });
      y.set(t, sum);
    });
  }

  const int tiles;

private:
  /// A tile of Uᵀ.
  [[nodiscard]] RBFMAP_KERNEL double *u(int terms, int centres) const
  {
    return u_ + (terms * interpolant_.tiles + centres) * tile_entries;
  }

  /// With V the variance of a site's error before any step, and S what a step adds to it, the site takes the share
  /// min(1, V / 3S) of that step. The 3 trades accuracy at rims and edges for small weights. From 438 to 3,458 vertices
  /// of a turbine blade, the RMS error of Franke's function is 9.8e-6. With 1 in place of 3 it is 3.8e-6, but a jump in
  /// the field then overshoots by 0.93 of its height.
  template <class Steps>
  RBFMAP_KERNEL void damp(Steps &steps, Value own, RowKind kind) const
  {
    const bool leave_out = kind == RowKind::LeftOut;
    const auto at_least = [](Value value, double low) { return value < low ? Ops::all(low) : value; };
    // For a centre that is left out, that figure is minus its entry on the diagonal of the inverse, and the variance
    // is the reciprocal of this entry.
    Value diagonal = at_least(-own, 1e-30);
    // A centre that is left out leaves a hole twice as wide as any that a site lies in, and would lose degrees that the
    // sites keep. The small constant keeps round-off from deciding for a site next to a centre.
    const AutomaticFunction &function = interpolant_.function;
    const Value affordable =
        (leave_out ? 1 / diagonal : at_least(own, 0) * (1.0 / 3)) + 1e-6 * function.epsilon * function.spacing;
    Value share = Ops::all(1);
    int begin = 0;
    RBFMAP_ROLLED
    for (int group = 2; group <= groups_.last(); ++group) {
      const int end = begin + groups_.size_of(group);
      Value variance{};
      for_each_entry(steps, begin, end, [&](int, Value &entry) { variance += entry * entry; });
      variance = Ops::total(variance) + 1e-100;
      if (leave_out) {
        const Value rest = at_least(diagonal - variance, 1e-30);
        variance = at_least(1 / rest - 1 / diagonal, 1e-100);
        diagonal = rest;
      }
      const Value ratio =
          affordable * Ops::each_row(variance, [](int, double &number) { number = plain_quotient(1, number); });
      // The sites across a gap all ask for the same step of the relief, so their loads would add up on a few centres.
      // A derivative follows the centres, whose relief is no function of the chart's coordinates.
      const Value allowed = group <= groups_.degree ? ratio : ratio * ratio * (kind == RowKind::Slope ? 0 : 1.0 / 16);
      share = allowed < share ? allowed : share;
      for_each_entry(steps, begin, end, [&](int, Value &entry) { entry *= share; });
      begin = end;
    }
    for_each_entry(steps, [&](int k, Value &entry) { entry = factor_.is_kept(k) ? entry : Value{}; });
  }

  const AutomaticInterpolant<AnyTeam> &interpolant_;
  TermGroups groups_;
  TileFactor<AnyTeam> factor_;
  double *u_;
  Lanes linear_parts_;
  Term *terms_;
  Lanes table_; ///< the powers of this pack's variables
};

} // namespace rbfmap::kernels
