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
#ifdef __CUDA_ARCH__
  if constexpr (std::same_as<T, double>) {
    auto *bits = reinterpret_cast<unsigned long long *>(target);
    unsigned long long seen = *static_cast<volatile unsigned long long *>(bits);
    while (Larger ? __longlong_as_double(seen) < value : value < __longlong_as_double(seen)) {
      const unsigned long long expected = seen;
      seen = atomicCAS(bits, expected, __double_as_longlong(value));
      if (seen == expected) {
        break;
      }
    }
    return __longlong_as_double(seen);
  } else {
    using Wide = std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>;
    using Word = std::conditional_t<sizeof(T) == 8, Wide, T>;
    auto *word = reinterpret_cast<Word *>(target);
    return Larger ? atomicMax(word, static_cast<Word>(value)) : atomicMin(word, static_cast<Word>(value));
  }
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
#ifdef __CUDA_ARCH__
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return atomicAdd(reinterpret_cast<unsigned long long *>(target), static_cast<unsigned long long>(value));
  } else {
    return atomicAdd(target, value);
  }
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
