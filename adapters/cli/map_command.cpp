#include "commands.hpp"
#include "field_choice.hpp"
#include "io/cell_centres.hpp"
#include "io/files.hpp"
#include "io/formats.hpp"
#include "io/matrix_market.hpp"
#include "map_report.hpp"
#include "mapping_input.hpp"

#include <rbfmap/mapping.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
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

/// Whether VTK marks any point or cell as a copy of one in another piece.
bool has_ghosts(const io::MeshData &mesh)
{
  for (const auto *fields : {&mesh.point_fields, &mesh.cell_fields}) {
    const io::Field *marks = io::find_field(*fields, "vtkGhostType");
    for (std::size_t i = 0; marks != nullptr && i < marks->size(); ++i) {
      if (marks->as_double(i) != 0) {
        return true;
      }
    }
  }
  return false;
}

/// Maps the fields of one call, and keeps what the further outputs need.
class Run
{
public:
  Run(const MapArguments &arguments, const Options &options) : arguments_(arguments), options_(options) {}

  void map_points(const MeshFile &source, const std::vector<std::string> &names, MeshFile &target)
  {
    const FieldBundle fields(source, names);
    Mapping mapping = set_up(source, target, options_);
    if (fields.field_count() > 0) {
      fields.unpack(mapping.map(fields.values(), fields.components()), target.data);
    }
    if (!arguments_.matrix_factors.empty()) {
      MatrixFactors factors = mapping.matrix_factors();
      matrices[1] = std::move(factors.left);
      matrices[2] = std::move(factors.right);
    }
    if (arguments_.matrix) {
      matrices[0] = mapping.matrix();
    }
    MapReport &result = reports.emplace_back(MapReport{mapping.report(), fields.field_count()});
    if (options_.constraint == Constraint::Conservative && source.data.pieces > 1) {
      result.report.warnings.push_back(
          fmt::format("{} has {} pieces, and a point that several of them hold is summed once for each. "
                      "If each holds the point's whole value, merge them first (in ParaView: Clean to Grid).",
                      source.path, source.data.pieces));
    }
    if (arguments_.report) {
      estimate_errors(mapping, fields, result);
    }
  }

  /// From the centres of the source's cells to those of the target's, or else to its points.
  void map_cells(const MeshFile &source, const std::vector<std::string> &names, MeshFile &target, bool to_cells)
  {
    if (!to_cells) {
      map_points(centres_of(source), names, target);
      return;
    }
    MeshFile centres = centres_of(target);
    map_points(centres_of(source), names, centres);
    target.data.cell_fields = std::move(centres.data.point_fields);
  }

  std::vector<MapReport> reports;
  std::array<SparseMatrix, 3> matrices; ///< the sparse one, then its factors

private:
  static MeshFile centres_of(const MeshFile &file)
  {
    return {file.path + " (cell centres)", io::cell_centres(file.data, file.path)};
  }

  const MapArguments &arguments_;
  const Options &options_;
};

void check_cell_fields(const FieldChoice &choice, bool to_cells, const MapArguments &arguments, const Options &options)
{
  if (options.constraint != Constraint::Consistent && options.constraint != Constraint::Conservative) {
    throw Error(
        ErrorCode::InvalidInput,
        fmt::format("{} integrates point fields, but \"{}\" is a cell field. Use another constraint, or convert "
                    "the field (in ParaView: Cell Data to Point Data).",
                    to_string(options.constraint), choice.on_cells.front()));
  }
  if (arguments.matrix && !choice.on_points.empty()) {
    throw UsageError("--matrix writes one matrix, but point and cell fields have one each. Map them in two runs.");
  }
  const auto twice = std::find_first_of(choice.on_cells.begin(), choice.on_cells.end(), choice.on_points.begin(),
                                        choice.on_points.end());
  if (!to_cells && twice != choice.on_cells.end()) {
    throw UsageError(fmt::format(
        "the point field and the cell field \"{}\" would both go to the target's points. Map them in two runs.",
        *twice));
  }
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
  std::deque<io::OutputFile> matrix_files;
  if (arguments.matrix) {
    claim_path("matrix", *arguments.matrix, taken);
    matrix_files.emplace_back(*arguments.matrix);
  }
  for (const std::string &path : arguments.matrix_factors) {
    claim_path("matrix-factors", path, taken);
    matrix_files.emplace_back(path);
  }
  const io::Format &format = io::output_format_of(arguments.output);
  io::OutputFile output_file(arguments.output);

  const MeshFile source = read_mesh_file(arguments.source);
  MeshFile target = read_mesh_file(arguments.target);
  const FieldChoice choice = choose_fields(source, arguments.fields);
  const bool to_cells = format.holds_cells && target.data.cells.size() > 0;
  if (!choice.on_cells.empty()) {
    check_cell_fields(choice, to_cells, arguments, options);
    if (!to_cells && target.data.cells.size() > 0) {
      warn(fmt::format("{} cannot hold cells, so the cell fields are mapped to the points of {}. Write a .vtu file to "
                       "map them to its cells.",
                       arguments.output, target.path));
    }
  } else if (choice.on_points.empty()) {
    warn(fmt::format("{} has no point fields, so the output is only the target mesh.{}", source.path,
                     source.data.cell_fields.empty()
                         ? ""
                         : " Name its cell fields with --field: " + list_names(source.data.cell_fields) + "."));
  }
  if (!format.holds_cells && !target.data.cell_fields.empty()) {
    warn(fmt::format("{} cannot hold the cell fields of {}. Write a .vtu file to keep them.", arguments.output,
                     target.path));
  }
  for (const MeshFile *file : {&source, static_cast<const MeshFile *>(&target)}) {
    if (options.constraint != Constraint::Consistent && has_ghosts(file->data)) {
      warn(fmt::format("{} has ghost points or cells, which count in sums and integrals like any other. Remove them "
                       "first (in ParaView: Remove Ghost Information).",
                       file->path));
    }
  }

  Run run(arguments, options);
  if (!choice.on_points.empty() || choice.on_cells.empty()) {
    run.map_points(source, choice.on_points, target);
  }
  if (!choice.on_cells.empty()) {
    run.map_cells(source, choice.on_cells, target, to_cells);
  }

  // Nothing is replaced until all files are complete.
  output_file.write([&](std::ostream &stream) { format.write(target.data, stream); });
  for (std::size_t i = 0; i < matrix_files.size(); ++i) {
    matrix_files[i].write([&](std::ostream &stream) { io::write_matrix_market(run.matrices.at(i), stream); });
  }
  if (report_file) {
    report_file->write([&](std::ostream &stream) { stream << to_json(run.reports); });
    report_file->commit();
  }
  for (io::OutputFile &file : matrix_files) {
    file.commit();
  }
  output_file.commit();
  for (const MapReport &result : run.reports) {
    print_summary(result.report, result.field_count, arguments.output);
  }
}

} // namespace rbfmap::cli
