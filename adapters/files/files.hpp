#pragma once

#include "files/temporary_file.hpp"

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

namespace rbfmap::io
{

std::string read_file(const std::string &path);

/// Where a path leads, also through links to a file that does not exist yet.
std::filesystem::path resolve(const std::string &path, std::error_code &error);

/// A file that is written beside its destination and then renamed, so that a failure leaves the old one as it was.
class OutputFile
{
public:
  /// Throws if the file cannot be written, so that this is known before any work is done.
  explicit OutputFile(std::string path);

  void write(const std::function<void(std::ostream &)> &writer);

  /// Whether `commit` would replace that file.
  [[nodiscard]] bool replaces(const std::string &path) const;

  /// Copies the file that `commit` will replace to a new one beside it, and returns that one's path.
  [[nodiscard]] std::string keep_old() const;

  /// Puts what was written in its place.
  void commit();

private:
  void create_temporary();
  [[noreturn]] void fail(int error_number) const;

  std::string path_;
  std::filesystem::path destination_; ///< with links followed, so that they stay links
  std::unique_ptr<TemporaryFile> temporary_;
  bool in_place_ = false; ///< a pipe or device, which must not be replaced
};

} // namespace rbfmap::io
