#pragma once

#include "instructions/intrinsics.hpp"
#include "instructions/packs.hpp"

namespace rbfmap::kernels
{

/// Factorises a symmetric matrix in a team's scratch memory, and solves with it for a pack of vectors. Its size is a
/// multiple of `block`.
template <class AnyTeam>
class SmallSolver
{
  using Pack = Packs<AnyTeam>;

public:
  static constexpr int block = widest_pack;

  RBFMAP_KERNEL static ScratchSize add_scratch(ScratchSize scratch, int size)
  {
    return scratch.add<double>(size * stride_for(size)).add<double>(2 * size).add<int>(size);
  }

  /// It takes the scratch memory for a size of `room`.
  RBFMAP_KERNEL SmallSolver(AnyTeam &team, int size, int room)
      : team_(team), size_(size), columns_{team.template scratch<double>(room * stride_for(room)), stride_for(room)},
        inverse_diagonals_(team.template scratch<double>(2 * room)), pivots_(team.template scratch<int>(room))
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

  /// Solves with the lower factor.
  RBFMAP_KERNEL void forward(Lanes x) const
  {
    if (!definite_) {
      Pack::together([&](int lane) {
        for (int j = 0; j < size_; ++j) {
          const auto value = AnyTeam::load(x[j] + lane);
          AnyTeam::store(x[j] + lane, AnyTeam::load(x[pivots_[j]] + lane));
          AnyTeam::store(x[pivots_[j]] + lane, value);
        }
      });
    }
    const Shared lower = as_matrix(columns_);
    for (int j = 0; j < size_; j += block) {
      Pack::add_product(x.from(j), j > 0 ? block : 0, -1, lower.from(j, 0), x, j);
      solve_block<1>(x.from(j), lower.from(j, j), inverse_diagonals_ + j);
    }
  }

  /// Solves with the upper factor.
  RBFMAP_KERNEL void backward(Lanes x) const
  {
    const Shared upper = definite_ ? as_matrix(columns_).transposed() : as_matrix(columns_);
    for (int end = size_; end > 0; end -= block) {
      const int j = end - block;
      Pack::add_product(x.from(j), end < size_ ? block : 0, -1, upper.from(j, end), x.from(end), size_ - end);
      solve_block<-1>(x.from(j), upper.from(j, j), inverse_diagonals_ + size_ + j);
    }
  }

private:
  /// Solves with a block's triangle, downwards for a step of 1 and upwards for -1.
  template <int Step>
  RBFMAP_KERNEL static void solve_block(Lanes x, Shared triangle, const double *inverse_diagonal)
  {
    Pack::together([&](int lane) {
      typename AnyTeam::Pack values[block];
      RBFMAP_UNROLL
      for (int done = 0; done < block; ++done) {
        const int u = Step > 0 ? done : block - 1 - done;
        values[u] = AnyTeam::load(x[u] + lane);
        RBFMAP_UNROLL
        for (int before = 0; before < done; ++before) {
          const int k = Step > 0 ? before : block - 1 - before;
          values[u] -= triangle(u, k) * values[k];
        }
        values[u] *= inverse_diagonal[u];
      }
      RBFMAP_UNROLL
      for (int u = 0; u < block; ++u) {
        AnyTeam::store(x[u] + lane, values[u]);
      }
    });
  }

  /// Left-looking, a block of columns at a time. The rows of the factor are the lanes; its upper triangle is left as
  /// junk. Returns whether all pivots were positive.
  RBFMAP_KERNEL bool cholesky()
  {
    const Shared factor = as_matrix(columns_);
    double *inverses = inverse_diagonals_ + size_;
    for (int j = 0; j < size_; j += block) {
      Pack::for_each(j, j > 0 ? size_ : 0, [&](int i) {
        Pack::add_product(columns_.from(j).lane(i), block, -1, factor.from(j, 0), columns_.lane(i), j);
      });
      team_.barrier();
      team_.single([&] { factorise_block(j); });
      team_.barrier();
      Pack::for_each(j + block, size_,
                     [&](int i) { solve_block<1>(columns_.from(j).lane(i), factor.from(j, j), inverses + j); });
      team_.barrier();
    }
    return team_.largest(size_, [&](int j) { return inverses[j] > 0 ? 0 : 1; }) == 0;
  }

  RBFMAP_KERNEL void factorise_block(int j)
  {
    double entries[block][block];
    RBFMAP_UNROLL
    for (int v = 0; v < block; ++v) {
      RBFMAP_UNROLL
      for (int u = v; u < block; ++u) {
        entries[u][v] = columns_[j + v][j + u];
      }
    }
    RBFMAP_UNROLL
    for (int v = 0; v < block; ++v) {
      const double inverse = entries[v][v] > 0 ? inverse_root(entries[v][v]) : 0;
      inverse_diagonals_[j + v] = inverse;
      inverse_diagonals_[size_ + j + v] = inverse;
      RBFMAP_UNROLL
      for (int u = v + 1; u < block; ++u) {
        columns_[j + v][j + u] = entries[u][v] *= inverse;
        RBFMAP_UNROLL
        for (int k = v + 1; k <= u; ++k) {
          entries[u][k] -= entries[u][v] * entries[k][v];
        }
      }
    }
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

  AnyTeam &team_;
  int size_;
  Lanes columns_;
  double *inverse_diagonals_; ///< of the lower factor, then of the upper
  int *pivots_;
  bool definite_ = true;
};

} // namespace rbfmap::kernels
