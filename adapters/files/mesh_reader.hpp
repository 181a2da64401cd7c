#pragma once

#include "files/parts.hpp"

#include <functional>

namespace rbfmap::io
{

/// An open file, whose steps are read one at a time.
struct MeshReader {
  /// Takes a step from 0, and the names of the parts to keep, or none.
  std::function<MeshData(std::size_t step, const Names &parts)> read;
  std::vector<double> times{}; ///< none if the file is no series
  bool has_one_mesh = true;    ///< whether all steps have the same points and cells, by the format

  [[nodiscard]] std::size_t steps() const { return std::max<std::size_t>(times.size(), 1); }
};

} // namespace rbfmap::io
