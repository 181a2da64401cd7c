#include "files/meshes/abaqus_model.hpp"
#include "files/meshes/deck_lines.hpp"
#include "files/meshes/readers.hpp"
#include "files/text.hpp"
#include "files/topology.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

namespace rbfmap::io
{
namespace
{

using namespace abaqus;

/// Cuts at the commas outside quotes. Empty entries at the end are dropped.
void split(std::string_view line, std::vector<std::string_view> &entries)
{
  entries.clear();
  bool quoted = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i == line.size() || (line[i] == ',' && !quoted)) {
      entries.push_back(trim(line.substr(start, i - start)));
      start = i + 1;
    } else if (line[i] == '"') {
      quoted = !quoted;
    }
  }
  while (!entries.empty() && entries.back().empty()) {
    entries.pop_back();
  }
}

std::string without(std::string_view text, std::string_view characters)
{
  std::string result(text);
  std::erase_if(result, [&](char character) { return characters.find(character) != std::string_view::npos; });
  return result;
}

/// The name and the keys are in lower case and without spaces, which mean nothing there.
struct Keyword {
  std::string name;
  std::map<std::string, std::string> parameters;

  [[nodiscard]] std::string get(const std::string &key) const
  {
    const auto found = parameters.find(key);
    return found == parameters.end() ? "" : found->second;
  }
};

class AbaqusReader
{
public:
  AbaqusReader(std::string bytes, const std::string &file_name) : lines_(std::move(bytes), file_name) {}

  /// The model ends at the first step, which may include loads that are yet to be written.
  MeshData read()
  {
    while (next_row()) {
    }
    while (keyword_ && keyword_->name != "step") {
      read_block(*std::exchange(keyword_, std::nullopt));
      while (next_row()) {
      }
    }
    if (model_ != &whole_ || whole_.mesh.nodes.empty()) {
      lines_->fail(model_ != &whole_ ? "a *PART or *INSTANCE is not closed. Check that the deck is whole."
                                     : "the deck has no nodes. Give it *NODE, and an *INSTANCE for each *PART.");
    }
    MeshData mesh = whole_.finish(lines_.name());
    files_.erase(lines_.name());
    mesh.piece_files.assign(files_.begin(), files_.end());
    mesh.has_z = has_z_;
    if (is_axisymmetric_) {
      mesh.warnings.emplace_back(
          "axisymmetric elements are taken as plane ones. Values map as usual, but integrals and "
          "loads lack the factor of 2 pi r.");
    }
    return mesh;
  }

private:
  /// Moves to the next line of data. False at the end, and from a keyword on until that has been taken.
  bool next_row()
  {
    while (!keyword_ && lines_.next()) {
      const std::string_view line = trim(lines_->text());
      if (!line.starts_with('*')) {
        split(line, row_);
        if (row_.empty()) {
          continue;
        }
        return true;
      }
      if (line.starts_with("**")) {
        continue;
      }
      Keyword keyword = read_keyword(line);
      const bool has_input = keyword.name == "node" || keyword.name == "element" || keyword.name == "include";
      if (keyword.name == "include" || (has_input && keyword.parameters.contains("input"))) {
        lines_.include(required(keyword, "input"));
      }
      if (keyword.name != "include") {
        keyword_ = std::move(keyword);
      }
    }
    return false;
  }

  /// A comma at the end continues the line, if what follows is a parameter.
  Keyword read_keyword(std::string_view line)
  {
    place_ = *lines_;
    std::string text(line.substr(1));
    for (Lines ahead = *lines_; text.ends_with(',') && ahead.next(); *lines_ = ahead) {
      const std::string_view more = trim(ahead.text());
      if (more.starts_with('*') || (more.find('=') == more.npos && lower_case(more) != "generate")) {
        break;
      }
      text += more;
    }
    std::vector<std::string_view> entries;
    split(text, entries);
    Keyword keyword;
    for (const std::string_view entry : entries) {
      const std::size_t sign = std::min(entry.find('='), entry.size());
      std::string key = lower_case(without(entry.substr(0, sign), " \t"));
      if (keyword.name.empty()) {
        keyword.name = std::move(key);
      } else {
        keyword.parameters[key] = without(trim(entry.substr(std::min(sign + 1, entry.size()))), "\"");
      }
    }
    return keyword;
  }

  std::string required(const Keyword &keyword, const std::string &key) const
  {
    if (keyword.get(key).empty()) {
      place_.fail(fmt::format("*{} needs the parameter {}. Add it.", keyword.name, key));
    }
    return keyword.get(key);
  }

  void read_block(const Keyword &keyword)
  {
    const std::string &name = keyword.name;
    if (name == "node") {
      read_nodes(keyword);
    } else if (name == "element") {
      read_elements(keyword);
    } else if (name == "nset" || name == "elset") {
      read_set(keyword, name == "nset" ? &Group::nodes : &Group::elements);
    } else if (name == "surface") {
      read_surface(keyword);
    } else if (name == "transform") {
      const std::vector<std::int64_t> &nodes = model_->group(required(keyword, "nset")).nodes;
      spend(nodes.size());
      std::ranges::copy(nodes, std::back_inserter(model_->turned));
    } else if (name == "part") {
      model_ = &parts_[lower_case(required(keyword, "name"))];
    } else if (name == "instance") {
      start_instance(keyword);
    } else if (name == "endpart" || name == "endinstance") {
      if (model_ == &instance_) {
        whole_.place(instance_, instance_name_, placement_);
        instance_numbers_[lower_case(instance_name_)] = std::ssize(whole_.instances);
      }
      model_ = &whole_;
    } else if (name == "ngen" || name == "nfill" || name == "ncopy" || name == "nmap" || name == "elgen" ||
               name == "elcopy" || name == "import" || name == "symmetricmodelgeneration" ||
               (name == "system" && next_row())) {
      refuse("*" + upper_case(name));
    } else if (name.find(';') != name.npos) {
      place_.fail("the keyword's parameters must be separated by commas. Correct the line.");
    }
  }

  [[noreturn]] void refuse(const std::string &what) const
  {
    place_.fail(fmt::format("{} is not supported. Write a flat deck, with every node in global coordinates and every "
                            "element listed; a preprocessor does that when it exports one.",
                            what));
  }

  void spend(std::size_t entries)
  {
    generated_ += entries;
    if (generated_ > most_generated) {
      lines_->fail(
          fmt::format("the deck's ranges, nested sets and instances come to more than {} entries, which is the "
                      "limit. Export only the part to map.",
                      most_generated));
    }
  }

  std::int64_t label(std::string_view entry)
  {
    const auto number = parse_number<std::int32_t>(entry);
    if (number.value_or(-1) < 0) {
      lines_->fail(fmt::format("{} is no label. Give whole numbers up to 2147483647, with commas between them.",
                               excerpt(entry)));
    }
    return *number;
  }

  /// A number that is left out is 0.
  double real(std::size_t column)
  {
    const auto number = column >= row_.size() || row_[column].empty() ? 0 : parse_fortran(row_[column]);
    if (!number) {
      lines_->fail(
          fmt::format("{} is no number. Give plain numbers, with commas between them.", excerpt(row_[column])));
    }
    return *number;
  }

  Vector vector(std::size_t column) { return {real(column), real(column + 1), real(column + 2)}; }

  void read_nodes(const Keyword &keyword)
  {
    if (const std::string system = lower_case(keyword.get("system")); !system.empty() && system != "r") {
      refuse("*node with system=" + system);
    }
    Group *set = keyword.get("nset").empty() ? nullptr : &model_->group(keyword.get("nset"));
    files_.insert(lines_.present_file());
    while (next_row()) {
      // Three more numbers are a shell's normal. Decimal commas would also make more.
      const Vector normal = vector(4);
      if (row_.size() > 7 || (dot(normal, normal) != 0 && std::abs(dot(normal, normal) - 1) > 0.01)) {
        lines_->fail(
            "the node has more than a label, three coordinates and a unit normal. Write decimals with a point.");
      }
      model_->mesh.add_node(label(row_[0]), vector(1));
      has_z_ = has_z_ || row_.size() > 3;
      if (set != nullptr) {
        set->nodes.push_back(model_->mesh.nodes.back());
      }
    }
  }

  void read_elements(const Keyword &keyword)
  {
    const std::string name = required(keyword, "type");
    const auto element = element_named(lower_case(name));
    if (!element) {
      place_.fail(fmt::format("the element type {} is not supported. Leave these elements out of a copy of the deck.",
                              excerpt(name)));
    }
    is_axisymmetric_ = is_axisymmetric_ || element->is_axisymmetric;
    Group *set = keyword.get("elset").empty() ? nullptr : &model_->group(keyword.get("elset"));
    files_.insert(lines_.present_file());
    const std::size_t size = 1 + node_count(element->shape.type);
    std::vector<std::int64_t> labels;
    while (size > 1 && next_row()) {
      for (const std::string_view entry : row_) {
        labels.push_back(label(entry));
      }
      if (labels.size() < size) {
        continue;
      }
      if (labels.size() > size + (element->is_beam ? 1 : 0)) {
        break;
      }
      model_->mesh.add_element(labels[0], element->shape, std::span(labels).subspan(1));
      model_->is_shell.push_back(element->is_shell);
      if (set != nullptr) {
        set->elements.push_back(labels[0]);
      }
      labels.clear();
    }
    if (!labels.empty()) {
      lines_->fail(fmt::format("element {} does not have the {} nodes of its type {}. Correct it, or the type.",
                               labels[0], size - 1, excerpt(name)));
    }
  }

  using Members = std::vector<std::int64_t> Group::*;

  /// The labels that an entry stands for: its own, INSTANCE.LABEL, or those of a set. An unknown one spoils the group.
  std::vector<std::int64_t> &look_up(std::string_view entry, const std::string &instance, Members members, Group &group)
  {
    found_.clear();
    if (const auto plain = parse_number<std::int32_t>(entry); instance.empty() && plain.value_or(-1) >= 0) {
      found_.push_back(*plain);
      return found_;
    }
    const std::string name =
        lower_case(without(instance.empty() ? std::string(entry) : instance + '.' + std::string(entry), "\""));
    const auto owner = instance_numbers_.find(name.substr(0, name.rfind('.')));
    const auto number = parse_number<std::int32_t>(std::string_view(name).substr(name.rfind('.') + 1));
    if (owner != instance_numbers_.end() && number.value_or(-1) >= 0 && model_ == &whole_) {
      found_.push_back(in_instance(*number, owner->second));
    } else if (const auto set = model_->groups.find(name); set != model_->groups.end()) {
      found_ = set->second.*members;
      spend(found_.size());
      group.fault = group.fault.empty() ? set->second.fault : group.fault;
    } else if (!entry.empty()) {
      group.fault = fmt::format("it uses {}, which is not defined before it", excerpt(entry));
    }
    return found_;
  }

  void read_set(const Keyword &keyword, Members members)
  {
    Group &group = model_->group(required(keyword, keyword.name));
    const std::string instance = keyword.get("instance");
    if (members == &Group::nodes && keyword.parameters.contains("elset")) {
      group.fault = "it is made from an element set, which can be named instead";
      return;
    }
    while (next_row()) {
      if (!keyword.parameters.contains("generate")) {
        for (const std::string_view entry : row_) {
          std::ranges::copy(look_up(entry, instance, members, group), std::back_inserter(group.*members));
        }
        continue;
      }
      const std::int64_t count = label(row_.size() > 1 ? row_[1] : "") - label(row_[0]);
      const std::int64_t stride = row_.size() > 2 ? std::max<std::int64_t>(label(row_[2]), 1) : 1;
      spend(std::max<std::int64_t>(count, 0) / stride);
      for (const std::int64_t first : look_up(row_[0], instance, members, group)) {
        for (std::int64_t step = 0; step <= count; step += stride) {
          (group.*members).push_back(first + step);
        }
      }
    }
  }

  void read_surface(const Keyword &keyword)
  {
    Group &group = model_->group(required(keyword, "name"));
    const std::string type = lower_case(keyword.get("type"));
    if ((!type.empty() && type != "element" && type != "node") || keyword.parameters.contains("combine") ||
        keyword.parameters.contains("crop")) {
      group.fault = "it is a surface that is analytical, combined or cropped";
      return;
    }
    bool has_free_faces = false;
    while (next_row()) {
      if (type == "node") {
        std::ranges::copy(look_up(row_[0], "", &Group::nodes, group), std::back_inserter(group.nodes));
      } else if (const auto face = face_named(row_.size() > 1 ? lower_case(row_[1]) : "")) {
        for (const std::int64_t element : look_up(row_[0], "", &Group::elements, group)) {
          group.faces.push_back({element, *face});
        }
        has_free_faces = has_free_faces || *face == free_faces;
      } else {
        group.fault = fmt::format("the face {} is not supported", excerpt(row_[1]));
      }
    }
    spend(has_free_faces ? model_->mesh.elements.size() : 0); // which are all searched
  }

  void start_instance(const Keyword &keyword)
  {
    if (keyword.parameters.contains("instance") || keyword.parameters.contains("library")) {
      refuse("an *instance that is imported from another analysis");
    }
    instance_name_ = required(keyword, "name");
    const auto part = parts_.find(lower_case(required(keyword, "part")));
    if (part == parts_.end()) {
      place_.fail(fmt::format("the part {} is not defined before its instance. Add it.", excerpt(keyword.get("part"))));
    }
    spend(part->second.size());
    instance_ = part->second;
    model_ = &instance_;
    placement_ = {next_row() ? vector(0) : Vector()};
    if (next_row()) {
      placement_ = {placement_.shift, vector(0), vector(3), real(6)};
    }
    if (placement_.degrees != 0 && placement_.from == placement_.to) {
      lines_->fail("the two points of the instance's axis are the same. Correct the rotation.");
    }
    has_z_ = has_z_ || placement_.shift[2] != 0 || placement_.degrees != 0;
  }

  DeckLines lines_;
  std::vector<std::string_view> row_;
  std::optional<Keyword> keyword_; ///< that has ended the data
  Lines place_ = *lines_;          ///< of the latest keyword

  Model whole_;
  std::map<std::string, Model> parts_;
  Model instance_; ///< the open one, which may have a mesh of its own
  std::string instance_name_;
  Placement placement_;
  std::map<std::string, std::int64_t> instance_numbers_;
  Model *model_ = &whole_;

  std::vector<std::int64_t> found_;
  std::size_t generated_ = 0;
  std::set<std::string> files_; ///< those with nodes or elements
  bool has_z_ = false;
  bool is_axisymmetric_ = false;
};

} // namespace

MeshData read_abaqus(std::string bytes, const std::string &file_name)
{
  return AbaqusReader(std::move(bytes), file_name).read();
}

} // namespace rbfmap::io
