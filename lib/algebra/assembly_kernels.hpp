#pragma once

#include "algebra/sparse_kernels.hpp"

#include <bit>

namespace rbfmap
{

/// Numbers a matrix's entries row by row, in as few bits as its size allows.
struct EntryKeys {
  Index rows;
  Index columns;
  int column_bits = std::bit_width(static_cast<std::uint64_t>(columns));

  RBFMAP_KERNEL std::uint64_t operator()(Index row, Index column) const { return row << column_bits | column; }
};

/// Entries in any order. Those with the same key add up.
struct Terms {
  Buffer<std::uint64_t> keys;
  Buffer<double> values;

  Terms(Backend &backend, Index count) : keys(backend, count), values(backend, count) {}
};

/// Builds a sparse matrix from many small contributions. Sums run in a fixed order.
class AssemblyKernels
{
public:
  virtual ~AssemblyKernels() = default;

  /// Sorts the terms, and leaves one per key.
  virtual Terms merge(Terms terms, EntryKeys keys) = 0;

  /// The sum of parts, each of which is merged.
  virtual Csr assemble(std::vector<Terms> parts, EntryKeys keys) = 0;

  /// Divides each row by its divisor, unless that is 0.
  virtual void divide_rows(const Csr &matrix, const double *divisors) = 0;
};

} // namespace rbfmap
