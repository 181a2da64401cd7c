#pragma once

// One cluster's interpolant with the automatic function, up to its linear polynomial. The algebra is that of
// named_interpolant.hpp with side conditions, but rows are held as tiles.

#include "algebra/gram_schmidt.hpp"
#include "algebra/tile_factor.hpp"
#include "clusters/block_rows.hpp"
#include "clusters/local_functions.hpp"

namespace rbfmap::kernels
{

template <class AnyTeam>
class AutomaticInterpolant
{
  using Pack = Packs<AnyTeam>;
  using Ops = Tiles<AnyTeam>;
  using Value = typename Ops::Value;
  using Tile = typename Ops::Tile;
  using Slim = typename Ops::Slim;

public:
  static ScratchSize add_scratch(ScratchSize scratch, int tiles)
  {
    return TileFactor<Team>::add_scratch(scratch, tiles)
        .add<double>(12 * stride_for(tiles * tile_size))
        .add<double>(32);
  }

  /// The system is padded to so many tiles.
  RBFMAP_KERNEL AutomaticInterpolant(AnyTeam &team, const AutomaticFunction &own_function, int own_tiles)
      : function(own_function), size(function.chart.count), tiles(own_tiles),
        factor(team, tiles), centres{team.template scratch<double>(12 * stride_for(padded())), stride_for(padded())},
        q(centres.from(4)), team_(team), cq_(q.from(4)), triangle_{team.template scratch<double>(32), 4},
        small_(triangle_.from(4))
  {
  }

  [[nodiscard]] RBFMAP_KERNEL int padded() const { return tiles * tile_size; }

  /// A point's spare entry is the third variable of the higher terms.
  RBFMAP_KERNEL void locate(Point local, Point foot, Point point, Lanes entries) const
  {
    put_point(entries, 0, point);
    *entries[Spare] = function.rank == 3 ? point.z : function.relief(local, foot);
  }

  /// Whether the system could be factorised. `work` has room for a thin matrix. It ends with a barrier.
  RBFMAP_KERNEL bool set_up(Points points, const Vertex *list, double *work)
  {
    team_.for_each(padded(), [&](int j) {
      const Point local = function.chart.local(points[list[min(j, size - 1)]]);
      const Point u = function.kept(local);
      locate(local, local, u, centres.lane(j));
      q[0][j] = j < size ? 1 : 0;
      put_point(q.from(1), j, j < size ? u : Point{});
    });
    team_.for_each(16, [&](int entry) { triangle_.data[entry] = 0; });
    team_.barrier();
    // With as many independent terms as centres, the polynomial interpolates by itself.
    needs_kernel = orthonormalise(team_, q, function.rank + 1, padded(), triangle_) < size;
    if (!needs_kernel) {
      return true;
    }
    assemble();
    const Lanes z{work, q.stride};
    find_projection(z);
    factor.factorise(tiles, 0, 0, [&](int row, int j) {
      Tile tile = Ops::load(factor.tile(row / tile_size, j), row);
      Ops::add_product(tile, -Slim::load(q.lane(row)), transpose(Thin{z.lane(j * tile_size)}));
      Ops::add_product(tile, -Slim::load(z.lane(row)), transpose(Thin{q.lane(j * tile_size)}));
      return tile;
    });
    return team_.largest(size, [&](int j) { return factor.is_kept(j) ? 0 : 1; }) == 0;
  }

  /// The function between some points and a tile's centres.
  [[nodiscard]] RBFMAP_KERNEL Tile kernel(const RowPoints<AnyTeam> &points, int tile) const
  {
    return Tile::of([&](int c) {
      const int j = tile * tile_size + c;
      const Value values = Ops::each_row(points.squared_distance(point_in(centres, j)),
                                         [&](int, double &number) { number = function.kernel(number); });
      return j < size ? values : Value{};
    });
  }

  /// Its change over a step from each point, to first order.
  [[nodiscard]] RBFMAP_KERNEL Tile slopes(const RowPoints<AnyTeam> &points, const RowPoints<AnyTeam> &steps,
                                          int tile) const
  {
    return Tile::of([&](int c) {
      const int j = tile * tile_size + c;
      const Point centre = point_in(centres, j);
      const Value factors =
          Ops::each_row(points.squared_distance(centre), [&](int, double &number) { number = function.slope(number); });
      const Value ways =
          (points.x - centre.x) * steps.x + (points.y - centre.y) * steps.y + (points.z - centre.z) * steps.z;
      return j < size ? factors * ways : Value{};
    });
  }

  /// The orthonormal polynomials at some points; or with a constant of 0, their change over some steps.
  [[nodiscard]] RBFMAP_KERNEL Slim polynomials(const RowPoints<AnyTeam> &points, double constant = 1) const
  {
    Value v[4] = {Ops::all(constant), points.x, points.y, points.z};
    RBFMAP_UNROLL
    for (int k = 0; k < 4; ++k) {
      RBFMAP_UNROLL
      for (int earlier = 0; earlier < k; ++earlier) {
        v[k] -= triangle_[k][earlier] * v[earlier];
      }
      v[k] *= triangle_[k][k];
    }
    return Slim::of([&](int k) { return k == 0 ? v[0] : k == 1 ? v[1] : k == 2 ? v[2] : v[3]; });
  }

  /// The first half of turning a and v into rows, which ends after the lower factor. Returns the variance of each
  /// site's error, were the field a random one with the kernel as its covariance.
  template <class Rows>
  RBFMAP_KERNEL Value start_rows(const Slim &v, Rows &g) const
  {
    add_thin(g, -v, cq_);
    const Slim parts = thin_product(g, q);
    Slim images{};
    Ops::add_product(images, v, Thin{small_});
    Value sum{};
    RBFMAP_UNROLL
    for (int h = 0; h < Slim::held; ++h) {
      const Value part = parts.entries[h];
      sum += per_sigma_ * part * part - (2 * part - sigma_ * v.entries[h] + images.entries[h]) * v.entries[h];
    }
    factor.forward(g);
    return Ops::total(sum) - sum_entries(g, [](int, Value entry) { return entry * entry; });
  }

  /// Makes rows exact for the polynomials, however badly conditioned the solve was.
  template <class Rows>
  RBFMAP_KERNEL void correct_rows(const Slim &v, Rows &g) const
  {
    Slim missing = thin_product(g, q);
    RBFMAP_UNROLL
    for (int h = 0; h < Slim::held; ++h) {
      missing.entries[h] = v.entries[h] - missing.entries[h];
    }
    add_thin(g, missing, q);
  }

  const AutomaticFunction &function;
  const int size;
  const int tiles;
  const TileFactor<AnyTeam> factor;
  const Lanes centres;
  const Lanes q;
  bool needs_kernel = true;

private:
  /// Puts C into the factor's place, and finds CQ.
  RBFMAP_KERNEL void assemble() const
  {
    Pack::for_each(0, padded(), [&](int row) {
      const RowPoints<AnyTeam> points(centres.lane(row));
      const Value numbers = Ops::row_numbers(row);
      const Value is_used = numbers < Ops::all(size) ? Ops::all(1) : Value{};
      Slim product{};
      RBFMAP_ROLLED
      for (int t = 0; t < tiles; ++t) {
        Tile tile = kernel(points, t);
        tile.each([&](int, Value &entry) { entry *= is_used; });
        if (t == row / tile_size) {
          const Value diagonal = is_used > 0 ? Ops::all(function.diagonal()) : Ops::all(1);
          tile.each([&](int c, Value &entry) { entry = numbers == Ops::all(t * tile_size + c) ? diagonal : entry; });
        }
        Ops::add_product(product, tile, Thin{q.lane(t * tile_size)});
        if (t <= row / tile_size) {
          Ops::store(factor.tile(row / tile_size, t), row, tile);
        }
      }
      product.store(cq_.lane(row));
    });
    team_.barrier();
  }

  /// The Z of M = C - QZᵀ - ZQᵀ, as in DirectSolver.
  RBFMAP_KERNEL void find_projection(Lanes z)
  {
    const double largest = team_.largest(size, [&](int i) {
      return std::fabs(function.kernel(squared_distance(point_in(centres, 0), point_in(centres, i))));
    });
    sigma_ = largest > 1e-100 ? largest : 1;
    per_sigma_ = 1 / sigma_;
    team_.for_each(16, [&](int entry) {
      const int k = max(entry / 4, entry % 4);
      const int l = min(entry / 4, entry % 4);
      double sum = k == l ? sigma_ : 0;
      RBFMAP_SIMD(reduction(+ : sum))
      for (int i = 0; i < tiles * tile_size; ++i) {
        sum += q[k][i] * cq_[l][i];
      }
      small_.data[entry] = sum;
    });
    team_.barrier();
    Pack::for_each(0, padded(), [&](int row) {
      Slim half = Slim::load(q.lane(row));
      half.each([](int, Value &entry) { entry *= -0.5; });
      Slim rows = Slim::load(cq_.lane(row));
      Ops::add_product(rows, half, Thin{small_});
      rows.store(z.lane(row));
    });
    team_.barrier();
  }

  AnyTeam &team_;
  Lanes cq_;
  Lanes triangle_;
  Lanes small_;      ///< QᵀCQ + σ
  double sigma_ = 1; ///< what M does to a polynomial
  double per_sigma_ = 1;
};

} // namespace rbfmap::kernels
