#pragma once

// What hangs together, and sums over it.

#include "runtime/field_kernels.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{

/// Hooks the higher of two trees onto the lower.
struct Connector {
  const Vertex *roots;
  Vertex *hooks;
  int has_changed = 0;

  RBFMAP_KERNEL void operator()(Index a, Index b)
  {
    if (roots[a] != roots[b]) {
      atomic_min(hooks + max(roots[a], roots[b]), min(roots[a], roots[b]));
      has_changed = 1;
    }
  }
};

/// For each item, the first that it is connected to. `link(i, connect)` calls `connect(a, b)` for any pairs of items.
template <class Link>
Buffer<Vertex> find_roots(Backend &backend, const Executor &exec, Index count, Range1D links, Link link)
{
  Buffer<Vertex> result(backend, count);
  const Buffer<Vertex> buffer(backend, count);
  const Range1D items = Range1D(count).costing(4);
  Vertex *roots = result.data();
  Vertex *hooks = buffer.data();
  parallel_for(exec, "start trees", items,
               [=] RBFMAP_KERNEL(Index i) { roots[i] = hooks[i] = static_cast<Vertex>(i); });
  const auto hook = [=] RBFMAP_KERNEL(Index i) {
    Connector connect{roots, hooks};
    link(i, connect);
    return connect.has_changed;
  };
  // Each pass shortens the paths to an eighth.
  const auto climb = [=] RBFMAP_KERNEL(Index i) {
    Vertex root = hooks[i];
    for (int step = 1; step < 8 && hooks[root] != root; ++step) {
      root = hooks[root];
    }
    roots[i] = root;
    return hooks[root] != root ? 1 : 0;
  };
  while (parallel_reduce(exec, "hook trees", links, 0, hook, Max{}) != 0) {
    for (int is_deep = 1; is_deep != 0;) {
      is_deep = parallel_reduce(exec, "shorten paths", items, 0, climb, Max{});
      backend.copy(hooks, roots, count * sizeof(Vertex));
    }
  }
  return result;
}

/// Numbers the items that are their own root, gives each item its root's number, and returns how many there are.
static inline Index number_roots(Backend &backend, const Executor &exec, Buffer<Vertex> &items)
{
  const Vertex *roots = items.data();
  const Buffer<Vertex> numbers =
      prefix_sums<Vertex>(backend, exec, items.size(), [=] RBFMAP_KERNEL(Index i) { return roots[i] == i; });
  backend.fields().look_up(numbers, items);
  return numbers.read(items.size());
}

/// The sum of `term(i)` over the items of each group, in a fixed order. A term consists of doubles.
template <class T, class Term>
Buffer<T> sum_by(Backend &backend, const Executor &exec, const Groups &groups, Term term)
{
  const Buffer<T> buffer(backend, groups.members.size());
  Buffer<T> sums(backend, groups.size());
  T *terms = buffer.data();
  parallel_for(exec, "list terms", Range1D(buffer.size()).costing(20),
               [=] RBFMAP_KERNEL(Index i) { terms[i] = term(i); });
  backend.fields().sum_in_pieces(groups, reinterpret_cast<const double *>(terms),
                                 reinterpret_cast<double *>(sums.data()),
                                 sizeof(T) / sizeof(double)); // NOLINT(bugprone-sizeof-expression): T may be a double
  return sums;
}

} // namespace rbfmap::kernels
