#include "base/failure.hpp"
#include "options/rules.hpp"
#include "text/spelling.hpp"
#include "text/yaml_limits.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <list>
#include <map>

namespace rbfmap
{
namespace
{

constexpr std::size_t longest_file = std::size_t{1} << 20;

/// A text as editors save it, made into what the parser understands. Lines keep their numbers.
struct CleanText {
  explicit CleanText(std::string_view saved)
  {
    if (saved.find('\0') != std::string_view::npos) { // UTF-16, which the parser decodes
      text = saved;
      return;
    }
    saved.remove_prefix(saved.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    std::string widened; // with spaces for the tabs that indent
    bool has_spaces = false;
    for (YAML::Mark mark; !saved.empty(); ++mark.line) {
      const std::string_view line = saved.substr(0, saved.find_first_of("\r\n"));
      saved.remove_prefix(line.size());
      const std::string_view end = saved.empty() ? "" : "\n";
      saved.remove_prefix(saved.starts_with("\r\n") ? 2 : end.size());
      const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
      if (indent.size() < line.size() && line[indent.size()] != '#') {
        has_spaces = has_spaces || indent.find(' ') != std::string_view::npos;
        if (!tab && indent.find('\t') != std::string_view::npos) {
          tab = mark;
        }
      }
      text.append(line).append(end);
      widened.append(indent.size(), ' ').append(line.substr(indent.size())).append(end);
    }
    if (!has_spaces) {
      text = std::move(widened);
      tab.reset();
    }
  }

  std::string text;
  std::optional<YAML::Mark> tab; ///< the first that indents, if spaces do too; how deep it reaches is then unknown
};

/// One YAML text, and what messages call it.
class Document
{
public:
  /// Relative paths in the text start at `folder`.
  explicit Document(std::string origin, std::filesystem::path folder = {})
      : origin_(std::move(origin)), folder_(std::move(folder))
  {
  }

  [[nodiscard]] std::vector<NamedOptions> read(const std::string &text) const
  {
    const std::vector<YAML::Node> documents = load(text);
    if (documents.size() > 1) {
      refuse(documents[1].Mark(), "A second YAML document starts here. Put several mappings under \"mappings:\".");
    }
    const YAML::Node root = documents.empty() ? YAML::Node() : documents[0];
    Entries top = entries(root, true);
    std::erase_if(top, [&](const auto &entry) { return is_library(entry.first, entry.second); });
    for (const auto &[key, value] : top) {
      if (normalised(key.Scalar()) == "mappings") {
        if (top.size() > 1) {
          refuse(key.Mark(), "Options stand beside \"mappings\". Move them into the mappings that they are for.");
        }
        return read_named(key, value);
      }
    }
    return {{"", read_options(top, root.Mark())}};
  }

  [[nodiscard]] Options pick(const std::vector<NamedOptions> &mappings, const std::string &name) const
  {
    std::vector<std::string_view> names;
    for (const NamedOptions &mapping : mappings) {
      if (mapping.name == name || (name.empty() && mappings.size() == 1)) {
        return mapping.options;
      }
      names.push_back(mapping.name);
    }
    if (names[0].empty()) {
      fail(ErrorCode::InvalidOption, "{} has one mapping without a name, so there is no \"{}\". Ask for no name.",
           origin_, name);
    }
    fail(ErrorCode::InvalidOption, "{} has {}. {}", origin_,
         name.empty() ? "several mappings, so one must be named" : fmt::format("no mapping \"{}\"", name),
         suggest(name, names));
  }

private:
  using Entries = std::list<std::pair<YAML::Node, YAML::Node>>; // assigning a node would overwrite its contents

  /// The documents that are not empty.
  [[nodiscard]] std::vector<YAML::Node> load(const std::string &saved) const
  {
    if (saved.size() > longest_file) {
      fail(ErrorCode::InvalidOption,
           "\"{}\" is longer than 1 MiB, the limit for a configuration. Check that it is one.", origin_);
    }
    const CleanText clean(saved);
    try {
      YamlLimits().check(clean.text);
      std::vector<YAML::Node> documents;
      std::ranges::copy_if(YAML::LoadAll(clean.text), std::back_inserter(documents),
                           [](const YAML::Node &node) { return !node.IsNull(); });
      return documents;
    } catch (const YamlLimits::Excess &excess) {
      refuse(excess.mark, excess.message);
    } catch (const YAML::Exception &error) {
      if (clean.tab && clean.tab->line <= error.mark.line) {
        refuse(*clean.tab, "Tabs and spaces are mixed in the indentation, so its depth is unclear. Use spaces only.");
      }
      refuse(error.mark,
             fmt::format("This is not valid YAML: {}. Check the indentation, colons and quotes.", error.msg));
    }
  }

  /// The key that tells a host which librbfmap.so to open; see <rbfmap/plugin.h>.
  [[nodiscard]] bool is_library(const YAML::Node &key, const YAML::Node &value) const
  {
    if (key.Scalar() != "library" && normalised(key.Scalar()) == "library") {
      refuse(key.Mark(), "Hosts look for this key in lower case only. Write \"library\".");
    }
    if (key.Scalar() == "library" && (!value.IsScalar() || value.Scalar().empty())) {
      refuse(key.Mark(), "library takes the path of librbfmap.so.");
    }
    return key.Scalar() == "library";
  }

  [[noreturn]] void refuse(const YAML::Mark &mark, std::string_view message) const
  {
    fail(ErrorCode::InvalidOption, "{}:{}: {}", origin_, std::max(mark.line, 0) + 1, message);
  }

  /// The entries of a map, with plain keys that do not repeat. `loose` compares keys as option names are compared.
  [[nodiscard]] Entries entries(const YAML::Node &map, bool loose) const
  {
    if (!map.IsMap() && !map.IsNull()) {
      refuse(map.Mark(), "Expected lines of the form \"key: value\", with a space after the colon.");
    }
    Entries result;
    std::map<std::string, int> lines;
    for (const auto &entry : map) {
      const YAML::Node key = entry.first;
      if (!key.IsScalar() || key.Scalar().empty()) {
        refuse(key.Mark(), "A key must be a word.");
      }
      const auto [earlier, is_new] =
          lines.emplace(loose ? normalised(key.Scalar()) : key.Scalar(), key.Mark().line + 1);
      if (!is_new) {
        refuse(key.Mark(), fmt::format("\"{}\" is already on line {}. Keep one.", key.Scalar(), earlier->second));
      }
      result.emplace_back(key, entry.second);
    }
    return result;
  }

  [[nodiscard]] std::vector<NamedOptions> read_named(const YAML::Node &heading, const YAML::Node &map) const
  {
    std::vector<NamedOptions> result;
    for (const auto &[key, value] : entries(map, false)) {
      result.push_back({key.Scalar(), read_options(entries(value, true), value.Mark())});
    }
    if (result.empty()) {
      refuse(heading.Mark(), "\"mappings\" is empty. Add a name under it, such as \"displacement: {}\".");
    }
    return result;
  }

  [[nodiscard]] Options read_options(const Entries &given, const YAML::Mark &start) const
  {
    Options options;
    std::map<std::string, YAML::Mark, std::less<>> marks;
    for (const auto &[key, value] : given) {
      if (value.IsMap()) {
        refuse(key.Mark(), fmt::format("\"{}\" holds a map, but an option takes one value. Named mappings go under "
                                       "\"mappings:\".",
                                       key.Scalar()));
      }
      try {
        options.set(key.Scalar(), value.IsSequence() ? "[...]" : value.IsNull() ? "" : value.Scalar());
      } catch (const Error &error) {
        refuse(key.Mark(), error.what());
      }
      marks[normalised(key.Scalar())] = key.Mark();
    }
    if (const auto violation = find_violation(options)) {
      const auto mark = marks.find(violation->key);
      refuse(mark != marks.end() ? mark->second : start, violation->message);
    }
    if (!options.basis_library.empty()) {
      options.basis_library = folder_ / options.basis_library;
    }
    return options;
  }

  std::string origin_;
  std::filesystem::path folder_;
};

std::string read_file(const std::string &path)
{
  std::ifstream file(path, std::ios::binary);
  std::string text(longest_file + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    fail(ErrorCode::InvalidOption, "Cannot read the configuration \"{}\": {}. Check the path.", path,
         std::strerror(errno));
  }
  text.resize(file.gcount());
  return text;
}

} // namespace

std::vector<NamedOptions> read_configuration(const std::string &path)
{
  const std::string text = read_file(path);
  return Document(path, std::filesystem::absolute(path).parent_path()).read(text);
}

Options Options::from_file(const std::string &path, const std::string &name)
{
  return Document(path).pick(read_configuration(path), name);
}

Options Options::from_yaml(const std::string &text, const std::string &name)
{
  const Document document("<YAML text>");
  return document.pick(document.read(text), name);
}

} // namespace rbfmap
