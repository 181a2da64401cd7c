#include "distributed/spread_mesh.hpp"

#include <algorithm>
#include <bit>

namespace rbfmap
{

std::vector<Box> read_level(const Tree &tree, Index most)
{
  std::vector<Box> boxes = tree.boxes.read();
  const auto nodes = static_cast<Index>(std::bit_floor<std::uint64_t>(min(std::ssize(boxes) / 2, max<Index>(most, 1))));
  boxes = {boxes.begin() + nodes, boxes.begin() + 2 * nodes};
  std::erase_if(boxes, [](const Box &box) { return box.low.x > box.high.x; });
  return boxes;
}

SpreadMesh::SpreadMesh(Backend &backend, Communicator &ranks, const Items &items, const Tree &tree,
                       std::vector<Vertex> position_of)
    : backend_(backend), rank_(ranks.place().rank), items_(items), tree_(tree), position_of_(std::move(position_of))
{
  Region own{{}, {}, tree.size()};
  const std::vector<Box> parts = read_level(tree, std::ssize(own.parts));
  std::copy(parts.begin(), parts.end(), own.parts.begin());
  own.whole = std::accumulate(parts.begin(), parts.end(), Box{});
  regions_ = gather_one(ranks, own);
}

double SpreadMesh::Region::squared_gap(Point point) const
{
  double least = infinity;
  for (const Box &part : parts) {
    least = min(least, squared_distance(part, point));
  }
  return least;
}

Index SpreadMesh::points() const
{
  return std::accumulate(regions_.begin(), regions_.end(), Index{0},
                         [](Index sum, const Region &region) { return sum + region.points; });
}

int SpreadMesh::nearest_rank(Point point) const
{
  int nearest = rank_;
  double least = regions_[rank_].squared_gap(point);
  for (int rank = 0; rank < std::ssize(regions_) && least > 0; ++rank) {
    const Region &region = regions_[rank];
    const double gap = squared_distance(region.whole, point) < least ? region.squared_gap(point) : infinity;
    if (gap < least) {
      nearest = rank;
      least = gap;
    }
  }
  return nearest;
}

double SpreadMesh::enclosing(Point point, Index count) const
{
  std::vector<std::pair<double, Index>> farthest;
  for (const Region &region : regions_) {
    if (region.points > 0) {
      const Box &box = region.whole;
      farthest.emplace_back(std::sqrt(squared_distance(0.5 * (box.low + box.high), point)) +
                                std::sqrt(box.squared_diagonal()) / 2,
                            region.points);
    }
  }
  std::sort(farthest.begin(), farthest.end());
  for (const auto &[distance, points] : farthest) {
    count -= points;
    if (count <= 0) {
      return distance;
    }
  }
  return infinity;
}

PerRank<Item> SpreadMesh::within(const PerRank<Ball> &balls) const
{
  PerRank<Item> result(balls.size());
  for (std::size_t rank = 0; rank < balls.size(); ++rank) {
    if (!balls[rank].empty()) {
      const auto flags = backend_.halo().mark_within(tree_, {backend_, std::span(balls[rank])}).read();
      result[rank].reserve(std::ranges::count(flags, 1));
      for (std::size_t i = 0; i < items_.size(); ++i) {
        if (flags[position_of_[i]] != 0) {
          result[rank].push_back(items_[i]);
        }
      }
    }
  }
  return result;
}

} // namespace rbfmap
