#pragma once

// Loops that are written once and run on OpenMP threads or on a CUDA device; see docs/internals/parallel.md.
//
// Bodies capture by value, touch only the executor's memory, and do not throw. On a GPU, launches return at once and
// run in the order of the executor's stream; only `parallel_reduce` and `synchronize` wait.

#include <rbfmap/parallel/atomics.hpp>
#include <rbfmap/parallel/host.hpp>

#ifdef RBFMAP_GPU_BUILD
#include RBFMAP_GPU_LAUNCHES
#endif

// Returns one of two calls.
#ifndef RBFMAP_GPU_BUILD
#define RBFMAP_DISPATCH(on_host, on_gpu)                                                                               \
  return exec.is_gpu() ? ::rbfmap::detail::refuse(label, "CUDA", "with nvcc") : void(), on_host
#elif defined(RBFMAP_GPU_ONLY)
#define RBFMAP_DISPATCH(on_host, on_gpu)                                                                               \
  return exec.is_gpu() ? void() : ::rbfmap::detail::refuse(label, "the CPU", "without " RBFMAP_GPU_ONLY), on_gpu
#else
#define RBFMAP_DISPATCH(on_host, on_gpu) return exec.is_gpu() ? on_gpu : on_host
#endif

namespace rbfmap
{
namespace detail
{

[[noreturn, gnu::noinline]] inline void refuse(const char *label, const char *executor, const char *remedy)
{
  throw Error(ErrorCode::ExecutorUnavailable, std::string("The launch \"") + label + "\" cannot run on " + executor +
                                                  ". Compile its source file " + remedy + ".");
}

[[noreturn]] inline void reject(const char *label, const char *rule)
{
  throw Error(ErrorCode::InvalidInput, std::string("The launch \"") + label + "\" is invalid: " + rule + ".");
}

} // namespace detail

inline namespace RBFMAP_LAUNCHES
{

/// Calls `body(i)` for every index of the range.
template <class Body>
void parallel_for(const Executor &exec, const char *label, Range1D range, const Body &body)
{
  if (range.size() > 0) {
    RBFMAP_DISPATCH(detail::host::for_range(exec, range, body), detail::gpu::for_range(exec, label, range, body));
  }
}

/// Calls `body(i, j)` or `body(i, j, k)`. The policy, `Flat` or `Tiled`, changes the speed and never the result.
template <int Rank, class Policy, class Body>
void parallel_for(const Executor &exec, const char *label, Range<Rank> range, Policy policy, const Body &body)
{
  static_assert(Rank == 2 || Rank == 3);
  if constexpr (std::is_same_v<Policy, Tiled>) {
    if (min(policy.x, min(policy.y, policy.z)) < 1 || policy.z > 64 || Index{policy.x} * policy.y > 1024 / policy.z) {
      detail::reject(label, "a tile holds 1 to 1024 indices, at most 64 of them along z");
    }
  }
  if (range.size() > 0) {
    RBFMAP_DISPATCH(detail::host::for_range(exec, range, policy, body),
                    detail::gpu::for_range(exec, label, range, policy, body));
  }
}

/// As above, with the policy that suits the executor and the range's shape.
template <int Rank, class Body>
void parallel_for(const Executor &exec, const char *label, Range<Rank> range, const Body &body) requires(Rank > 1)
{
  if (range.size() > 0) {
    RBFMAP_DISPATCH(detail::host::for_range(exec, range, Flat{}, body),
                    detail::gpu::for_range(exec, label, range, body));
  }
}

/// Calls `body(i)` for every listed index.
template <class Integer, class Body>
void parallel_for(const Executor &exec, const char *label, Subset<Integer> subset, const Body &body)
{
  parallel_for(exec, label, Range1D(subset.count).costing(subset.cost),
               detail::OverSubset<Integer, Body>{subset.indices, body});
}

/// Calls `body(team)` on every thread of every team. Scratch that exceeds shared memory goes to device memory.
template <class Body>
void parallel_for(const Executor &exec, const char *label, const TeamRange &teams, const Body &body)
{
  if (teams.threads < 32 || teams.threads > 256 || teams.threads % 32 != 0) {
    detail::reject(label, "a team has 32 to 256 threads, in steps of 32");
  }
  if (teams.count > 0) {
    RBFMAP_DISPATCH(detail::host::for_teams(exec, teams, body), detail::gpu::for_teams(exec, label, teams, body));
  }
}

/// Combines `term(i)` over the range with an associative and commutative operation, for values of up to 64 bytes.
/// The order depends only on the range and the kind of executor, so sums repeat bit for bit.
template <class T, class Term, class Combine>
T parallel_reduce(const Executor &exec, const char *label, Range1D range, T identity, const Term &term,
                  const Combine &combine)
{
  if (range.size() == 0) {
    return identity;
  }
  RBFMAP_DISPATCH(detail::host::reduce(exec, range, identity, term, combine),
                  detail::gpu::reduce(exec, label, range.size(), identity, term, combine));
}

/// Calls `write(i, before, term(i))`, where `before` is the sum of the terms below i. `term` may be called twice for
/// an index, both times before that index is written.
template <std::integral T, class Term, class Write>
void parallel_scan(const Executor &exec, const char *label, Range1D range, const Term &term, const Write &write)
{
  if (range.size() > 0) {
    RBFMAP_DISPATCH(detail::host::scan<T>(exec, range, term, write),
                    detail::gpu::scan<T>(exec, label, range.size(), term, write));
  }
}

/// Waits for everything launched so far.
inline void synchronize(const Executor &exec)
{
  const char *label = "synchronize";
  RBFMAP_DISPATCH(void(), detail::gpu::wait(exec, label));
}

} // namespace RBFMAP_LAUNCHES
} // namespace rbfmap

#undef RBFMAP_DISPATCH
