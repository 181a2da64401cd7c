#pragma once

#include "distributed/halo_kernels.hpp"
#include "ranks/ranks.hpp"

#include <stdexcept>
#include <unordered_map>

namespace rbfmap
{

/// On the host.
using Items = std::vector<Item>;

/// It rises with the rank, and then with the index.
inline std::int64_t key_of(const Item &item)
{
  return std::int64_t{item.rank} << 32 | item.index;
}

/// Gives each key a number once. Most keys are this rank's own, and need no hashing.
class KeyNumbers
{
public:
  explicit KeyNumbers(int own_rank) : rank_(own_rank) {}

  /// -1 until it is set.
  Vertex &operator[](std::int64_t key)
  {
    if (key >> 32 != rank_) {
      return others_.try_emplace(key, -1).first->second;
    }
    const std::size_t index = static_cast<std::uint32_t>(key);
    own_.resize(max(own_.size(), index + 1), -1);
    return own_[index];
  }

  /// Throws if the key has none.
  [[nodiscard]] Vertex at(std::int64_t key) const
  {
    const Vertex number = key >> 32 == rank_ ? own_.at(static_cast<std::uint32_t>(key)) : others_.at(key);
    if (number < 0) {
      throw std::out_of_range("A key has no number.");
    }
    return number;
  }

private:
  int rank_;
  std::vector<Vertex> own_;
  std::unordered_map<std::int64_t, Vertex> others_;
};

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

template <class T>
std::vector<T> join(PerRank<T> lists)
{
  std::size_t count = 0;
  std::ranges::for_each(lists, [&](const std::vector<T> &list) { count += list.size(); });
  std::vector<T> all;
  for (std::vector<T> &list : lists) {
    if (list.size() == count) {
      return std::move(list);
    }
    all.reserve(count);
    all.insert(all.end(), list.begin(), list.end());
    list = std::vector<T>();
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

} // namespace rbfmap
