#include "study/yaml_tree.hpp"

#include "files/file_error.hpp"
#include "files/text.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

namespace rbfmap::study
{
namespace
{

constexpr std::size_t longest_file = std::size_t{128} << 10;
constexpr std::size_t most_values = 50'000;
constexpr std::size_t most_text = std::size_t{1} << 20;
constexpr std::size_t deepest = 8;

/// Builds the tree from the parser's events, so that the limits hold before anything large exists.
class Builder : public YAML::EventHandler
{
public:
  explicit Builder(std::string path) : path_(std::move(path)) {}

  YamlValue &root() { return root_; }

  void OnDocumentStart(const YAML::Mark &mark) override { charge({.line = mark.line + 1}); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark &mark, YAML::anchor_t anchor) override { add({.line = mark.line + 1}, anchor); }

  void OnScalar(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor, const std::string &text) override
  {
    add({.kind = YamlValue::Kind::Scalar, .line = mark.line + 1, .text = text}, anchor);
  }

  void OnAlias(const YAML::Mark &mark, YAML::anchor_t anchor) override
  {
    if (!anchors_.contains(anchor)) {
      refuse(path_, mark.line + 1, "This alias stands inside its own anchor. Write the value out.");
    }
    YamlValue copy = anchors_[anchor];
    copy.line = mark.line + 1;
    charge_children(copy, open_.size(), copy.line);
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override
  {
    open(YamlValue::Kind::List, mark.line + 1, anchor);
  }

  void OnMapStart(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override
  {
    open(YamlValue::Kind::Map, mark.line + 1, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

private:
  struct Open {
    YamlValue node;
    YAML::anchor_t anchor;
    std::optional<YamlValue> key{};
  };

  void check_depth(std::size_t depth, int line) const
  {
    if (depth >= deepest) {
      refuse(path_, line, fmt::format("This is nested more than {} deep, the limit. Check the brackets.", deepest));
    }
  }

  void charge(const YamlValue &node, int line = 0)
  {
    text_ += node.key.size() + node.text.size();
    if (++values_ > most_values || text_ > most_text) {
      refuse(path_, line > 0 ? line : node.line,
             "With its aliases expanded, the file exceeds the limit of 50000 values or 1 MiB. Split the study.");
    }
  }

  void charge_children(const YamlValue &node, std::size_t depth, int line)
  {
    for (const YamlValue &child : node.children) {
      check_depth(depth, line);
      charge(child, line);
      charge_children(child, depth + 1, line);
    }
  }

  void open(YamlValue::Kind kind, int line, YAML::anchor_t anchor)
  {
    check_depth(open_.size(), line);
    open_.push_back({{.kind = kind, .line = line}, anchor});
  }

  void close()
  {
    Open finished = std::move(open_.back());
    open_.pop_back();
    add(std::move(finished.node), finished.anchor);
  }

  void add(YamlValue node, YAML::anchor_t anchor)
  {
    charge(node);
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.kind != YamlValue::Kind::Null) {
        if (root_.kind != YamlValue::Kind::Null) {
          refuse(path_, node.line, "A second YAML document starts here. Give each study a file of its own.");
        }
        root_ = std::move(node);
      }
      return;
    }
    Open &parent = open_.back();
    if (parent.node.kind == YamlValue::Kind::Map && !parent.key) {
      if (node.text.empty()) {
        refuse(path_, node.line, "A key must be a word. Put quotes around a value that has commas or brackets.");
      }
      parent.key = std::move(node);
      return;
    }
    if (parent.key) {
      node.key = parent.key->text;
      node.line = parent.key->line;
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  std::string path_;
  YamlValue root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlValue> anchors_;
  std::size_t values_ = 0;
  std::size_t text_ = 0;
};

/// YAML forbids tabs in the indentation, but their meaning is plain unless spaces indent too.
std::string without_tabs(const std::string &text, const std::string &path)
{
  std::string result;
  std::string used;
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (const std::size_t indent = line.find_first_not_of(" \t"); indent != line.npos) {
      used += line[indent] == '#' ? "" : line.substr(0, indent);
      if (used.find_first_not_of(used[0]) != used.npos) {
        refuse(path, number, "Tabs and spaces are mixed in the indentation, so its depth is unclear. Use spaces only.");
      }
      used = used.substr(0, 1);
      result.append(indent, ' ').append(line, indent);
    }
    result += '\n';
  }
  return result;
}

} // namespace

void refuse(const std::string &path, int line, std::string_view message)
{
  throw io::FileError(fmt::format("{}:{}: {}", path, std::max(line, 1), message));
}

YamlValue read_yaml(const std::string &path)
{
  std::ifstream file(path, std::ios::binary);
  std::string text(longest_file + 1, '\0');
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    throw io::FileError(fmt::format("cannot read the study {}: {}. Check the path.", path, std::strerror(errno)));
  }
  text.resize(file.gcount());
  if (text.size() > longest_file) {
    throw io::FileError(fmt::format("{} is longer than 128 KiB, the limit for a study file. Check the path.", path));
  }
  std::istringstream stream(without_tabs(io::normalize_text(std::move(text), path), path));
  Builder builder(path);
  try {
    YAML::Parser parser(stream);
    // At a stray comma the parser finds empty documents without end.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents > 8) {
        refuse(path, 1, "This is not one valid YAML document. Look for a stray comma or \"---\".");
      }
    }
  } catch (const YAML::Exception &error) {
    refuse(path, error.mark.line + 1,
           fmt::format("This is not valid YAML: {}. Check the indentation, colons and quotes.", error.msg));
  }
  return std::move(builder.root());
}

} // namespace rbfmap::study
