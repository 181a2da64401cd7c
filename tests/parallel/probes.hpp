#pragma once

// Small programs on the parallel-for layer. Their source is compiled by g++ and by nvcc; the checks stay away from
// nvcc.

#include <rbfmap/parallel/executor.hpp>

#include <vector>

namespace probes
{

using rbfmap::Executor;
using rbfmap::Index;
using Counts = std::vector<Index>;

enum class Policy { Default, Flat, Tiled, OddTiles, TooLargeTiles };

Executor make_executor(bool cuda, int threads);

/// How often each index was visited, with the first index contiguous.
Counts visits(const Executor &exec, Index n);
Counts visits(const Executor &exec, Policy policy, Index nx, Index ny);
Counts visits(const Executor &exec, Policy policy, Index nx, Index ny, Index nz);
Counts subset_visits(const Executor &exec, Index n, const Counts &subset);

/// The flat index of the last point of a range, as its body computes it.
Index last_index(const Executor &exec, Policy policy, Index nx, Index ny);

/// Team t writes t + i to its scratch, and reads back the scratch reversed and its sum: `length` + 1 numbers per team.
Counts team_reversal(const Executor &exec, Index teams, int length, int threads);

/// 2 i + 1 for i below 64, computed in packs.
Counts packed_odd_numbers(const Executor &exec);

/// The sum, minimum and maximum of the numbers 2^33 + i. `atomics` adds those of i, -i and i as doubles.
Counts atomics(const Executor &exec, Index n);
Counts reductions(const Executor &exec, Index n);
double harmonic_sum(const Executor &exec, Index n);

/// The exclusive prefix sums of 2^31 + i, computed in place.
Counts prefix_sums(const Executor &exec, Index n);

} // namespace probes
