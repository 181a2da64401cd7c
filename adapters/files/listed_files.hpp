#pragma once

#include "files/file_error.hpp"

#include <sys/types.h>

#include <set>

namespace rbfmap::io
{

/// The files that another one names. None may come twice, so there are no cycles, and the work is that of their size.
class ListedFiles
{
public:
  /// Throws if the file cannot be read. Messages call it `what`, and end in `if_missing` if there is no such file.
  void add(const std::string &path, std::string_view what, const Place &place, std::string_view if_missing = "");

  /// Counts a file as listed, without a check. Returns whether it is new and regular: a pipe or device may never end.
  bool insert(const std::string &path);

private:
  std::set<std::pair<dev_t, ino_t>> seen_;
};

/// A path that starts at a file's folder.
std::string beside(std::string_view file, std::string_view name);

} // namespace rbfmap::io
