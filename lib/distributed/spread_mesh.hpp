#pragma once

#include "distributed/halo_kernels.hpp"
#include "distributed/items.hpp"

namespace rbfmap
{

/// A mesh as the ranks have it: this one's items, searchable, and a few boxes around every rank's.
class SpreadMesh
{
public:
  /// The items and their tree must outlive this. `position_of` is each item's point in the tree.
  SpreadMesh(Backend &backend, Communicator &ranks, const Items &items, const Tree &tree,
             std::vector<Vertex> position_of);

  /// Of all ranks' trees.
  [[nodiscard]] Index points() const;

  /// The rank whose boxes are nearest to a point; this one if it is among them.
  [[nodiscard]] int nearest_rank(Point point) const;

  /// A distance within which there are so many points; infinite if there are fewer in all.
  [[nodiscard]] double enclosing(Point point, Index count) const;

  /// Calls `visitor(rank)` for the ranks that may have points in a ball.
  template <class Visitor>
  void visit_ranks(const Ball &ball, const Visitor &visitor) const
  {
    const double bound = ball.radius * ball.radius;
    for (int rank = 0; rank < std::ssize(regions_); ++rank) {
      if (regions_[rank].points > 0 && squared_distance(regions_[rank].whole, ball.seed) <= bound &&
          regions_[rank].squared_gap(ball.seed) <= bound) {
        visitor(rank);
      }
    }
  }

  /// For each rank, this one's items within that rank's balls.
  [[nodiscard]] PerRank<Item> within(const PerRank<Ball> &balls) const;

  [[nodiscard]] const Tree &tree() const { return tree_; }

private:
  struct Region {
    Box whole;
    std::array<Box, 64> parts;
    Index points = 0;
    Index unused = 0; ///< instead of padding

    [[nodiscard]] double squared_gap(Point point) const;
  };

  Backend &backend_;
  int rank_;
  const Items &items_;
  const Tree &tree_;
  std::vector<Vertex> position_of_;
  std::vector<Region> regions_;
};

/// The boxes of a tree's highest level that has at most so many nodes.
std::vector<Box> read_level(const Tree &tree, Index most);

} // namespace rbfmap
