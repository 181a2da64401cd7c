#pragma once

#include <cstddef>
#include <map>
#include <new>
#include <unordered_map>

namespace rbfmap
{

/// Keeps the blocks that one set-up frees for the next, which asks for nearly the same sizes.
class Recycler
{
public:
  /// A new block is this much larger than asked for, so that it still serves when a mesh has moved a little.
  static std::size_t with_room(std::size_t bytes) { return bytes + bytes / 16; }

  [[nodiscard]] std::size_t spare_bytes() const { return spare_bytes_; }

  /// The size of a block that was asked for with so many bytes.
  [[nodiscard]] std::size_t capacity(void *pointer, std::size_t bytes) const
  {
    const auto found = capacities_.find(pointer);
    return found != capacities_.end() ? found->second : bytes;
  }

  void remember(void *pointer, std::size_t capacity) { capacities_[pointer] = capacity; }
  void forget(void *pointer) noexcept { capacities_.erase(pointer); }

  /// The smallest spare block that is large enough and not much larger, or null.
  void *take(std::size_t bytes)
  {
    const auto found = spare_.lower_bound(bytes);
    if (found == spare_.end() || found->first > bytes + bytes / 2) {
      return nullptr;
    }
    void *pointer = found->second.pointer;
    remember(pointer, found->first);
    spare_bytes_ -= found->first;
    spare_.erase(found);
    return pointer;
  }

  bool keep(void *pointer, std::size_t capacity) noexcept
  {
    try {
      spare_.emplace(capacity, Block{pointer, round_});
    } catch (const std::bad_alloc &) {
      return false;
    }
    spare_bytes_ += capacity;
    return true;
  }

  /// Ends a round, and calls `release(pointer, capacity)` for the blocks that lay idle through it, or for all.
  template <class Release>
  void trim(bool all, const Release &release) noexcept
  {
    std::erase_if(spare_, [&](const auto &entry) {
      const bool idle = all || entry.second.round < round_;
      if (idle) {
        spare_bytes_ -= entry.first;
        release(entry.second.pointer, entry.first);
      }
      return idle;
    });
    ++round_;
  }

private:
  struct Block {
    void *pointer;
    std::size_t round;
  };

  std::multimap<std::size_t, Block> spare_;
  std::unordered_map<void *, std::size_t> capacities_;
  std::size_t spare_bytes_ = 0;
  std::size_t round_ = 0;
};

} // namespace rbfmap
