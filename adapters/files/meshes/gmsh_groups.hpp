#pragma once

#include "files/mesh_data.hpp"

#include <map>

namespace rbfmap::io
{

/// Gmsh's physical groups. A group may hold a curve or a surface the other way round, as `Physical Surface = {-1}`
/// does.
class GmshGroups
{
public:
  using Tag = std::pair<std::int64_t, std::int64_t>; ///< a dimension, and a number within it

  void set_name(Tag group, std::string name) { names_[{group.first, std::abs(group.second)}] = std::move(name); }

  /// A negative number stands for the cell's back. Solids and points have none.
  void add(Tag group, std::size_t cell);

  /// Makes the groups the mesh's parts, and turns each cell the way of its first group, as Gmsh does in version 2.
  void add_parts(MeshData &mesh) const;

private:
  std::map<Tag, std::string> names_;
  std::map<Tag, std::vector<CellFace>> members_; ///< whole, or reversed against the cell's first group
  std::vector<bool> is_turned_;                  ///< by cell, up to the last that has a group
};

} // namespace rbfmap::io
