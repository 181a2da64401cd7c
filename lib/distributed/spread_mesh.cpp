#include "distributed/spread_mesh.hpp"

#include <algorithm>
#include <bit>

namespace rbfmap
{

std::vector<Box> read_level(Backend &backend, const Tree &tree, Index most)
{
  std::vector<Box> boxes(std::bit_floor<std::uint64_t>(min(tree.boxes.size() / 2, max<Index>(most, 1))));
  backend.download(boxes.data(), tree.boxes.data() + boxes.size(), boxes.size() * sizeof(Box));
  std::erase_if(boxes, [](const Box &box) { return box.low.x > box.high.x; });
  return boxes;
}

SpreadMesh::SpreadMesh(Backend &backend, Communicator &ranks, const Buffer<Item> &items, const Tree &tree,
                       const Buffer<Vertex> &position_of)
    : backend_(backend), rank_(ranks.place().rank), items_(items), tree_(tree), position_of_(position_of)
{
  Region own{{}, {}, tree.size()};
  const std::vector<Box> parts = read_level(backend, tree, Region::most_parts);
  std::ranges::copy(parts, std::begin(own.parts));
  own.whole = std::accumulate(parts.begin(), parts.end(), Box{});
  regions_ = gather_one(ranks, own);
  searchable_ = {backend, std::span<const Region>(regions_)};
}

Index SpreadMesh::points() const
{
  return std::accumulate(regions_.begin(), regions_.end(), Index{0},
                         [](Index sum, const Region &region) { return sum + region.points; });
}

std::vector<Vertex> SpreadMesh::nearest_ranks(std::span<const Point> points) const
{
  return backend_.halo().nearest_ranks(searchable_, rank_, {backend_, points}).read();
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

std::vector<RankContact> SpreadMesh::find_contacts(const Buffer<Ball> &balls, int excluded) const
{
  return backend_.halo().find_contacts(searchable_, excluded, balls).read();
}

Buffer<Item> SpreadMesh::within(std::span<const Ball> balls) const
{
  HaloKernels &kernels = backend_.halo();
  return balls.empty() ? Buffer<Item>()
                       : kernels.pick(items_, kernels.find_within(tree_, position_of_, {backend_, balls}));
}

PerRank<Item> SpreadMesh::answer_others(const PerRank<Ball> &balls) const
{
  PerRank<Item> result(balls.size());
  for (int rank = 0; rank < std::ssize(balls); ++rank) {
    result[rank] = rank != rank_ ? within(balls[rank]).read() : Items();
  }
  return result;
}

} // namespace rbfmap
