#include "files/lines.hpp"
#include "files/meshes/readers.hpp"
#include "files/text.hpp"
#include "files/topology.hpp"

#include <fmt/core.h>

namespace rbfmap::io
{
namespace
{

class Su2Reader
{
public:
  explicit Su2Reader(Lines lines) : lines_(lines) {}

  MeshData read()
  {
    std::int64_t markers = 0;
    while (next()) {
      const std::size_t sign = lines_.text().find('=');
      const std::string key = lower_case(trim(lines_.text().substr(0, sign)));
      position_ = sign + 1;
      if (sign == std::string_view::npos) {
        lines_.fail(fmt::format("{} is no line of the form KEY= value. Check the count of the section before it.",
                                excerpt(lines_.text())));
      } else if (key == "nzone" && number<std::int64_t>() != 1) {
        lines_.fail("a file with several zones (NZONE) is not supported. Give each zone a file of its own.");
      } else if (key == "ndime") {
        dimensions_ = number<std::int64_t>();
      } else if (key == "npoin") {
        read_points();
      } else if (key == "nelem") {
        read_cells(nullptr);
      } else if (key == "nmark") {
        markers = number<std::int64_t>();
      } else if (key == "marker_tag") {
        mesh_.parts.push_back({std::string(trim(lines_.text().substr(position_)))});
      } else if (key == "marker_elems" && !mesh_.parts.empty()) {
        read_cells(&mesh_.parts.back().cells);
      } else if (key == "nperiodic" || key.starts_with("ffd_")) { // which follow the mesh
        break;
      }
    }
    if (mesh_.points.empty() || markers != std::ssize(mesh_.parts)) {
      lines_.fail("the file ends without its points (NPOIN), or without all markers (NMARK). Check that it is whole.");
    }
    return std::move(mesh_);
  }

private:
  bool next()
  {
    position_ = 0;
    while (lines_.next()) {
      if (!trim(lines_.text()).starts_with('%')) {
        return true;
      }
    }
    return false;
  }

  void next_row()
  {
    if (!next()) {
      lines_.fail("the file ends within a section. Check that it is whole.");
    }
  }

  template <typename Number>
  Number number()
  {
    const std::string_view word = next_word(lines_.text(), position_);
    const auto value = parse_number<Number>(word, Notation::Fortran);
    if (!value) {
      lines_.fail(fmt::format("a number is due, but there is {}. Check the line, and the section's count.",
                              word.empty() ? "nothing" : excerpt(word)));
    }
    return *value;
  }

  void read_points()
  {
    if ((dimensions_ != 2 && dimensions_ != 3) || !mesh_.points.empty()) {
      lines_.fail("NPOIN must come once, after NDIME= 2 or NDIME= 3. Correct the file.");
    }
    mesh_.has_z = dimensions_ == 3;
    for (auto left = number<std::int64_t>(); left > 0; --left) {
      next_row();
      for (int axis = 0; axis < 3; ++axis) {
        mesh_.points.push_back(axis < dimensions_ ? number<double>() : 0);
      }
    }
  }

  /// SU2 has VTK's types and order of nodes.
  void read_cells(std::vector<std::int64_t> *part)
  {
    std::vector<std::int64_t> nodes;
    for (auto left = number<std::int64_t>(); left > 0; --left) {
      next_row();
      const auto type = number<std::int64_t>();
      if (type < 1 || type > 14 || node_count(static_cast<CellType>(type)) == 0) {
        lines_.fail(fmt::format("the element type {} is not supported. Export linear elements.", type));
      }
      nodes.resize(node_count(static_cast<CellType>(type)));
      std::ranges::generate(nodes, [&] { return number<std::int64_t>(); });
      if (part != nullptr) {
        part->push_back(static_cast<std::int64_t>(mesh_.cells.size()));
      }
      mesh_.cells.add(static_cast<CellType>(type), nodes);
    }
  }

  Lines lines_;
  std::size_t position_ = 0; ///< in the line
  std::int64_t dimensions_ = 0;
  MeshData mesh_;
};

} // namespace

MeshData read_su2(std::string bytes, const std::string &file_name)
{
  const std::string text = normalize_text(std::move(bytes), file_name);
  MeshData mesh = Su2Reader({text, file_name}).read();
  validate_cells(mesh, file_name);
  return mesh;
}

} // namespace rbfmap::io
