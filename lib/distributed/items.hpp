#pragma once

#include "distributed/ranks.hpp"
#include "runtime/buffer.hpp"

#include <functional>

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

inline Items join(const PerRank<Item> &lists)
{
  Items all;
  all.reserve(
      std::transform_reduce(lists.begin(), lists.end(), std::size_t{0}, std::plus(), std::mem_fn(&Items::size)));
  for (const Items &list : lists) {
    all.insert(all.end(), list.begin(), list.end());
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
