#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

namespace rbfmap::io
{

std::string read_file(const std::string &path);

/// A file that is written beside its destination and then renamed, so that a failure leaves the old one as it was.
class OutputFile
{
public:
  /// Throws if the file cannot be written, so that this is known before any work is done.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile();

  void write(const std::function<void(std::ostream &)> &writer);

  /// Puts what was written in its place.
  void commit();

private:
  void create_temporary();
  void remove_temporary() noexcept;
  [[noreturn]] void fail(int error_number) const;

  std::string path_;
  std::filesystem::path destination_; ///< with links followed, so that they stay links
  std::filesystem::path temporary_;   ///< empty unless it exists
  bool in_place_ = false;             ///< a pipe or device, which must not be replaced
};

} // namespace rbfmap::io
