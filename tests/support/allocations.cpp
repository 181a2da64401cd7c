#include "support/allocations.hpp"

#include "runtime/hooks.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace
{

/// More than any machine has.
constexpr std::size_t absurd = std::size_t{1} << 50;

std::atomic<std::int64_t> count = 0;
std::atomic<std::int64_t> host_blocks = 0;
std::atomic<std::int64_t> executor_bytes = 0;

struct {
  std::atomic<bool> active = false;
  std::atomic<Memory> memory = Memory::Host;
  std::atomic<bool> lasting = false;
  std::atomic<std::int64_t> granted = 0;
} shortage;

bool refuses(Memory memory)
{
  if (!shortage.active || shortage.memory != memory) {
    return false;
  }
  const std::int64_t left = shortage.granted--;
  return left == 0 || (left < 0 && shortage.lasting);
}

void *allocate(std::size_t bytes, std::size_t alignment) noexcept
{
  ++count;
  if (refuses(Memory::Host) || bytes >= absurd) {
    return nullptr;
  }
  bytes = std::max<std::size_t>(bytes, 1);
  return alignment <= alignof(std::max_align_t)
             ? std::malloc(bytes)
             : std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

void *try_new(std::size_t bytes, std::align_val_t alignment = {}) noexcept
{
  void *pointer = allocate(bytes, static_cast<std::size_t>(alignment));
  host_blocks += pointer != nullptr ? 1 : 0;
  return pointer;
}

void *new_block(std::size_t bytes, std::align_val_t alignment = {})
{
  void *pointer = try_new(bytes, alignment);
  return pointer != nullptr ? pointer : throw std::bad_alloc();
}

void delete_block(void *pointer) noexcept
{
  host_blocks -= pointer != nullptr ? 1 : 0;
  std::free(pointer);
}

} // namespace

std::int64_t allocations()
{
  return count;
}

Holdings holdings()
{
  return {host_blocks, executor_bytes};
}

Shortage::Shortage(Memory memory, std::int64_t granted, bool lasting)
{
  shortage.memory = memory;
  shortage.granted = granted;
  shortage.lasting = lasting;
  shortage.active = true;
}

Shortage::~Shortage()
{
  shortage.active = false;
}

bool Shortage::struck()
{
  return shortage.granted < 0;
}

std::size_t rbfmap_hook_request(std::size_t bytes) noexcept
{
  return refuses(Memory::Executor) ? absurd : bytes;
}

void rbfmap_hook_held(std::ptrdiff_t change) noexcept
{
  executor_bytes += change;
}

#pragma GCC visibility push(default)

// Every form is replaced, since a sanitizer's own forms do not forward to the plain ones.
// clang-format off
void *operator new(std::size_t bytes) { return new_block(bytes); }
void *operator new[](std::size_t bytes) { return new_block(bytes); }
void *operator new(std::size_t bytes, std::align_val_t alignment) { return new_block(bytes, alignment); }
void *operator new[](std::size_t bytes, std::align_val_t alignment) { return new_block(bytes, alignment); }
void *operator new(std::size_t bytes, const std::nothrow_t &) noexcept { return try_new(bytes); }
void *operator new[](std::size_t bytes, const std::nothrow_t &) noexcept { return try_new(bytes); }
void operator delete(void *pointer) noexcept { delete_block(pointer); }
void operator delete[](void *pointer) noexcept { delete_block(pointer); }
void operator delete(void *pointer, std::size_t) noexcept { delete_block(pointer); }
void operator delete[](void *pointer, std::size_t) noexcept { delete_block(pointer); }
void operator delete(void *pointer, std::align_val_t) noexcept { delete_block(pointer); }
void operator delete[](void *pointer, std::align_val_t) noexcept { delete_block(pointer); }
void operator delete(void *pointer, std::size_t, std::align_val_t) noexcept { delete_block(pointer); }
void operator delete[](void *pointer, std::size_t, std::align_val_t) noexcept { delete_block(pointer); }
// clang-format on

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int posix_memalign(void **pointer, std::size_t alignment, std::size_t bytes) noexcept
{
  *pointer = allocate(bytes, alignment);
  return *pointer != nullptr ? 0 : ENOMEM;
}

#pragma GCC visibility pop
