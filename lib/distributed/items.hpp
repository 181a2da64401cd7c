#pragma once

#include "distributed/halo_kernels.hpp"
#include "ranks/ranks.hpp"

namespace rbfmap
{

/// On the host.
using Items = std::vector<Item>;

inline Buffer<Item> upload(Backend &backend, const Items &items)
{
  return {backend, std::span(items)};
}

/// One list after the other.
template <class T>
Buffer<T> join(Backend &backend, std::initializer_list<const Buffer<T> *> lists)
{
  Index count = 0;
  for (const Buffer<T> *list : lists) {
    count += list->size();
  }
  Buffer<T> all(backend, count);
  count = 0;
  for (const Buffer<T> *list : lists) {
    backend.copy(all.data() + count, list->data(), list->size() * sizeof(T));
    count += list->size();
  }
  return all;
}

inline Buffer<Item> join(Backend &backend, std::span<const Items> lists)
{
  Items all;
  for (const Items &list : lists) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return upload(backend, all);
}

/// Deals both meshes out anew by recursive bisection, so that each rank has a compact part of equal size.
void redistribute(Backend &backend, Communicator &ranks, Buffer<Item> &centres, Buffer<Item> &sites);

} // namespace rbfmap
