#include "executors/cpu/host_memory.hpp"

#include "base/failure.hpp"
#include "runtime/recycler.hpp"

#include <rbfmap/parallel.hpp>

#include <pthread.h>
#include <sys/mman.h>

#include <cstdlib>
#include <mutex>

namespace rbfmap
{
namespace
{

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Large blocks that mappings have freed. Fresh pages cost a fault and a clearing each: a sixth of a set-up, and more
/// when many processes set up at once. The kernel may take the pages of a spare block back whenever it needs them.
class Spares
{
public:
  static Spares &get()
  {
    static auto &instance = *new Spares; // static mappings may outlive any static of ours
    return instance;
  }

  void *take(std::size_t bytes)
  {
    const std::lock_guard lock(mutex_);
    return blocks_.take(bytes);
  }

  void keep(void *pointer, std::size_t bytes) noexcept
  {
    const std::lock_guard lock(mutex_);
    const std::size_t capacity = blocks_.capacity(pointer, bytes);
    blocks_.forget(pointer);
    if (capacity <= kept && blocks_.spare_bytes() + capacity > kept) {
      blocks_.trim(true, free_block);
    }
    if (capacity <= kept && blocks_.keep(pointer, capacity)) {
      madvise(pointer, capacity / huge_page * huge_page, MADV_FREE);
    } else {
      std::free(pointer);
    }
  }

  void clear() noexcept
  {
    const std::lock_guard lock(mutex_);
    blocks_.trim(true, free_block);
  }

private:
  /// No other thread may be in the middle of a change when a child takes its copy.
  Spares()
  {
    const auto unlock = [] { get().mutex_.unlock(); };
    pthread_atfork([] { get().mutex_.lock(); }, unlock, unlock);
  }

#ifdef __SANITIZE_ADDRESS__
  static constexpr std::size_t kept = 0;
#else
  static constexpr std::size_t kept = std::size_t{512} << 20;
#endif

  static void free_block(void *pointer, std::size_t /*capacity*/)
  {
    std::free(pointer);
  }

  std::mutex mutex_;
  Recycler blocks_;
};

} // namespace

void *allocate_host(const Executor &exec, std::size_t bytes)
{
  const std::size_t alignment = bytes >= huge_page ? huge_page : cache_line;
  void *pointer = bytes >= huge_page ? Spares::get().take(bytes) : nullptr;
  if (pointer != nullptr) {
    return pointer;
  }
  if (posix_memalign(&pointer, alignment, bytes) != 0) {
    Spares::get().clear();
    pointer = nullptr;
  }
  if (pointer == nullptr && posix_memalign(&pointer, alignment, bytes) != 0) {
    fail(ErrorCode::OutOfMemory, "Cannot allocate {} of host memory. Free some, or map smaller meshes.",
         format_bytes(static_cast<double>(bytes)));
  }
  if (alignment == huge_page) {
    madvise(pointer, bytes, MADV_HUGEPAGE);
    // One thread maps each page. Threads that met on it later would each clear a page of their own, all but one in
    // vain. In a long array they seldom meet, and a page that is mapped on first use is still in the cache.
    const Range1D pages(exec.threads > 1 && bytes < 4 * huge_page * exec.threads ? divide_up(bytes, huge_page) : 0);
    parallel_for(exec, "map pages", pages.costing(200000),
                 [=](Index page) { static_cast<char *>(pointer)[page * huge_page] = 0; });
  }
  return pointer;
}

void release_host(void *pointer, std::size_t bytes) noexcept
{
  bytes >= huge_page ? Spares::get().keep(pointer, bytes) : std::free(pointer);
}

} // namespace rbfmap
