#include "files/vtk/vtk_xml_cells.hpp"

#include "files/vtk/vtk_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rbfmap::io
{
namespace
{

using Integers = std::vector<std::int64_t>;

/// An element whose arrays describe cells.
class Section
{
public:
  Section(VtkXmlFile &file, const XmlElement &piece, std::string_view name) : file_(file), element_(piece.child(name))
  {
    if (element_ == nullptr) {
      file.fail(piece, fmt::format("the piece counts cells, but has no <{}>. Add them, or correct the count.", name));
    }
  }

  [[nodiscard]] const XmlElement *find(std::string_view name) const
  {
    const auto found = std::find_if(element_->children.begin(), element_->children.end(),
                                    [&](const XmlElement &array) { return array.attribute("Name") == name; });
    return found == element_->children.end() ? nullptr : &*found;
  }

  Integers integers(std::string_view name, std::size_t count)
  {
    const XmlElement *array = find(name);
    if (array == nullptr) {
      fail(fmt::format("<{}> has no array \"{}\". Add it, or export the file again.", element_->name, name));
    }
    return file_.numbers<std::int64_t>(*array, count);
  }

  /// Lists, given as where each one ends and as all their entries. Leaves the types empty.
  Cells lists(std::string_view ends, std::string_view entries, std::size_t count)
  {
    const Integers offsets = integers(ends, count);
    Cells cells;
    cells.offsets.insert(cells.offsets.end(), offsets.begin(), offsets.end());
    if (!std::is_sorted(cells.offsets.begin(), cells.offsets.end())) {
      fail(fmt::format("the array \"{}\" does not rise from 0. Give where each entry ends in \"{}\".", ends, entries));
    }
    cells.connectivity = integers(entries, cells.offsets.back());
    return cells;
  }

  [[noreturn]] void fail(std::string_view message) const { file_.fail(*element_, message); }

private:
  VtkXmlFile &file_;
  const XmlElement *element_;
};

/// Each cell's faces, as `CellType::Polyhedron` lists them, from a file that spells them out for each cell.
Cells read_own_faces(Section &section, std::size_t count)
{
  Cells faces;
  for (const std::int64_t end : section.integers("faceoffsets", count)) {
    faces.offsets.push_back(std::max(end, faces.offsets.back())); // other cells than polyhedra have -1
  }
  faces.connectivity = section.integers("faces", faces.offsets.back());
  return faces;
}

/// The same from a file in which cells refer to a common list of faces, as VTK writes it from version 9.4 on.
Cells read_shared_faces(Section &section, std::size_t count)
{
  const Cells uses = section.lists("polyhedron_offsets", "polyhedron_to_faces", count);
  std::size_t face_count = 0;
  for (const std::int64_t face : uses.connectivity) {
    if (face < 0) {
      section.fail(fmt::format("a polyhedron uses face {}. Number the faces from 0.", face));
    }
    face_count = std::max(face_count, static_cast<std::size_t>(face) + 1);
  }
  const Cells shared = section.lists("face_offsets", "face_connectivity", face_count);
  constexpr std::size_t most_uses = 16;
  std::vector<std::uint8_t> use_counts(face_count);
  Cells faces;
  for (std::size_t cell = 0; cell < count; ++cell) {
    faces.connectivity.push_back(static_cast<std::int64_t>(uses[cell].size()));
    for (const std::int64_t face : uses[cell]) {
      if (++use_counts[face] > most_uses) {
        section.fail(fmt::format("face {} is used more than {} times, which is the limit. Check the array "
                                 "\"polyhedron_to_faces\".",
                                 face, most_uses));
      }
      faces.connectivity.push_back(static_cast<std::int64_t>(shared[face].size()));
      faces.connectivity.insert(faces.connectivity.end(), shared[face].begin(), shared[face].end());
    }
    faces.offsets.push_back(static_cast<std::int64_t>(faces.connectivity.size()));
  }
  return faces;
}

} // namespace

Cells read_grid_cells(VtkXmlFile &file, const XmlElement &piece)
{
  const std::size_t count = file.count(piece, "NumberOfCells", 0);
  if (count == 0) {
    return {};
  }
  Section section(file, piece, "Cells");
  Cells cells = section.lists("offsets", "connectivity", count);
  cells.types.reserve(count);
  for (const std::int64_t type : section.integers("types", count)) {
    if (type < 0 || type > 255) {
      section.fail(fmt::format("{} is not a VTK cell type. Correct the array \"types\".", type));
    }
    cells.types.push_back(static_cast<CellType>(type));
  }
  if (std::find(cells.types.begin(), cells.types.end(), CellType::Polyhedron) == cells.types.end()) {
    return cells;
  }
  const Cells faces = section.find("polyhedron_offsets") != nullptr ? read_shared_faces(section, count)
                                                                    : read_own_faces(section, count);
  Cells with_faces;
  for (std::size_t cell = 0; cell < count; ++cell) {
    with_faces.add(cells.types[cell], cells.types[cell] == CellType::Polyhedron ? faces[cell] : cells[cell]);
  }
  return with_faces;
}

Cells read_poly_cells(VtkXmlFile &file, const XmlElement &piece)
{
  constexpr std::array<std::string_view, poly_section_count> names{"Verts", "Lines", "Polys", "Strips"};
  std::array<Cells, poly_section_count> sections;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const std::size_t count = file.count(piece, fmt::format("NumberOf{}", names[i]), 0); count > 0) {
      sections[i] = Section(file, piece, names[i]).lists("offsets", "connectivity", count);
    }
  }
  return join_poly_cells(std::move(sections));
}

} // namespace rbfmap::io
