#pragma once

#include "instructions/tile_rows.hpp"

namespace rbfmap::kernels
{

/// A Cholesky factor in a team's scratch memory, as square tiles. Those on the diagonal are inverted, so that a solve
/// is all products.
template <class AnyTeam>
class TileFactor
{
  using Pack = Packs<AnyTeam>;
  using Ops = Tiles<AnyTeam>;
  using Tile = typename Ops::Tile;

public:
  static ScratchSize add_scratch(ScratchSize scratch, int tiles)
  {
    return scratch.add<double>(start_of(tiles)).add<bool>(tiles * tile_size);
  }

  /// It takes the scratch memory for so many tiles a side.
  RBFMAP_KERNEL TileFactor(AnyTeam &team, int room)
      : tiles_(team.template scratch<double>(start_of(room))), kept_(team.template scratch<bool>(room * tile_size))
  {
  }

  /// Of the lower triangle.
  [[nodiscard]] RBFMAP_KERNEL double *tile(int i, int j) const { return tiles_ + start_of(i) + j * tile_entries; }

  [[nodiscard]] RBFMAP_KERNEL bool is_kept(int unknown) const { return kept_[unknown]; }

  /// `matrix(row, j)` gives the matrix's rows from `row` on, in tile j. An unknown whose pivot is at most `least` is
  /// not kept: `forward` gives the residual of its equation times `residual_factor`, and `backward` needs a 0 there. It
  /// ends with a barrier.
  template <class Matrix>
  RBFMAP_KERNEL void factorise(int tiles, double least, double residual_factor, const Matrix &matrix) const
  {
    RBFMAP_ROLLED
    for (int j = 0; j < tiles; ++j) {
      Pack::for_each(j * tile_size, tiles * tile_size, [&](int row) {
        Tile rest = matrix(row, j);
        RBFMAP_ROLLED
        for (int k = 0; k < j; ++k) {
          Ops::add_product(rest, -Ops::load(tile(row / tile_size, k), row), transpose(Square{tile(j, k)}));
        }
        Ops::store(tile(row / tile_size, j), row, rest);
      });
      Ops::invert_factor(tile(j, j), least, residual_factor, kept_ + j * tile_size);
      AnyTeam::barrier();
      Pack::for_each((j + 1) * tile_size, tiles * tile_size, [&](int row) {
        Tile solved{};
        Ops::add_product(solved, Ops::load(tile(row / tile_size, j), row), transpose(Lower{{tile(j, j)}}));
        solved.each([&](int c, auto &entry) { entry = kept_[j * tile_size + c] ? entry : Ops::all(0); });
        Ops::store(tile(row / tile_size, j), row, solved);
      });
      AnyTeam::barrier();
    }
  }

  /// Solves with the lower factor, for each row.
  template <class Rows>
  RBFMAP_KERNEL void forward(Rows &x) const
  {
    for_each_tile(x.size(), [&](int j) {
      Tile rest = x[j];
      for_each_tile(j, [&](int k) { Ops::add_product(rest, -x[k], transpose(Square{tile(j, k)})); });
      Tile solved{};
      Ops::add_product(solved, rest, transpose(Lower{{tile(j, j)}}));
      x.set(j, solved);
    });
  }

  /// Solves with the upper factor.
  template <class Rows>
  RBFMAP_KERNEL void backward(Rows &x) const
  {
    const int last = x.size() - 1;
    for_each_tile(x.size(), [&](int done) {
      const int j = last - done;
      Tile rest = x[j];
      for_each_tile(done, [&](int k) { Ops::add_product(rest, -x[last - k], Square{tile(last - k, j)}); });
      Tile solved{};
      Ops::add_product(solved, rest, Lower{{tile(j, j)}});
      x.set(j, solved);
    });
  }

private:
  RBFMAP_KERNEL static int start_of(int row) { return row * (row + 1) * (tile_entries / 2); }

  double *tiles_;
  bool *kept_;
};

} // namespace rbfmap::kernels
