#pragma once

#include "backend/buffer.hpp"
#include "distributed/ranks.hpp"

namespace rbfmap
{

/// A vertex on the rank that works with it.
struct Item {
  Point at;
  /// Where its values are: the rank that holds it, and its place in that rank's compact arrays.
  std::int32_t rank;
  Vertex index;
};

using Items = std::vector<Item>;

inline Items join(PerRank<Item> lists)
{
  Items all = std::move(lists[0]);
  for (std::size_t rank = 1; rank < lists.size(); ++rank) {
    all.insert(all.end(), lists[rank].begin(), lists[rank].end());
    lists[rank] = Items();
  }
  return all;
}

/// Three interleaved coordinates each, on the executor.
inline Buffer<double> upload_coordinates(Backend &backend, const Items &items)
{
  std::vector<double> xyz(3 * items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    xyz[3 * i] = items[i].at.x;
    xyz[3 * i + 1] = items[i].at.y;
    xyz[3 * i + 2] = items[i].at.z;
  }
  return {backend, std::span<const double>(xyz)};
}

/// Deals both meshes out anew by recursive bisection, so that each rank has a compact part of equal size.
void redistribute(Communicator &ranks, Items &centres, Items &sites);

} // namespace rbfmap
