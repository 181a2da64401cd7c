#include "files/listed_files.hpp"

#include <sys/stat.h>

#include <filesystem>

namespace rbfmap::io
{

void ListedFiles::add(const std::string &path, std::string_view what, const Place &place, std::string_view if_missing)
{
  std::error_code error;
  const bool is_regular = std::filesystem::is_regular_file(path, error);
  if (error) {
    fail_at(place, "cannot read {}: {}. Its path starts at this file's folder, so copy it along.{}", what,
            error.message(), if_missing);
  }
  if (!insert(path)) {
    fail_at(place, "{} is {}", what, is_regular ? "listed twice. Remove one." : "no regular file. Check its name.");
  }
}

bool ListedFiles::insert(const std::string &path)
{
  struct stat status = {};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         seen_.emplace(status.st_dev, status.st_ino).second;
}

std::string beside(std::string_view file, std::string_view name)
{
  return std::filesystem::path(file).parent_path() / name;
}

} // namespace rbfmap::io
