#pragma once

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace rbfmap
{

/// Follows the parser's events before any tree is built, and so learns the expanded size without expanding anything.
class YamlLimits : private YAML::EventHandler
{
public:
  static constexpr std::size_t longest_file = std::size_t{1} << 20;
  static constexpr std::size_t deepest = 16;
  static constexpr std::size_t largest = std::size_t{4} << 20; ///< a byte per value, and its text

  struct Excess {
    YAML::Mark mark;
    std::string message;
  };

  /// Throws `Excess`, or the parser's exceptions.
  void check(const std::string &text)
  {
    check_brackets(text);
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(*this)) {
      sizes_.clear();
    }
  }

private:
  /// The parser reads to the end of a bracket before its first event, with hundreds of bytes for each one that is open.
  static void check_brackets(const std::string &text)
  {
    constexpr std::size_t most_open = 1000; // generous, since those in comments and quotes count too
    std::size_t open = 0;
    YAML::Mark mark;
    for (const char character : text) {
      mark.line += character == '\n' ? 1 : 0;
      open -= (character == ']' || character == '}') && open > 0 ? 1 : 0;
      if ((character == '[' || character == '{') && ++open > most_open) {
        too_deep(mark);
      }
    }
  }

  [[noreturn]] static void too_deep(const YAML::Mark &mark)
  {
    throw Excess{mark, fmt::format("This is nested more than {} levels deep, the limit. Check the brackets and the "
                                   "indentation.",
                                   deepest)};
  }

  void OnDocumentStart(const YAML::Mark &mark) override
  {
    if (mark.pos == document_start_) { // the parser would find empty documents here without end
      throw Excess{mark, "This is not valid YAML. Remove the stray comma or other sign."};
    }
    document_start_ = mark.pos;
  }

  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark &mark, YAML::anchor_t anchor) override { add(mark, sizes_[anchor] = 1); }

  void OnScalar(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor, const std::string &text) override
  {
    add(mark, sizes_[anchor] = 1 + text.size());
  }

  void OnAlias(const YAML::Mark &mark, YAML::anchor_t anchor) override
  {
    if (!sizes_.contains(anchor)) {
      throw Excess{mark, "This alias stands inside its own anchor, so it has no end. Write the value out."};
    }
    add(mark, sizes_[anchor]);
  }

  void OnSequenceStart(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override
  {
    open(mark, anchor);
  }

  void OnMapStart(const YAML::Mark &mark, const std::string &, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override
  {
    open(mark, anchor);
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  void open(const YAML::Mark &mark, YAML::anchor_t anchor)
  {
    if (open_.size() == deepest) {
      too_deep(mark);
    }
    open_.emplace_back(anchor, total_);
    add(mark, 1);
  }

  void close()
  {
    sizes_[open_.back().first] = total_ - open_.back().second;
    open_.pop_back();
  }

  void add(const YAML::Mark &mark, std::size_t size)
  {
    total_ += size;
    if (total_ > largest) {
      throw Excess{mark, fmt::format("With its aliases written out, the file is longer than {} MiB, the limit. "
                                     "Use fewer aliases.",
                                     largest >> 20)};
    }
  }

  std::vector<std::pair<YAML::anchor_t, std::size_t>> open_; ///< with the total at which each began
  std::map<YAML::anchor_t, std::size_t> sizes_;              ///< of the values that are complete
  std::size_t total_ = 0;
  int document_start_ = -1;
};

} // namespace rbfmap
