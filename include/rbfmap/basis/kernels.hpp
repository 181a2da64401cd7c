#pragma once

// The loops of the global methods over a basis function, which rbfmap's own and a user's share.

#include <rbfmap/basis/views.hpp>
#include <rbfmap/parallel.hpp>

namespace rbfmap
{

/// The body that fills a kernel matrix.
template <class Phi>
struct MatrixEntry {
  Phi phi;
  Points rows;
  Points columns;
  Matrix matrix;

  struct InRow {
    Phi phi;
    Point row;
    Points columns;
    Matrix matrix;

    RBFMAP_KERNEL void operator()(Index i, Index j) const
    {
#ifdef __CUDA_ARCH__ // Loads that are marked read-only need not wait for the store before them.
      const Point column{__ldg(columns.axis(0) + j), __ldg(columns.axis(1) + j), __ldg(columns.axis(2) + j)};
#else
      const Point column = columns[j];
#endif
      matrix(i, j) = phi(squared_distance(row, column));
    }
  };

  [[nodiscard]] RBFMAP_KERNEL InRow fixed(Index i) const
  {
    return {phi, rows[i], columns, matrix};
  }
  RBFMAP_KERNEL void operator()(Index i, Index j) const
  {
    fixed(i)(i, j);
  }
};

/// Components that share one evaluation of the basis function.
constexpr int segment_components = 4;

/// Sums one segment of one row of the kernel matrix times up to `Width` columns of weights.
template <class Phi, int Width>
struct RowSegment {
  Phi phi;
  Points rows;
  Points columns;
  Matrix weights;
  Index length;
  double *sums; ///< by row, then component, then segment

  RBFMAP_KERNEL void operator()(Index i, Index segment) const
  {
    const Point row = rows[i];
    const Index begin = segment * length;
    const int count = static_cast<int>(min(length, columns.size - begin));
    const Points part{columns.data + begin, count, columns.stride};
    // Missing columns repeat the last one.
    const auto column = [&](Index c) { return &weights(begin, min(c, weights.columns - 1)); };
    const double *w0 = column(0);
    const double *w1 = column(1);
    const double *w2 = column(2);
    const double *w3 = column(3);
    double s0 = 0;
    double s1 = 0;
    double s2 = 0;
    double s3 = 0;
    RBFMAP_SIMD(reduction(+ : s0, s1, s2, s3))
    for (int j = 0; j < count; ++j) {
      const double value = phi(squared_distance(row, part[j]));
      s0 += value * w0[j];
      if constexpr (Width > 1) {
        s1 += value * w1[j];
        s2 += value * w2[j];
        s3 += value * w3[j];
      }
    }
    const double totals[segment_components] = {s0, s1, s2, s3};
    for (int c = 0; c < Width; ++c) {
      if (c < weights.columns) {
        sums[i + rows.size * (c + weights.columns * segment)] = totals[c];
      }
    }
  }
};

inline namespace RBFMAP_LAUNCHES
{

/// matrix(i, j) = phi(the squared distance between rows[i] and columns[j]).
template <class Phi>
void assemble_matrix(const Executor &exec, Phi phi, Points rows, Points columns, Matrix matrix)
{
  parallel_for(exec, "assemble", Range2D(rows.size, columns.size).costing(2),
               MatrixEntry<Phi>{phi, rows, columns, matrix});
}

/// That matrix times the weights, in partial sums over `length` columns each.
template <class Phi>
void sum_segments(const Executor &exec, Phi phi, Points rows, Points columns, Matrix weights, Index length,
                  double *sums)
{
  const Range2D range = Range2D(rows.size, divide_up(columns.size, length)).costing(length);
  if (weights.columns == 1) {
    parallel_for(exec, "evaluate", range, Flat{}, RowSegment<Phi, 1>{phi, rows, columns, weights, length, sums});
  } else {
    parallel_for(exec, "evaluate", range, Flat{},
                 RowSegment<Phi, segment_components>{phi, rows, columns, weights, length, sums});
  }
}

} // namespace RBFMAP_LAUNCHES
} // namespace rbfmap
