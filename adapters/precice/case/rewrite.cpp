#include "precice/case/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace rbfmap::coupling
{
namespace
{

using Element = io::XmlElement;

Element make(std::string name, Attributes attributes, std::vector<Element> children = {})
{
  return {std::move(name), std::move(attributes), {}, 0, std::move(children), {}};
}

std::string print(const Element &element)
{
  std::string text = "<" + element.name;
  for (const auto &[key, value] : element.attributes) {
    text += fmt::format(" {}=\"{}\"", key, io::escape_xml(value));
  }
  text += ">\n";
  for (const Element &child : element.children) {
    text += child.name.empty() ? "" : print(child);
  }
  return text + "</" + element.name + ">\n";
}

Element copying(bool is_read, const std::string &from, const std::string &to, Constraint constraint)
{
  return make("mapping:nearest-neighbor",
              {{"direction", is_read ? "read" : "write"},
               {"from", from},
               {"to", to},
               {"constraint", constraint == Constraint::Conservative ? "conservative" : "consistent"}});
}

void set_attribute(Element &element, const std::string &key, const std::string &value)
{
  std::erase_if(element.attributes, [&](const auto &attribute) { return attribute.first == key; });
  element.attributes.emplace_back(key, value);
}

void take_over(const Takeover &takeover, Element &participant)
{
  const Element &mapping = *takeover.mapping->element;
  participant.children[&mapping - takeover.mapping->participant->children.data()] =
      takeover.is_read ? copying(true, takeover.received_mesh, takeover.twin, takeover.constraint)
                       : copying(false, takeover.twin, takeover.received_mesh, takeover.constraint);
  // Exports and watch points need a place for what is read. They get the nearest values, until rbfmap amends them.
  if (takeover.is_read && takeover.is_shown) {
    participant.children.push_back(copying(true, takeover.received_mesh, takeover.own_mesh, takeover.constraint));
  }
  for (Element &use : participant.children) {
    if (takeover.is_read && !takeover.is_shown && use.name == "read-data" &&
        value_of(use, "mesh") == takeover.own_mesh && std::ranges::count(takeover.data, value_of(use, "name")) > 0) {
      use.name.clear(); // erasing it would move the mappings that follow
    }
    // preCICE ignores the filter of a mesh that has an RBF mapping. Two-level initialization would refuse one of them.
    if (use.name == "receive-mesh" && value_of(use, "name") == takeover.received_mesh &&
        value_of(use, "geometric-filter") == "on-primary-rank") {
      set_attribute(use, "geometric-filter", "on-secondary-ranks");
    }
  }
  participant.children.push_back(make("provide-mesh", {{"name", takeover.twin}}));
  for (const std::string &data : takeover.data) {
    participant.children.push_back(
        make(takeover.is_read ? "read-data" : "write-data", {{"name", data}, {"mesh", takeover.twin}}));
  }
}

} // namespace

std::string rewrite(const Plan &plan)
{
  const Element &original = plan.configuration.root();
  Element root = original;
  for (const Takeover &takeover : plan.takeovers) {
    take_over(takeover, root.children[takeover.mapping->participant - original.children.data()]);
  }
  // preCICE reads the file once, from the top. A twin follows all that its original needs.
  for (const Takeover &takeover : plan.takeovers) {
    const auto place = std::ranges::find_if(root.children, [&](const Element &child) {
      return child.name == "mesh" && value_of(child, "name") == takeover.received_mesh;
    });
    Element twin = make("mesh", {{"name", takeover.twin}, {"dimensions", value_of(*place, "dimensions")}});
    for (const std::string &data : takeover.data) {
      twin.children.push_back(make("use-data", {{"name", data}}));
    }
    root.children.insert(place + 1, std::move(twin));
  }
  return print(root);
}

std::string greeting_mesh(const std::string &participant)
{
  return "rbfmap-" + participant;
}

std::string write_greeting(const Plan &plan)
{
  const Element &original = plan.configuration.root();
  const std::vector<const Element *> connections = children_of(original, "m2n:");
  const auto data_of = [](std::size_t k) { return fmt::format("Greeting{}", k); };
  Element root = make("precice-configuration", {{"wait-in-finalize", "true"}},
                      {make("log", {{"enabled", "false"}}), make("profiling", {{"mode", "off"}})});
  std::vector<Element> meshes;
  std::vector<Element> participants;
  for (std::size_t k = 0; k < connections.size(); ++k) {
    root.children.push_back(make("data:scalar", {{"name", data_of(k)}}));
  }
  for (const Element *source : children_of(original, "participant")) {
    const std::string name = value_of(*source, "name");
    const std::string own = greeting_mesh(name);
    Element &mesh = meshes.emplace_back(make("mesh", {{"name", own}, {"dimensions", "2"}}));
    Element &participant =
        participants.emplace_back(make("participant", {{"name", name}}, {make("provide-mesh", {{"name", own}})}));
    for (const Element *ranks : children_of(*source, "intra-comm:")) {
      participant.children.push_back(*ranks);
    }
    for (std::size_t k = 0; k < connections.size(); ++k) {
      const std::string acceptor = value_of(*connections[k], "acceptor");
      const bool connects = value_of(*connections[k], "connector") == name;
      if (connects || acceptor == name) {
        mesh.children.push_back(make("use-data", {{"name", data_of(k)}}));
        participant.children.push_back(
            make(connects ? "read-data" : "write-data", {{"name", data_of(k)}, {"mesh", own}}));
      }
      if (connects) {
        participant.children.push_back(make("receive-mesh", {{"name", greeting_mesh(acceptor)}, {"from", acceptor}}));
        participant.children.push_back(copying(true, greeting_mesh(acceptor), own, Constraint::Consistent));
      }
    }
  }
  root.children.insert(root.children.end(), meshes.begin(), meshes.end());
  root.children.insert(root.children.end(), participants.begin(), participants.end());
  for (const Element *connection : connections) {
    // Only the first ranks connect. With two levels, preCICE could not send a mesh to several partners.
    Element &m2n = root.children.emplace_back(*connection);
    set_attribute(m2n, "enforce-gather-scatter", "true");
    set_attribute(m2n, "use-two-level-initialization", "false");
  }
  for (std::size_t k = 0; k < connections.size(); ++k) {
    const std::string from = value_of(*connections[k], "acceptor");
    const std::string to = value_of(*connections[k], "connector");
    root.children.push_back(
        make("coupling-scheme:parallel-explicit", {},
             {make("participants", {{"first", from}, {"second", to}}), make("max-time", {{"value", "1"}}),
              make("time-window-size", {{"value", "1"}}),
              make("exchange", {{"data", data_of(k)}, {"mesh", greeting_mesh(from)}, {"from", from}, {"to", to}})}));
  }
  // preCICE compares the bytes, so participants with different cases stop here.
  std::string real = rewrite(plan);
  std::ranges::replace(real, '-', '_'); // a comment may not have two in a row
  return print(root) + "<!-- " + real + " -->\n";
}

} // namespace rbfmap::coupling
