#include "commands.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/matrix_market.hpp"
#include "mapping_input.hpp"

#include <rbfmap/mapping.hpp>

#include <fmt/core.h>

#include <filesystem>
#include <ostream>

namespace rbfmap::cli
{
namespace
{

void warn(const std::string &message)
{
  fmt::print(stderr, "rbfmap: warning: {}\n", message);
}

/// Empty if the path cannot be resolved; opening it then says why.
std::filesystem::path resolve(const std::string &path)
{
  std::error_code error;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
}

/// Refuses a further output that is one of the files taken so far, and takes it.
void claim_path(const std::string &what, const std::string &path, std::vector<std::string> &taken)
{
  const std::filesystem::path resolved = resolve(path);
  for (const std::string &other : taken) {
    if (!resolved.empty() && resolved == resolve(other)) {
      throw UsageError(fmt::format("--{0} would overwrite {1}. Give the {0} a file of its own.", what, other));
    }
  }
  taken.push_back(path);
}

Options read_options(const MapArguments &arguments)
{
  Options overrides; // read first, so that a wrong call is reported as one whatever the configuration holds
  if (arguments.executor) {
    try {
      overrides.set("executor", *arguments.executor);
    } catch (const Error &error) {
      throw UsageError(fmt::format("--executor: {}", error.what()));
    }
  }
  Options options = arguments.config ? Options::from_file(*arguments.config, arguments.mapping) : Options{};
  if (arguments.executor) {
    options.executor = overrides.executor;
  }
  return options;
}

MeshFile read_mesh_file(const std::string &path)
{
  MeshFile file{path, io::read_mesh(path)};
  for (const std::string &warning : file.data.warnings) {
    warn(fmt::format("{}: {}", path, warning));
  }
  return file;
}

Mapping set_up(const MeshFile &source, const MeshFile &target, const Options &options)
{
  const int dimensions = choose_dimensions(source, target, options);
  const Geometry from(source, dimensions, options.constraint);
  const Geometry to(target, dimensions, options.constraint);
  return {from.view(), to.view(), options};
}

void print_summary(const Report &report, std::size_t field_count, const std::string &output)
{
  for (const std::string &warning : report.warnings) {
    warn(warning);
  }
  fmt::print(stderr,
             "rbfmap: mapped {} field{} from {} to {} vertices ({}, {}, {}; set-up {:.3f} s, map {:.3f} s): {}\n",
             field_count, field_count == 1 ? "" : "s", report.source_vertices, report.target_vertices,
             to_string(report.method), to_string(report.constraint), to_string(report.executor), report.setup_seconds,
             report.map_seconds, output);
}

} // namespace

void run_map(const MapArguments &arguments)
{
  const Options options = read_options(arguments);
  std::vector<std::string> taken{arguments.source, arguments.target, arguments.output, arguments.config.value_or("")};
  std::optional<io::OutputFile> report_file;
  if (arguments.report) {
    claim_path("report", *arguments.report, taken);
    report_file.emplace(*arguments.report);
  }
  std::optional<io::OutputFile> matrix_file;
  if (arguments.matrix) {
    claim_path("matrix", *arguments.matrix, taken);
    matrix_file.emplace(*arguments.matrix);
  }
  const io::Format &format = io::format_of(arguments.output);
  io::OutputFile output_file(arguments.output);

  const MeshFile source = read_mesh_file(arguments.source);
  MeshFile target = read_mesh_file(arguments.target);
  const FieldBundle fields(source, arguments.fields);
  if (fields.field_count() == 0) {
    warn(fmt::format("{} has no point fields, so the output is only the target mesh.", source.path));
  }
  if (!format.holds_cells && !target.data.cell_fields.empty()) {
    warn(fmt::format("{} cannot hold the cell fields of {}. Write a .vtk file to keep them.", arguments.output,
                     target.path));
  }

  Mapping mapping = set_up(source, target, options);
  if (fields.field_count() > 0) {
    fields.unpack(mapping.map(fields.values(), fields.components()), target.data);
  }

  // Nothing is replaced until all files are complete.
  output_file.write([&](std::ostream &stream) { format.write(target.data, stream); });
  if (matrix_file) {
    const SparseMatrix matrix = mapping.matrix();
    matrix_file->write([&](std::ostream &stream) { io::write_matrix_market(matrix, stream); });
  }
  if (report_file) {
    const std::string json = mapping.report().to_json();
    report_file->write([&](std::ostream &stream) { stream << json << (json.ends_with('\n') ? "" : "\n"); });
    report_file->commit();
  }
  if (matrix_file) {
    matrix_file->commit();
  }
  output_file.commit();
  print_summary(mapping.report(), fields.field_count(), arguments.output);
}

} // namespace rbfmap::cli
