#pragma once

// Shares a copy in host memory among threads. OpenMP would wait for each thread of a team to get a core. While other
// threads spin, as NumPy's do after a product, that takes a time slice, which is several times as long as the copy.

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>

namespace rbfmap
{

/// Whichever thread has a core takes the next part.
class SharedCopy
{
public:
  static constexpr std::size_t piece = std::size_t{1} << 20;
  static constexpr std::size_t pieces = 24;

  /// Of at most so many pieces. A copy for the bus goes to an aligned address, and all its source is there.
  SharedCopy(std::byte *to, const std::byte *from, std::size_t bytes, bool is_for_bus)
      : to_(to), from_(from), bytes_(bytes), is_for_bus_(is_for_bus), ready_(is_for_bus ? bytes : 0)
  {
  }

  /// Says that the source is there up to this byte.
  void release(std::size_t end) { ready_ = end; }

  /// Copies until the piece at this offset is complete.
  void finish(std::size_t offset);

  /// Copies until no part is left to take.
  void help();

private:
  void take_part();

  std::byte *to_;
  const std::byte *from_;
  std::size_t bytes_;
  bool is_for_bus_;
  std::atomic<std::size_t> ready_;
  std::atomic<std::size_t> taken_ = 0;
  std::array<std::atomic<std::size_t>, pieces> copied_{};
};

/// Threads that sleep between copies. They never end, so this must never be destroyed.
class Copiers
{
public:
  /// Wakes up to so many, and waits for none.
  void offer(std::shared_ptr<SharedCopy> copy, int helpers);

private:
  void serve();

  std::mutex mutex_;
  std::condition_variable offered_;
  std::shared_ptr<SharedCopy> copy_;
  int wanted_ = 0;
  int started_ = 0;
};

} // namespace rbfmap
