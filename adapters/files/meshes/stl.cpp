#include "files/binary.hpp"
#include "files/cursor.hpp"
#include "files/meshes/readers.hpp"

#include <map>

namespace rbfmap::io
{
namespace
{

using Corner = std::array<double, 3>;

/// Every facet spells out its corners. Equal ones become one point, through a hash table with open addressing.
class Facets
{
public:
  /// A facet with two equal corners has no area, and is left out.
  bool add(const std::array<Corner, 3> &corners)
  {
    const std::array nodes{number_of(corners[0]), number_of(corners[1]), number_of(corners[2])};
    const bool has_area = nodes[0] != nodes[1] && nodes[1] != nodes[2] && nodes[2] != nodes[0];
    if (has_area) {
      mesh.cells.add(CellType::Triangle, nodes);
    }
    return has_area;
  }

  MeshData mesh;

private:
  std::int64_t number_of(Corner corner)
  {
    if (2 * mesh.point_count() >= slots_.size()) {
      slots_.assign(std::max<std::size_t>(4 * slots_.size(), 64), -1);
      for (std::size_t point = 0; point < mesh.point_count(); ++point) {
        slot_of(&mesh.points[3 * point]) = static_cast<std::int64_t>(point);
      }
    }
    for (double &coordinate : corner) {
      coordinate += 0.0; // which makes -0 the same as 0
    }
    std::int64_t &slot = slot_of(corner.data());
    if (slot < 0) {
      slot = static_cast<std::int64_t>(mesh.point_count());
      mesh.points.insert(mesh.points.end(), corner.begin(), corner.end());
    }
    return slot;
  }

  std::int64_t &slot_of(const double *corner)
  {
    const auto bytes = [](const double *point) {
      return std::string_view(reinterpret_cast<const char *>(point), sizeof(Corner));
    };
    for (std::size_t slot = std::hash<std::string_view>()(bytes(corner));; ++slot) {
      std::int64_t &point = slots_[slot & (slots_.size() - 1)];
      if (point < 0 || bytes(&mesh.points[3 * point]) == bytes(corner)) {
        return point;
      }
    }
  }

  std::vector<std::int64_t> slots_;
};

constexpr std::size_t header_size = 84; ///< a title, and the number of facets
constexpr std::size_t facet_size = 50;  ///< a normal, three corners, and two spare bytes

/// By its size, since the title of a binary file may start with "solid" too.
bool is_binary(std::string_view bytes)
{
  return bytes.size() >= header_size &&
         bytes.size() == header_size + facet_size * decode_numbers<std::size_t>(bytes.substr(header_size - 4, 4),
                                                                                NumberType::UInt32,
                                                                                std::endian::little)[0];
}

MeshData read_binary(std::string_view bytes)
{
  Facets facets;
  for (std::size_t at = header_size; at < bytes.size(); at += facet_size) {
    const auto v = decode_numbers<double>(bytes.substr(at + 12, 36), NumberType::Float32, std::endian::little);
    facets.add({{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}}});
  }
  return std::move(facets.mesh);
}

std::array<Corner, 3> read_facet(Cursor &cursor)
{
  cursor.expect("normal");
  for (int axis = 0; axis < 3; ++axis) {
    cursor.word(); // the order of the corners counts
  }
  cursor.expect("outer");
  cursor.expect("loop");
  std::array<Corner, 3> corners{};
  for (Corner &corner : corners) {
    cursor.expect("vertex");
    std::ranges::generate(corner, [&] { return cursor.number<double>("a coordinate", Notation::Table); });
  }
  cursor.expect("endloop");
  cursor.expect("endfacet");
  return corners;
}

} // namespace

MeshData read_stl(std::string bytes, const std::string &file_name)
{
  if (is_binary(bytes)) {
    return read_binary(bytes);
  }
  const std::string text = normalize_text(std::move(bytes), file_name);
  Cursor cursor(text, file_name);
  if (!Cursor(cursor).accept("solid") || text.find('\0') != std::string::npos) {
    fail_at(file_name, "the file is neither text that starts with \"solid\", nor has it the size that a binary STL "
                       "file announces. Check that it is whole.");
  }
  Facets facets;
  std::map<std::string, std::vector<std::int64_t>> solids;
  while (!Cursor(cursor).word().empty()) {
    cursor.expect("solid");
    std::vector<std::int64_t> &cells = solids[std::string(cursor.finish_line())];
    while (cursor.accept("facet")) {
      if (facets.add(read_facet(cursor))) {
        cells.push_back(static_cast<std::int64_t>(facets.mesh.cells.size()) - 1);
      }
    }
    if (!cursor.accept("endsolid")) {
      cursor.fail_expecting("facet or endsolid", cursor.word());
    }
    cursor.finish_line();
  }
  solids.erase("");
  for (auto &[name, cells] : solids) {
    facets.mesh.parts.push_back({.name = name, .cells = std::move(cells)});
  }
  return std::move(facets.mesh);
}

} // namespace rbfmap::io
