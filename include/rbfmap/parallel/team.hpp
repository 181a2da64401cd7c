#pragma once

#include <rbfmap/parallel/ranges.hpp>

#include <cmath>
#include <cstring>

namespace rbfmap
{

/// Threads that share scratch memory and can wait for each other: a block on a GPU, one thread on a CPU.
class Team
{
public:
  RBFMAP_KERNEL Team(Index index, std::byte *scratch) : index_(index), scratch_(scratch) {}

  [[nodiscard]] RBFMAP_KERNEL Index index() const { return index_; }

  /// Takes the next array of the scratch memory, uninitialised. Every thread must take the same arrays.
  template <class T>
  RBFMAP_KERNEL T *scratch(Index count)
  {
    T *array = reinterpret_cast<T *>(scratch_);
    scratch_ += ScratchSize{}.add<T>(count).bytes;
    return array;
  }

#ifdef RBFMAP_GPU_CODE
#define RBFMAP_ON_GPU_OR(on_gpu, on_cpu) detail::gpu::on_gpu
#else
#define RBFMAP_ON_GPU_OR(on_gpu, on_cpu) on_cpu
#endif
  // clang-format off
  /// This thread's number in the team.
  [[nodiscard]] RBFMAP_KERNEL static int rank() { return RBFMAP_ON_GPU_OR(rank(), 0); }
  [[nodiscard]] RBFMAP_KERNEL static int size() { return RBFMAP_ON_GPU_OR(size(), 1); }
  /// Waits for the whole team and makes its writes visible. Every thread must get here.
  RBFMAP_KERNEL static void barrier() { RBFMAP_ON_GPU_OR(barrier(), void()); }
  // clang-format on
#undef RBFMAP_ON_GPU_OR

  /// Spreads `body(i)` for i below `count` over the team. An index goes to the same thread every time.
  template <class Body>
  RBFMAP_KERNEL static void for_each(int count, const Body &body)
  {
    for (int i = rank(); i < count; i += size()) {
      body(i);
    }
  }

  /// Calls `body(i, j)` for all pairs, in no order. Index i goes to the threads, or to a CPU's vector lanes.
  template <class Body>
  RBFMAP_KERNEL static void for_each(int count_i, int count_j, const Body &body)
  {
#ifdef RBFMAP_GPU_CODE
    for (int i = rank(); i < count_i; i += size()) {
#pragma unroll 2
      for (int j = 0; j < count_j; ++j) {
        body(i, j);
      }
    }
#else
    for (int j = 0; j < count_j; ++j) {
      RBFMAP_SIMD()
      for (int i = 0; i < count_i; ++i) {
        body(i, j);
      }
    }
#endif
  }

  /// Runs `body()` on one thread.
  template <class Body>
  RBFMAP_KERNEL static void single(const Body &body)
  {
    if (rank() == 0) {
      body();
    }
  }

  /// The sum of `term(i)` for i below `count`, on every thread. Every thread must get here. No barrier is implied:
  /// each warp sums all terms, which is faster for the short sums that teams take.
  template <class Term>
  RBFMAP_KERNEL static double sum(int count, const Term &term)
  {
    double total = 0;
#ifdef RBFMAP_GPU_CODE
    for (int i = rank() % 32; i < count; i += 32) {
      total += term(i);
    }
    for (int step = 16; step > 0; step /= 2) {
      total += detail::gpu::swap(total, step);
    }
#else
    RBFMAP_SIMD(reduction(+ : total))
    for (int i = 0; i < count; ++i) {
      total += term(i);
    }
#endif
    return total;
  }

  /// The largest `term(i)`, on the terms of `sum`. No term may be NaN.
  template <class Term>
  RBFMAP_KERNEL static double largest(int count, const Term &term)
  {
    double best = -HUGE_VAL;
#ifdef RBFMAP_GPU_CODE
    for (int i = rank() % 32; i < count; i += 32) {
      best = max<double>(best, term(i));
    }
    for (int step = 16; step > 0; step /= 2) {
      best = max(best, detail::gpu::swap(best, step));
    }
#else
    RBFMAP_SIMD(reduction(max : best))
    for (int i = 0; i < count; ++i) {
      best = max<double>(best, term(i));
    }
#endif
    return best;
  }

  /// For each row and each c below `Sums`, adds `term(row, j, c)` over j and calls `finish(row, c, total)` on one
  /// thread. Terms are packs that start at j, and `length` is a multiple of `widest_pack`. Every thread must get here.
  template <int Sums, class Term, class Finish>
  RBFMAP_KERNEL static void sum_rows(int rows, int length, const Term &term, const Finish &finish)
  {
#ifdef RBFMAP_GPU_CODE
    // Eight threads share a row, so that they read whole sectors of memory and need only three shuffles.
    const int lane = rank() % 8;
    for (int first = rank() / 32 * 4; first < rows; first += size() / 8) {
      const int row = first + rank() % 32 / 8;
      double totals[Sums] = {};
#pragma unroll 5
      for (int j = lane; j < length; j += 8) {
        for (int c = 0; c < Sums; ++c) {
          totals[c] += term(min(row, rows - 1), j, c);
        }
      }
      for (int c = 0; c < Sums; ++c) {
        for (int step = 4; step > 0; step /= 2) {
          totals[c] += detail::gpu::swap(totals[c], step);
        }
        if (lane == c % 8 && row < rows) {
          finish(row, c, totals[c]);
        }
      }
    }
#else
    using Lanes = decltype(term(0, 0, 0));
    constexpr int lanes = sizeof(Lanes) / sizeof(double);
    for (int row = 0; row < rows; ++row) {
      Lanes totals[Sums] = {};
      for (int j = 0; j < length; j += lanes) {
        for (int c = 0; c < Sums; ++c) {
          totals[c] += term(row, j, c);
        }
      }
      for (int c = 0; c < Sums; ++c) {
        double parts[lanes];
        std::memcpy(parts, &totals[c], sizeof(parts));
        for (int half = lanes / 2; half > 0; half /= 2) {
          for (int lane = 0; lane < half; ++lane) {
            parts[lane] += parts[lane + half];
          }
        }
        finish(row, c, parts[0]);
      }
    }
#endif
  }

  /// `width` doubles in a register, with arithmetic operators. Bodies that are templates on the team's type get the
  /// CPU's widest vectors here; a GPU thread has one lane.
  using Pack = double;
  static constexpr int width = 1;

  RBFMAP_KERNEL static Pack load(const double *from)
  {
    return *from;
  }
  RBFMAP_KERNEL static void store(double *to, Pack pack)
  {
    *to = pack;
  }

private:
  Index index_;
  std::byte *scratch_;
};

/// No pack is wider. Pad rows to a multiple of this.
inline constexpr int widest_pack = 8;

namespace detail
{

#ifdef RBFMAP_GPU_BUILD
template <int Width>
using VectorTeam = Team;
#else
template <int Width>
class VectorTeam : public Team
{
public:
  using Team::Team;

  // An alias declaration would drop the attribute.
  typedef double Pack __attribute__((vector_size(sizeof(double) * Width)));
  static constexpr int width = Width;

  static Pack load(const double *from)
  {
    Pack pack;
    std::memcpy(&pack, from, sizeof(pack));
    return pack;
  }

  static void store(double *to, const Pack &pack) { std::memcpy(to, &pack, sizeof(pack)); }
};
#endif

} // namespace detail
} // namespace rbfmap
