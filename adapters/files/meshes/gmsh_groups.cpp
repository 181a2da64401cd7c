#include "files/meshes/gmsh_groups.hpp"

#include "files/topology.hpp"

namespace rbfmap::io
{
namespace
{

/// Leaves the direction of cells on a body's boundary to `extract_parts`, which turns them outward.
void leave_skin_whole(const MeshData &mesh, std::vector<Part> &parts)
{
  if (std::ranges::all_of(parts, [](const Part &part) { return part.faces.empty(); })) {
    return;
  }
  const KeyedFaces skin = boundary_faces(mesh, mesh.cells.of_dimension(mesh.cells.dimension()));
  for (Part &part : parts) {
    for (CellFace &face : part.faces) {
      if (find_face(skin, face_of(mesh, face).key()) != nullptr) {
        face.number = CellFace::whole;
      }
    }
  }
}

} // namespace

void GmshGroups::add(Tag group, std::size_t cell)
{
  const bool is_back = group.second < 0 && (group.first == 1 || group.first == 2);
  if (cell >= is_turned_.size()) {
    is_turned_.resize(cell);
    is_turned_.push_back(is_back);
  }
  members_[{group.first, std::abs(group.second)}].push_back(
      {static_cast<std::int64_t>(cell), is_back == is_turned_[cell] ? CellFace::whole : CellFace::reversed});
}

/// A group without a name goes by its number, and by its kind too if several dimensions use that number.
void GmshGroups::add_parts(MeshData &mesh) const
{
  for (std::int64_t cell = 0; cell < std::ssize(is_turned_); ++cell) {
    if (is_turned_[cell]) {
      const Face back = face_of(mesh, {cell, CellFace::reversed});
      std::ranges::copy(back.points(), &mesh.cells.connectivity[mesh.cells.offsets[cell]]);
    }
  }
  std::map<std::int64_t, int> uses;
  for (const auto &[group, faces] : members_) {
    uses[group.second] += names_.contains(group) ? 0 : 1;
  }
  std::map<std::string, std::vector<CellFace>> by_name;
  for (const auto &[group, faces] : members_) {
    constexpr std::array kinds{"Point", "Curve", "Surface", "Volume"};
    const std::string number = (uses[group.second] > 1 ? kinds[group.first & 3] : "") + std::to_string(group.second);
    std::ranges::copy(faces, std::back_inserter(by_name[names_.contains(group) ? names_.at(group) : number]));
  }
  for (auto &[name, faces] : by_name) {
    Part &part = mesh.parts.emplace_back(Part{name});
    if (std::ranges::count(faces, CellFace::reversed, &CellFace::number) > 0) {
      part.faces = std::move(faces);
    } else {
      std::ranges::transform(faces, std::back_inserter(part.cells), &CellFace::cell);
    }
  }
  leave_skin_whole(mesh, mesh.parts);
}

} // namespace rbfmap::io
