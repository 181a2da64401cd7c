#include "files/meshes/abaqus_sets.hpp"
#include "files/meshes/readers.hpp"
#include "files/text.hpp"

#include <utility>

namespace rbfmap::io
{
namespace abaqus
{
namespace
{

class AbaqusReader
{
public:
  AbaqusReader(std::string bytes, const std::string &file_name) : text_(std::move(bytes), file_name) {}

  MeshData read()
  {
    while (auto keyword = text_.next_keyword()) {
      read_block(std::move(*keyword));
    }
    if (model_ != &whole_ || whole_.mesh.nodes.empty()) {
      fail_at(*text_.lines, "{}",
              model_ != &whole_ ? "a *PART or *INSTANCE is not closed. Check that the deck is whole."
                                : "the deck has no nodes. Give it *NODE, and an *INSTANCE for each *PART.");
    }
    define_sets(std::exchange(blocks_[&whole_], {}), whole_, budget_);
    MeshData mesh = whole_.finish(text_.lines.name());
    mesh.has_z = mesh.cells.size() > 0 ? has_3d_elements_ : lists_z_;
    for (std::size_t z = 2; z < mesh.points.size() && !mesh.has_z; z += 3) {
      mesh.has_z = mesh.points[z] != 0;
    }
    return mesh;
  }

private:
  void read_block(Keyword keyword)
  {
    const std::string &name = keyword.name;
    if (name == "node") {
      read_nodes(keyword);
    } else if (name == "element") {
      read_elements(keyword);
    } else if (concerns_sets(keyword)) {
      SetBlock &block = blocks_[model_].emplace_back(SetBlock{std::move(keyword)});
      while (text_.next_row()) {
        block.rows.push_back(row_.place);
      }
    } else if (name == "part") {
      model_ = &parts_[lower_case(keyword.required("name"))];
    } else if (name == "instance") {
      start_instance(keyword);
    } else if ((name == "endpart" || name == "endinstance") && model_ != &whole_) {
      define_sets(std::exchange(blocks_[model_], {}), *model_, budget_);
      if (model_ == &instance_) {
        whole_.place(instance_, instance_name_, placement_);
      }
      model_ = &whole_;
    } else if (name == "ngen" || name == "nfill" || name == "ncopy" || name == "nmap" || name == "elgen" ||
               name == "elcopy" || name == "import" || name == "symmetricmodelgeneration" ||
               (name == "system" && text_.next_row())) {
      refuse(keyword, "*" + upper_case(name));
    } else if (name.find(';') != name.npos) {
      fail_at(keyword.place, "the keyword's parameters must be separated by commas. Correct the line.");
    }
  }

  [[noreturn]] static void refuse(const Keyword &keyword, const std::string &what)
  {
    fail_at(keyword.place,
            "{} is not supported. Write a flat deck, with every node in global coordinates and every element listed; a "
            "preprocessor does that when it exports one.",
            what);
  }

  void read_nodes(const Keyword &keyword)
  {
    if (const std::string system = lower_case(keyword.get("system")); !system.empty() && system != "r") {
      refuse(keyword, "*node with system=" + system);
    }
    Group *set = keyword.get("nset").empty() ? nullptr : &model_->group(keyword.get("nset"));
    while (text_.next_row()) {
      // Three more numbers are a shell's normal. Decimal commas would also make more.
      const Point normal = row_.vector(4);
      if (row_.entries.size() > 7 || (dot(normal, normal) != 0 && std::abs(dot(normal, normal) - 1) > 0.01)) {
        fail_at(row_.place,
                "the node has more than a label, three coordinates and a unit normal. Write decimals with a point.");
      }
      model_->mesh.add_node(row_.label(0), row_.vector(1));
      lists_z_ = lists_z_ || row_.entries.size() > 3;
      if (set != nullptr) {
        set->nodes.push_back(model_->mesh.nodes.back());
      }
    }
  }

  void read_elements(const Keyword &keyword)
  {
    const std::string name = keyword.required("type");
    const auto element = element_named(lower_case(name));
    if (!element) {
      fail_at(keyword.place, "the element type {} is not supported. Leave these elements out of a copy of the deck.",
              excerpt(name));
    }
    has_3d_elements_ = has_3d_elements_ || !element->is_2d;
    Group *set = keyword.get("elset").empty() ? nullptr : &model_->group(keyword.get("elset"));
    const std::size_t size = 1 + node_count(element->shape.type);
    std::vector<std::int64_t> labels;
    while (size > 1 && text_.next_row()) {
      for (std::size_t column = 0; column < row_.entries.size(); ++column) {
        labels.push_back(row_.label(column));
      }
      if (labels.size() < size) {
        continue;
      }
      if (labels.size() > size + (element->is_beam ? 1 : 0)) {
        break;
      }
      model_->mesh.add_element(labels[0], element->shape, std::span(labels).subspan(1));
      model_->families.push_back(element->family);
      if (set != nullptr) {
        set->elements.push_back(labels[0]);
      }
      labels.clear();
    }
    if (!labels.empty()) {
      fail_at(row_.place, "element {} does not have the {} nodes of its type {}. Correct it, or the type.", labels[0],
              size - 1, excerpt(name));
    }
  }

  void start_instance(const Keyword &keyword)
  {
    if (keyword.has("instance") || keyword.has("library")) {
      refuse(keyword, "an *instance that is imported from another analysis");
    }
    instance_name_ = keyword.required("name");
    const auto part = parts_.find(lower_case(keyword.required("part")));
    if (part == parts_.end()) {
      fail_at(keyword.place, "the part {} is not defined before its instance. Add it.", excerpt(keyword.get("part")));
    }
    budget_.spend(part->second.size(), keyword.place);
    instance_ = part->second;
    model_ = &instance_;
    placement_ = {text_.next_row() ? row_.vector(0) : Point()};
    if (text_.next_row()) {
      placement_ = {placement_.shift, row_.vector(0), row_.vector(3), row_.real(6)};
    }
    if (placement_.degrees != 0 && squared_distance(placement_.from, placement_.to) == 0) {
      fail_at(row_.place, "the two points of the instance's axis are the same. Correct the rotation.");
    }
  }

  Text text_;
  const Row &row_ = text_.row;

  Model whole_;
  std::map<std::string, Model> parts_;
  Model instance_; ///< the open one, which may have a mesh of its own
  std::string instance_name_;
  Placement placement_;
  Model *model_ = &whole_;
  std::map<const Model *, std::vector<SetBlock>> blocks_; ///< that wait for the end of their model

  Budget budget_;
  bool lists_z_ = false;
  bool has_3d_elements_ = false;
};

} // namespace
} // namespace abaqus

MeshData read_abaqus(std::string bytes, const std::string &file_name)
{
  return abaqus::AbaqusReader(std::move(bytes), file_name).read();
}

} // namespace rbfmap::io
