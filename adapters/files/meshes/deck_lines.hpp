#pragma once

#include "files/lines.hpp"
#include "files/listed_files.hpp"

#include <deque>
#include <vector>

namespace rbfmap::io
{

/// Where a file of a deck finds one that it includes: from the deck's folder, or else from its own.
std::string included_path(std::string_view name, const std::string &file, const std::string &deck);

/// The lines of a deck and of the files that it includes. They stay valid as long as this object.
class DeckLines
{
public:
  DeckLines(std::string bytes, const std::string &file_name);

  /// Moves to the next line that has any content.
  bool next();

  /// Makes the lines of a file come next.
  void include(std::string_view name);

  /// The present line.
  [[nodiscard]] Lines &operator*() { return open_.back().first; }
  [[nodiscard]] Lines *operator->() { return &open_.back().first; }

  [[nodiscard]] const std::string &name() const { return files_.front().first; }

  /// The file of the present line.
  [[nodiscard]] const std::string &present_file() const { return *open_.back().second; }

private:
  void open(std::string bytes, const std::string &path);

  std::deque<std::pair<std::string, std::string>> files_; ///< paths and texts
  std::vector<std::pair<Lines, const std::string *>> open_;
  ListedFiles listed_;
};

} // namespace rbfmap::io
