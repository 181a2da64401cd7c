#include "files/meshes/optional_library.hpp"
#include "files/meshes/readers.hpp"

#ifndef RBFMAP_EXODUS_LIBRARY

rbfmap::io::MeshReader rbfmap::io::open_exodus(const std::string &path)
{
  fail_without_library(path, "libexodusii-dev");
}

#else

#include "files/meshes/labelled.hpp"
#include "files/text.hpp"

#include <exodusII.h>

#include <cmath>
#include <memory>

#define RBFMAP_EXODUS(name) RBFMAP_FROM_LIBRARY(RBFMAP_EXODUS_LIBRARY, "libexodusii-dev", name)

namespace rbfmap::io
{
namespace
{

constexpr auto hexahedron_27 = std::to_array<std::uint8_t>(
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 12, 13, 14, 15, 23, 24, 25, 26, 21, 22, 20});

/// By the first three letters of the type's name.
constexpr auto exodus_types = std::to_array<std::pair<std::string_view, ElementType>>({
    {"sph cir", {CellType::Vertex}},
    {"bar bea tru she edg", {CellType::Line}},
    {"bar bea tru edg", {CellType::QuadraticLine}},
    {"tri she", {CellType::Triangle}},
    {"tri", {CellType::QuadraticTriangle}},
    {"qua she", {CellType::Quad}},
    {"qua she", {CellType::QuadraticQuad}},
    {"qua she", {CellType::BiquadraticQuad}},
    {"tet", {CellType::Tetrahedron}},
    {"tet", {CellType::QuadraticTetrahedron}},
    {"pyr", {CellType::Pyramid}},
    {"pyr", {CellType::QuadraticPyramid}},
    {"wed", {CellType::Wedge}},
    {"wed", {CellType::QuadraticWedge, uprights_first_15}},
    {"wed", {CellType::BiquadraticWedge, uprights_first_18}},
    {"hex", {CellType::Hexahedron}},
    {"hex", {CellType::QuadraticHexahedron, uprights_first_20}},
    {"hex", {CellType::TriquadraticHexahedron, hexahedron_27}},
});

using Integers = std::vector<std::int64_t>;
using Name = std::array<char, NC_MAX_NAME + 1>;

class ExodusFile
{
public:
  explicit ExodusFile(const std::string &path) : path_(path)
  {
    int wanted_size = sizeof(double);
    int stored_size = 0;
    float version = 0;
    RBFMAP_EXODUS(ex_opts)(EX_DEFAULT); // else it may print, or end the process
    id_ = RBFMAP_EXODUS(ex_open_int)(path.c_str(), EX_READ | EX_ALL_INT64_API, &wanted_size, &stored_size, &version,
                                     EX_API_VERS_NODOT);
    check(id_, "its header");
  }
  ExodusFile(const ExodusFile &) = delete;
  ExodusFile &operator=(const ExodusFile &) = delete;

  ~ExodusFile()
  {
    const std::lock_guard lock(optional_library_mutex);
    close_(id_);
  }

  std::vector<double> read_mesh_and_times()
  {
    RBFMAP_EXODUS(ex_set_max_name_length)(id_, std::clamp<int>(count(EX_INQ_DB_MAX_USED_NAME_LENGTH), 32, NC_MAX_NAME));
    const std::size_t nodes = count(EX_INQ_NODES);
    mesh_.has_z = count(EX_INQ_DIM) == 3;
    std::vector<double> axes(count(EX_INQ_DIM) * nodes, NAN);
    axes.resize(3 * nodes);
    check(RBFMAP_EXODUS(ex_get_coord)(id_, axes.data(), axes.data() + nodes, axes.data() + 2 * nodes), "the nodes");
    if (nodes > 0 && (std::isnan(axes[0]) || std::isnan(axes[nodes]) || std::isnan(axes[2 * nodes]))) {
      // Version 6 of the library skips a coordinate that is the file's first netCDF variable.
      fail_at(path_, "the Exodus library has not read all coordinates. Convert the file with ParaView.");
    }
    mesh_.points.resize(axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i) {
      mesh_.points[i] = axes[i % 3 * nodes + i / 3];
    }
    for (const std::int64_t block : ids(EX_ELEM_BLOCK, EX_INQ_ELEM_BLK)) {
      read_block(block);
    }
    validate_cells(mesh_, path_);
    for (const std::int64_t set : ids(EX_NODE_SET, EX_INQ_NODE_SETS)) {
      read_set(EX_NODE_SET, set);
    }
    for (const std::int64_t set : ids(EX_SIDE_SET, EX_INQ_SIDE_SETS)) {
      read_set(EX_SIDE_SET, set);
    }
    mesh_.point_fields.push_back(read_labels(node_labels, EX_NODE_MAP, nodes));
    mesh_.cell_fields.push_back(read_labels(cell_labels, EX_ELEM_MAP, count(EX_INQ_ELEM)));
    if (mesh_.cell_fields[0].size() != mesh_.cells.size()) {
      check(-1, "the blocks");
    }
    std::vector<double> times(count(EX_INQ_TIME));
    has_steps_ = !times.empty();
    check(has_steps_ ? RBFMAP_EXODUS(ex_get_all_times)(id_, times.data()) : 0, "the times");
    return times;
  }

  /// A block without a variable gets NaN.
  MeshData read(std::size_t step)
  {
    const std::lock_guard lock(optional_library_mutex);
    MeshData mesh = mesh_;
    const int time = static_cast<int>(step) + 1;
    int index = 0;
    for (const std::string &name : variables(EX_NODAL)) {
      std::vector<double> values(mesh.point_count());
      check(RBFMAP_EXODUS(ex_get_var)(id_, time, EX_NODAL, ++index, 1, std::ssize(values), values.data()), name);
      set_field(mesh.point_fields, {name, 1, NumberType::Float64, std::move(values)});
    }
    const Names names = variables(EX_ELEM_BLOCK);
    const int columns = static_cast<int>(names.size());
    std::vector<int> exists(blocks_.size() * columns);
    if (!exists.empty()) {
      check(RBFMAP_EXODUS(ex_get_truth_table)(id_, EX_ELEM_BLOCK, static_cast<int>(blocks_.size()), columns,
                                              exists.data()),
            "the variables of the blocks");
    }
    for (index = 0; index < columns; ++index) {
      std::vector<double> values(mesh.cells.size(), NAN);
      for (std::size_t b = 0, first = 0; b < blocks_.size(); first += blocks_[b++].second) {
        const auto [block, size] = blocks_[b];
        if (size > 0 && exists[b * columns + index] != 0) {
          check(RBFMAP_EXODUS(ex_get_var)(id_, time, EX_ELEM_BLOCK, index + 1, block, size, &values[first]),
                names[index]);
        }
      }
      set_field(mesh.cell_fields, {names[index], 1, NumberType::Float64, std::move(values)});
    }
    join_components(mesh.point_fields);
    join_components(mesh.cell_fields);
    return mesh;
  }

private:
  void check(std::int64_t status, std::string_view what) const
  {
    if (status < 0) {
      fail_at(path_, "the Exodus library cannot read {}. Check the path, and that the file is whole.", what);
    }
  }

  [[nodiscard]] std::size_t count(ex_inquiry what) const
  {
    const std::int64_t number = RBFMAP_EXODUS(ex_inquire_int)(id_, what);
    check(number, "a count");
    return number;
  }

  [[nodiscard]] Integers ids(ex_entity_type type, ex_inquiry how_many) const
  {
    Integers numbers(count(how_many));
    check(numbers.empty() ? 0 : RBFMAP_EXODUS(ex_get_ids)(id_, type, numbers.data()), "the numbers of blocks and sets");
    return numbers;
  }

  [[nodiscard]] Names variables(ex_entity_type type) const
  {
    int size = 0;
    check(has_steps_ ? RBFMAP_EXODUS(ex_get_variable_param)(id_, type, &size) : 0, "the variables");
    Names names;
    for (int index = 1; index <= size; ++index) {
      Name name{};
      check(RBFMAP_EXODUS(ex_get_variable_name)(id_, type, index, name.data()), "the variables");
      names.push_back(name[0] != 0 ? std::string(name.data()) : fmt::format("variable_{}", index));
    }
    return names;
  }

  [[nodiscard]] Field read_labels(const char *name, ex_entity_type type, std::size_t size) const
  {
    Integers labels(size);
    check(size > 0 ? RBFMAP_EXODUS(ex_get_id_map)(id_, type, labels.data()) : 0, "the labels");
    return {name, 1, NumberType::Int64, std::move(labels)};
  }

  Part &add_part(ex_entity_type type, std::int64_t number, const char *kind)
  {
    Name name{};
    RBFMAP_EXODUS(ex_get_name)(id_, type, number, name.data());
    const std::string text = name[0] != 0 ? std::string(name.data()) : fmt::format("{}_{}", kind, number);
    const auto found = std::ranges::find(mesh_.parts, text, &Part::name);
    return found != mesh_.parts.end() ? *found : mesh_.parts.emplace_back(Part{text});
  }

  void read_block(std::int64_t block)
  {
    Name name{};
    std::int64_t size = 0;
    std::int64_t nodes = 0;
    check(RBFMAP_EXODUS(ex_get_block)(id_, EX_ELEM_BLOCK, block, name.data(), &size, &nodes, nullptr, nullptr, nullptr),
          "a block");
    blocks_.emplace_back(block, size);
    if (size == 0) {
      return;
    }
    const std::string kind = lower_case(name.data());
    // A shell of three nodes is a triangle in space, and a curved line in the plane.
    const std::string family = kind.starts_with("she") && nodes == 3 && !mesh_.has_z ? "bea" : kind.substr(0, 3);
    const auto *type = std::ranges::find_if(exodus_types, [&](const auto &known) {
      return family.size() == 3 && known.first.find(family) != std::string_view::npos &&
             node_count(known.second.type) == nodes;
    });
    if (type == exodus_types.end()) {
      fail_at(path_, "the element type {} with {} nodes is not supported. Convert the file with ParaView.",
              excerpt(name.data()), nodes);
    }
    has_faces_.resize(has_faces_.size() + size, family == "she" || family == "bea" || kind.starts_with("trishell") ||
                                                    (family == "tri" && mesh_.has_z));
    Integers all(size * nodes);
    check(RBFMAP_EXODUS(ex_get_conn)(id_, EX_ELEM_BLOCK, block, all.data(), nullptr, nullptr), "a block");
    std::ranges::for_each(all, [](std::int64_t &node) { --node; });
    Part &part = add_part(EX_ELEM_BLOCK, block, "block");
    for (std::int64_t element = 0; element < size; ++element) {
      part.cells.push_back(static_cast<std::int64_t>(mesh_.cells.size()));
      add_cell(mesh_.cells, type->second, std::span(all).subspan(element * nodes));
    }
  }

  /// Exodus counts a front and a back first, where a cell has them. Then come the edges of a flat cell or the ends of a
  /// bar. A solid's upright faces come before its bases.
  [[nodiscard]] std::optional<int> face_number(std::int64_t cell, std::int64_t side) const
  {
    const CellType type = mesh_.cells.types[cell];
    if (type == CellType::Vertex || (has_faces_[cell] && (side == 1 || side == 2))) {
      return side == 2 && has_faces_[cell] ? CellFace::reversed : CellFace::whole;
    }
    const int sides = dimension_of(type) == 1 ? 2 : topology_of(type).face_count;
    const std::int64_t number = side - (has_faces_[cell] ? 3 : 1);
    const bool has_apex = sides == 4 || type == CellType::Pyramid || type == CellType::QuadraticPyramid;
    const int bases = dimension_of(type) != 3 ? 0 : has_apex ? 1 : 2;
    return number >= 0 && number < sides ? std::optional<int>((number + bases) % sides) : std::nullopt;
  }

  void read_set(ex_entity_type type, std::int64_t set)
  {
    const bool of_nodes = type == EX_NODE_SET;
    std::int64_t size = 0;
    std::int64_t factors = 0;
    check(RBFMAP_EXODUS(ex_get_set_param)(id_, type, set, &size, &factors), "a set");
    Integers members(size);
    Integers sides(size);
    check(size > 0 ? RBFMAP_EXODUS(ex_get_set)(id_, type, set, members.data(), of_nodes ? nullptr : sides.data()) : 0,
          "a set");
    Part &part = add_part(type, set, of_nodes ? "nodelist" : "surface");
    for (std::int64_t i = 0; i < size; ++i) {
      const std::int64_t member = members[i] - 1;
      const bool exists = static_cast<std::size_t>(member) < (of_nodes ? mesh_.point_count() : mesh_.cells.size());
      if (exists && of_nodes) {
        part.points.push_back(member);
      } else if (const auto number = exists ? face_number(member, sides[i]) : std::nullopt) {
        part.faces.push_back({member, *number});
      } else {
        part.fault = "it names a node or a side that does not exist";
      }
    }
  }

  std::string path_;
  decltype(&ex_close) close_ = RBFMAP_EXODUS(ex_close);
  int id_ = -1;
  MeshData mesh_;
  std::vector<std::pair<std::int64_t, std::int64_t>> blocks_; ///< numbers and sizes
  std::vector<bool> has_faces_; ///< by cell: shells, beams and triangles in space have a front and a back
  bool has_steps_ = false;
};

} // namespace

MeshReader open_exodus(const std::string &path)
{
  const std::lock_guard lock(optional_library_mutex);
  const auto file = std::make_shared<ExodusFile>(path);
  return {[=](std::size_t step, const Names &parts) { return extract_parts(file->read(step), parts, path); },
          file->read_mesh_and_times()};
}

} // namespace rbfmap::io

#endif
