// The mesh formats of the command line.

#include "bindings.hpp"
#include "files/binary.hpp"
#include "files/field_choice.hpp"
#include "files/file_error.hpp"
#include "files/formats.hpp"
#include "files/load_cards.hpp"
#include "files/series_file.hpp"
#include "files/vtk/vtk_types.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace rbfmap
{
namespace
{

template <class Value>
using Flat = nb::ndarray<const Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Value>
std::vector<Value> to_vector(nb::handle array)
{
  const auto flat = nb::cast<Flat<Value>>(array);
  return {flat.data(), flat.data() + flat.size()};
}

io::Names to_names(nb::handle list)
{
  io::Names names;
  for (const nb::handle name : list) {
    names.push_back(to_name(name));
  }
  return names;
}

template <class Range, class Convert>
nb::list to_list(Range &range, const Convert &convert)
{
  nb::list list;
  for (auto &entry : range) {
    list.append(convert(entry));
  }
  return list;
}

/// A tuple for each field: its name, components, VTK's name of its type, roles and values.
nb::list from_fields(std::vector<io::Field> &fields)
{
  return to_list(fields, [](io::Field &field) {
    return nb::make_tuple(to_bytes(field.name), field.components, io::type_name(io::vtk_xml_types, field.type),
                          field.roles,
                          std::visit([](auto &values) { return to_numpy(std::move(values)); }, field.values));
  });
}

std::vector<io::Field> to_fields(nb::handle list)
{
  std::vector<io::Field> fields;
  for (const nb::handle entry : list) {
    const auto kind = nb::cast<std::string>(entry[2]);
    const auto *type = std::ranges::find_if(io::vtk_xml_types, [&](const auto &known) { return known.first == kind; });
    if (type == io::vtk_xml_types.end()) {
      throw io::FileError("no file can hold numbers of the type " + kind + ". Convert them to float64.");
    }
    fields.push_back({to_name(entry[0]), nb::cast<std::size_t>(entry[1]), type->second,
                      io::read_values_of(type->second, [&](auto zero) { return to_vector<decltype(zero)>(entry[4]); }),
                      nb::cast<std::vector<std::string>>(entry[3])});
  }
  return fields;
}

nb::dict from_mesh(io::MeshData mesh)
{
  std::vector<std::uint8_t> types(mesh.cells.size());
  std::ranges::transform(mesh.cells.types, types.begin(), [](auto type) { return static_cast<std::uint8_t>(type); });
  nb::dict result;
  result["points"] = to_numpy(std::move(mesh.points));
  result["has_z"] = mesh.has_z;
  result["cell_types"] = to_numpy(std::move(types));
  result["cell_offsets"] = to_numpy(std::move(mesh.cells.offsets));
  result["cells"] = to_numpy(std::move(mesh.cells.connectivity));
  result["point_fields"] = from_fields(mesh.point_fields);
  result["cell_fields"] = from_fields(mesh.cell_fields);
  result["global_fields"] = from_fields(mesh.global_fields);
  result["parts"] = to_list(mesh.parts, [](const io::Part &part) { return to_bytes(part.name); });
  result["instances"] = to_list(mesh.instances, to_bytes);
  result["old_hexahedron_order"] = mesh.old_hexahedron_order;
  std::ranges::transform(mesh.text_columns, std::back_inserter(mesh.warnings), &io::TextColumn::warning);
  result["warnings"] = to_list(mesh.warnings, text);
  return result;
}

/// The inverse of `from_mesh`. The Python layer has checked the sizes of the arrays.
io::MeshData to_mesh(const nb::dict &parts, const std::string &path)
{
  io::MeshData mesh{.points = to_vector<double>(parts["points"]), .has_z = nb::cast<bool>(parts["has_z"])};
  for (const std::uint8_t type : to_vector<std::uint8_t>(parts["cell_types"])) {
    mesh.cells.types.push_back(static_cast<io::CellType>(type));
  }
  mesh.cells.offsets = to_vector<std::int64_t>(parts["cell_offsets"]);
  mesh.cells.connectivity = to_vector<std::int64_t>(parts["cells"]);
  mesh.point_fields = to_fields(parts["point_fields"]);
  mesh.cell_fields = to_fields(parts["cell_fields"]);
  mesh.global_fields = to_fields(parts["global_fields"]);
  mesh.instances = to_names(parts["instances"]);
  mesh.old_hexahedron_order = nb::cast<bool>(parts["old_hexahedron_order"]);
  io::validate_cells(mesh, path);
  return mesh;
}

io::MeshReader open_file(const nb::bytes &name)
{
  return without_gil([path = to_name(name)] { return io::open_mesh(path); });
}

/// A reader serves one thread at a time, since only one call or one generator of the Python layer holds it.
nb::dict read_file_step(const io::MeshReader &reader, const nb::bytes &name, std::optional<std::size_t> step,
                        const nb::list &parts)
{
  const std::string path = to_name(name);
  const io::Names names = to_names(parts);
  return from_mesh(without_gil([&] { return io::read_step(reader, path, step, names); }));
}

/// Returns what the format loses.
nb::list write_mesh(const nb::bytes &name, const nb::dict &parts)
{
  const std::string path = to_name(name);
  const io::Format &format = io::output_format_of(path);
  const io::MeshData mesh = to_mesh(parts, path);
  std::vector<std::string> losses = io::losses_in(format, mesh);
  if (!format.holds_cells && !std::ranges::all_of(mesh.cell_fields, io::is_identifier)) {
    losses.emplace_back("a table cannot hold cell fields. Write a .vtu file to keep them.");
  }
  without_gil([&] { io::write_file(path, [&](std::ostream &stream) { format.write(mesh, stream); }); });
  return to_list(losses, text);
}

void write_cards(const nb::bytes &name, const nb::dict &parts, const nb::list &forces, const nb::list &plane_loads,
                 const nb::list &fluxes, const nb::list &temperatures, std::int64_t load_set)
{
  const std::string path = to_name(name);
  if (!io::takes_cards(path)) {
    throw io::FileError(path + ": load cards go to a deck's kind of file. Name one that ends in .inp or .bdf.");
  }
  const io::MeshData mesh = to_mesh(parts, path);
  const io::LoadCards cards{to_names(forces), to_names(plane_loads), to_names(fluxes), to_names(temperatures),
                            load_set};
  without_gil([&] { io::write_file(path, [&](std::ostream &stream) { io::write_cards(mesh, cards, path, stream); }); });
}

void write_series(const nb::bytes &name, const nb::iterable &steps)
{
  const std::string path = to_name(name);
  if (io::extension_of(path) != ".pvd") {
    throw io::FileError(path + ": a series is written as a list of files. Name one that ends in .pvd.");
  }
  io::SeriesFile series(path);
  for (const nb::handle step : steps) {
    const auto time = nb::cast<double>(step[0]);
    const io::MeshData mesh = to_mesh(nb::cast<nb::dict>(step[1]), path);
    without_gil([&] { series.add(time, mesh); });
  }
  series.commit();
}

} // namespace

void bind_files(nb::module_ &module)
{
  using namespace nb::literals;
  nb::class_<io::MeshReader>(module, "Reader")
      .def_ro("times", &io::MeshReader::times)
      .def("read", read_file_step, "path"_a, "step"_a.none(), "parts"_a);
  module.def("open_mesh", open_file);
  module.def("write_mesh", write_mesh);
  module.def("write_cards", write_cards);
  module.def("write_series", write_series);
}

} // namespace rbfmap
