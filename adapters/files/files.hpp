#pragma once

#include "files/temporary_file.hpp"

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace rbfmap::io
{

std::string read_file(const std::string &path);

/// The same for all paths that lead to one file, even if that does not exist yet.
std::string identity_of(const std::string &path);

/// A file that is written beside its destination and then renamed, so that a failure leaves the old one as it was.
class OutputFile
{
public:
  /// Throws if the file cannot be written, so that this is known before any work is done. It also throws for a deck, a
  /// series or another mesh that rbfmap has not written and cannot write.
  explicit OutputFile(std::string path);

  void write(const std::function<void(std::ostream &)> &writer);

  /// Copies the file that `commit` will replace to a new one beside it, and returns that one's path.
  [[nodiscard]] std::string keep_old() const;

  /// Puts what was written in its place.
  void commit();

  /// Commits files that belong together. A signal that would end the process waits until all are in their places.
  static void commit_all(const std::vector<OutputFile *> &files);

private:
  void create_temporary();
  [[noreturn]] void fail(int error_number) const;

  std::string path_;
  std::filesystem::path destination_; ///< with links followed, so that they stay links
  std::unique_ptr<TemporaryFile> temporary_;
  bool in_place_ = false; ///< a pipe or device, which must not be replaced
};

/// Writes and commits one `OutputFile`.
void write_file(const std::string &path, const std::function<void(std::ostream &)> &writer);

} // namespace rbfmap::io
