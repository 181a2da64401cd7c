#include "precice/case/plan.hpp"

#include <rbfmap/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace rbfmap::coupling
{
namespace
{

bool has_on_mesh(const io::XmlElement &parent, std::string_view tag, const std::string &mesh)
{
  return std::ranges::any_of(children_of(parent, tag),
                             [&](const auto *child) { return value_of(*child, "mesh") == mesh; });
}

bool is_watched(const io::XmlElement &root, const std::string &mesh)
{
  return std::ranges::any_of(children_of(root, "participant"), [&](const auto *participant) {
    return has_on_mesh(*participant, "watch-point", mesh) || has_on_mesh(*participant, "watch-integral", mesh);
  });
}

bool is_passed_on(const io::XmlElement &root, const Takeover &takeover)
{
  for (const io::XmlElement *scheme : children_of(root, "coupling-scheme:")) {
    for (const io::XmlElement *exchange : children_of(*scheme, "exchange")) {
      if (value_of(*exchange, "mesh") == takeover.own_mesh && value_of(*exchange, "from") == takeover.participant &&
          std::ranges::count(takeover.data, value_of(*exchange, "data")) > 0) {
        return true;
      }
    }
  }
  return false;
}

/// Whether an action on the solver's mesh names some of the mapped data.
bool is_acted_on(const Takeover &takeover)
{
  for (const io::XmlElement *action : children_of(*takeover.mapping->participant, "action:")) {
    for (const io::XmlElement &child : action->children) {
      if (value_of(*action, "mesh") == takeover.own_mesh &&
          std::ranges::count(takeover.data, value_of(child, "name")) > 0) {
        return true;
      }
    }
  }
  return false;
}

/// Fills in a takeover, and returns why there can be none, if so.
std::string examine(const io::XmlElement &root, Takeover &takeover)
{
  const io::XmlElement &element = *takeover.mapping->element;
  const io::XmlElement &participant = *takeover.mapping->participant;
  takeover.participant = value_of(participant, "name");
  takeover.is_read = value_of(element, "direction") == "read";
  takeover.own_mesh = value_of(element, takeover.is_read ? "to" : "from");
  takeover.received_mesh = value_of(element, takeover.is_read ? "from" : "to");
  takeover.is_shown =
      !children_of(participant, "export:").empty() || has_on_mesh(participant, "watch-point", takeover.own_mesh);
  if (!element.name.starts_with("mapping:rbf") || takeover.mapping->name.empty()) {
    return fmt::format("it is {}", element.name.substr(element.name.find(':') + 1));
  }
  if (takeover.own_mesh.empty()) {
    return "it is just in time";
  }
  if (is_on(root, "allow-remeshing")) {
    return "the case allows remeshing";
  }
  Options options;
  options.set("constraint", value_of(element, "constraint"));
  takeover.constraint = options.constraint;

  const io::XmlElement *received = find_named(participant, "receive-mesh", takeover.received_mesh);
  const io::XmlElement *mesh = find_named(root, "mesh", takeover.received_mesh);
  takeover.provider = received != nullptr ? value_of(*received, "from") : "";
  for (const io::XmlElement *m2n : children_of(root, "m2n:")) {
    if (std::minmax({value_of(*m2n, "acceptor"), value_of(*m2n, "connector")}) ==
        std::minmax({takeover.participant, takeover.provider})) {
      const std::string folder = value_of(*m2n, "exchange-directory");
      takeover.folder = folder.empty() ? "." : folder;
    }
  }
  for (const io::XmlElement *use : children_of(participant, takeover.is_read ? "read-data" : "write-data")) {
    if (const std::string data = value_of(*use, "name"); mesh != nullptr &&
                                                         value_of(*use, "mesh") == takeover.own_mesh &&
                                                         find_named(*mesh, "use-data", data) != nullptr) {
      takeover.data.push_back(data);
    }
  }
  if (takeover.folder.empty() || takeover.data.empty() ||
      find_named(participant, "provide-mesh", takeover.own_mesh) == nullptr) {
    return "its meshes, its data or its m2n are not configured";
  }
  if (takeover.is_read && (is_passed_on(root, takeover) || is_acted_on(takeover) ||
                           has_on_mesh(participant, "watch-integral", takeover.own_mesh))) {
    return "an exchange, an action or a watch integral needs its result within preCICE";
  }
  if (takeover.needs_cells() && (is_watched(root, takeover.own_mesh) || is_watched(root, takeover.received_mesh))) {
    return "a watch point or integral needs the cells that preCICE keeps for it";
  }
  return {};
}

} // namespace

Plan::Plan(const std::string &path) : configuration(path)
{
  for (const ConfiguredMapping &mapping : configuration.mappings()) {
    Takeover takeover{};
    takeover.mapping = &mapping;
    if (std::string reason = examine(configuration.root(), takeover); !reason.empty()) {
      kept.push_back({&mapping, std::move(reason)});
    } else {
      takeover.twin =
          fmt::format("rbfmap-{}-{}", takeovers.size() + 1, plain_name(takeover.received_mesh).substr(0, 100));
      takeovers.push_back(std::move(takeover));
    }
  }
}

Options Plan::options_of(const Takeover &takeover, const std::optional<std::string> &yaml,
                         std::vector<std::string> &losses) const
{
  std::optional<Options> replaced;
  std::vector<std::string> names;
  for (const ConfiguredMapping &mapping : configuration.mappings()) {
    mapping.name.empty() ? void() : names.push_back(mapping.name);
  }
  for (const auto &[name, options] : yaml ? read_configuration(*yaml) : std::vector<NamedOptions>()) {
    if (!name.empty() && std::ranges::count(names, name) == 0) {
      throw Error(
          ErrorCode::InvalidOption,
          fmt::format("{} has the mapping \"{}\", which preCICE's configuration has not. Use one of these names: {}.",
                      *yaml, name, fmt::join(names, ", ")));
    }
    replaced = name.empty() || name == takeover.mapping->name ? options : replaced;
  }
  if (!replaced) {
    Options options;
    for (const auto &[key, value] : takeover.mapping->imported.settings) {
      options.set(key, value);
    }
    losses = takeover.mapping->imported.losses;
    return options;
  }
  if (replaced->constraint != Constraint::Consistent && replaced->constraint != takeover.constraint) {
    throw Error(ErrorCode::InvalidOption,
                fmt::format("{} makes {} {}, but it is {} in preCICE's configuration. Remove constraint from the YAML.",
                            *yaml, takeover.mapping->name, to_string(replaced->constraint),
                            to_string(takeover.constraint)));
  }
  if (replaced->two_sided || replaced->offsets == Offsets::RigidWithRotations) {
    throw Error(
        ErrorCode::InvalidOption,
        fmt::format("{} sets two-sided or rigid-with-rotations, which take cells or components that preCICE does "
                    "not pass on. Remove that key.",
                    *yaml));
  }
  replaced->constraint = takeover.constraint;
  replaced->validate();
  return *replaced;
}

std::string describe(const ConfiguredMapping &mapping)
{
  return fmt::format("{} to {}", mapping.element->attribute("from").value_or("points"),
                     mapping.element->attribute("to").value_or("points"));
}

} // namespace rbfmap::coupling
