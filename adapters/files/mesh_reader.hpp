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

/// A mesh among several in one file, which is read only if it is wanted.
struct Block {
  Names names; ///< its own and those of the groups that hold it
  std::function<MeshData(const Names &parts)> read;
};

/// Joins the blocks, or only those that the parts name, so that these keep the fields that others lack.
MeshData read_blocks(const std::vector<Block> &blocks, const Names &parts, const std::string &file_name);

} // namespace rbfmap::io
