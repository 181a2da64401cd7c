#include "study/run.hpp"

#include "files/file_error.hpp"
#include "files/files.hpp"
#include "files/text.hpp"
#include "study/workloads.hpp"

#include <rbfmap/mapping.hpp>
#include <rbfmap/system.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>

namespace rbfmap::study
{
namespace
{

using Values = std::vector<double>;

struct Samples {
  Values values{};
  int components = 1;
};

Options options_of(const Variant &variant)
{
  Options options;
  try {
    for (const Setting &setting : variant.settings) {
      options.set(setting.key, setting.value);
    }
    options.validate();
  } catch (const Error &error) {
    throw Error(error.code(), fmt::format("{}: {}", variant.origin, error.what()));
  }
  return options;
}

/// Points that take no part get 0, as they do in a result.
Samples sample(const TestFunction &function, const io::MeshFile &mesh, Constraint constraint)
{
  if (!function.evaluate) {
    if (io::find_field(mesh.data.point_fields, function.field) == nullptr) {
      std::string names;
      for (const io::Field &field : mesh.data.point_fields) {
        names += fmt::format("{}\"{}\"", names.empty() ? "" : ", ", field.name);
      }
      throw io::FileError(fmt::format("{} has no point field \"{}\". Its point fields: {}.", mesh.path, function.field,
                                      names.empty() ? "none" : names));
    }
    const io::FieldBundle bundle(mesh, {function.field}, constraint);
    return {bundle.values(), bundle.components()};
  }
  Samples samples;
  for (auto p = mesh.data.points.begin(); p != mesh.data.points.end(); p += 3) {
    samples.values.push_back(mesh.takes_part(samples.values.size(), constraint) ? function.evaluate({p[0], p[1], p[2]})
                                                                                : 0);
    if (!std::isfinite(samples.values.back())) {
      throw io::FileError(fmt::format("The function is not finite at ({}, {}, {}) in {}. Define it on the whole mesh.",
                                      p[0], p[1], p[2], mesh.path));
    }
  }
  return samples;
}

/// Keeps the start of threads, libraries and the GPU out of the first timing of each method.
void warm_up(const Options &options)
{
  static std::set<std::tuple<Method, ExecutorKind, int>> warm;
  if (warm.emplace(options.method, options.executor, options.gpu_device_id.value_or(-1)).second) {
    const workloads::Pair pair = workloads::sphere(200);
    Mapping mapping(pair.source, pair.target,
                    {.method = options.method,
                     .executor = options.executor,
                     .gpu_device_id = options.gpu_device_id,
                     .n_threads = options.n_threads});
    static_cast<void>(mapping.map(pair.source.sample(workloads::linear)));
  }
}

/// The length of each vertex's vector.
Values magnitudes(const Values &values, int components)
{
  Values result(values.size() / components);
  for (std::size_t i = 0; i < values.size(); ++i) {
    result[i / components] = std::hypot(result[i / components], values[i]);
  }
  return result;
}

/// The root mean square over the vertices that take part, and the maximum.
std::pair<double, double> norms(const Values &magnitudes, std::int64_t vertices)
{
  long double sum = 0;
  double largest = 0;
  for (const double value : magnitudes) {
    sum += static_cast<long double>(value) * value;
    largest = std::max(largest, value);
  }
  return {static_cast<double>(std::sqrt(sum / static_cast<long double>(vertices))), largest};
}

/// The weights of the sum or integral that the constraint is about; for a consistent mapping, of the highest cells
/// that both meshes have.
std::pair<Values, Values> conserved_weights(const MeshPair &meshes, Constraint constraint, int dimensions)
{
  if (constraint == Constraint::Conservative) {
    return {Values(meshes.source.data.point_count(), 1), Values(meshes.target.data.point_count(), 1)};
  }
  try {
    for (int d = dimensions - (constraint == Constraint::ScaledConsistentSurface ? 1 : 0); d > 0; --d) {
      std::pair weights{vertex_weights(meshes.source, d), vertex_weights(meshes.target, d)};
      if (!weights.first.empty() && !weights.second.empty()) {
        return weights;
      }
    }
  } catch (const io::FileError &) {
    return {}; // a consistent mapping needs no cells, so those that cannot be split only cost this measure
  }
  return {};
}

double conservation_error(const Samples &source, const Values &mapped, const std::pair<Values, Values> &weights)
{
  if (weights.first.empty()) {
    return NAN;
  }
  const int components = source.components;
  std::vector<long double> gain(components);
  const Values sizes = magnitudes(source.values, components);
  long double total = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    total += weights.first[i] * sizes[i];
  }
  for (std::size_t i = 0; i < source.values.size(); ++i) {
    gain[i % components] -= weights.first[i / components] * source.values[i];
  }
  for (std::size_t i = 0; i < mapped.size(); ++i) {
    gain[i % components] += weights.second[i / components] * mapped[i];
  }
  return magnitudes(Values(gain.begin(), gain.end()), components)[0] / static_cast<double>(total);
}

std::string describe_hardware(ExecutorKind executor)
{
  std::string description = executor_status(executor).description;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; executor == ExecutorKind::Cpu && std::getline(processors, line);) {
    if (line.starts_with("model name")) {
      return fmt::format("{}, {}", io::trim(line.substr(line.find(':') + 1)), description);
    }
  }
  return description;
}

void record(const Report &report, Result &result)
{
  const auto fastest = [&](const char *name, double seconds) {
    result.numbers[name] = std::fmin(result.number(name), seconds);
  };
  fastest("setup_seconds", report.setup_seconds);
  fastest("map_seconds", report.map_seconds);
  result.numbers["memory_bytes"] = static_cast<double>(report.memory_bytes);
  result.numbers["peak_memory_bytes"] = static_cast<double>(report.peak_memory_bytes);
  result.numbers["amplification"] = report.amplification.value_or(NAN);
  result.numbers["support_radius"] = report.support_radius.value_or(NAN);
  result.numbers["shape_parameter"] = report.shape_parameter.value_or(NAN);
  result.numbers["iterations"] = report.iterations ? static_cast<double>(*report.iterations) : NAN;
  result.texts["method"] = to_string(report.method);
  result.texts["constraint"] = to_string(report.constraint);
  result.texts["executor"] = to_string(report.executor);
  result.texts["basis_function"] = report.basis_function ? to_string(*report.basis_function) : "";
  result.texts["hardware"] = describe_hardware(report.executor);
  result.warnings = report.warnings;
}

/// Records how far `mapped` is from `exact`, and returns both and their difference on the mesh.
io::MeshData compare(const io::MeshData &mesh, std::int64_t vertices, Values mapped, Samples exact, Result &result)
{
  Values errors(mapped.size());
  std::transform(mapped.begin(), mapped.end(), exact.values.begin(), errors.begin(), std::minus());
  Values sizes = magnitudes(errors, exact.components);
  const auto [rms, largest] = norms(sizes, vertices);
  result.numbers["rms_error"] = rms;
  result.numbers["max_error"] = largest;
  result.numbers["relative_l2_error"] = rms / norms(magnitudes(exact.values, exact.components), vertices).first;

  io::MeshData field{.points = mesh.points, .cells = mesh.cells};
  const auto components = static_cast<std::size_t>(exact.components);
  field.point_fields.push_back({"error_magnitude", 1, io::NumberType::Float64, std::move(sizes)});
  field.point_fields.push_back({"error", components, io::NumberType::Float64, std::move(errors)});
  field.point_fields.push_back({"mapped", components, io::NumberType::Float64, std::move(mapped)});
  field.point_fields.push_back({"exact", components, io::NumberType::Float64, std::move(exact.values)});
  return field;
}

void cross_validate(Mapping &mapping, const Samples &source, Result &result)
{
  try {
    std::tie(result.numbers["leave_one_out_rms"], result.numbers["leave_one_out_max"]) =
        norms(magnitudes(mapping.cross_validate(source.values, source.components), source.components),
              mapping.report().source_vertices);
  } catch (const Error &error) {
    result.warnings.push_back(fmt::format("There is no leave-one-out estimate: {}", error.what()));
  }
}

} // namespace

std::string describe_inputs(const Study &study, const MeshPair &meshes, const Row &row)
{
  std::map<std::string, std::string> options;
  for (const Setting &setting : row.variant->settings) {
    options[setting.key] = setting.key == "basis-library" ? digest(io::read_file(setting.value)) : setting.value;
  }
  if (const char *executor = std::getenv("RBFMAP_EXECUTOR"); executor != nullptr && *executor != '\0') {
    if (!options.contains("executor") || options["executor"] == "auto") {
      options["executor"] = executor;
    }
  }
  std::string text = fmt::format("meshes: {}; function: {}; cross-validate: {}; repeats: {}", meshes.identity,
                                 row.function->definition, study.cross_validate, study.repeats);
  for (const auto &[key, value] : options) {
    text += fmt::format("; {}: {}", key, value);
  }
  return text;
}

Outcome perform(const Study &study, const MeshPair &meshes, const Row &row)
{
  const Options options = options_of(*row.variant);
  const bool conservative = options.constraint == Constraint::Conservative;
  const int dimensions = io::choose_dimensions(meshes.source, meshes.target, options);
  const io::Geometry from(meshes.source, dimensions, options.constraint);
  const io::Geometry to(meshes.target, dimensions, options.constraint);
  const Samples source = sample(*row.function, meshes.source, options.constraint);
  const bool has_truth = row.function->evaluate || io::find_field(meshes.target.data.point_fields, row.function->field);
  Samples target =
      has_truth ? sample(*row.function, meshes.target, options.constraint) : Samples{.components = source.components};
  if (target.components != source.components) {
    throw io::FileError(fmt::format("The field has {} components in {} and {} in {}. Give it as many in both.",
                                    source.components, meshes.source.path, target.components, meshes.target.path));
  }

  Outcome outcome;
  Result &result = outcome.result;
  Values mapped(meshes.target.data.point_count() * source.components);
  warm_up(options);
  const auto timed_run = [&] {
    Mapping mapping(from.view(), to.view(), options);
    mapping.reserve(source.components);
    mapping.map(source.values, mapped, source.components);
    record(mapping.report(), result);
    return mapping;
  };
  for (int repeat = 1; repeat < study.repeats; ++repeat) {
    timed_run();
  }
  Mapping mapping = timed_run();

  result.numbers["spacing"] = conservative ? meshes.target_spacing : meshes.source_spacing;
  result.numbers["conservation_error"] =
      conservation_error(source, mapped, conserved_weights(meshes, options.constraint, dimensions));
  if (!has_truth) {
    result.warnings.push_back(
        fmt::format("The target has no point field \"{}\", so the true error is unknown.", row.function->field));
  } else if (conservative) {
    // Nodal loads have no true values. The work of a unit load at each source vertex on the function has one.
    outcome.error_field = compare(meshes.source.data, mapping.report().source_vertices,
                                  mapping.map_transposed(target.values, target.components), source, result);
  } else {
    outcome.error_field =
        compare(meshes.target.data, mapping.report().target_vertices, std::move(mapped), std::move(target), result);
  }
  if (study.cross_validate && mapping.report().can_cross_validate()) {
    cross_validate(mapping, source, result);
  }
  std::erase_if(result.numbers, [](const auto &entry) { return !std::isfinite(entry.second); });
  return outcome;
}

} // namespace rbfmap::study
