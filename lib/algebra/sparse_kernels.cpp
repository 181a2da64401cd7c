#include "algebra/sparse_kernels.hpp"
#include "instructions/intrinsics.hpp"
#include "runtime/bundles.hpp"
#include "runtime/field_kernels.hpp"
#include "runtime/select.hpp"

#include <bit>
#include <limits>

namespace rbfmap::kernels
{
namespace
{

/// The components of one thread. They lie a step apart, so that neighbouring threads read neighbouring values.
template <int Bundle>
struct RowSums {
  int components[Bundle];
  double sums[Bundle] = {};

  RBFMAP_KERNEL RowSums(int first, int step, int count)
  {
    for (int u = 0; u < Bundle; ++u) {
      components[u] = min(first + u * step, count - 1);
    }
  }

  RBFMAP_KERNEL void add(double entry, const InputVectors &x, Vertex item)
  {
    for (int u = 0; u < Bundle; ++u) {
      sums[u] += entry * x(item, components[u]);
    }
  }
};

/// `lanes` threads share a row, so that a GPU reads it in whole sectors. Each has `sides` threads for the components.
template <int Bundle>
struct CsrRows {
  static constexpr int thread_bits = 7;
  static constexpr int threads = 1 << thread_bits;

  const Index *offsets;
  const Vertex *indices;
  const double *values;
  Index rows;
  int lane_bits;
  int side_bits;
  InputVectors x;
  OutputVectors y;

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const int lanes = 1 << lane_bits;
    const int sides = 1 << side_bits;
    const int row_bits = lane_bits + side_bits;
    const Index first_row = team.index() * (threads >> row_bits);
    const auto count = static_cast<int>(min<Index>(threads >> row_bits, rows - first_row));
    auto *parts = team.scratch<double>(Bundle * threads);
    for (int first = 0; first < x.components; first += Bundle * sides) {
      team.for_each(count << row_bits, [&](int thread) {
        const Index row = first_row + (thread >> row_bits);
        const Index begin = offsets[row];
        const auto length = static_cast<int>(offsets[row + 1] - begin);
        RowSums<Bundle> own(first + (thread & (sides - 1)), sides, x.components);
        RBFMAP_GPU_UNROLL(4)
        for (int k = thread >> side_bits & (lanes - 1); k < length; k += lanes) {
          own.add(values[begin + k], x, indices[begin + k]);
        }
        for (int u = 0; u < Bundle; ++u) {
          parts[u * threads + thread] = own.sums[u];
        }
      });
      team.barrier();
      team.for_each(count * Bundle << side_bits, [&](int task) {
        const int row = (task >> side_bits) / Bundle;
        const int u = (task >> side_bits) % Bundle;
        const double *own = parts + u * threads + (row << row_bits) + (task & (sides - 1));
        double sum = 0;
        for (int lane = 0; lane < lanes; ++lane) { // rotated, against bank conflicts
          sum += own[((lane + first_row + row) & (lanes - 1)) << side_bits];
        }
        if (const int c = first + u * sides + (task & (sides - 1)); c < x.components) {
          y(y.item(first_row + row), c) = sum;
        }
      });
      team.barrier();
    }
  }
};

template <int Bundle>
struct EllRow {
  EllView ell;
  int sides;
  InputVectors x;
  OutputVectors y;

  RBFMAP_KERNEL void operator()(Index row, int side) const
  {
    const Vertex *indices = ell.indices + ell.position(row, 0);
    const double *values = ell.values + ell.position(row, 0);
    RowSums<Bundle> own(side, sides, x.components);
    RBFMAP_GPU_UNROLL(8)
    for (int k = 0; k < ell.width; ++k) {
      own.add(values[k * EllView::slice], x, indices[k * EllView::slice]);
    }
    for (int u = 0; u < Bundle; ++u) {
      if (side + u * sides < x.components) {
        y(y.item(row), own.components[u]) = own.sums[u];
      }
    }
  }
};

/// Calls `visit(index, value)` for the entries of a hybrid matrix's row that are not 0.
struct HybridRow {
  EllView ell;
  const Vertex *rows;
  const Vertex *indices;
  const double *values;
  Index overflow;

  template <class Visit>
  RBFMAP_KERNEL void operator()(Index row, const Visit &visit) const
  {
    for (int k = 0; k < ell.width; ++k) {
      if (const Index at = ell.position(row, k); ell.values[at] != 0) {
        visit(ell.indices[at], ell.values[at]);
      }
    }
    for (Index at = lower_bound(rows, overflow, row); at < overflow && rows[at] == row; ++at) {
      if (values[at] != 0) {
        visit(indices[at], values[at]);
      }
    }
  }
};

class Sparse final : public On<SparseKernels>
{
public:
  using On::On;

  void multiply(const Csr &matrix, InputVectors x, OutputVectors y) override
  {
    const Index mean = matrix.values.size() / max<Index>(matrix.rows(), 1);
    const int lane_bits = exec_.lanes() > 1 ? min<int>(std::bit_width<std::uint64_t>(mean / 8), 7) : 0;
    with_bundle(x.components, [&](auto bundle) {
      using Rows = CsrRows<bundle>;
      // Eight values side by side fill two sectors of a GPU's memory.
      const int side_bits =
          exec_.lanes() > 1 && x.component_step == 1
              ? min<int>(std::bit_width<unsigned>((x.components - 1) / bundle), min(Rows::thread_bits - lane_bits, 3))
              : 0;
      const Index per_team = Rows::threads >> (lane_bits + side_bits);
      const TeamRange teams{divide_up(matrix.rows(), per_team), ScratchSize{}.add<double>(bundle * Rows::threads),
                            Rows::threads, 2 * (mean + 2) * per_team};
      parallel_for(exec_, "multiply CSR", teams,
                   Rows{matrix.offsets.data(), matrix.indices.data(), matrix.values.data(), matrix.rows(), lane_bits,
                        side_bits, x, y});
    });
  }

  void multiply(const Hybrid &matrix, InputVectors x, OutputVectors y) override
  {
    with_bundle(x.components, [&](auto bundle) {
      const int sides = divide_up<int>(x.components, bundle);
      for_each_value(exec_, "multiply ELL", Range1D(matrix.rows).costing(2 * matrix.width), sides,
                     EllRow<bundle>{matrix.ell(), sides, x, y});
    });
    const Vertex *rows = matrix.overflow.rows.data();
    const Vertex *indices = matrix.overflow.indices.data();
    const double *values = matrix.overflow.values.data();
    const Index count = matrix.overflow.rows.size();
    // The first entry of a row adds them all.
    for_each_value(exec_, "multiply COO", Range1D(count).costing(3), x.components,
                   [=] RBFMAP_KERNEL(Index first, int c) {
                     if (first == 0 || rows[first - 1] != rows[first]) {
                       double sum = 0;
                       for (Index k = first; k < count && rows[k] == rows[first]; ++k) {
                         sum += values[k] * x(indices[k], c);
                       }
                       y(y.item(rows[first]), c) += sum;
                     }
                   });
  }

  Csr transpose(const Csr &matrix) override
  {
    const Index count = matrix.values.size();
    if (count >= std::numeric_limits<Vertex>::max()) {
      throw Error(ErrorCode::InvalidInput, "A sparse matrix has more than 2^31 entries, which is the limit for its "
                                           "transpose. Map the meshes in parts, or lower neighbors.");
    }
    const Groups by_column = backend_.fields().group(matrix.indices, matrix.columns);
    Csr result{matrix.rows(), {backend_, matrix.columns + 1}, {backend_, count}, {backend_, count}};
    const Buffer<Vertex> row_buffer(backend_, count);
    const Index *offsets = matrix.offsets.data();
    Vertex *rows = row_buffer.data();
    parallel_for(exec_, "list rows", Range1D(matrix.rows()).costing(30), [=] RBFMAP_KERNEL(Index row) {
      for (Index k = offsets[row]; k < offsets[row + 1]; ++k) {
        rows[k] = static_cast<Vertex>(row);
      }
    });
    const Vertex *entries = by_column.members.data();
    const double *from = matrix.values.data();
    Vertex *indices = result.indices.data();
    double *values = result.values.data();
    copy(by_column.offsets, result.offsets.data());
    parallel_for(exec_, "transpose", Range1D(count).costing(8), [=] RBFMAP_KERNEL(Index k) {
      indices[k] = rows[entries[k]];
      values[k] = from[entries[k]];
    });
    return result;
  }

  Csr to_csr(const Hybrid &matrix) override
  {
    const HybridRow entries{matrix.ell(), matrix.overflow.rows.data(), matrix.overflow.indices.data(),
                            matrix.overflow.values.data(), matrix.overflow.rows.size()};
    Csr result{matrix.columns, {}, {}, {}};
    result.offsets = prefix_sums<Index>(backend_, exec_, matrix.rows, [=] RBFMAP_KERNEL(Index row) {
      Index length = 0;
      entries(row, [&](Vertex, double) { ++length; });
      return length;
    });
    const Index count = result.offsets.read(matrix.rows);
    const Index *offsets = result.offsets.data();
    Vertex *indices = result.indices.reserve(backend_, count);
    double *values = result.values.reserve(backend_, count);
    parallel_for(exec_, "to CSR", Range1D(matrix.rows).costing(3 * matrix.width), [=] RBFMAP_KERNEL(Index row) {
      Index next = offsets[row];
      entries(row, [&](Vertex index, double value) {
        indices[next] = index;
        values[next++] = value;
      });
    });
    return result;
  }

  RowFit fit(const Csr &matrix, int width) override
  {
    const Index *offsets = matrix.offsets.data();
    const auto of_row = [=] RBFMAP_KERNEL(Index row) {
      const Index length = offsets[row + 1] - offsets[row];
      return RowFit{max<Index>(length - width, 0), length};
    };
    return parallel_reduce(exec_, "fit rows", Range1D(matrix.rows()), RowFit{}, of_row, Sum{});
  }

  Hybrid to_hybrid(const Csr &matrix, int width) override
  {
    const Index *offsets = matrix.offsets.data();
    const Buffer<Index> sums = prefix_sums<Index>(backend_, exec_, matrix.rows(), [=] RBFMAP_KERNEL(Index row) {
      return max<Index>(offsets[row + 1] - offsets[row] - width, 0);
    });
    Hybrid result(backend_, matrix.rows(), matrix.columns, width);
    result.overflow = Coo(backend_, sums.read(matrix.rows()));
    const EllView ell = result.ell();
    const Index *starts = sums.data();
    const Vertex *indices = matrix.indices.data();
    const double *values = matrix.values.data();
    Vertex *extra_rows = result.overflow.rows.data();
    Vertex *extra_indices = result.overflow.indices.data();
    double *extra_values = result.overflow.values.data();
    parallel_for(exec_, "to hybrid", Range1D(matrix.rows()).costing(3 * width), [=] RBFMAP_KERNEL(Index row) {
      Index from = offsets[row];
      for (int k = 0; k < width; ++k, ++from) {
        const bool present = from < offsets[row + 1];
        ell.indices[ell.position(row, k)] = present ? indices[from] : 0;
        ell.values[ell.position(row, k)] = present ? values[from] : 0.0;
      }
      for (Index to = starts[row]; to < starts[row + 1]; ++to, ++from) {
        extra_rows[to] = static_cast<Vertex>(row);
        extra_indices[to] = indices[from];
        extra_values[to] = values[from];
      }
    });
    return result;
  }

  Buffer<Vertex> narrow_offsets(const Csr &matrix) override
  {
    Buffer<Vertex> result(backend_, matrix.offsets.size());
    copy(matrix.offsets, result.data());
    return result;
  }

  template <class T, class To>
  void copy(const Buffer<T> &buffer, To *to)
  {
    const T *from = buffer.data();
    parallel_for(exec_, "copy", Range1D(buffer.size()),
                 [=] RBFMAP_KERNEL(Index i) { to[i] = static_cast<To>(from[i]); });
  }
};

} // namespace

RBFMAP_PROVIDE(sparse, Sparse)

} // namespace rbfmap::kernels
