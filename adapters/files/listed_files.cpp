#include "files/listed_files.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace rbfmap::io
{

std::optional<std::string> ListedFiles::objection_to(const std::string &path, const std::string &what)
{
  struct stat status = {};
  if (::stat(path.c_str(), &status) != 0) {
    const std::string reason = std::strerror(errno);
    return "cannot read " + what + ": " + reason + ". Its path starts at this file's folder, so copy it along.";
  }
  if (!S_ISREG(status.st_mode)) { // a pipe or device may never end
    return what + " is no regular file. Check its name.";
  }
  if (!seen_.emplace(status.st_dev, status.st_ino).second) {
    return what + " is listed twice. Remove one.";
  }
  return std::nullopt;
}

std::string beside(const std::string &file, std::string_view name)
{
  return std::filesystem::path(file).parent_path() / name;
}

} // namespace rbfmap::io
