#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>

namespace rbfmap::io
{

/// The files that another one names. None may come twice, so there are no cycles, and the work is that of their size.
class ListedFiles
{
public:
  /// Takes a file. Says why it cannot be read, if so, and calls it `what`.
  std::optional<std::string> objection_to(const std::string &path, const std::string &what);

private:
  std::set<std::pair<dev_t, ino_t>> seen_;
};

/// A path that starts at a file's folder.
std::string beside(const std::string &file, std::string_view name);

} // namespace rbfmap::io
