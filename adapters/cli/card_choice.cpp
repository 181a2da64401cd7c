#include "cli/map_output.hpp"

#include "files/field_choice.hpp"
#include "files/text.hpp"

#include <fmt/format.h>

namespace rbfmap::cli
{

io::LoadCards choose_cards(const io::MeshData &target, const std::vector<MapReport> &reports,
                           const MapArguments &arguments, Console &console)
{
  io::LoadCards cards{.load_set = arguments.load_set};
  for (const MapReport &result : reports) {
    const Constraint constraint = result.report.constraint;
    const bool is_load = io::gives_loads(constraint) || constraint == Constraint::Conservative;
    for (const std::string &name : result.fields) {
      const bool is_scalar = io::find_field(target.point_fields, name)->components == 1;
      if (!is_load && (!is_scalar || constraint != Constraint::Consistent)) {
        throw UsageError(
            fmt::format("no card takes the field \"{}\" with the constraint {}. Map forces as conservative, "
                        "and a traction or heat flux as nodal-loads; --field picks fields.",
                        name, to_string(constraint)));
      }
      io::Names &forces = result.has_plane_moments ? cards.plane_loads : cards.forces;
      (!is_load ? cards.temperatures : is_scalar ? cards.fluxes : forces).push_back(name);
      if (is_scalar && (io::lower_case(name) == "p" || io::lower_case(name).find("pressure") != std::string::npos)) {
        console.warn(fmt::format("\"{}\" is written as {}. If it is a pressure, add --constraint pressure-loads.", name,
                                 is_load ? "a flow of heat" : "a temperature"));
      }
    }
  }
  const std::size_t count =
      cards.forces.size() + cards.plane_loads.size() + cards.fluxes.size() + cards.temperatures.size();
  if (count == 0 || cards.temperatures.size() > 1 ||
      (count > 1 && arguments.fields.empty() && arguments.field_mappings.empty())) {
    throw UsageError(
        "load cards take one temperature, and the forces and fluxes that are named. Pick them with --field; "
        "\"rbfmap info\" lists the source's fields.");
  }
  for (const auto &[kind, names] :
       {std::pair("forces", &cards.forces), std::pair("forces and moments", &cards.plane_loads),
        std::pair("flows of heat", &cards.fluxes), std::pair("temperatures", &cards.temperatures)}) {
    if (!names->empty()) {
      console.say(fmt::format("the cards' {} are \"{}\".", kind, fmt::join(*names, "\" + \"")));
    }
  }
  return cards;
}

} // namespace rbfmap::cli
