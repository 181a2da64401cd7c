#pragma once

#include <rbfmap/parallel/config.hpp>

#include <atomic>
#include <concepts>
#include <cstring>

namespace rbfmap
{

template <class T>
concept AtomicValue = std::same_as<T, std::int64_t> || std::same_as<T, std::uint64_t> || std::same_as<T, double> ||
    std::same_as<T, std::int32_t> || std::same_as<T, std::uint32_t>;

namespace detail
{

/// Replaces the target by `value` if that is larger, or else smaller, and returns the old value.
template <bool Larger, AtomicValue T>
RBFMAP_INLINE T atomic_extreme(T *target, T value)
{
#ifdef RBFMAP_GPU_CODE
  return gpu::atomic_extreme<Larger>(target, value);
#else
  const std::atomic_ref<T> shared(*target);
  T seen = shared.load(std::memory_order_relaxed);
  while ((Larger ? seen < value : value < seen) &&
         !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
  return seen;
#endif
}

} // namespace detail

// Each of these returns the old value, and orders no other access to memory.

template <AtomicValue T>
RBFMAP_INLINE T atomic_add(T *target, std::type_identity_t<T> value)
{
#ifdef RBFMAP_GPU_CODE
  return detail::gpu::atomic_add<T>(target, value);
#else
  return std::atomic_ref<T>(*target).fetch_add(value, std::memory_order_relaxed);
#endif
}

template <AtomicValue T>
RBFMAP_INLINE T atomic_min(T *target, std::type_identity_t<T> value)
{
  return detail::atomic_extreme<false>(target, value);
}

template <AtomicValue T>
RBFMAP_INLINE T atomic_max(T *target, std::type_identity_t<T> value)
{
  return detail::atomic_extreme<true>(target, value);
}

} // namespace rbfmap
