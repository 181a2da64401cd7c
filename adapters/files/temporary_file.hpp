#pragma once

#include <filesystem>

namespace rbfmap::io
{

/// A new, hidden file. It goes with this object, or with the process if a signal such as Ctrl-C's ends that.
class TemporaryFile
{
public:
  /// Throws `std::system_error`.
  explicit TemporaryFile(const std::filesystem::path &folder);
  TemporaryFile(const TemporaryFile &) = delete;
  TemporaryFile &operator=(const TemporaryFile &) = delete;
  ~TemporaryFile();

  [[nodiscard]] const char *path() const;

private:
  int slot_ = 0;
};

} // namespace rbfmap::io
