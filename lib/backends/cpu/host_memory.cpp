#include "backends/cpu/host_memory.hpp"

#include "backend/recycler.hpp"
#include "base/text.hpp"

#include <rbfmap/parallel.hpp>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>

namespace rbfmap
{
namespace
{

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// What follows the key on the first line of a file that starts with it.
std::optional<std::string> read_entry(const std::filesystem::path &path, std::string_view key)
{
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) {
      return line.substr(min(line.find_first_not_of(" \t", key.size()), line.size()));
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> read_number(const std::filesystem::path &path, std::string_view key = "")
{
  const std::string text = read_entry(path, key).value_or("");
  std::size_t value = 0;
  const bool parsed = std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{};
  return parsed ? std::optional(value) : std::nullopt;
}

std::size_t left(std::size_t limit, std::size_t used)
{
  return limit - min(limit, used);
}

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
    // vain.
    // In a long array they seldom meet, and a page that is mapped on first use is still in the cache.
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

std::size_t available_host_memory()
{
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:");
  std::size_t available = kibibytes ? *kibibytes * 1024 : static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page;

  // Batch systems and containers set their limit on the control group, or on one above it.
  std::filesystem::path group = read_entry("/proc/self/cgroup", "0::").value_or("/");
  for (bool top = false; !top; group = group.parent_path()) {
    top = !group.has_relative_path();
    const auto folder = "/sys/fs/cgroup" / group.relative_path();
    if (const auto limit = read_number(folder / "memory.max")) {
      available = min(available, left(*limit, read_number(folder / "memory.stat", "anon ").value_or(0)));
    }
  }

  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
    available = min(available, left(space.rlim_cur, read_number("/proc/self/statm").value_or(0) * page));
  }
  return available;
}

} // namespace rbfmap
