#include "files/vtk/vtk.hpp"

#include "files/files.hpp"
#include "files/formats.hpp"
#include "files/listed_files.hpp"
#include "files/parts.hpp"
#include "files/text.hpp"
#include "files/xml.hpp"

#include <cmath>
#include <ostream>

namespace rbfmap::io
{
namespace
{

/// The element that holds a list's entries.
XmlElement read_list(const std::string &path, std::initializer_list<std::string_view> types)
{
  const XmlElement root = parse_xml(read_file(path), path);
  const std::string_view type = root.attribute("type").value_or("");
  if (std::ranges::count(types, type) == 0 || root.child(type) == nullptr) {
    fail_at(root, "the data set {} is not supported in a file with this extension. Save it as a {}.", excerpt(type),
            *types.begin());
  }
  return *root.child(type);
}

/// A series may list files of blocks, and neither lists its own kind, so there are no cycles.
Block block_of(const XmlElement &entry, Names names, ListedFiles &files, bool in_series)
{
  const std::string_view name = entry.attribute("file").value_or("");
  const std::string path = beside(*entry.file_name, name);
  files.add(path, "the file " + excerpt(name), entry);
  const Format &format = format_of(path);
  if (format.read == nullptr && !(in_series && format.open == open_vtm)) {
    fail_at(entry, "the file {} may hold steps or blocks itself. List single meshes.", excerpt(name));
  }
  return {std::move(names), [path](const Names &parts) { return open_mesh(path).read(0, parts); }};
}

void collect_blocks(const XmlElement &group, const Names &outer, const std::string &prefix, ListedFiles &files,
                    std::vector<Block> &blocks)
{
  for (const XmlElement &entry : group.children) {
    Names names = outer;
    const std::string own(
        entry.attribute("name").value_or(entry.name == "Block" ? entry.attribute("index").value_or("") : ""));
    for (const std::string &name : {own, prefix + own}) {
      if (!own.empty() && std::ranges::count(names, name) == 0) {
        names.push_back(name);
      }
    }
    if (entry.name != "DataSet") {
      collect_blocks(entry, names, own.empty() ? prefix : prefix + own + '/', files, blocks);
    } else if (!entry.attribute("file").value_or("").empty()) { // an empty block has none
      blocks.push_back(block_of(entry, std::move(names), files, false));
    }
  }
}

} // namespace

MeshReader open_vtm(const std::string &path)
{
  ListedFiles files;
  std::vector<Block> blocks;
  collect_blocks(read_list(path, {"vtkMultiBlockDataSet", "vtkPartitionedDataSetCollection"}), {}, "", files, blocks);
  return {[=](std::size_t, const Names &parts) { return read_blocks(blocks, parts, path); }};
}

MeshReader open_pvd(const std::string &path)
{
  std::map<double, std::vector<XmlElement>> by_time;
  XmlElement list = read_list(path, {"Collection"});
  for (XmlElement &entry : list.children) {
    const std::string_view text = trim(entry.attribute("timestep").value_or("0"));
    const auto time = parse_number(text, Notation::Table);
    if (!time || !std::isfinite(*time)) {
      fail_at(entry, "the timestep {} is no finite number. Correct it.", excerpt(text));
    }
    by_time[*time].push_back(std::move(entry));
  }
  if (by_time.empty()) {
    fail_at(list, "the collection has no <DataSet>. List a file for each step.");
  }
  MeshReader reader{.read = {}, .has_one_mesh = false};
  std::vector<std::vector<XmlElement>> steps;
  for (auto &[time, entries] : by_time) {
    reader.times.push_back(time);
    steps.push_back(std::move(entries));
  }
  reader.read = [path, steps = std::move(steps)](std::size_t step, const Names &parts) {
    ListedFiles files;
    std::vector<Block> blocks;
    for (const XmlElement &entry : steps[step]) {
      Names names;
      for (const char *key : {"name", "group", "part"}) {
        const std::string name(entry.attribute(key).value_or(""));
        if (!name.empty() && steps[step].size() > 1 && std::ranges::count(names, name) == 0) {
          names.push_back(name);
        }
      }
      blocks.push_back(block_of(entry, std::move(names), files, true));
    }
    return read_blocks(blocks, parts, path);
  };
  return reader;
}

void write_pvd(const std::vector<std::pair<double, std::string>> &steps, std::ostream &stream)
{
  stream << "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n";
  for (const auto &[time, file] : steps) {
    stream << fmt::format("<DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", time, escape_xml(file));
  }
  stream << "</Collection>\n</VTKFile>\n";
}

} // namespace rbfmap::io
