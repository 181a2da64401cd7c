#include "cli/commands.hpp"
#include "cli/map_run.hpp"
#include "files/field_choice.hpp"
#include "files/files.hpp"
#include "files/formats.hpp"
#include "files/mapping_input.hpp"
#include "files/matrix_market.hpp"
#include "files/text.hpp"

#include <rbfmap/mapping.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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
  return io::resolve(path, error);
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
  const auto override = [&](Options &options) {
    const auto set = [&](const char *flag, std::string_view key, std::string_view value) {
      try {
        options.set(key, value);
      } catch (const Error &error) {
        throw UsageError(fmt::format("{}: {}", flag, error.what()));
      }
    };
    for (const std::string_view setting : arguments.settings) {
      const std::size_t sign = setting.find('=');
      if (sign == setting.npos) {
        throw UsageError(fmt::format("--set takes KEY=VALUE, such as bounds=local, and \"{}\" has no =.", setting));
      }
      set("--set", setting.substr(0, sign), setting.substr(sign + 1));
    }
    if (arguments.constraint) {
      set("--constraint", "constraint", *arguments.constraint);
    }
    if (arguments.executor) {
      set("--executor", "executor", *arguments.executor);
    }
  };
  Options options;
  override(options); // first, so that a wrong call is reported as one whatever the configuration holds
  if (arguments.config) {
    options = Options::from_file(*arguments.config, arguments.mapping);
    override(options);
  }
  options.validate();
  return options;
}

io::MeshFile read_mesh_file(const std::string &path)
{
  io::MeshFile file{path, io::read_mesh(path)};
  for (const std::string &warning : file.data.warnings) {
    warn(fmt::format("{}: {}", path, warning));
  }
  return file;
}

void check_cell_fields(const io::FieldChoice &choice, bool to_cells, const MapArguments &arguments)
{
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

/// The fields that were asked for, and the one that moves the target.
io::FieldChoice choose_fields(const io::MeshFile &source, const io::MeshFile &target, const MapArguments &arguments,
                              const Options &options)
{
  io::FieldChoice choice = io::choose_fields(source, target, arguments.fields);
  if (!arguments.move) {
    return choice;
  }
  const std::string &name = *arguments.move;
  const io::Field *field = io::find_field(source.data.point_fields, name);
  if (field == nullptr) {
    throw UsageError(fmt::format("--move: {} has no point field \"{}\". Its point fields: {}.", source.path, name,
                                 io::list_names(source.data.point_fields)));
  }
  if (field->components < 2 || (field->components > 3 && options.offsets != Offsets::RigidWithRotations)) {
    throw UsageError(
        fmt::format("--move takes a displacement of 2 or 3 components, and \"{}\" has {}. Name another field.", name,
                    field->components));
  }
  if (options.constraint != Constraint::Consistent || std::isnan(options.fill_value)) {
    throw UsageError(
        "--move needs a displacement at every point. Use the consistent constraint, without a fill-value of nan.");
  }
  if (std::ranges::count(choice.on_points, name) == 0) {
    choice.on_points.push_back(name);
  }
  return choice;
}

/// Says what is not mapped, or not as might be expected.
void explain_choice(const io::FieldChoice &choice, const io::MeshFile &source, const io::MeshFile &target,
                    bool to_cells, const MapArguments &arguments)
{
  for (const io::TextColumn &column : source.data.text_columns) {
    if (arguments.fields.empty()) {
      warn(fmt::format("{}: {}", source.path, column.warning));
    }
  }
  if (!choice.skipped.empty()) {
    fmt::print(stderr, "rbfmap: not mapped, since they belong to a mesh: \"{}\". --field maps them all the same.\n",
               fmt::join(choice.skipped, "\", \""));
  }
  if (!choice.on_cells.empty() && !to_cells && target.data.cells.size() > 0) {
    warn(fmt::format("{} cannot hold cells, so the cell fields are mapped to the points of {}. Write a .vtu file to "
                     "map them to its cells.",
                     arguments.output, target.path));
  }
  if (choice.on_cells.empty() && choice.on_points.empty()) {
    warn(fmt::format("{} has no point fields, so the output is only the target mesh.{}", source.path,
                     source.data.cell_fields.empty()
                         ? ""
                         : " Name its cell fields with --field: " + io::list_names(source.data.cell_fields) + "."));
  }
}

/// Keeps a copy of an input that the output replaces, unless that is the target and the output holds all of it.
void keep_inputs(const io::OutputFile &output, const io::MeshFile &source, const io::MeshFile &target,
                 bool holds_target)
{
  std::vector<std::string> inputs = source.data.piece_files;
  inputs.insert(inputs.end(), target.data.piece_files.begin(), target.data.piece_files.end());
  inputs.push_back(source.path);
  if (!holds_target) {
    inputs.push_back(target.path);
  }
  const auto replaced = std::ranges::find_if(inputs, [&](const std::string &path) { return output.replaces(path); });
  if (replaced != inputs.end()) {
    warn(fmt::format("the output replaces {}. The old file is kept as {}.", *replaced, output.keep_old()));
  }
}

void print_summary(const MapReport &result, const std::string &output)
{
  const Report &report = result.report;
  const std::size_t field_count = result.fields.size();
  for (const std::string &warning : report.warnings) {
    warn(warning);
  }
  for (const auto &[field, totals] : result.totals) {
    const auto spell = [](const auto &total) {
      return total ? fmt::format("{:.6g}", fmt::join(*total, " ")) : "unknown";
    };
    fmt::print(stderr, "rbfmap: the total of \"{}\" is {} on the source and {} on the target.\n", field,
               spell(totals.source_total), spell(totals.target_total));
  }
  if (result.quality) {
    fmt::print(stderr, "rbfmap: the worst cell's quality is {:.3f} before the motion and {:.3f} after it.\n",
               result.quality->before, result.quality->after);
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

  io::MeshFile source = read_mesh_file(arguments.source);
  io::MeshFile target = read_mesh_file(arguments.target);
  const io::FieldChoice choice = choose_fields(source, target, arguments, options);
  const bool to_cells = format.holds_cells && target.data.cells.size() > 0 && !io::gives_loads(options.constraint);
  if (!choice.on_cells.empty()) {
    check_cell_fields(choice, to_cells, arguments);
  }
  explain_choice(choice, source, target, to_cells || io::gives_loads(options.constraint), arguments);
  if (!format.holds_cells && !target.data.cell_fields.empty()) {
    warn(fmt::format("{} cannot hold the cell fields of {}. Write a .vtu file to keep them.", arguments.output,
                     target.path));
  }

  MapRun run(arguments, options);
  if (!choice.on_points.empty() || choice.on_cells.empty()) {
    run.map_points(source, choice.on_points, target);
  }
  if (!choice.on_cells.empty()) {
    run.map_cells(source, choice.on_cells, target, to_cells);
  }
  if (arguments.move) {
    run.move(*arguments.move, target);
  }

  const std::vector<std::string> losses = io::losses_in(format, target.data);
  for (const std::string &loss : losses) {
    warn(fmt::format("{}: {}", arguments.output, loss));
  }

  // Nothing is replaced until all files are complete.
  output_file.write([&](std::ostream &stream) { format.write(target.data, stream); });
  for (std::size_t i = 0; i < matrix_files.size(); ++i) {
    matrix_files[i].write([&](std::ostream &stream) { io::write_matrix_market(run.matrices.at(i), stream); });
  }
  if (report_file) {
    report_file->write([&](std::ostream &stream) { stream << to_json(run.reports); });
  }
  keep_inputs(output_file, source, target, losses.empty() && target.data.warnings.empty() && !arguments.move);
  if (report_file) {
    report_file->commit();
  }
  for (io::OutputFile &file : matrix_files) {
    file.commit();
  }
  output_file.commit();
  for (const MapReport &result : run.reports) {
    print_summary(result, arguments.output);
  }
}

} // namespace rbfmap::cli
