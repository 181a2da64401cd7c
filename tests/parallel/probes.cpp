#include "parallel/probes.hpp"

#include "support/array.hpp"

#include <limits>

namespace probes
{
namespace
{

using namespace rbfmap;

constexpr Index big = Index{1} << 33;

template <int Rank, class Body>
void launch(const Executor &exec, Policy policy, Range<Rank> range, const Body &body)
{
  if (policy == Policy::Default) {
    parallel_for(exec, "probe", range, body);
  } else if (policy == Policy::Flat) {
    parallel_for(exec, "probe", range, Flat{}, body);
  } else {
    const Tiled tile = policy == Policy::Tiled ? Tiled{} : policy == Policy::OddTiles ? Tiled{5, 3, 2} : Tiled{64, 64};
    parallel_for(exec, "probe", range, tile, body);
  }
}

struct OddNumbers {
  Index *result;

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    auto *values = team.template scratch<double>(64);
    team.for_each(8, 8, [&](int i, int j) { values[8 * j + i] = 8 * j + i; });
    team.barrier();
    team.for_each(64 / team.width, [&](int pack) {
      double *lanes = values + pack * team.width;
      team.store(lanes, 2.0 * team.load(lanes) + 1.0);
    });
    team.barrier();
    team.for_each(64, [&](int i) { result[i] = static_cast<Index>(values[i]); });
  }
};

} // namespace

Executor make_executor([[maybe_unused]] bool cuda, int threads)
{
#ifdef __CUDACC__
  if (cuda) {
    return cuda_executor();
  }
#endif
  return cpu_executor(threads);
}

Counts visits(const Executor &exec, Index n)
{
  Array array(exec, Counts(n));
  Index *counts = array.data();
  parallel_for(exec, "probe", Range1D(n), [=] RBFMAP_KERNEL(Index i) { atomic_add(counts + i, 1); });
  return array.read();
}

Counts visits(const Executor &exec, Policy policy, Index nx, Index ny)
{
  Array array(exec, Counts(nx * ny));
  Index *counts = array.data();
  launch(exec, policy, Range2D(nx, ny),
         [=] RBFMAP_KERNEL(Index i, Index j) { atomic_add(counts + i + nx * j, i < nx ? 1 : 2); });
  return array.read();
}

Counts visits(const Executor &exec, Policy policy, Index nx, Index ny, Index nz)
{
  Array array(exec, Counts(nx * ny * nz));
  Index *counts = array.data();
  launch(exec, policy, Range3D(nx, ny, nz), [=] RBFMAP_KERNEL(Index i, Index j, Index k) {
    atomic_add(counts + i + nx * (j + ny * k), i < nx && j < ny ? 1 : 2);
  });
  return array.read();
}

Counts subset_visits(const Executor &exec, Index n, const Counts &subset)
{
  Array array(exec, Counts(n));
  Array indices(exec, subset);
  Index *counts = array.data();
  parallel_for(exec, "probe", Subset{indices.data(), std::ssize(subset)},
               [=] RBFMAP_KERNEL(Index i) { atomic_add(counts + i, 1); });
  return array.read();
}

Index last_index(const Executor &exec, Policy policy, Index nx, Index ny)
{
  Array array(exec, Counts(1));
  Index *last = array.data();
  launch(exec, policy, Range2D(nx, ny), [=] RBFMAP_KERNEL(Index i, Index j) {
    if (j == ny - 1 && i == nx - 1) {
      *last = i + nx * j;
    }
  });
  return array.read()[0];
}

Counts team_reversal(const Executor &exec, Index teams, int length, int threads)
{
  Array array(exec, Counts(teams * (length + 1)));
  Index *results = array.data();
  const TeamRange range{teams, ScratchSize{}.add<char>(3).add<Index>(length), threads};
  parallel_for(exec, "probe", range, [=] RBFMAP_KERNEL(Team & team) {
    team.scratch<char>(3);
    auto *values = team.scratch<Index>(length);
    Index *result = results + team.index() * (length + 1);
    team.for_each(length, [&](int i) { values[i] = team.index() + i; });
    team.barrier();
    team.for_each(length, [&](int i) { result[i] = values[length - 1 - i]; });
    const double sum = team.sum(length, [&](int i) { return static_cast<double>(values[i]); });
    team.single([&] { result[length] = static_cast<Index>(sum); });
  });
  return array.read();
}

Counts packed_odd_numbers(const Executor &exec)
{
  Array array(exec, Counts(64));
  parallel_for(exec, "probe", TeamRange{1, ScratchSize{}.add<double>(64)}, OddNumbers{array.data()});
  return array.read();
}

Counts atomics(const Executor &exec, Index n)
{
  Array integers(exec, Counts{0, std::numeric_limits<Index>::max(), 0});
  Array reals(exec, std::vector<double>{0, 1, -1});
  Index *whole = integers.data();
  double *real = reals.data();
  parallel_for(exec, "probe", Range1D(n), [=] RBFMAP_KERNEL(Index i) {
    atomic_add(whole, big + i);
    atomic_min(whole + 1, big + i);
    atomic_max(whole + 2, big + i);
    atomic_add(real, static_cast<double>(i));
    atomic_min(real + 1, -static_cast<double>(i));
    atomic_max(real + 2, static_cast<double>(i));
  });
  Counts result = integers.read();
  for (const double value : reals.read()) {
    result.push_back(static_cast<Index>(value));
  }
  return result;
}

Counts reductions(const Executor &exec, Index n)
{
  const auto term = [] RBFMAP_KERNEL(Index i) { return big + i; };
  return {parallel_reduce(exec, "probe", Range1D(n), Index{0}, term, Sum{}),
          parallel_reduce(exec, "probe", Range1D(n), 2 * big, term, Min{}),
          parallel_reduce(exec, "probe", Range1D(n), Index{-1}, term, Max{})};
}

double harmonic_sum(const Executor &exec, Index n)
{
  return parallel_reduce(
      exec, "probe", Range1D(n), 0.0, [] RBFMAP_KERNEL(Index i) { return 1.0 / static_cast<double>(i + 1); }, Sum{});
}

Counts prefix_sums(const Executor &exec, Index n)
{
  Array array(exec, Counts(n));
  Index *values = array.data();
  parallel_for(exec, "probe", Range1D(n), [=] RBFMAP_KERNEL(Index i) { values[i] = big / 4 + i; });
  parallel_scan<Index>(
      exec, "probe", Range1D(n), [=] RBFMAP_KERNEL(Index i) { return values[i]; },
      [=] RBFMAP_KERNEL(Index i, Index before, Index) { values[i] = before; });
  return array.read();
}

} // namespace probes
