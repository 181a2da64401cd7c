#include "support/allocations.hpp"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

namespace
{

std::atomic<std::int64_t> count = 0;

} // namespace

std::int64_t allocations()
{
  return count;
}

[[gnu::visibility("default")]] void *operator new(std::size_t bytes)
{
  ++count;
  void *pointer = std::malloc(bytes > 0 ? bytes : 1);
  return pointer != nullptr ? pointer : throw std::bad_alloc();
}

[[gnu::visibility("default")]] void operator delete(void *pointer) noexcept
{
  std::free(pointer);
}

[[gnu::visibility("default")]] void operator delete(void *pointer, std::size_t /*bytes*/) noexcept
{
  std::free(pointer);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int posix_memalign(void **pointer, std::size_t alignment,
                                                             std::size_t bytes) noexcept
{
  ++count;
  *pointer = std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
  return *pointer != nullptr ? 0 : ENOMEM;
}
