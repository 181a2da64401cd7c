#include "cli/map_fields.hpp"

#include "files/load_cards.hpp"

#include <fmt/format.h>

#include <cmath>

namespace rbfmap::cli
{
namespace
{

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

void add_motion(io::FieldChoice &choice, const io::MeshFile &source, const std::string &name, const Options &options)
{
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
}

void explain_choice(const io::FieldChoice &choice, const io::MeshFile &source, const io::MeshFile &target,
                    bool to_cells, const MapArguments &arguments, Console &console)
{
  for (const io::TextColumn &column : source.data.text_columns) {
    if (arguments.fields.empty() && arguments.field_mappings.empty()) {
      console.warn(fmt::format("{}: {}", source.path, column.warning));
    }
  }
  if (!choice.skipped.empty()) {
    console.say(fmt::format("not mapped, since they belong to a mesh: \"{}\". --field maps them all the same.",
                            fmt::join(choice.skipped, "\", \"")));
  }
  if (!choice.on_cells.empty() && !to_cells && target.data.cells.size() > 0 && !io::takes_cards(arguments.output)) {
    console.warn(
        fmt::format("{} cannot hold cells, so the cell fields are mapped to the points of {}. Write a .vtu file to "
                    "map them to its cells.",
                    arguments.output, target.path));
  }
  if (choice.on_cells.empty() && choice.on_points.empty()) {
    console.warn(
        fmt::format("{} has no point fields and no cell fields, so the output is only the target mesh.", source.path));
  }
}

} // namespace

io::FieldChoice choose_fields(const io::MeshFile &source, const io::MeshFile &target, const FieldGroup &group,
                              bool to_cells, const MapArguments &arguments, Console &console)
{
  io::FieldChoice choice = io::choose_fields(source, target, group.fields);
  if (group.moves) {
    add_motion(choice, source, *arguments.move, group.options);
  }
  if (!choice.on_cells.empty()) {
    check_cell_fields(choice, to_cells, arguments);
  }
  explain_choice(choice, source, target, to_cells || io::gives_loads(group.options.constraint), arguments, console);
  return choice;
}

} // namespace rbfmap::cli
