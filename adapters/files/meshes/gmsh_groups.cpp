#include "files/meshes/gmsh_groups.hpp"

#include "files/topology.hpp"

#include <numeric>

namespace rbfmap::io
{
namespace
{

/// Leaves the direction of cells on a body's boundary to `extract_parts`, which turns them outward.
void leave_skin_whole(const MeshData &mesh, std::vector<Part> &parts)
{
  if (std::ranges::all_of(parts, [](const Part &part) { return part.sides.empty(); })) {
    return;
  }
  std::vector<std::int64_t> bodies(mesh.cells.size());
  std::iota(bodies.begin(), bodies.end(), 0);
  std::erase_if(bodies, [&, dimension = mesh.cells.dimension()](std::int64_t cell) {
    return dimension_of(mesh.cells.types[cell]) != dimension;
  });
  const auto skin = free_sides(mesh, bodies, std::vector<bool>(mesh.point_count(), true));
  for (Part &part : parts) {
    for (Side &side : part.sides) {
      if (std::ranges::binary_search(skin, face_of(mesh, side).key(), {}, &std::pair<Face::Key, Side>::first)) {
        side.number = Side::whole;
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
      {static_cast<std::int64_t>(cell), is_back == is_turned_[cell] ? Side::whole : Side::reversed});
}

/// A group without a name goes by its number, and by its kind too if several dimensions use that number.
void GmshGroups::add_parts(MeshData &mesh) const
{
  for (std::int64_t cell = 0; cell < std::ssize(is_turned_); ++cell) {
    if (is_turned_[cell]) {
      const Face back = face_of(mesh, {cell, Side::reversed});
      std::ranges::copy(back.points(), &mesh.cells.connectivity[mesh.cells.offsets[cell]]);
    }
  }
  std::map<std::int64_t, int> uses;
  for (const auto &[group, sides] : members_) {
    uses[group.second] += names_.contains(group) ? 0 : 1;
  }
  std::map<std::string, std::vector<Side>> by_name;
  for (const auto &[group, sides] : members_) {
    constexpr std::array kinds{"Point", "Curve", "Surface", "Volume"};
    const std::string number = (uses[group.second] > 1 ? kinds[group.first & 3] : "") + std::to_string(group.second);
    std::ranges::copy(sides, std::back_inserter(by_name[names_.contains(group) ? names_.at(group) : number]));
  }
  for (auto &[name, sides] : by_name) {
    Part &part = mesh.parts.emplace_back(Part{name});
    if (std::ranges::count(sides, Side::reversed, &Side::number) > 0) {
      part.sides = std::move(sides);
    } else {
      std::ranges::transform(sides, std::back_inserter(part.cells), &Side::cell);
    }
  }
  leave_skin_whole(mesh, mesh.parts);
}

} // namespace rbfmap::io
