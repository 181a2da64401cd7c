#pragma once

#include "files/mesh_reader.hpp"

namespace rbfmap::io
{

/// One mesh of all pieces, whose cells must be valid, in their order. Points that several pieces hold stay apart. A
/// field that the pieces do not have alike is left out with a warning, and global fields are those of the first piece.
MeshData join_pieces(std::vector<MeshData> pieces, const Place &place);

/// A mesh among several in one file, which is read only if it is wanted.
struct Block {
  Names names; ///< its own and those of the groups that hold it
  std::function<MeshData(const Names &parts)> read;
};

/// Joins the blocks, or only those that the parts name, so that these keep the fields that others lack.
MeshData read_blocks(const std::vector<Block> &blocks, const Names &parts, const std::string &file_name);

} // namespace rbfmap::io
