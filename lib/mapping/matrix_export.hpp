#pragma once

#include "mapping/field_layout.hpp"
#include "operators/host_matrix.hpp"

namespace rbfmap
{

/// The rows or the columns of a matrix: `width` for each item of a mesh, or else that many in all.
struct MatrixAxis {
  const FieldLayout *mesh;
  Index width;

  [[nodiscard]] Index size() const { return mesh != nullptr ? mesh->items() * width : width; }
  [[nodiscard]] Index number(Index k) const
  {
    return mesh != nullptr ? mesh->number(k / width) * width + k % width : k;
  }
};

/// From places in compact arrays to the caller's numbers.
inline SparseMatrix export_matrix(Entries entries, MatrixAxis rows, MatrixAxis columns)
{
  for (Entry &entry : entries) {
    entry = {rows.number(entry.row), columns.number(entry.column), entry.value};
  }
  return compress(std::move(entries), rows.size(), columns.size());
}

} // namespace rbfmap
