#pragma once

// Whole rows of a matrix, as a sequence of tiles.

#include "instructions/tiles.hpp"

namespace rbfmap::kernels
{

/// The rows stay in registers if their length is known when compiling.
template <class AnyTeam, int Count>
class TileRows
{
public:
  using Tile = typename Tiles<AnyTeam>::Tile;

  RBFMAP_KERNEL TileRows(Lanes /*memory*/, int /*count*/) {}

  [[nodiscard]] RBFMAP_KERNEL static constexpr int size() { return Count; }
  RBFMAP_KERNEL Tile operator[](int tile) const { return tiles_[tile]; }
  RBFMAP_KERNEL void set(int tile, const Tile &entries) { tiles_[tile] = entries; }

private:
  Tile tiles_[Count];
};

template <class AnyTeam>
class TileRows<AnyTeam, 0>
{
public:
  using Tile = typename Tiles<AnyTeam>::Tile;

  RBFMAP_KERNEL TileRows(Lanes memory, int count) : memory_(memory), count_(count) {}

  [[nodiscard]] RBFMAP_KERNEL int size() const { return count_; }
  RBFMAP_KERNEL Tile operator[](int tile) const { return Tile::load(memory_.from(tile * tile_size)); }
  RBFMAP_KERNEL void set(int tile, Tile entries) { entries.store(memory_.from(tile * tile_size)); }

private:
  Lanes memory_;
  int count_;
};

/// Calls `body(tile)` for the numbers below a count.
template <class Body>
RBFMAP_INLINE void for_each_tile(int count, const Body &body)
{
  RBFMAP_GPU_UNROLL()
  for (int tile = 0; tile < count; ++tile) {
    body(tile);
  }
}

/// Calls `visit(column, entry)` for this thread's entries of whole rows, and keeps what it leaves in them.
template <class Rows, class Visit>
RBFMAP_INLINE void for_each_entry(Rows &rows, const Visit &visit)
{
  for_each_tile(rows.size(), [&](int t) {
    auto tile = rows[t];
    tile.each([&](int c, auto &entry) { visit(t * tile_size + c, entry); });
    rows.set(t, tile);
  });
}

/// The same for the columns from `begin` up to `end`.
template <class Rows, class Visit>
RBFMAP_INLINE void for_each_entry(Rows &rows, int begin, int end, const Visit &visit)
{
  for_each_tile(rows.size(), [&](int t) {
    if (t * tile_size < end && (t + 1) * tile_size > begin) {
      auto tile = rows[t];
      tile.each([&](int c, auto &entry) {
        if (t * tile_size + c >= begin && t * tile_size + c < end) {
          visit(t * tile_size + c, entry);
        }
      });
      rows.set(t, tile);
    }
  });
}

/// The sum of `term(column, entry)` along each row.
template <class AnyTeam, int Count, class Term>
RBFMAP_INLINE auto sum_entries(const TileRows<AnyTeam, Count> &rows, const Term &term)
{
  typename AnyTeam::Pack sum{};
  for_each_tile(rows.size(),
                [&](int t) { rows[t].each([&](int c, auto &entry) { sum += term(t * tile_size + c, entry); }); });
  return Tiles<AnyTeam>::total(sum);
}

/// Whole rows times a thin matrix.
template <class AnyTeam, int Count>
RBFMAP_INLINE auto thin_product(const TileRows<AnyTeam, Count> &rows, Lanes thin)
{
  typename Tiles<AnyTeam>::Slim product{};
  for_each_tile(rows.size(),
                [&](int t) { Tiles<AnyTeam>::add_product(product, rows[t], Thin{thin.lane(t * tile_size)}); });
  return product;
}

/// rows += x thinᵀ.
template <class AnyTeam, int Count>
RBFMAP_INLINE void add_thin(TileRows<AnyTeam, Count> &rows, const typename Tiles<AnyTeam>::Slim &x, Lanes thin)
{
  for_each_tile(rows.size(), [&](int t) {
    auto tile = rows[t];
    Tiles<AnyTeam>::add_product(tile, x, transpose(Thin{thin.lane(t * tile_size)}));
    rows.set(t, tile);
  });
}

} // namespace rbfmap::kernels
