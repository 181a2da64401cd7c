// rbfmap._core: the C++ API on flat arrays. The Python layer converts and checks arrays, and serialises the calls.

#include "bindings.hpp"
#include "files/file_error.hpp"

#include <rbfmap/communicator.hpp>
#include <rbfmap/rbfmap.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <unistd.h>

/// Passes a flat array as a span. It converts none, since a result would then be written into the converted copy.
template <class Number>
struct nanobind::detail::type_caster<std::span<Number>> {
  NB_TYPE_CASTER(std::span<Number>, const_name("ndarray"))
  ndarray<Number, ndim<1>, c_contig> array; ///< keeps the memory alive for the call

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list * /*cleanup*/) noexcept
  {
    const bool fits = try_cast(source, array, false);
    value = {array.data(), array.size()};
    return fits;
  }
};

namespace rbfmap
{
namespace
{

using Input = std::span<const double>;
using Output = std::span<double>;
using Coordinates = nb::ndarray<const double, nb::ndim<1>, nb::c_contig>;
using Indices = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Types = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class Array>
std::span<typename Array::Scalar> span(const Array &array)
{
  return {array.data(), array.size()};
}

/// Keeps alive what a `Mesh` views.
struct MeshArrays {
  Coordinates coordinates;
  int dimensions;
  Indices cells;
  std::string name;
  std::optional<Indices> subset;
  Types cell_types;
  Indices cell_offsets;
  Indices connectivity;
  bool on_cells;
  Indices vertex_ids;

  [[nodiscard]] Mesh view() const
  {
    const TypedCells typed_cells{span(cell_types), span(cell_offsets), span(connectivity)};
    const auto taking_part = subset ? std::optional(span(*subset)) : std::nullopt;
    return {span(coordinates), dimensions, span(cells), name, taking_part, typed_cells, on_cells, span(vertex_ids)};
  }
};

/// A mapping with the sizes of its fields. An update changes both in one step, so no interrupt can come between.
struct SizedMapping : Mapping {
  struct Size {
    std::size_t vertices = 0;
    std::optional<std::size_t> cells; ///< if the values lie on them

    [[nodiscard]] std::size_t values() const { return cells.value_or(vertices); }
  };

  Size columns;
  Size rows;
  int dimensions = 0;

  SizedMapping(const MeshArrays &source, const MeshArrays &target, const Options &options)
      : Mapping(source.view(), target.view(), options)
  {
    resize(&source, &target);
  }

  void resize(const MeshArrays *source, const MeshArrays *target)
  {
    for (const auto &[mesh, size] : {std::pair(source, &columns), std::pair(target, &rows)}) {
      if (mesh != nullptr) {
        dimensions = mesh->dimensions;
        const std::size_t vertices = mesh->coordinates.size() / dimensions;
        const bool keeps_cells =
            vertices == size->vertices && mesh->cell_offsets.size() == 0 && mesh->cells.size() == 0;
        *size = {vertices, keeps_cells      ? size->cells
                           : mesh->on_cells ? std::optional(mesh->cell_types.size())
                                            : std::nullopt};
      }
    }
  }
};

void translate(const std::exception_ptr &thrown, void * /*payload*/)
{
  try {
    std::rethrow_exception(thrown);
  } catch (const Error &error) {
    const nb::object type = nb::module_::import_("rbfmap._errors").attr("error_type")(static_cast<int>(error.code()));
    PyErr_SetObject(type.ptr(), text(error.what()).ptr());
  } catch (const io::FileError &error) {
    PyErr_SetObject(nb::module_::import_("rbfmap._errors").attr("FileError").ptr(), text(error.what()).ptr());
  }
}

/// Only the main thread runs Python's signal handlers.
void check_signals()
{
  if (gettid() == getpid()) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
  }
}

/// Gives the options what has no YAML key. The caller keeps `log` alive, since a reference from here would hide a cycle
/// from the garbage collector.
void connect(Options &options, nb::handle log, int lowest_level, std::shared_ptr<Communicator> ranks)
{
  options.log = [log, lowest_level](const LogEvent &event) {
    if (static_cast<int>(event.level) >= lowest_level) {
      const nb::gil_scoped_acquire gil;
      log(static_cast<int>(event.level), text(event.message), event.fraction);
    }
  };
  options.poll = check_signals;
  options.communicator = std::move(ranks);
  options.keep_meshes = true;
}

nb::list settings(const Options &options)
{
  nb::list result;
  for (const auto &[key, value] : options.settings()) {
    result.append(nb::make_tuple(key, to_bytes(value)));
  }
  return result;
}

/// The GPU that a mapping with these options gets, or -1. An empty mapping shows it at next to no cost.
/// That has no communicator, so other ranks take no part, and the options must name the GPU that they ask for.
int choose_gpu(const Options &options)
{
  return Mapping({}, {}, {.executor = options.executor, .gpu_device_id = options.gpu_device_id}).gpu_device_id();
}

void share(Communicator &self, int code, const nb::bytes &message)
{
  const Error error(static_cast<ErrorCode>(code), to_name(message));
  const nb::gil_scoped_release released;
  self.share(error);
}

/// Whether each of two things holds on any rank.
nb::tuple any(Communicator &self, bool first, bool second)
{
  std::array<std::int64_t, 2> votes{first ? -1 : 0, second ? -1 : 0};
  {
    const nb::gil_scoped_release released;
    together(&self, std::numeric_limits<std::uint64_t>::max(), [] {}); // a purpose that no call of a mapping has
    self.minimum(votes);
  }
  return nb::make_tuple(votes[0] < 0, votes[1] < 0);
}

void map(SizedMapping &self, bool transposed, Input from, Output to, int components,
         std::optional<std::uintptr_t> address)
{
  if (address) {
    const Stream stream{reinterpret_cast<void *>(*address)}; // NOLINT(performance-no-int-to-ptr): Python names it so
    transposed ? self.map_transposed(from, to, components, stream) : self.map(from, to, components, stream);
  } else {
    transposed ? self.map_transposed(from, to, components) : self.map(from, to, components);
  }
}

void update(SizedMapping &self, const MeshArrays *source, const MeshArrays *target)
{
  if (source != nullptr && target != nullptr) {
    self.update(source->view(), target->view());
  } else if (source != nullptr) {
    self.update_source(source->view());
  } else if (target != nullptr) {
    self.update_target(target->view());
  }
  self.resize(source, target);
}

nb::tuple copy_mesh(const SizedMapping &self, bool is_source)
{
  MeshCopy mesh = is_source ? self.source() : self.target();
  return nb::make_tuple(to_numpy(std::move(mesh.coordinates)), mesh.name,
                        mesh.subset ? to_numpy(std::move(*mesh.subset)) : nb::none(),
                        to_numpy(std::move(mesh.cell_types)), to_numpy(std::move(mesh.cell_offsets)),
                        to_numpy(std::move(mesh.connectivity)), mesh.on_cells, to_numpy(std::move(mesh.vertex_ids)));
}

nb::tuple to_arrays(SparseMatrix matrix)
{
  return nb::make_tuple(nb::make_tuple(to_numpy(std::move(matrix.values)), to_numpy(std::move(matrix.indices)),
                                       to_numpy(std::move(matrix.offsets))),
                        nb::make_tuple(matrix.rows, matrix.columns));
}

nb::tuple matrix(SizedMapping &self)
{
  return to_arrays([&] {
    const nb::gil_scoped_release released;
    return self.matrix();
  }());
}

nb::tuple matrix_factors(SizedMapping &self)
{
  MatrixFactors factors = [&] {
    const nb::gil_scoped_release released;
    return self.matrix_factors();
  }();
  return nb::make_tuple(to_arrays(std::move(factors.left)), to_arrays(std::move(factors.right)));
}

nb::tuple status_of(std::string_view executor)
{
  Options options;
  options.set("executor", executor);
  const ExecutorStatus status = without_gil([&] { return executor_status(options.executor); });
  return nb::make_tuple(status.available, text(status.description));
}

void bind(nb::module_ &module)
{
  using namespace nb::literals;
  nb::register_exception_translator(translate);
  module.def("version", version);
  module.def("executor_status", status_of);
  module.def("choose_gpu", choose_gpu, WithoutGil());
  module.def("communicator_from_fortran", communicator_from_fortran, WithoutGil());

  nb::class_<Communicator>(module, "Communicator")
      .def("agreements", &Communicator::agreements)
      .def("share", share)
      .def("any", any);

  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_static("from_file", [](const nb::bytes &path,
                                  const std::string &name) { return Options::from_file(to_name(path), name); })
      .def("set", [](Options &self, std::string_view key, const nb::bytes &value) { self.set(key, to_name(value)); })
      .def("connect", connect, "log"_a, "lowest_level"_a, "ranks"_a.none())
      .def("settings", settings)
      .def("validate", &Options::validate)
      .def_ro("dimensions", &Options::dimensions)
      .def_rw("gpu_device_id", &Options::gpu_device_id);

  nb::class_<MeshArrays>(module, "Mesh")
      .def(nb::init<Coordinates, int, Indices, std::string, std::optional<Indices>, Types, Indices, Indices, bool,
                    Indices>(),
           "coordinates"_a.noconvert(), "dimensions"_a, "cells"_a, "name"_a, "subset"_a.none(), "cell_types"_a,
           "cell_offsets"_a, "connectivity"_a, "on_cells"_a, "vertex_ids"_a);

  nb::class_<SizedMapping>(module, "Mapping")
      .def(nb::init<const MeshArrays &, const MeshArrays &, const Options &>(), WithoutGil())
      .def_prop_ro("shape",
                   [](const SizedMapping &self) { return std::pair(self.rows.values(), self.columns.values()); })
      .def_ro("dimensions", &SizedMapping::dimensions)
      .def("copy_mesh", copy_mesh)
      .def("map", map, "transposed"_a, "values"_a, "out"_a, "components"_a, "stream"_a.none(), WithoutGil())
      .def("evaluate", &Mapping::evaluate, WithoutGil())
      .def("deposit", &Mapping::deposit, WithoutGil())
      .def("map_unlimited", &Mapping::map_unlimited, WithoutGil())
      .def("gradient", nb::overload_cast<Input, Output, int>(&Mapping::gradient), WithoutGil())
      .def("cross_validate", nb::overload_cast<Input, Output, int>(&Mapping::cross_validate), WithoutGil())
      .def("update", update, "source"_a.none(), "target"_a.none(), WithoutGil())
      .def("result_components", &Mapping::result_components)
      .def("wait", &Mapping::wait, WithoutGil())
      .def("reserve", &Mapping::reserve, WithoutGil())
      .def("prefer_gpu", &Mapping::prefer_gpu, WithoutGil())
      .def("gpu_device_id", &Mapping::gpu_device_id)
      .def("communicator", &Mapping::communicator, nb::rv_policy::reference_internal)
      .def("matrix", matrix)
      .def("matrix_factors", matrix_factors)
      .def("report", [](const SizedMapping &self) { return text(self.report().to_json()); })
      .def("warnings", [](const SizedMapping &self) { return self.report().warnings; });
}

} // namespace
} // namespace rbfmap

NB_MODULE(_core, module) // NOLINT(performance-unnecessary-value-param,bugprone-reserved-identifier)
{
  // A daemon thread may hold a mapping when the interpreter ends, which is no leak to report.
  nb::set_leak_warnings(false);
  rbfmap::bind(module);
  rbfmap::bind_files(module);
}
