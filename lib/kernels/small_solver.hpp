#pragma once

// Dense algebra on a team's scratch memory.
//
// Right-hand sides lie side by side: entry j of all of them is one contiguous row. A GPU thread owns one of them, a
// CPU a pack of them, and both keep four entries in registers, so that no operation on them needs a barrier.

#include <rbfmap/parallel/team.hpp>

namespace rbfmap::kernels
{

/// Entry j of this thread's vectors is at data[j * stride].
struct Lanes {
  double *data;
  int stride;

  [[nodiscard]] RBFMAP_KERNEL double *operator[](int j) const { return data + j * stride; }
  [[nodiscard]] RBFMAP_KERNEL Lanes from(int j) const { return {data + j * stride, stride}; }
  [[nodiscard]] RBFMAP_KERNEL Lanes lane(int i) const { return {data + i, stride}; }
};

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

/// Calls `body(i)` for the first lane of each pack.
template <class AnyTeam, class Body>
RBFMAP_INLINE void for_packs(AnyTeam &team, int begin, int end, const Body &body)
{
  constexpr int width = AnyTeam::width;
  const int first = begin / width;
  team.for_each(divide_up(end, width) - first, [&](int pack) { body((first + pack) * width); });
}

/// y += factor a x. The number of rows is a multiple of 4.
template <class AnyTeam>
RBFMAP_INLINE void add_product(Lanes y, int rows, double factor, Shared a, Lanes x, int columns)
{
  for (int row = 0; row < rows; row += 4) {
    typename AnyTeam::Pack sums[4] = {};
    const Shared part = a.from(row, 0);
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
    for (int k = 0; k < columns; ++k) {
      const auto value = AnyTeam::load(x[k]);
      for (int u = 0; u < 4; ++u) {
        sums[u] += part(u, k) * value;
      }
    }
    for (int u = 0; u < 4; ++u) {
      AnyTeam::store(y[row + u], AnyTeam::load(y[row + u]) + factor * sums[u]);
    }
  }
}

/// Solves with a 4 x 4 triangle, downwards for a step of 1 and upwards for -1.
template <class AnyTeam, int Step>
RBFMAP_INLINE void solve_four(Lanes x, Shared triangle, const double *inverse_diagonal)
{
  typename AnyTeam::Pack values[4];
  for (int done = 0; done < 4; ++done) {
    const int u = Step > 0 ? done : 3 - done;
    values[u] = AnyTeam::load(x[u]);
    for (int before = 0; before < done; ++before) {
      const int k = Step > 0 ? before : 3 - before;
      values[u] -= triangle(u, k) * values[k];
    }
    values[u] *= inverse_diagonal[u];
  }
  for (int u = 0; u < 4; ++u) {
    AnyTeam::store(x[u], values[u]);
  }
}

/// Factorises a symmetric matrix in place. Its size is a multiple of `widest_pack`.
template <class AnyTeam>
class SmallSolver
{
public:
  RBFMAP_KERNEL static ScratchSize add_scratch(ScratchSize scratch, int size)
  {
    return scratch.add<double>(size * size).add<double>(2 * size).add<int>(size);
  }

  RBFMAP_KERNEL SmallSolver(AnyTeam &team, int size)
      : team_(team), size_(size), columns_{team.template scratch<double>(size * size), size},
        inverse_diagonals_(team.template scratch<double>(2 * size)), pivots_(team.template scratch<int>(size))
  {
  }

  [[nodiscard]] RBFMAP_KERNEL Lanes columns() const { return columns_; }

  /// Whether it succeeded. It begins and, on success, ends with a barrier.
  RBFMAP_KERNEL bool factorise(bool definite)
  {
    definite_ = definite;
    team_.barrier();
    return definite ? cholesky() : lu();
  }

  RBFMAP_KERNEL void solve(Lanes x) const
  {
    const Shared factors = as_matrix(columns_);
    for (int j = 0; !definite_ && j < size_; ++j) {
      const auto value = AnyTeam::load(x[j]);
      AnyTeam::store(x[j], AnyTeam::load(x[pivots_[j]]));
      AnyTeam::store(x[pivots_[j]], value);
    }
    for (int j = 0; j < size_; j += 4) {
      add_product<AnyTeam>(x.from(j), 4, -1, factors.from(j, 0), x, j);
      solve_four<AnyTeam, 1>(x.from(j), factors.from(j, j), inverse_diagonals_ + j);
    }
    const Shared upper = definite_ ? factors.transposed() : factors;
    for (int j = size_ - 4; j >= 0; j -= 4) {
      add_product<AnyTeam>(x.from(j), 4, -1, upper.from(j, j + 4), x.from(j + 4), size_ - j - 4);
      solve_four<AnyTeam, -1>(x.from(j), upper.from(j, j), inverse_diagonals_ + (definite_ ? 0 : size_) + j);
    }
  }

private:
  /// Left-looking, four columns at a time. The rows of the factor are the lanes; its upper triangle is left as junk.
  RBFMAP_KERNEL bool cholesky()
  {
    const Shared factor = as_matrix(columns_);
    for (int j = 0; j < size_; j += 4) {
      for_packs(team_, j, size_, [&](int i) {
        add_product<AnyTeam>(columns_.from(j).lane(i), 4, -1, factor.from(j, 0), columns_.lane(i), j);
      });
      team_.barrier();
      // Every thread factorises the diagonal block for itself.
      double block[16] = {};
      double inverses[4];
      bool positive = true;
      for (int u = 0; u < 4; ++u) {
        for (int v = 0; v <= u; ++v) {
          double entry = factor(j + u, j + v);
          for (int k = 0; k < v; ++k) {
            entry -= block[4 * u + k] * block[4 * v + k];
          }
          if (v < u) {
            block[4 * u + v] = entry * inverses[v];
          } else {
            positive = positive && entry > 0;
            inverses[u] = inverse_root(entry);
          }
        }
      }
      if (!positive) {
        return false;
      }
      team_.barrier();
      for_packs(team_, j, size_, [&](int i) {
        solve_four<AnyTeam, 1>(columns_.from(j).lane(i), {block, 4, 1}, inverses);
      });
      team_.single([&] {
        for (int u = 0; u < 4; ++u) {
          inverse_diagonals_[j + u] = inverses[u];
        }
      });
      team_.barrier();
    }
    return true;
  }

  /// Gaussian elimination with row pivoting, for the functions that are not definite.
  RBFMAP_KERNEL bool lu()
  {
    for (int j = 0; j < size_; ++j) {
      double *column = columns_[j];
      int pivot = j;
      for (int i = j + 1; i < size_; ++i) {
        pivot = std::fabs(column[i]) > std::fabs(column[pivot]) ? i : pivot;
      }
      const double head = column[pivot];
      if (!(std::fabs(head) > 0)) {
        return false;
      }
      team_.barrier();
      team_.for_each(size_, [&](int k) {
        const double value = columns_[k][j];
        columns_[k][j] = columns_[k][pivot];
        columns_[k][pivot] = value;
      });
      team_.single([&] {
        pivots_[j] = pivot;
        inverse_diagonals_[j] = 1;
        inverse_diagonals_[size_ + j] = 1 / head;
      });
      team_.barrier();
      const int rest = size_ - j - 1;
      const Lanes trailing = columns_.from(j + 1).lane(j + 1);
      team_.for_each(rest, [&](int i) { column[j + 1 + i] /= head; });
      team_.for_each(rest, rest, [&](int i, int k) { trailing[k][i] -= column[j + 1 + i] * trailing[k][-1]; });
      team_.barrier();
    }
    return true;
  }

  RBFMAP_KERNEL static double inverse_root(double value)
  {
#ifdef __CUDA_ARCH__
    return rsqrt(value);
#else
    return 1 / std::sqrt(value);
#endif
  }

  AnyTeam &team_;
  int size_;
  Lanes columns_;
  double *inverse_diagonals_; ///< of the lower factor, then of the upper
  int *pivots_;
  bool definite_ = true;
};

} // namespace rbfmap::kernels
