#include "files/formats.hpp"

#include <fmt/format.h>

#include <ostream>

namespace rbfmap::io
{

void write_matrix_market(const SparseMatrix &matrix, std::ostream &stream)
{
  stream << "%%MatrixMarket matrix coordinate real general\n"
         << fmt::format("{} {} {}\n", matrix.rows, matrix.columns, matrix.values.size());
  fmt::memory_buffer text;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    text.clear();
    for (std::int64_t k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
      fmt::format_to(fmt::appender(text), "{} {} {}\n", row + 1, matrix.indices[k] + 1, matrix.values[k]);
    }
    stream.write(text.data(), static_cast<std::streamsize>(text.size()));
  }
}

} // namespace rbfmap::io
