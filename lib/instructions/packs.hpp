#pragma once

// Vectors that lie side by side in a team's scratch memory: entry j of all of them is one contiguous row.
//
// They are worked on in packs, and nothing within a pack needs a barrier. On a CPU a pack is one vector register. On a
// GPU it is eight vectors that belong to one warp, so that products run on the tensor cores.

#include "instructions/warps.hpp"

#include <rbfmap/parallel/team.hpp>

// The first unrolls the next loop whole, so that its arrays stay in registers. The second keeps nvcc from unrolling a
// loop that is too short to gain from it.
#ifdef RBFMAP_GPU_CODE
#define RBFMAP_UNROLL RBFMAP_PRAGMA(unroll)
#define RBFMAP_ROLLED RBFMAP_PRAGMA(unroll 1)
#elif defined(RBFMAP_GPU_BUILD)
#define RBFMAP_UNROLL
#define RBFMAP_ROLLED
#else
#define RBFMAP_UNROLL RBFMAP_PRAGMA(GCC unroll 8)
#define RBFMAP_ROLLED
#endif

namespace rbfmap::kernels
{

/// Entry j of a vector is at data[j * stride].
struct Lanes {
  double *data;
  int stride;

  [[nodiscard]] RBFMAP_KERNEL double *operator[](int j) const { return data + j * stride; }
  [[nodiscard]] RBFMAP_KERNEL Lanes from(int j) const { return {data + j * stride, stride}; }
  [[nodiscard]] RBFMAP_KERNEL Lanes lane(int i) const { return {data + i, stride}; }
};

/// The stride for so many lanes. On a GPU, the skew puts the four rows that a product reads into different banks.
RBFMAP_INLINE constexpr int stride_for(int lanes)
{
#ifdef RBFMAP_GPU_BUILD
  return round_up(lanes, widest_pack) + 4;
#else
  return round_up(lanes, widest_pack);
#endif
}

/// A matrix that all lanes share.
struct Shared {
  const double *data;
  int row_step;
  int column_step;

  RBFMAP_KERNEL double operator()(int row, int column) const { return data[row * row_step + column * column_step]; }
  [[nodiscard]] RBFMAP_KERNEL Shared from(int row, int column) const
  {
    return {data + row * row_step + column * column_step, row_step, column_step};
  }
  [[nodiscard]] RBFMAP_KERNEL Shared transposed() const { return {data, column_step, row_step}; }
};

/// The matrix whose column j is `columns[j]`.
RBFMAP_INLINE Shared as_matrix(Lanes columns)
{
  return {columns.data, 1, columns.stride};
}

/// Within `for_each`:
///
///   spread(count, body)   calls body(lane) for the first lanes
///   entries(rows, body)   calls body(lane, row) for each entry of the pack's first rows, a multiple of 4
///   together(body)        calls body(lane), whose `load` and `store` serve `AnyTeam::width` lanes from there
///   add_product(...)      y += factor a x, for rows and columns that are multiples of 4
template <class AnyTeam>
struct Packs {
#ifdef RBFMAP_GPU_CODE
  static constexpr int width = widest_pack;

  /// Within its warp. The unsigned division lets the compiler drop the tests of loops with known bounds.
  __device__ static int thread()
  {
    return static_cast<int>(threadIdx.x % 32);
  }

  /// Packs that a team works on at the same time have different first lanes here.
  __device__ static int own_lane()
  {
    return static_cast<int>(threadIdx.x / 32) * width;
  }

  /// Calls `body(i)` for the first lane of each pack.
  template <class Body>
  __device__ static void for_each(int begin, int end, const Body &body)
  {
    for (int i = begin + own_lane(); i < end; i += AnyTeam::size() / 32 * width) {
      body(i);
    }
  }

  template <class Body>
  __device__ static void spread(int count, const Body &body)
  {
    if (thread() < count) {
      body(thread());
    }
    __syncwarp();
  }

  template <class Body>
  __device__ static void entries(int rows, const Body &body)
  {
#pragma unroll 2
    for (int first = 0; first < rows; first += 4) {
      body(thread() % width, first + thread() / width);
    }
    __syncwarp();
  }

  template <class Body>
  __device__ static void together(const Body &body)
  {
    spread(width, body);
  }

  __device__ static void add_product(Lanes y, int rows, double factor, Shared a, Lanes x, int columns)
  {
    const int group = warp::group();
    const int member = warp::member();
    for (int first = 0; first < rows; first += 8) {
      const int row = first + (first + 8 <= rows ? group : group % 4);
      double sums[2] = {};
#if __CUDA_ARCH__ >= 800
#pragma unroll 4
      for (int k = 0; k < columns; k += 4) {
        warp::add_product(sums[0], sums[1], a(row, k + member), x[k + member][group]);
      }
#else
      for (int k = 0; k < columns; ++k) {
        sums[0] += a(row, k) * x[k][2 * member];
        sums[1] += a(row, k) * x[k][2 * member + 1];
      }
#endif
      if (row == first + group) {
        y[row][2 * member] += factor * sums[0];
        y[row][2 * member + 1] += factor * sums[1];
      }
    }
    __syncwarp();
  }
#else
  static constexpr int width = AnyTeam::width;

  RBFMAP_KERNEL static int own_lane()
  {
    return 0;
  }

  template <class Body>
  RBFMAP_KERNEL static void for_each(int begin, int end, const Body &body)
  {
    for (int i = begin; i < end; i += width) {
      body(i);
    }
  }

  template <class Body>
  RBFMAP_KERNEL static void spread(int count, const Body &body)
  {
    AnyTeam::for_each(count, body);
  }

  template <class Body>
  RBFMAP_KERNEL static void entries(int rows, const Body &body)
  {
    AnyTeam::for_each(width, rows, body);
  }

  template <class Body>
  RBFMAP_KERNEL static void together(const Body &body)
  {
    body(0);
  }

  /// Eight sums at a time hide the latency of the multiplications.
  template <int Rows = 8>
  RBFMAP_KERNEL static void add_product(Lanes y, int rows, double factor, Shared a, Lanes x, int columns)
  {
    int row = 0;
    for (; row + Rows <= rows; row += Rows) {
      typename AnyTeam::Pack sums[Rows] = {};
      const Shared part = a.from(row, 0);
      for (int k = 0; k < columns; ++k) {
        const auto value = AnyTeam::load(x[k]);
        for (int u = 0; u < Rows; ++u) {
          sums[u] += part(u, k) * value;
        }
      }
      for (int u = 0; u < Rows; ++u) {
        AnyTeam::store(y[row + u], AnyTeam::load(y[row + u]) + factor * sums[u]);
      }
    }
    if constexpr (Rows > 4) {
      add_product<4>(y.from(row), rows - row, factor, a.from(row, 0), x, columns);
    }
  }
#endif
};

} // namespace rbfmap::kernels
