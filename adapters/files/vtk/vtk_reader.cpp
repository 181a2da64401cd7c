#include "files/binary.hpp"
#include "files/vtk/structured.hpp"
#include "files/vtk/vtk.hpp"
#include "files/vtk/vtk_rules.hpp"
#include "files/vtk/vtk_scanner.hpp"
#include "files/vtk/vtk_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace rbfmap::io
{
namespace
{

constexpr std::array<std::string_view, poly_section_count> poly_sections{"vertices", "lines", "polygons",
                                                                         "triangle_strips"};

/// The types of the sections that name none.
constexpr VtkType cell_entry{NumberType::Int32};
constexpr VtkType colour{NumberType::Float32, NumberType::UInt8};

class VtkReader
{
public:
  VtkReader(std::string text, const std::string &file_name) : scanner_(std::move(text), file_name) {}

  MeshData read()
  {
    read_header();
    std::string_view word = scanner_.word();
    while (read_geometry(lower_case(word))) {
      word = scanner_.word();
    }
    if (!word.empty() && lower_case(word) != "point_data" && lower_case(word) != "cell_data") {
      fail_unexpected(word);
    }
    is_structured_ ? finish_grid() : finish_geometry();
    for (; !word.empty(); word = scanner_.word()) {
      if (!read_data(lower_case(word))) {
        fail_unexpected(word);
      }
    }
    return std::move(mesh_);
  }

private:
  [[noreturn]] void fail_unexpected(std::string_view word) const
  {
    scanner_.fail(fmt::format("{} starts no section that can stand here. Check its spelling, and the count of the "
                              "section before it.",
                              VtkScanner::describe(word)));
  }

  void read_header()
  {
    const std::string first_line = lower_case(scanner_.line());
    if (!first_line.starts_with("# vtk datafile")) {
      scanner_.fail("the file does not start with \"# vtk DataFile Version\". Save it as legacy VTK, or give an XML "
                    "file the extension .vtu or .vtp.");
    }
    version_ = parse_number<double>(trim(first_line.substr(first_line.find_last_not_of("0123456789. \t\r") + 1)));
    scanner_.line(); // the title
    scanner_.expect(scanner_.is_binary() ? "BINARY" : "ASCII");
    scanner_.expect("DATASET");
    const std::string_view word = scanner_.word();
    kind_ = lower_case(word);
    poly_data_ = kind_ == "polydata";
    is_structured_ = kind_ == "structured_points" || kind_ == "structured_grid" || kind_ == "rectilinear_grid";
    if (!poly_data_ && !is_structured_ && kind_ != "unstructured_grid") {
      scanner_.fail(fmt::format("the data set {} is not supported. Convert it to UNSTRUCTURED_GRID (in ParaView: "
                                "Append Datasets) or POLYDATA.",
                                excerpt(word)));
    }
  }

  bool read_geometry(const std::string &keyword)
  {
    if (keyword == "field") {
      read_field_block();
      return true;
    }
    if (!seen_.insert(keyword).second) {
      return false;
    }
    const auto poly_section = std::find(poly_sections.begin(), poly_sections.end(), keyword);
    if (keyword == "points") {
      mesh_.points = scanner_.typed_numbers<double>(scanner_.count("POINTS"), 3, "POINTS");
    } else if (is_structured_) {
      return read_grid(keyword);
    } else if (poly_data_ && poly_section != poly_sections.end()) {
      poly_cells_[poly_section - poly_sections.begin()] = read_cells();
    } else if (!poly_data_ && keyword == "cells") {
      mesh_.cells = read_cells();
    } else if (!poly_data_ && keyword == "cell_types") {
      read_cell_types();
    } else {
      return false;
    }
    return true;
  }

  bool read_grid(const std::string &keyword)
  {
    if (keyword == "dimensions") {
      std::ranges::generate(size_, [&] { return scanner_.count("DIMENSIONS"); });
      if (const auto objection = objection_to_grid(size_)) {
        scanner_.fail(*objection);
      }
    } else if (keyword == "origin" || keyword == "spacing" || keyword == "aspect_ratio") {
      std::ranges::generate(keyword == "origin" ? origin_ : spacing_, [&] {
        const auto number = parse_number<double>(scanner_.word(), Notation::Fortran);
        if (!number) {
          scanner_.fail("ORIGIN and SPACING take three numbers each. Correct them.");
        }
        return *number;
      });
    } else if (keyword == "x_coordinates" || keyword == "y_coordinates" || keyword == "z_coordinates") {
      axes_[keyword[0] - 'x'] = scanner_.typed_numbers<double>(scanner_.count("the coordinates"), 1, "the coordinates");
    } else {
      return false;
    }
    return true;
  }

  void finish_grid()
  {
    for (std::size_t axis = 0; axis < 3 && kind_ == "structured_points"; ++axis) {
      axes_[axis].resize(size_[axis]);
      for (std::size_t i = 0; i < size_[axis]; ++i) {
        axes_[axis][i] = origin_[axis] + static_cast<double>(i) * spacing_[axis];
      }
    }
    if (kind_ != "structured_grid" && size_ == GridSize{axes_[0].size(), axes_[1].size(), axes_[2].size()}) {
      mesh_.points = grid_points(axes_);
    }
    if (!seen_.contains("dimensions") || mesh_.point_count() != point_count(size_)) {
      scanner_.fail("the grid needs DIMENSIONS, and as many coordinates as they call for. Correct one of them.");
    }
    add_grid_cells(mesh_, size_);
  }

  /// Leaves the types empty.
  Cells read_cells()
  {
    const std::size_t count = scanner_.count("the cells");
    const std::size_t size = scanner_.count("the cells");
    return scanner_.accept("OFFSETS") ? read_cells_with_offsets(count, size) : read_cells_with_sizes(count, size);
  }

  Cells read_cells_with_offsets(std::size_t count, std::size_t size)
  {
    Cells cells;
    auto offsets = scanner_.typed_numbers<std::int64_t>(count, 1, "OFFSETS");
    if (!offsets.empty()) {
      cells.offsets = std::move(offsets);
    }
    if (cells.offsets.front() != 0 || !std::is_sorted(cells.offsets.begin(), cells.offsets.end()) ||
        static_cast<std::size_t>(cells.offsets.back()) != size) {
      scanner_.fail(fmt::format("OFFSETS do not rise from 0 to {}, the size of CONNECTIVITY. Correct them.", size));
    }
    scanner_.expect("CONNECTIVITY");
    cells.connectivity = scanner_.typed_numbers<std::int64_t>(size, 1, "CONNECTIVITY");
    return cells;
  }

  Cells read_cells_with_sizes(std::size_t count, std::size_t size)
  {
    Cells cells;
    const auto list = scanner_.numbers<std::int64_t>(cell_entry, size, 1, "the cells");
    cells.connectivity.reserve(size - std::min(count, size));
    cells.offsets.reserve(std::min(count, size) + 1);
    auto at = list.begin();
    while (at != list.end() && *at >= 0 && *at < list.end() - at) {
      cells.connectivity.insert(cells.connectivity.end(), at + 1, at + 1 + *at);
      cells.offsets.push_back(cells.offsets.back() + *at);
      at += 1 + *at;
    }
    if (at != list.end() || cells.size() != count) {
      scanner_.fail(fmt::format("the {} numbers that end here do not form {} cells. Write each cell as its number of "
                                "points, then the points.",
                                size, count));
    }
    return cells;
  }

  void read_cell_types()
  {
    const std::size_t count = scanner_.count("CELL_TYPES");
    for (const std::int64_t type : scanner_.numbers<std::int64_t>(cell_entry, count, 1, "CELL_TYPES")) {
      if (type < 0 || type > 255) {
        scanner_.fail(fmt::format("{} is not a VTK cell type. Correct CELL_TYPES.", type));
      }
      cell_types_.push_back(static_cast<CellType>(type));
    }
  }

  void finish_geometry()
  {
    if (!seen_.contains("points")) {
      scanner_.fail("there is no POINTS section. Check that the file is complete.");
    }
    if (cell_types_.size() != mesh_.cells.size()) {
      scanner_.fail(fmt::format("there are {} CELLS but {} CELL_TYPES. Give one type per cell.", mesh_.cells.size(),
                                cell_types_.size()));
    }
    mesh_.cells.types = std::move(cell_types_);
    mesh_.old_hexahedron_order = version_.value_or(0) < 5.1 && mesh_.cells.has_higher_order_hexahedra();
    if (poly_data_) {
      mesh_.cells = join_poly_cells(std::move(poly_cells_));
    }
  }

  bool read_data(const std::string &keyword)
  {
    if (keyword == "point_data") {
      start_data("POINT_DATA", "points", mesh_.point_count(), mesh_.point_fields);
    } else if (keyword == "cell_data") {
      start_data("CELL_DATA", "cells", mesh_.cells.size(), mesh_.cell_fields);
    } else if (keyword == "field") {
      read_field_block();
    } else if (keyword == "scalars") {
      read_scalars();
    } else if (keyword == "color_scalars") {
      read_colours();
    } else if (keyword == "texture_coordinates") {
      const std::string name = scanner_.name();
      read_array(name, scanner_.count(excerpt(name)), tuples_);
      assign_role(*fields_, name, "TCoords");
    } else if (keyword == "lookup_table") {
      scanner_.name();
      scanner_.numbers<double>(colour, scanner_.count("LOOKUP_TABLE"), 4, "LOOKUP_TABLE");
    } else {
      const auto *role = std::find_if(vtk_roles.begin(), vtk_roles.end(),
                                      [&](const VtkRole &known) { return lower_case(known.keyword) == keyword; });
      if (role == vtk_roles.end()) {
        return false;
      }
      const std::string name = scanner_.name();
      read_array(name, role->most_components, tuples_);
      assign_role(*fields_, name, role->name);
    }
    return true;
  }

  void start_data(std::string_view section, std::string_view items, std::size_t expected, std::vector<Field> &fields)
  {
    tuples_ = scanner_.count(section);
    if (tuples_ != expected) {
      scanner_.fail(fmt::format("{} has the count {}, but there are {} {}. Give one value for each.", section, tuples_,
                                expected, items));
    }
    fields_ = &fields;
  }

  void read_scalars()
  {
    const std::string name = scanner_.name();
    const VtkType type = scanner_.type(excerpt(name));
    const std::size_t components = scanner_.at_line_end() ? 1 : scanner_.count("the components of " + excerpt(name));
    if (scanner_.accept("LOOKUP_TABLE")) {
      scanner_.word();
    }
    read_values(name, type, components, tuples_);
    assign_role(*fields_, name, "Scalars");
  }

  /// VTK writes all scalars of one byte so, whatever they mean. In text they are divided by 255.
  void read_colours()
  {
    const std::string name = scanner_.name();
    read_values(name, colour, scanner_.count(excerpt(name)), tuples_);
    Field &field = fields_->back();
    std::vector<std::int64_t> bytes(field.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const double value = std::round(field.as_double(i) * (scanner_.is_binary() ? 1 : 255));
      if (!(value >= 0 && value <= 255)) {
        scanner_.fail(
            fmt::format("the colours {} do not run from 0 to 1. Write other values as SCALARS.", excerpt(name)));
      }
      bytes[i] = static_cast<std::int64_t>(value);
    }
    field.type = NumberType::UInt8;
    field.values = std::move(bytes);
    assign_role(*fields_, name, "Scalars");
  }

  void read_field_block()
  {
    scanner_.name();
    for (std::size_t left = scanner_.count("FIELD"); left > 0; --left) {
      const std::string name = scanner_.name();
      if (name == "NULL_ARRAY") {
        continue;
      }
      const std::size_t components = scanner_.count("the components of " + excerpt(name));
      const std::size_t tuples = scanner_.count("the tuples of " + excerpt(name));
      if (fields_ != &mesh_.global_fields && tuples != tuples_) {
        scanner_.fail(fmt::format("{} has {} tuples in a section of {}. Give one for each point or cell.",
                                  excerpt(name), tuples, tuples_));
      }
      read_array(name, components, tuples);
      if (name == "RationalWeights" || name == "HigherOrderDegrees") { // there is no keyword for these
        assign_role(*fields_, name, name);
      }
    }
  }

  /// Reads from the type on.
  void read_array(const std::string &name, std::size_t components, std::size_t tuples)
  {
    const bool variants = scanner_.accept("variant");
    if (variants || scanner_.accept("string") || scanner_.accept("utf8_string")) {
      scanner_.skip_strings(tuples, components, variants, excerpt(name));
      mesh_.warnings.push_back(text_array_warning(name));
    } else {
      read_values(name, scanner_.type(excerpt(name)), components, tuples);
    }
  }

  void read_values(const std::string &name, VtkType type, std::size_t components, std::size_t tuples)
  {
    if (const auto objection = objection_to_array(*fields_, name)) {
      scanner_.fail(*objection);
    }
    const auto read = [&](auto zero) {
      return scanner_.numbers<decltype(zero)>(type, tuples, components, excerpt(name));
    };
    fields_->push_back({name, components, type.type, read_values_of(type.type, read)});
  }

  VtkScanner scanner_;
  MeshData mesh_;
  std::optional<double> version_;
  std::string kind_;
  bool poly_data_ = false;
  bool is_structured_ = false;
  GridSize size_{};
  std::array<double, 3> origin_{};
  std::array<double, 3> spacing_{1, 1, 1};
  std::array<std::vector<double>, 3> axes_;
  std::set<std::string> seen_; ///< the geometry sections so far, none of which may come twice
  std::vector<CellType> cell_types_;
  std::array<Cells, poly_sections.size()> poly_cells_;
  std::vector<Field> *fields_ = &mesh_.global_fields; ///< where the arrays of the current section go
  std::size_t tuples_ = 0;                            ///< their length, in POINT_DATA and CELL_DATA
};

} // namespace

MeshData read_vtk(std::string bytes, const std::string &file_name)
{
  MeshData mesh = VtkReader(std::move(bytes), file_name).read();
  validate_cells(mesh, file_name);
  return mesh;
}

} // namespace rbfmap::io
