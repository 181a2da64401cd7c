// A block of threads owns 64 unknowns. It subtracts the others' parts as they appear, tile by tile, and then solves
// with its own triangle. The solution starts as a pattern that no result has, so each value is its own signal.
// Blocks take their turns from a counter, so those that one waits for are running already.

#include "executors/cuda/libraries.hpp"

#include <rbfmap/parallel.hpp>

namespace rbfmap
{
namespace
{

constexpr int side = 64;
constexpr int shares = 4; ///< threads per unknown
constexpr int held = side / shares;
constexpr long long missing = -1;

/// Threads lie along the columns in memory.
template <bool Transposed>
struct TileThread {
  int unknown = Transposed ? threadIdx.x / shares : threadIdx.x % side;
  int share = Transposed ? threadIdx.x % shares : threadIdx.x / side;

  /// The other unknown that an entry belongs to.
  __device__ int other(int k) const { return Transposed ? k / 2 * 2 * shares + 2 * share + k % 2 : share * held + k; }

  /// With zeros beyond the matrix.
  __device__ void load(Matrix a, Index own_first, Index other_first, double *entries) const
  {
    const Index own = own_first + unknown;
    const int others = own < a.rows ? static_cast<int>(min<Index>(a.rows - other_first, side)) : 0;
#pragma unroll
    for (int k = 0; k < held; k += Transposed ? 2 : 1) {
      if constexpr (Transposed) {
        const auto *from = reinterpret_cast<const double2 *>(&a(other_first + other(k), own));
        const double2 pair = other(k) < others ? __ldcs(from) : double2{};
        entries[k] = pair.x;
        entries[k + 1] = other(k) + 1 < others ? pair.y : 0;
      } else {
        entries[k] = other(k) < others ? __ldcs(&a(own, other_first + other(k))) : 0;
      }
    }
  }
};

/// A block that is many turns from its own looks less often, and leaves the cache to those that are next.
__device__ double await(const double *value, int turns)
{
  const auto *bits = reinterpret_cast<const volatile long long *>(value);
  long long seen = *bits;
  for (; seen == missing; seen = *bits) {
    if (turns > 2) {
      __nanosleep(min(100 * turns, 2000));
    }
  }
  return __longlong_as_double(seen);
}

template <bool Transposed, int Columns>
__global__ void __launch_bounds__(side *shares, 4)
    substitute_kernel(Triangle triangle, Matrix b, Matrix x, int *counter)
{
  // The own triangle, in the order of solving and with each column divided by its diagonal entry.
  __shared__ double steps[side][side + 1];
  __shared__ double inverses[side];
  __shared__ double known[2][Columns][side];
  __shared__ double parts[shares][Columns][side];
  __shared__ int shared_turn;
  if (threadIdx.x == 0) {
    shared_turn = atomicAdd(counter, 1);
  }
  __syncthreads();
  const int turn = shared_turn;
  const Matrix a = triangle.matrix;
  const auto first_of = [&](int number) { return Index{side} * (triangle.is_upper ? gridDim.x - 1 - number : number); };
  const auto order = [&](int unknown) { return triangle.is_upper ? side - 1 - unknown : unknown; };
  const Index first = first_of(turn);
  const TileThread<Transposed> thread;

  if (const Index i = first + threadIdx.x; threadIdx.x < side) {
    inverses[order(threadIdx.x)] = i < a.rows && !triangle.has_unit_diagonal ? 1 / a(i, i) : 1;
  }
  __syncthreads();
  double entries[held];
  thread.load(a, first, first, entries);
#pragma unroll
  for (int k = 0; k < held; ++k) {
    const int step = order(thread.other(k));
    steps[step][order(thread.unknown)] = order(thread.unknown) > step ? entries[k] * inverses[step] : 0;
  }

  double sums[Columns];
  for (int c = 0; c < Columns; ++c) {
    sums[c] = thread.share == 0 && c < b.columns && first + thread.unknown < a.rows ? b(first + thread.unknown, c) : 0;
  }
  const int column = threadIdx.x / side;
  for (int earlier = 0; earlier < turn; ++earlier) {
    thread.load(a, first, first_of(earlier), entries);
    if (const Index i = first_of(earlier) + threadIdx.x % side; column < Columns) {
      known[earlier % 2][column][threadIdx.x % side] =
          i < a.rows && column < b.columns ? await(&x(i, column), turn - earlier) : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < held; ++k) {
      for (int c = 0; c < Columns; ++c) {
        sums[c] -= entries[k] * known[earlier % 2][c][thread.other(k)];
      }
    }
  }
  for (int c = 0; c < Columns; ++c) {
    parts[thread.share][c][order(thread.unknown)] = sums[c];
  }
  __syncthreads();

  // A warp for each column, and two unknowns for each of its threads.
  const int c = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (c >= b.columns) {
    return;
  }
  double rest[2] = {};
  for (int share = 0; share < shares; ++share) {
    rest[0] += parts[share][c][lane];
    rest[1] += parts[share][c][lane + 32];
  }
#pragma unroll
  for (int half = 0; half < 2; ++half) {
#pragma unroll
    for (int step = 0; step < 32; ++step) {
      const double solved = __shfl_sync(~0U, rest[half], step);
#pragma unroll
      for (int later = half; later < 2; ++later) {
        rest[later] -= steps[32 * half + step][32 * later + lane] * solved;
      }
    }
    const double value = rest[half] * inverses[32 * half + lane];
    if (const Index i = first + order(32 * half + lane); i < a.rows) {
      *static_cast<volatile double *>(&x(i, c)) = isnan(value) ? nan("") : value;
    }
  }
}

} // namespace

void substitute(Triangle triangle, Matrix b, Matrix x, int *counter, cudaStream_t stream)
{
  using detail::cuda::check;
  static_assert(most_substituted_columns <= shares);
  check(cudaMemsetAsync(counter, 0, sizeof(int), stream), "clear memory");
  check(cudaMemset2DAsync(x.data, x.stride * sizeof(double), 0xff, x.rows * sizeof(double), x.columns, stream),
        "clear memory");
  constexpr int most = most_substituted_columns;
  const auto kernel = triangle.is_transposed
                          ? (b.columns == 1 ? substitute_kernel<true, 1> : substitute_kernel<true, most>)
                          : (b.columns == 1 ? substitute_kernel<false, 1> : substitute_kernel<false, most>);
  detail::cuda::launch({.stream = stream}, "substitute", kernel, detail::cuda::blocks_for(b.rows, side), side * shares,
                       0, triangle, b, x, counter);
}

} // namespace rbfmap
