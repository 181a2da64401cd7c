#include "files/topology.hpp"

namespace rbfmap::io
{
namespace
{

/// A face as the table lists it, whatever the cell's hand.
Face listed_face(const CellTopology &shape, std::span<const std::int64_t> nodes, int number)
{
  const auto &listed = shape.faces[number];
  Face face{{listed.type, listed.corners, listed.size}};
  std::transform(listed.nodes.begin(), listed.nodes.begin() + listed.size, face.nodes.begin(),
                 [&](int k) { return nodes[k]; });
  return face;
}

} // namespace

Face::Key Face::key() const
{
  Key key{-1, -1, -1, -1};
  for (int k = 0; k < corners; ++k) {
    key[k] = std::find(nodes.begin(), nodes.begin() + k, nodes[k]) == nodes.begin() + k ? nodes[k] : -1;
  }
  std::ranges::sort(key);
  return key;
}

Point centre_of(std::span<const double> coordinates, std::span<const std::int64_t> points)
{
  const Point first = point_at(coordinates, points.front());
  Point sum;
  for (const std::int64_t point : points) {
    sum = sum + (point_at(coordinates, point) - first);
  }
  const auto count = static_cast<double>(points.size());
  return first + Point{sum.x / count, sum.y / count, sum.z / count};
}

bool is_mirrored(const MeshData &mesh, std::size_t cell)
{
  const auto nodes = mesh.cells[cell];
  const CellTopology &shape = topology_of(mesh.cells.types[cell]);
  double volume = 0;
  for (const auto &face : std::span(shape.faces).first(shape.face_count)) {
    const auto at = [&](int k) {
      return point_at(mesh.points, nodes[face.nodes[k % face.corners]]) - point_at(mesh.points, nodes[0]);
    };
    // Take every three corners in a row, so that both diagonals of a warped face count alike.
    for (int k = 0; k < (face.corners == 4 ? 4 : 1); ++k) {
      volume +=
          (face.corners == 4 ? 0.5 : 1) * dot(face.corners == 2 ? Point{0, 0, 1} : at(k + 2), cross(at(k), at(k + 1)));
    }
  }
  return volume < 0;
}

Face face_of(const MeshData &mesh, CellFace which)
{
  const CellType type = mesh.cells.types[which.cell];
  const CellTopology &shape = topology_of(type);
  const auto nodes = mesh.cells[which.cell];
  if (which.number >= 0 && shape.corners == 2) {
    return {{CellType::Vertex, 1, 1, {nodes[which.number]}}};
  }
  Face face;
  if (which.number >= 0) {
    face = listed_face(shape, nodes, which.number);
  } else if (shape.nodes == std::ssize(nodes) && (shape.dimension == 1 || shape.dimension == 2)) {
    face = {{type, shape.corners, shape.nodes}};
    std::ranges::copy(nodes, face.nodes.begin());
  }
  if (which.number == CellFace::reversed || (which.number >= 0 && is_mirrored(mesh, which.cell))) {
    face.reverse();
  }
  return face;
}

KeyedFaces boundary_faces(const MeshData &mesh, std::span<const std::int64_t> cells, const std::vector<bool> &marked)
{
  const auto is_marked = [&](std::int64_t point) { return marked.empty() || marked[point]; };
  KeyedFaces faces;
  for (const std::int64_t cell : cells) {
    const CellType type = mesh.cells.types[cell];
    const auto nodes = mesh.cells[cell];
    if (node_count(type) != std::ssize(nodes) || std::ranges::none_of(nodes, is_marked)) {
      continue;
    }
    for (int number = 0; number < topology_of(type).face_count; ++number) {
      const Face face = listed_face(topology_of(type), nodes, number);
      const Face::Key key = face.key();
      const bool is_collapsed = key[face.corners == 2 ? 2 : 1] < 0;
      if (!is_collapsed && std::ranges::all_of(face.points(), is_marked)) {
        faces.emplace_back(key, CellFace{cell, number});
      }
    }
  }
  std::ranges::sort(faces);
  KeyedFaces free;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if ((i == 0 || faces[i - 1].first != faces[i].first) &&
        (i + 1 == faces.size() || faces[i + 1].first != faces[i].first)) {
      free.push_back(faces[i]);
    }
  }
  return free;
}

const CellFace *find_face(const KeyedFaces &faces, const Face::Key &key)
{
  const auto found = std::ranges::lower_bound(faces, key, {}, &KeyedFaces::value_type::first);
  return found != faces.end() && found->first == key ? &found->second : nullptr;
}

} // namespace rbfmap::io
