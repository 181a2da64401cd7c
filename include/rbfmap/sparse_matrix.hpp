#pragma once

#include <cstdint>
#include <vector>

namespace rbfmap
{

/// Compressed sparse rows in host memory. Row i has the entries from offsets[i] up to offsets[i + 1], by rising column.
struct SparseMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<std::int64_t> offsets{};
  std::vector<std::int64_t> indices{};
  std::vector<double> values{};
};

/// The dense part of a mapping across a gap, which is left times right. They have three columns and three rows, or a
/// multiple of that with `two-sided`, and no entries if the sparse matrix is the whole mapping.
struct MatrixFactors {
  SparseMatrix left;
  SparseMatrix right;
};

} // namespace rbfmap
