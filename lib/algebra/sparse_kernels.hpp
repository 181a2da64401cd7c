#pragma once

#include "runtime/buffer.hpp"

namespace rbfmap
{

/// Compressed sparse rows.
struct Csr {
  Index columns = 0;
  Buffer<Index> offsets;
  Buffer<Vertex> indices;
  Buffer<double> values;

  [[nodiscard]] Index rows() const { return offsets.size() - 1; }
};

/// Entries with their coordinates, by rising row.
struct Coo {
  Buffer<Vertex> rows;
  Buffer<Vertex> indices;
  Buffer<double> values;

  Coo() = default;
  Coo(Backend &backend, Index size) : rows(backend, size), indices(backend, size), values(backend, size) {}
};

/// `width` entries per row, padded with zeros. Slices of 32 rows are stored by column, so that a GPU's threads read
/// side by side and a CPU stays within a few pages.
struct EllView {
  static constexpr int slice = 32;

  Vertex *indices;
  double *values;
  int width;

  [[nodiscard]] RBFMAP_KERNEL Index position(Index row, int k) const
  {
    return (row / slice * width + k) * slice + row % slice;
  }
};

/// ELL, with what does not fit in COO.
struct Hybrid {
  Index rows = 0;
  Index columns = 0;
  int width = 0;
  Buffer<Vertex> indices;
  Buffer<double> values;
  Coo overflow;

  Hybrid(Backend &backend, Index row_count, Index column_count, int row_width)
      : rows(row_count), columns(column_count), width(row_width),
        indices(backend, round_up<Index>(rows, EllView::slice) * width), values(backend, indices.size())
  {
  }

  [[nodiscard]] EllView ell() const { return {indices.data(), values.data(), width}; }
};

/// Vectors that a sparse matrix reads or writes together: an interleaved field, or the columns of a matrix.
template <class Real>
struct Strided {
  Real *data;
  int components;
  Index item_step;
  Index component_step;
  const Vertex *order = nullptr; ///< if given, row i of a product goes to item order[i]

  Strided(Real *field, int count, const Vertex *items = nullptr)
      : data(field), components(count), item_step(count), component_step(1), order(items)
  {
  }

  Strided(Matrix matrix)
      : data(matrix.data), components(static_cast<int>(matrix.columns)), item_step(1), component_step(matrix.stride)
  {
  }

  RBFMAP_KERNEL Real &operator()(Index item, int c) const { return data[item * item_step + c * component_step]; }
  [[nodiscard]] RBFMAP_KERNEL Index item(Index row) const { return order != nullptr ? order[row] : row; }
};

using InputVectors = Strided<const double>;
using OutputVectors = Strided<double>;

/// How a matrix's rows would fit a width.
struct RowFit {
  Index overflow = 0;
  Index longest = 0;

  RBFMAP_KERNEL RowFit operator+(const RowFit &other) const
  {
    return {overflow + other.overflow, max(longest, other.longest)};
  }
};

/// Converts and applies sparse matrices. Sums run in a fixed order.
class SparseKernels
{
public:
  virtual ~SparseKernels() = default;

  virtual void multiply(const Csr &matrix, InputVectors x, OutputVectors y) = 0;
  virtual void multiply(const Hybrid &matrix, InputVectors x, OutputVectors y) = 0;

  virtual Csr transpose(const Csr &matrix) = 0;

  /// Entries that are 0 are left out.
  virtual Csr to_csr(const Hybrid &matrix) = 0;
  virtual RowFit fit(const Csr &matrix, int width) = 0;
  virtual Hybrid to_hybrid(const Csr &matrix, int width) = 0;

  virtual Buffer<Vertex> narrow_offsets(const Csr &matrix) = 0;
};

} // namespace rbfmap
