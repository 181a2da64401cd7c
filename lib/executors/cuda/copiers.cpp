#include "executors/cuda/copiers.hpp"

#include <omp.h>
#include <sched.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

namespace rbfmap
{
namespace
{

/// Sixteen threads can then work on one piece.
constexpr std::size_t part = SharedCopy::piece / 16;

/// The bus reads memory faster than the caches of many cores: by 2 to 3% of a set-up on an H100. Returns the number of
/// bytes that it has copied.
std::size_t write_past_caches([[maybe_unused]] std::byte *to, [[maybe_unused]] const std::byte *from,
                              [[maybe_unused]] std::size_t bytes)
{
  std::size_t done = 0;
#ifdef __SSE2__
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i *>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i *>(from + done)));
  }
  _mm_sfence();
#endif
  return done;
}

/// With OMP_PROC_BIND, a new thread starts out bound to its maker's one core. These are all that OpenMP may use.
cpu_set_t list_cores()
{
  cpu_set_t cores{};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    for (const int number : numbers) {
      CPU_SET(number, &cores);
    }
  }
  return cores;
}

} // namespace

void SharedCopy::take_part()
{
  std::size_t first = taken_;
  if (first >= ready_) {
    std::this_thread::yield();
  } else if (taken_.compare_exchange_strong(first, first + part)) {
    const std::size_t length = std::min(part, bytes_ - first);
    const std::size_t done = is_for_bus_ ? write_past_caches(to_ + first, from_ + first, length) : 0;
    std::memcpy(to_ + first + done, from_ + first + done, length - done);
    copied_[first / piece] += length;
  }
}

void SharedCopy::finish(std::size_t offset)
{
  while (copied_[offset / piece] < std::min(piece, bytes_ - offset)) {
    take_part();
  }
}

void SharedCopy::help()
{
  while (taken_ < bytes_) {
    take_part();
  }
}

void Copiers::offer(std::shared_ptr<SharedCopy> copy, int helpers)
{
  std::unique_lock lock(mutex_);
  try {
    for (; started_ < helpers; ++started_) {
      std::thread([this, cores = list_cores()] {
        sched_setaffinity(0, sizeof(cores), &cores); // which refuses an empty set
        serve();
      }).detach();
    }
  } catch (const std::exception &) { // The caller can copy alone.
    helpers = started_;
  }
  copy_ = std::move(copy);
  wanted_ = helpers;
  lock.unlock();
  offered_.notify_one();
}

void Copiers::serve()
{
  while (true) {
    std::unique_lock lock(mutex_);
    offered_.wait(lock, [&] { return wanted_ > 0; });
    const int others = std::min(--wanted_, 2);
    const std::shared_ptr<SharedCopy> copy = copy_;
    lock.unlock();
    for (int k = 0; k < others; ++k) { // Waking all would keep the caller from its own part.
      offered_.notify_one();
    }
    copy->help();
  }
}

} // namespace rbfmap
