#include "study/run.hpp"

#include "files/file_error.hpp"
#include "files/files.hpp"
#include "files/text.hpp"
#include "study/measures.hpp"
#include "study/workloads.hpp"

#include <rbfmap/mapping.hpp>
#include <rbfmap/system.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <set>

namespace rbfmap::study
{
namespace
{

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

/// Keeps the start of threads, libraries and the GPU out of the first timing of each method.
void warm_up(const Options &options)
{
  static std::set<std::tuple<Method, ExecutorKind, int>> warm;
  if (warm.emplace(options.method, options.executor, options.gpu_device_id.value_or(-1)).second) {
    const workloads::Pair pair = workloads::sphere(200);
    Mapping mapping(pair.source, pair.target,
                    {.method = options.method >= Method::Overlaps ? Method::Auto : options.method, // those need cells
                     .executor = options.executor,
                     .gpu_device_id = options.gpu_device_id,
                     .n_threads = options.n_threads});
    static_cast<void>(mapping.map(pair.source.sample(workloads::linear)));
  }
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

bool is_on_cells(const TestFunction &function, const io::MeshData &source)
{
  return function.on_cells || (!function.evaluate && io::find_field(source.point_fields, function.field) == nullptr &&
                               io::find_field(source.cell_fields, function.field) != nullptr);
}

/// One run, from the function's values to the measures of the result.
class Run
{
public:
  Run(const Study &study, const MeshPair &meshes, const Row &row)
      : study_(study), meshes_(meshes), function_(*row.function), options_(options_of(*row.variant)),
        constraint_(options_.constraint)
  {
    if (is_on_cells(function_, meshes.source.data)) {
      if (meshes.source.data.cells.size() == 0) {
        throw io::FileError(
            fmt::format("{} has no cells. Remove on-cells, or give a mesh with cells.", meshes.source.path));
      }
      source_cells_ = io::centres_of(meshes.source);
      // Loads belong on nodes, and so does the result of a field that the target has there.
      const bool has_loads = io::gives_loads(constraint_) || (is_conservative() && function_.evaluate);
      if (meshes.target.data.cells.size() > 0 && !has_loads &&
          (function_.evaluate || io::find_field(meshes.target.data.cell_fields, function_.field) != nullptr ||
           io::find_field(meshes.target.data.point_fields, function_.field) == nullptr)) {
        target_cells_ = io::centres_of(meshes.target);
      }
    }
    input_ = sample(function_, source(), constraint_);
    dimensions_ = io::choose_dimensions(source(), target(), options_, input_.components);
  }

  Outcome perform()
  {
    const int of_source = meshes_.source.data.cells.dimension();
    const int of_target = meshes_.target.data.cells.dimension();
    cell_dimension_ = constraint_ == Constraint::ScaledConsistentSurface || constraint_ == Constraint::PressureLoads
                          ? dimensions_ - 1
                          : std::min(of_source, of_target);
    const Integrator on_source(source(), dimensions_, options_.source_scale, {cell_dimension_});
    const bool has_loads = is_conservative() && function_.evaluate && !on_source.empty() &&
                           !Integrator(target(), dimensions_, 1, {cell_dimension_}).empty();
    if (has_loads) {
      input_.values = on_source.integrate(function_);
    } else if (source_cells_ && is_integrating()) {
      take_means(on_source, input_);
    }

    Mapping mapping = map();
    const Report &report = mapping.report();
    cell_dimension_ = report.cell_dimension.value_or(cell_dimension_);
    Result &result = outcome_.result;
    result.numbers["spacing"] = is_conservative() ? meshes_.target_spacing : meshes_.source_spacing;
    result.numbers["conservation_error"] = measure_conservation(report, on_source);
    if (function_.evaluate && (has_loads || io::gives_loads(constraint_))) {
      judge_loads();
    } else {
      judge_values(mapping);
    }
    if (study_.cross_validate && report.can_cross_validate()) {
      cross_validate(mapping, input_, result);
    }
    std::erase_if(result.numbers, [](const auto &entry) { return !std::isfinite(entry.second); });
    return std::move(outcome_);
  }

private:
  [[nodiscard]] const io::MeshFile &source() const { return source_cells_ ? *source_cells_ : meshes_.source; }
  [[nodiscard]] const io::MeshFile &target() const { return target_cells_ ? *target_cells_ : meshes_.target; }
  [[nodiscard]] bool is_conservative() const { return constraint_ == Constraint::Conservative; }
  [[nodiscard]] bool is_integrating() const
  {
    return constraint_ == Constraint::IntegralPreserving || io::gives_loads(constraint_);
  }

  /// Replaces a formula's values at the cells' centres by its means over the cells, which is what a density is.
  void take_means(const Integrator &cells, Samples &samples) const
  {
    const Values weights = function_.evaluate ? cells.weights() : Values();
    const Values integrals = function_.evaluate ? cells.integrate(function_) : Values();
    for (std::size_t i = 0; i < weights.size(); ++i) {
      samples.values[i] = weights[i] > 0 ? integrals[i] / weights[i] : 0;
    }
  }

  Mapping map()
  {
    const io::Geometry from(source(), dimensions_, options_);
    const io::Geometry to(target(), dimensions_, options_);
    warm_up(options_);
    const auto timed_run = [&] {
      Mapping mapping(from.view(), to.view(), options_);
      mapped_.components = mapping.result_components(input_.components);
      mapped_.values.resize(target().data.point_count() * mapped_.components);
      mapping.reserve(input_.components);
      mapping.map(input_.values, mapped_.values, input_.components);
      record(mapping.report(), outcome_.result);
      return mapping;
    };
    for (int repeat = 1; repeat < study_.repeats; ++repeat) {
      timed_run();
    }
    return timed_run();
  }

  [[nodiscard]] double measure_conservation(const Report &report, const Integrator &on_source) const
  {
    const Values ones(target().data.point_count(), 1);
    if (constraint_ == Constraint::PressureLoads && report.source_total) {
      Values change = *report.target_total;
      std::ranges::transform(change, *report.source_total, change.begin(), std::minus());
      const Values sizes = magnitudes(mapped_.values, mapped_.components);
      return magnitudes(change, mapped_.components)[0] / std::reduce(sizes.begin(), sizes.end());
    }
    if (mapped_.components != input_.components) {
      return NAN;
    }
    if (is_conservative()) {
      return conservation_error(input_, mapped_.values, {Values(source().data.point_count(), 1), ones});
    }
    return conservation_error(
        input_, mapped_.values,
        {on_source.weights(),
         io::gives_loads(constraint_)
             ? ones
             : Integrator(target(), dimensions_, options_.target_scale, {cell_dimension_}).weights()});
  }

  /// Compares the loads with the function's integrals with the target's shape functions, where there is a source.
  void judge_loads()
  {
    Values within;
    for (std::size_t i = 0; i < meshes_.source.data.point_count(); ++i) {
      for (int axis = 0; axis < dimensions_ && meshes_.source.takes_part(i, Constraint::Consistent); ++axis) {
        within.push_back(options_.source_scale * meshes_.source.data.points[3 * i + axis]);
      }
    }
    const Integrator areas(target(), dimensions_, options_.target_scale, {cell_dimension_, false, within});
    if (areas.empty()) {
      outcome_.result.warnings.emplace_back(
          "The exact loads are unknown, since the source's points cover no sound cells of the target.");
      return;
    }
    Samples exact{constraint_ != Constraint::PressureLoads
                      ? areas.integrate(function_)
                      : Integrator(target(), dimensions_, options_.target_scale, {cell_dimension_, true, within})
                            .integrate(function_),
                  mapped_.components};
    // Over the mean area of a loaded node, loads have the function's unit, and their errors its order.
    const Values weights = areas.weights();
    const std::int64_t loaded = std::ssize(weights) - std::ranges::count(weights, 0.0);
    const double area = std::reduce(weights.begin(), weights.end()) / static_cast<double>(loaded);
    for (Values *loads : {&mapped_.values, &exact.values}) {
      std::ranges::transform(*loads, loads->begin(), [&](double load) { return load / area; });
    }
    outcome_.error_field = compare(target().data, loaded, std::move(mapped_.values), std::move(exact), outcome_.result);
  }

  void judge_values(Mapping &mapping)
  {
    Result &result = outcome_.result;
    if (!function_.evaluate && io::find_field(target().data.point_fields, function_.field) == nullptr) {
      result.warnings.push_back(fmt::format("The target has no {} field \"{}\", so the true error is unknown.",
                                            target_cells_ ? "cell" : "point", function_.field));
      return;
    }
    Samples exact = sample(function_, target(), constraint_);
    if (exact.components != mapped_.components) {
      throw io::FileError(fmt::format("The result has {} components, and the field {} in {}. Give it as many there.",
                                      mapped_.components, exact.components, target().path));
    }
    if (target_cells_ && is_integrating()) {
      take_means(Integrator(target(), dimensions_, 1, {cell_dimension_}), exact);
    }
    if (!is_conservative()) {
      outcome_.error_field =
          compare(target().data, mapping.report().target_vertices, std::move(mapped_.values), std::move(exact), result);
    } else if (options_.bounds) {
      result.warnings.emplace_back("Loads with bounds have no virtual work to judge. Give both meshes cells.");
    } else {
      // Without cells, nodal loads have no true values. The work of a unit load at each source vertex has one.
      outcome_.error_field = compare(source().data, mapping.report().source_vertices,
                                     mapping.map_transposed(exact.values, exact.components), input_, result);
      if (function_.evaluate && meshes_.target.data.cells.dimension() > 0) {
        result.warnings.emplace_back("The error is that of the virtual work, and says little about single loads or "
                                     "stresses. To judge those, give the source cells too.");
      }
    }
  }

  const Study &study_;
  const MeshPair &meshes_;
  const TestFunction &function_;
  Options options_;
  Constraint constraint_;
  std::optional<io::MeshFile> source_cells_;
  std::optional<io::MeshFile> target_cells_;
  int dimensions_ = 3;
  int cell_dimension_ = 0;
  Samples input_;
  Samples mapped_;
  Outcome outcome_;
};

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
  if (is_on_cells(*row.function, meshes.source.data)) {
    text += "; cell fields: " + identify_cell_fields(meshes);
  }
  // Runs that earlier releases have stored for such meshes were judged by their virtual work.
  if (options["constraint"] == "conservative" && meshes.target.data.cells.dimension() > 0) {
    text += "; loads: by shape functions";
  }
  return text;
}

Outcome perform(const Study &study, const MeshPair &meshes, const Row &row)
{
  return Run(study, meshes, row).perform();
}

} // namespace rbfmap::study
