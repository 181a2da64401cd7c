#include "precice/case/plan.hpp"

#include <rbfmap/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace rbfmap::coupling
{
namespace
{

bool is_watched(const io::XmlElement &root, const std::string &mesh)
{
  return std::ranges::any_of(children_of(root, "participant"), [&](const auto *participant) {
    return find_child(*participant, "watch-point", {{"mesh", mesh}}) ||
           find_child(*participant, "watch-integral", {{"mesh", mesh}});
  });
}

/// Whether an exchange, an action or a watch integral takes some of the mapped data from the solver's mesh.
bool is_needed_within_precice(const io::XmlElement &root, const Takeover &takeover)
{
  const io::XmlElement &participant = *takeover.mapping->participant;
  const std::string &mesh = takeover.own_mesh;
  bool is_needed = find_child(participant, "watch-integral", {{"mesh", mesh}}) != nullptr;
  for (const std::string &data : takeover.data) {
    for (const io::XmlElement *scheme : children_of(root, "coupling-scheme:")) {
      is_needed |=
          find_child(*scheme, "exchange", {{"mesh", mesh}, {"data", data}, {"from", takeover.participant}}) != nullptr;
    }
    for (const io::XmlElement *action : children_of(participant, "action:", {{"mesh", mesh}})) {
      is_needed |=
          std::ranges::any_of(action->children, [&](const auto &use) { return value_of(use, "name") == data; });
    }
  }
  return is_needed;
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
      find_child(participant, "export:") || find_child(participant, "watch-point", {{"mesh", takeover.own_mesh}});
  takeover.constraint = takeover.mapping->imported.options.constraint;
  if (!element.name.starts_with("mapping:rbf") || takeover.mapping->name.empty()) {
    return "it is " + kind_of(element);
  }
  if (takeover.own_mesh.empty()) {
    return "it is just in time";
  }
  if (is_on(root, "allow-remeshing")) {
    return "the case allows remeshing";
  }

  const io::XmlElement *received = find_child(participant, "receive-mesh", {{"name", takeover.received_mesh}});
  const io::XmlElement *mesh = find_child(root, "mesh", {{"name", takeover.received_mesh}});
  takeover.provider = received != nullptr ? value_of(*received, "from") : "";
  for (const io::XmlElement *m2n : children_of(root, "m2n:")) {
    if (std::minmax({value_of(*m2n, "acceptor"), value_of(*m2n, "connector")}) ==
        std::minmax({takeover.participant, takeover.provider})) {
      const std::string folder = value_of(*m2n, "exchange-directory");
      takeover.folder = folder.empty() ? "." : folder;
    }
  }
  const char *access = takeover.is_read ? "read-data" : "write-data";
  for (const io::XmlElement *use : children_of(participant, access, {{"mesh", takeover.own_mesh}})) {
    const std::string data = value_of(*use, "name");
    if (mesh != nullptr && find_child(*mesh, "use-data", {{"name", data}}) != nullptr) {
      takeover.data.push_back(data);
    }
  }
  if (takeover.folder.empty() || takeover.data.empty() ||
      find_child(participant, "provide-mesh", {{"name", takeover.own_mesh}}) == nullptr) {
    return "its meshes, its data or its m2n are not configured";
  }
  if (takeover.is_read && is_needed_within_precice(root, takeover)) {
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
      kept.emplace_back(&mapping, std::move(reason));
    } else {
      takeover.twin =
          fmt::format("rbfmap-{}-{}", takeovers.size() + 1, plain_name(takeover.received_mesh).substr(0, 100));
      takeovers.push_back(std::move(takeover));
    }
  }
}

ImportedMapping Plan::options_of(const Takeover &takeover) const
{
  const char *yaml = std::getenv(options_variable);
  std::optional<Options> replaced;
  std::vector<std::string> names;
  for (const ConfiguredMapping &mapping : configuration.mappings()) {
    mapping.name.empty() ? void() : names.push_back(mapping.name);
  }
  for (const auto &[name, options] : yaml != nullptr ? read_configuration(yaml) : std::vector<NamedOptions>()) {
    if (!name.empty() && std::ranges::count(names, name) == 0) {
      throw Error(
          ErrorCode::InvalidOption,
          fmt::format("{} has the mapping \"{}\", which preCICE's configuration has not. Use one of these names: {}.",
                      yaml, name, fmt::join(names, ", ")));
    }
    replaced = name.empty() || name == takeover.mapping->name ? options : replaced;
  }
  if (!replaced) {
    return takeover.mapping->imported;
  }
  if (replaced->constraint != Constraint::Consistent && replaced->constraint != takeover.constraint) {
    throw Error(ErrorCode::InvalidOption,
                fmt::format("{} makes {} {}, but it is {} in preCICE's configuration. Remove constraint from the YAML.",
                            yaml, takeover.mapping->name, to_string(replaced->constraint),
                            to_string(takeover.constraint)));
  }
  if (replaced->two_sided || replaced->offsets == Offsets::RigidWithRotations) {
    throw Error(
        ErrorCode::InvalidOption,
        fmt::format("{} sets two-sided or rigid-with-rotations, which take cells or components that preCICE does "
                    "not pass on. Remove that key.",
                    yaml));
  }
  replaced->constraint = takeover.constraint;
  replaced->validate();
  return {{}, {}, *replaced};
}

std::string describe(const ConfiguredMapping &mapping)
{
  return fmt::format("{} to {}", mapping.element->attribute("from").value_or("points"),
                     mapping.element->attribute("to").value_or("points"));
}

} // namespace rbfmap::coupling
