#include "base/failure.hpp"
#include "options/kinds.hpp"
#include "ranks/ranks.hpp"

#include <rbfmap/plugin.h>
#include <rbfmap/rbfmap.hpp>

#include <algorithm>
#include <limits>

struct rbfmap_options {
  rbfmap::Options options;
};

struct rbfmap_mapping {
  rbfmap::Mapping mapping;
  std::string report{};
  std::optional<rbfmap::SparseMatrix> matrix{};
  std::optional<rbfmap::MatrixFactors> factors{};
};

namespace
{

using rbfmap::ErrorCode;
using rbfmap::fail;

/// A fixed size, so that keeping a message cannot fail.
thread_local std::array<char, 4096> last_error{};

rbfmap_status failure(rbfmap_status status, std::string_view message) noexcept
{
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

template <class Work>
rbfmap_status guarded(const Work &work) noexcept
{
  try {
    work();
    return RBFMAP_OK;
  } catch (const rbfmap::Error &error) {
    return failure(static_cast<rbfmap_status>(error.code()), error.what());
  } catch (const std::bad_alloc &) {
    return failure(RBFMAP_OUT_OF_MEMORY, rbfmap::out_of_host_memory);
  } catch (const std::exception &error) {
    return failure(RBFMAP_INTERNAL, error.what());
  } catch (...) {
    return failure(RBFMAP_INTERNAL, "An unknown exception was thrown.");
  }
}

rbfmap::Communicator *ranks_of(const rbfmap_mapping *mapping)
{
  return mapping != nullptr ? mapping->mapping.communicator() : nullptr;
}

rbfmap::Communicator *ranks_of(const rbfmap_options *options)
{
  return options != nullptr ? options->options.communicator.get() : nullptr;
}

/// A bad argument is found before the call has reached the other ranks, and must not leave them waiting.
template <class Work>
rbfmap_status collective(rbfmap::Communicator *ranks, const Work &work) noexcept
{
  return guarded([&] { rbfmap::before_together(ranks, work); });
}

template <class T>
T *required(T *pointer, const char *name)
{
  if (pointer == nullptr) {
    fail(ErrorCode::InvalidInput, "The argument \"{}\" is NULL. Pass a valid pointer.", name);
  }
  return pointer;
}

rbfmap::Mapping &in(rbfmap_mapping *mapping)
{
  if (mapping == nullptr) {
    fail(ErrorCode::InvalidInput, "The mapping is not set up: its handle is NULL. Call create first.");
  }
  return mapping->mapping;
}

template <class T>
std::span<T> array(T *values, std::int64_t count, const char *name, int each = 1)
{
  if (count < 0 || count > std::numeric_limits<std::int64_t>::max() / 64) {
    fail(ErrorCode::InvalidInput, "The size of \"{}\" is {}. Pass its true size, as a 64-bit integer.", name, count);
  }
  return {count > 0 ? required(values, name) : values, static_cast<std::size_t>(count * each)};
}

std::string text_or_empty(const char *text)
{
  return text != nullptr ? text : "";
}

/// The cells of a mesh without types. Those of another shape than the constraint's matter only if it integrates.
std::span<const std::int64_t> simplices_of(const rbfmap_mesh &mesh, const char *role, rbfmap::Constraint constraint,
                                           int dimensions)
{
  const int corners = rbfmap::corners_of(constraint, dimensions);
  if (mesh.corners == 0 || mesh.corners == corners) {
    return array(mesh.cells, mesh.cell_count, "cells", corners);
  }
  using enum rbfmap::Constraint;
  if (constraint == ScaledConsistentSurface || constraint == ScaledConsistentVolume) {
    fail(ErrorCode::InvalidInput,
         "The cells of the {} mesh have the shape ({}, {}), but the constraint takes {} corners each. Give simplices, "
         "as (corners, cells).",
         role, mesh.corners, mesh.cell_count, corners);
  }
  return {};
}

rbfmap::Mesh to_mesh(const rbfmap_mesh *given, const char *role, rbfmap::Constraint constraint)
{
  const rbfmap_mesh &mesh = *required(given, role);
  if (std::ranges::any_of(mesh.reserved, [](std::int64_t word) { return word != 0; })) {
    fail(ErrorCode::InvalidInput,
         "The {} mesh sets a member that this library does not know. Start the rbfmap_mesh from zeros, or use a newer "
         "library.",
         role);
  }
  const int dimensions = std::clamp(mesh.dimensions, 2, 3); // the mapping refuses any other
  rbfmap::Mesh view{.coordinates = array(mesh.coordinates, mesh.vertex_count, "coordinates", dimensions),
                    .dimensions = mesh.dimensions,
                    .name = text_or_empty(mesh.name),
                    .on_cells = mesh.on_cells != 0};
  if (mesh.subset != nullptr) {
    view.subset = array(mesh.subset->vertices, mesh.subset->count, "subset");
  }
  if (mesh.vertex_ids != nullptr) {
    view.vertex_ids = array(mesh.vertex_ids, mesh.vertex_count, "vertex_ids");
  }
  if (mesh.cell_types == nullptr && mesh.cell_offsets == nullptr) {
    view.cells = simplices_of(mesh, role, constraint, dimensions);
  } else if (mesh.cell_count != 0) {
    view.typed_cells.types = array(mesh.cell_types, mesh.cell_count, "cell_types");
    view.typed_cells.offsets = array(mesh.cell_offsets, mesh.cell_count + 1, "cell_offsets");
    view.typed_cells.connectivity = array(mesh.cells, view.typed_cells.offsets.back(), "cells");
  }
  return view;
}

rbfmap::Mapping make_mapping(const rbfmap_mesh *source, const rbfmap_mesh *target, const rbfmap::Options &options)
{
  return {to_mesh(source, "source", options.constraint), to_mesh(target, "target", options.constraint), options};
}

template <class Handle, class Make>
rbfmap_status create(Handle **result, const char *name, const Make &make, rbfmap::Communicator *ranks = nullptr)
{
  return collective(ranks, [&] {
    *required(result, name) = nullptr;
    *result = new Handle{make()};
  });
}

rbfmap_csr view_of(const rbfmap::SparseMatrix &matrix)
{
  return {matrix.rows, matrix.columns, matrix.offsets.data(), matrix.indices.data(), matrix.values.data()};
}

} // namespace

static_assert(RBFMAP_PLUGIN_VERSION == 4 && sizeof(rbfmap_api) == 30 * sizeof(void *),
              "A table that has changed since a release needs a new version.");

const rbfmap_api *rbfmap_plugin(int version)
{
#define RBFMAP_ADDRESS(name) rbfmap_##name,
  static constexpr rbfmap_api table{RBFMAP_FUNCTIONS(RBFMAP_ADDRESS)};
#undef RBFMAP_ADDRESS
  if (version != RBFMAP_PLUGIN_VERSION) {
    failure(RBFMAP_INVALID_INPUT, "This program was built for another version of rbfmap. Rebuild it with the headers "
                                  "of rbfmap " RBFMAP_VERSION ".");
    return nullptr;
  }
  return &table;
}

const char *rbfmap_version()
{
  return RBFMAP_VERSION;
}

const char *rbfmap_last_error()
{
  return last_error.data();
}

rbfmap_status rbfmap_options_create(rbfmap_options **options)
{
  return create(options, "options", [] { return rbfmap::Options{}; });
}

rbfmap_status rbfmap_options_from_file(const char *path, const char *name, rbfmap_options **options)
{
  return create(options, "options",
                [&] { return rbfmap::Options::from_file(required(path, "path"), text_or_empty(name)); });
}

rbfmap_status rbfmap_options_from_yaml(const char *text, const char *name, rbfmap_options **options)
{
  return create(options, "options",
                [&] { return rbfmap::Options::from_yaml(required(text, "text"), text_or_empty(name)); });
}

rbfmap_status rbfmap_options_set(rbfmap_options *options, const char *key, const char *value)
{
  return guarded([&] { required(options, "options")->options.set(required(key, "key"), required(value, "value")); });
}

rbfmap_status rbfmap_options_set_communicator(rbfmap_options *options, int fortran_handle)
{
  return guarded([&] {
    auto ranks = rbfmap::communicator_from_fortran(fortran_handle);
    required(options, "options")->options.communicator = std::move(ranks);
  });
}

const char *rbfmap_options_constraint(const rbfmap_options *options)
{
  return to_string(options != nullptr ? options->options.constraint : rbfmap::Options{}.constraint).data();
}

rbfmap_status rbfmap_options_set_logger(rbfmap_options *options, rbfmap_logger logger, void *context)
{
  return guarded([&] {
    const auto forward = [=](const rbfmap::LogEvent &event) {
      logger(context, static_cast<rbfmap_log_level>(event.level), event.fraction, std::string(event.message).c_str());
    };
    required(options, "options")->options.log = logger != nullptr ? forward : rbfmap::Logger{};
  });
}

void rbfmap_options_destroy(rbfmap_options *options)
{
  delete options;
}

rbfmap_status rbfmap_create(const rbfmap_mesh *source, const rbfmap_mesh *target, const rbfmap_options *options,
                            rbfmap_mapping **mapping)
{
  return create(
      mapping, "mapping",
      [&] { return make_mapping(source, target, options != nullptr ? options->options : rbfmap::Options{}); },
      ranks_of(options));
}

rbfmap_status rbfmap_create_from_file(const rbfmap_mesh *source, const rbfmap_mesh *target, const char *path,
                                      const char *name, rbfmap_mapping **mapping)
{
  return create(mapping, "mapping", [&] {
    return make_mapping(source, target, rbfmap::Options::from_file(required(path, "path"), text_or_empty(name)));
  });
}

rbfmap_status rbfmap_update(rbfmap_mapping *mapping, const rbfmap_mesh *source, const rbfmap_mesh *target)
{
  return collective(ranks_of(mapping), [&] {
    const rbfmap::Constraint constraint = in(mapping).report().constraint;
    if (source != nullptr && target != nullptr) {
      in(mapping).update(to_mesh(source, "source", constraint), to_mesh(target, "target", constraint));
    } else if (source != nullptr) {
      in(mapping).update_source(to_mesh(source, "source", constraint));
    } else if (target != nullptr) {
      in(mapping).update_target(to_mesh(target, "target", constraint));
    } else if (ranks_of(mapping) != nullptr) {
      fail(ErrorCode::InvalidInput,
           "An update of a distributed mapping takes a mesh. Pass one that has not moved again.");
    }
    mapping->matrix.reset();
    mapping->factors.reset();
  });
}

rbfmap_status rbfmap_result_components(rbfmap_mapping *mapping, int components, int transposed, int *result)
{
  return guarded([&] { *required(result, "result") = in(mapping).result_components(components, transposed != 0); });
}

rbfmap_status rbfmap_reserve(rbfmap_mapping *mapping, int components, int transposed_too)
{
  return collective(ranks_of(mapping), [&] { in(mapping).reserve(components, transposed_too != 0); });
}

rbfmap_status rbfmap_map(rbfmap_mapping *mapping, const double *source, int64_t source_size, double *target,
                         int64_t target_size, int components)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).map(array(source, source_size, "source"), array(target, target_size, "target"), components);
  });
}

rbfmap_status rbfmap_map_transposed(rbfmap_mapping *mapping, const double *target, int64_t target_size, double *source,
                                    int64_t source_size, int components)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).map_transposed(array(target, target_size, "target"), array(source, source_size, "source"), components);
  });
}

rbfmap_status rbfmap_map_async(rbfmap_mapping *mapping, const double *source, int64_t source_size, double *target,
                               int64_t target_size, int components, void *stream)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).map(array(source, source_size, "source"), array(target, target_size, "target"), components, {stream});
  });
}

rbfmap_status rbfmap_map_transposed_async(rbfmap_mapping *mapping, const double *target, int64_t target_size,
                                          double *source, int64_t source_size, int components, void *stream)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).map_transposed(array(target, target_size, "target"), array(source, source_size, "source"), components,
                               {stream});
  });
}

rbfmap_status rbfmap_wait(rbfmap_mapping *mapping)
{
  return collective(ranks_of(mapping), [&] { in(mapping).wait(); });
}

rbfmap_status rbfmap_evaluate(rbfmap_mapping *mapping, const double *source, int64_t source_size, const double *points,
                              int64_t points_size, double *values, int64_t values_size, int components)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).evaluate(array(source, source_size, "source"), array(points, points_size, "points"),
                         array(values, values_size, "values"), components);
  });
}

rbfmap_status rbfmap_deposit(rbfmap_mapping *mapping, const double *loads, int64_t loads_size, const double *points,
                             int64_t points_size, double *target, int64_t target_size, int components)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).deposit(array(loads, loads_size, "loads"), array(points, points_size, "points"),
                        array(target, target_size, "target"), components);
  });
}

rbfmap_status rbfmap_gradient(rbfmap_mapping *mapping, const double *source, int64_t source_size, double *slopes,
                              int64_t slopes_size, int components)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).gradient(array(source, source_size, "source"), array(slopes, slopes_size, "slopes"), components);
  });
}

rbfmap_status rbfmap_cross_validate(rbfmap_mapping *mapping, const double *source, double *errors, int64_t size,
                                    int components)
{
  return collective(ranks_of(mapping), [&] {
    in(mapping).cross_validate(array(source, size, "source"), array(errors, size, "errors"), components);
  });
}

rbfmap_status rbfmap_matrix(rbfmap_mapping *mapping, rbfmap_csr *matrix)
{
  return collective(ranks_of(mapping), [&] {
    *required(matrix, "matrix") = {};
    rbfmap::Mapping &own = in(mapping);
    *matrix = view_of(mapping->matrix ? *mapping->matrix : mapping->matrix.emplace(own.matrix()));
  });
}

rbfmap_status rbfmap_matrix_factors(rbfmap_mapping *mapping, rbfmap_csr *left, rbfmap_csr *right)
{
  return collective(ranks_of(mapping), [&] {
    *required(left, "left") = *required(right, "right") = {};
    rbfmap::Mapping &own = in(mapping);
    const auto &factors = mapping->factors ? *mapping->factors : mapping->factors.emplace(own.matrix_factors());
    *left = view_of(factors.left);
    *right = view_of(factors.right);
  });
}

rbfmap_status rbfmap_fail(rbfmap_mapping *mapping, const rbfmap_options *options, rbfmap_status status,
                          const char *message)
{
  return collective(mapping != nullptr ? ranks_of(mapping) : ranks_of(options), [&] {
    throw rbfmap::Error(static_cast<ErrorCode>(status != RBFMAP_OK ? status : RBFMAP_INTERNAL), text_or_empty(message));
  });
}

rbfmap_status rbfmap_report(rbfmap_mapping *mapping, const char **json)
{
  return guarded([&] {
    *required(json, "json") = nullptr;
    mapping->report = in(mapping).report().to_json();
    *json = mapping->report.c_str();
  });
}

const char *rbfmap_warning(const rbfmap_mapping *mapping, int number)
{
  if (mapping == nullptr || number < 0) {
    return nullptr;
  }
  const auto &warnings = mapping->mapping.report().warnings;
  return number < std::ssize(warnings) ? warnings[number].c_str() : nullptr;
}

void rbfmap_destroy(rbfmap_mapping *mapping)
{
  delete mapping;
}
