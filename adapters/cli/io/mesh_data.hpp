#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace rbfmap::io
{

/// The type that a file declares for a field, kept so that the field is written as it was read.
enum class NumberType { Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float32, Float64 };

/// Integers stay integers, since a double cannot hold every 64-bit identifier.
using Values = std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::uint64_t>>;

struct Field {
  std::string name;
  std::size_t components = 1;
  NumberType type = NumberType::Float64;
  Values values{}; ///< interleaved

  /// The number of values, over all components.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] double as_double(std::size_t index) const;
};

/// VTK's numbers of the linear cells. Cells of other types are carried along under their number.
enum class CellType : std::uint8_t {
  Empty = 0,
  Vertex = 1,
  PolyVertex = 2,
  Line = 3,
  PolyLine = 4,
  Triangle = 5,
  TriangleStrip = 6,
  Polygon = 7,
  Pixel = 8,
  Quad = 9,
  Tetrahedron = 10,
  Voxel = 11,
  Hexahedron = 12,
  Wedge = 13,
  Pyramid = 14,
  PentagonalPrism = 15,
  HexagonalPrism = 16,
  Polyhedron = 42, ///< lists the number of faces, then each face as its size and its points
};

struct Cells {
  std::vector<CellType> types{};
  std::vector<std::int64_t> offsets{0}; ///< where each cell starts in `connectivity`, and where the last one ends
  std::vector<std::int64_t> connectivity{};

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
  [[nodiscard]] std::span<const std::int64_t> operator[](std::size_t cell) const;
  void add(CellType type, std::span<const std::int64_t> points);
};

/// The content of a mesh file, whatever its format.
struct MeshData {
  std::vector<double> points{}; ///< x0 y0 z0 x1 ...
  bool has_z = true;            ///< false if the file gives only x and y; z is then 0
  Cells cells{};
  std::vector<Field> point_fields{};
  std::vector<Field> cell_fields{};
  std::vector<Field> global_fields{};  ///< of the mesh as a whole, such as a time
  std::vector<std::string> warnings{}; ///< what the reader left out
  std::size_t pieces = 1;              ///< the parts that the mesh was joined from, which may repeat points
  bool old_hexahedron_order = false;   ///< of the points of higher-order hexahedra, as in VTK XML before 2.1

  [[nodiscard]] std::size_t point_count() const { return points.size() / 3; }
};

/// Null if there is no such field.
const Field *find_field(const std::vector<Field> &fields, std::string_view name);

/// Appends a field, or puts it in the place of the one with its name.
void set_field(std::vector<Field> &fields, Field field);

/// The distinct points among a polyhedron's entries. Empty unless these are a list of faces.
std::optional<std::vector<std::int64_t>> polyhedron_points(std::span<const std::int64_t> entries);

/// Throws unless every cell has as many points as its type asks for, and all of them exist.
void validate_cells(const MeshData &mesh, const std::string &file_name);

} // namespace rbfmap::io
