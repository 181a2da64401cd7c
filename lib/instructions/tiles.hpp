#pragma once

// A few rows of a matrix in registers, eight or four columns at a time.
//
// On a CPU the rows are the lanes of a vector. On a GPU a warp holds eight rows, and four threads share the columns of
// each. That is how a tensor core leaves a product and how it takes the next factor, so a chain of products never
// passes through memory.

#include "instructions/intrinsics.hpp"
#include "instructions/packs.hpp"

namespace rbfmap::kernels
{

inline constexpr int tile_size = 8;
inline constexpr int tile_entries = tile_size * tile_size;

/// Where a square tile in scratch memory keeps an entry. On a GPU, half a warp reads from different banks whether it
/// takes the tile as it is or transposed.
RBFMAP_INLINE int tile_place(int row, int column)
{
#ifdef RBFMAP_GPU_CODE
  return (column >> 1 & 1) | (row & 2) | ((row ^ row >> 2) & 1) << 2 | ((column ^ column >> 2) & 1) << 3 |
         (row & 4) << 2 | (column & 1) << 5;
#else
  return column * tile_size + row;
#endif
}

// The right-hand factors of products. A thin matrix has four columns, each of which is a row of `Lanes`.

struct Square {
  const double *tile;
  RBFMAP_KERNEL double operator()(int row, int column) const { return tile[tile_place(row, column)]; }
};

/// A square that is 0 above its diagonal.
struct Lower : Square {
};

struct Thin {
  Lanes columns;
  RBFMAP_KERNEL double operator()(int row, int column) const { return columns[column][row]; }
};

template <class Factor>
struct Transposed {
  Factor factor;
  RBFMAP_KERNEL double operator()(int row, int column) const { return factor(column, row); }
};

template <class Factor>
RBFMAP_INLINE Transposed<Factor> transpose(Factor factor)
{
  return {factor};
}

/// Whether a factor's entry is known to be 0.
template <class Factor>
constexpr bool is_zero(int row, int column)
{
  return std::is_same_v<Factor, Lower> ? column > row : std::is_same_v<Factor, Transposed<Lower>> && row > column;
}

/// All of it belongs within `Packs::for_each`, whose packs are the rows.
template <class AnyTeam>
struct Tiles {
  /// A number for each row.
  using Value = typename AnyTeam::Pack;

#ifdef RBFMAP_GPU_CODE
  static constexpr int sharers = 4;
#else
  static constexpr int sharers = 1;
#endif

  /// Among the threads that share a row.
  RBFMAP_KERNEL static int member()
  {
    return static_cast<int>(static_cast<unsigned>(AnyTeam::rank()) % sharers);
  }
  /// The first of the rows that a `Value` holds.
  RBFMAP_KERNEL static int row()
  {
    return static_cast<int>(static_cast<unsigned>(AnyTeam::rank()) % 32 / sharers);
  }

  template <int Columns>
  struct Strip {
    static constexpr int held = Columns / sharers;

    Value entries[held];

    RBFMAP_KERNEL static int column(int entry) { return member() * held + entry; }

    /// From `make(column)`.
    template <class Make>
    RBFMAP_KERNEL static Strip of(const Make &make)
    {
      Strip result;
      RBFMAP_UNROLL
      for (int h = 0; h < held; ++h) {
        result.entries[h] = make(column(h));
      }
      return result;
    }

    /// Calls `visit(column, entry)` for this thread's entries.
    template <class Visit>
    RBFMAP_KERNEL void each(const Visit &visit)
    {
      RBFMAP_UNROLL
      for (int h = 0; h < held; ++h) {
        visit(column(h), entries[h]);
      }
    }

    RBFMAP_KERNEL Strip operator-() const
    {
      Strip result = *this;
      result.each([](int, Value &entry) { entry = -entry; });
      return result;
    }

    RBFMAP_KERNEL static Strip load(Lanes from)
    {
      return of([&](int c) { return load_rows(from[c]); });
    }

    RBFMAP_KERNEL void store(Lanes to)
    {
      each([&](int c, Value &entry) { AnyTeam::store(to[c] + row(), entry); });
    }
  };

  using Tile = Strip<tile_size>;
  using Slim = Strip<4>;

  RBFMAP_KERNEL static Value load_rows(const double *from)
  {
    return AnyTeam::load(from + row());
  }
  RBFMAP_KERNEL static Value all(double number)
  {
    return number - Value{};
  }

  /// The rows of a square tile from `first` on, of which only the place within the tile counts.
  RBFMAP_KERNEL static Tile load(const double *tile, int first)
  {
    return Tile::of([&](int c) { return AnyTeam::load(tile + tile_place(within(first), c)); });
  }

  RBFMAP_KERNEL static void store(double *tile, int first, Tile rows)
  {
    rows.each([&](int c, Value &entry) { AnyTeam::store(tile + tile_place(within(first), c), entry); });
  }

  /// As columns.
  RBFMAP_KERNEL static void store_transposed(double *tile, int first, Tile rows)
  {
    rows.each([&](int c, Value &entry) {
      each_row(entry, [&](int r, double number) { tile[tile_place(c, first % tile_size + r)] = number; });
    });
  }

  /// Calls `visit(row, number)`, and takes over what that leaves in `number`.
  template <class Visit>
  RBFMAP_KERNEL static Value each_row(Value value, const Visit &visit)
  {
    if constexpr (AnyTeam::width == 1 && std::is_same_v<Value, double>) {
      visit(row(), value);
      return value;
    } else {
      double numbers[AnyTeam::width];
      AnyTeam::store(numbers, value);
      RBFMAP_UNROLL
      for (int r = 0; r < AnyTeam::width; ++r) {
        visit(r, numbers[r]);
      }
      return AnyTeam::load(numbers);
    }
  }

  RBFMAP_KERNEL static Value row_numbers(int first)
  {
    return each_row(Value{}, [&](int r, double &number) { number = first + r; });
  }

  /// Writes the first rows into a row-major matrix.
  template <class Entry, int Columns>
  RBFMAP_KERNEL static void write(Strip<Columns> strip, int rows, Entry *to, int stride)
  {
    constexpr int held = Strip<Columns>::held;
    struct alignas(min<int>(held * sizeof(Entry), 16)) Run {
      Entry entries[held];
    };
    Run runs[AnyTeam::width];
    RBFMAP_UNROLL
    for (int h = 0; h < held; ++h) {
      each_row(strip.entries[h],
               [&](int r, double number) { runs[r - row()].entries[h] = static_cast<Entry>(number); });
    }
    for (int r = 0; r < AnyTeam::width && row() + r < rows; ++r) {
      *reinterpret_cast<Run *>(to + (row() + r) * stride + strip.column(0)) = runs[r];
    }
  }

#ifdef RBFMAP_GPU_CODE
  __device__ static int within(int /*first*/)
  {
    return row();
  }

  /// Makes the writes to scratch memory visible to all threads that hold these rows.
  __device__ static void publish()
  {
    __syncwarp();
  }

  /// Over the threads that share a row.
  __device__ static Value total(Value part)
  {
    return warp::over_group(part, Sum{});
  }

  /// Over the rows.
  __device__ static double largest(Value value)
  {
    for (int step = sharers; step < 32; step *= 2) {
      value = max(value, __shfl_xor_sync(~0U, value, step));
    }
    return value;
  }

  __device__ static bool any_positive(Value value)
  {
    return __any_sync(~0U, value > 0) != 0;
  }

  /// y += x factor.
  template <int Columns, int Inner, class Factor>
  __device__ static void add_product(Strip<Columns> &y, const Strip<Inner> &x, const Factor &factor)
  {
#if __CUDA_ARCH__ >= 800
    constexpr int held = Strip<Columns>::held;
    // The instruction always gives eight columns, so four are computed twice.
    double second = held == 2 ? y.entries[held - 1] : 0;
#pragma unroll
    for (int h = 0; h < x.held; ++h) {
      warp::add_product(y.entries[0], second, x.entries[h], factor(x.column(h), row() * held / 2));
    }
    y.entries[held - 1] = held == 2 ? second : y.entries[0];
#else
#pragma unroll
    for (int k = 0; k < Inner; ++k) {
      const double entry = __shfl_sync(~0U, x.entries[k % x.held], k / x.held, sharers);
      y.each([&](int c, double &sum) { sum += entry * factor(k, c); });
    }
#endif
  }

  /// Replaces a symmetric tile, which the team's first rows have stored, by the inverse of its Cholesky factor. An
  /// unknown whose pivot is at most `least` is not kept: it is left out of the other rows, and its own row gives the
  /// residual of its equation times `residual_factor`.
  __device__ static void invert_factor(double *tile, double least, double residual_factor, bool *kept)
  {
    if (AnyTeam::rank() >= 32) {
      return;
    }
    // Elimination in place: a column that has been cleared takes that of the inverse.
    Tile x = load(tile, 0);
    double own_pivot = 0;
#pragma unroll 2
    for (int v = 0; v < tile_size; ++v) {
      const double pivot = __shfl_sync(~0U, (v % 2 == 0 ? x.entries[0] : x.entries[1]), v * sharers + v / 2);
      const double head = __shfl_sync(~0U, (v % 2 == 0 ? x.entries[0] : x.entries[1]), v / 2, sharers);
      const double multiple = row() > v && pivot > least ? plain_quotient(head, pivot) : 0;
      own_pivot = row() == v ? pivot : own_pivot;
      x.each([&](int c, double &entry) {
        const double above = __shfl_sync(~0U, entry, v * sharers + member());
        entry = c == v ? -multiple : entry - multiple * above;
      });
    }
    const double scale = own_pivot > least ? inverse_root(own_pivot) : residual_factor;
    x.each([&](int c, double &entry) { entry = c == row() ? scale : scale * entry; });
    store(tile, 0, x);
    if (member() == 0) {
      kept[row()] = own_pivot > least;
    }
  }
#else
  RBFMAP_KERNEL static int within(int first)
  {
    return first % tile_size;
  }
  RBFMAP_KERNEL static void publish() {}
  RBFMAP_KERNEL static Value total(Value part)
  {
    return part;
  }

  RBFMAP_KERNEL static double largest(Value value)
  {
    double best = -HUGE_VAL;
    each_row(value, [&](int, double number) { best = max(best, number); });
    return best;
  }

  RBFMAP_KERNEL static bool any_positive(Value value)
  {
    return largest(value) > 0;
  }

  template <int Columns, int Inner, class Factor>
  RBFMAP_KERNEL static void add_product(Strip<Columns> &y, const Strip<Inner> &x, const Factor &factor)
  {
    RBFMAP_UNROLL
    for (int k = 0; k < Inner; ++k) {
      y.each([&](int c, Value &sum) {
        if (!is_zero<Factor>(k, c)) {
          sum += factor(k, c) * x.entries[k];
        }
      });
    }
  }

  RBFMAP_KERNEL static void invert_factor(double *tile, double least, double residual_factor, bool *kept)
  {
    constexpr int packs = tile_size / AnyTeam::width;
    const auto column = [&](int c, int pack) { return tile + tile_place(pack * AnyTeam::width, c); };
    double scales[tile_size];
    RBFMAP_UNROLL
    for (int v = 0; v < tile_size; ++v) {
      const double pivot = tile[tile_place(v, v)];
      kept[v] = pivot > least;
      const double inverse = kept[v] ? 1 / pivot : 0;
      scales[v] = kept[v] ? std::sqrt(inverse) : residual_factor;
      double above[tile_size];
      RBFMAP_UNROLL
      for (int c = 0; c < tile_size; ++c) {
        above[c] = tile[tile_place(v, c)];
      }
      RBFMAP_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        const Value numbers = row_numbers(pack * AnyTeam::width);
        const Value multiples = numbers > v ? AnyTeam::load(column(v, pack)) * inverse : Value{};
        AnyTeam::store(column(v, pack), numbers == v ? all(1) : -multiples);
        RBFMAP_UNROLL
        for (int c = 0; c < tile_size; ++c) {
          if (c != v && (pack + 1) * AnyTeam::width > v + 1) {
            AnyTeam::store(column(c, pack), AnyTeam::load(column(c, pack)) - multiples * above[c]);
          }
        }
      }
    }
    AnyTeam::for_each(tile_size, tile_size, [&](int r, int c) { tile[tile_place(r, c)] *= scales[r]; });
  }
#endif
};

} // namespace rbfmap::kernels
