#include "files/files.hpp"

#include "files/file_error.hpp"
#include "files/formats.hpp"
#include "files/load_cards.hpp"
#include "files/own_output.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace rbfmap::io
{

namespace fs = std::filesystem;

namespace
{

/// Where a path leads, also through links to a file that does not exist yet.
fs::path resolve(const std::string &path, std::error_code &error)
{
  fs::path result = fs::weakly_canonical(fs::absolute(path, error), error); // which fails for a cycle of links
  for (std::error_code missing; !error && fs::is_symlink(result, missing);) {
    result = fs::weakly_canonical(result.parent_path() / fs::read_symlink(result, error), error);
  }
  return result;
}

/// Such a file may include the run's inputs or be linked to them, and no output could take its place.
bool is_foreign_mesh(const std::string &path)
{
  const Format *format = find_format(path);
  return format != nullptr && format->holds_cells && format->write == nullptr &&
         !(takes_cards(path) ? is_free_for_cards(path) : is_free_for_series(path));
}

} // namespace

std::string read_file(const std::string &path)
{
  std::string bytes;
  std::error_code no_size; // a pipe has none
  if (const auto size = fs::file_size(path, no_size); !no_size) {
    bytes.reserve(size);
  }
  std::vector<char> block(1 << 16);
  std::ifstream stream(path, std::ios::binary);
  while (stream) {
    stream.read(block.data(), static_cast<std::streamsize>(block.size()));
    bytes.append(block.data(), stream.gcount());
  }
  if (!stream.eof()) {
    fail_to_read(path);
  }
  return bytes;
}

std::string identity_of(const std::string &path)
{
  struct stat status = {};
  if (::stat(path.c_str(), &status) == 0) {
    return fmt::format("{}:{}", status.st_dev, status.st_ino);
  }
  std::error_code error;
  const fs::path resolved = resolve(path, error);
  return error ? path : resolved.string();
}

OutputFile::OutputFile(std::string path) : path_(std::move(path))
{
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (fs::is_directory(status)) {
    fail(EISDIR);
  }
  if (fs::exists(status) && ::access(path_.c_str(), W_OK) != 0) {
    fail(errno);
  }
  in_place_ = fs::is_other(status);
  if (!in_place_) {
    destination_ = resolve(path_, error);
    if (error) {
      fail(error.value());
    }
    if (is_foreign_mesh(path_) ||
        (extension_of(path_) != extension_of(destination_) && is_foreign_mesh(destination_))) {
      refuse_foreign_file(path_);
    }
    create_temporary(); // only a trial
    temporary_.reset();
  }
}

void OutputFile::write(const std::function<void(std::ostream &)> &writer)
{
  if (!in_place_) {
    create_temporary();
  }
  std::ofstream stream(in_place_ ? path_.c_str() : temporary_->path(), std::ios::binary);
  writer(stream);
  stream.close();
  if (!stream) {
    fail(errno);
  }
}

std::string OutputFile::keep_old() const
{
  for (int number = 1;; ++number) {
    fs::path copy = destination_;
    copy.replace_extension((number == 1 ? "old" : fmt::format("old{}", number)) + destination_.extension().string());
    std::error_code error;
    if (fs::exists(fs::symlink_status(copy, error))) {
      continue;
    }
    if (!fs::copy_file(destination_, copy, error)) {
      fail(error.value());
    }
    return copy;
  }
}

void OutputFile::commit()
{
  if (in_place_) {
    return;
  }
  std::error_code error;
  if (const fs::file_status old = fs::status(destination_, error); fs::exists(old)) {
    fs::permissions(temporary_->path(), old.permissions(),
                    error); // some file systems have none, which is no reason to fail
  }
  fs::rename(temporary_->path(), destination_, error);
  if (error) {
    fail(error.value());
  }
  temporary_.reset();
}

void OutputFile::commit_all(const std::vector<OutputFile *> &files)
{
  const TemporaryFile::SignalDelay delay;
  std::ranges::for_each(files, &OutputFile::commit);
}

void OutputFile::create_temporary()
{
  try {
    temporary_ = std::make_unique<TemporaryFile>(destination_.parent_path());
  } catch (const std::system_error &error) {
    fail(error.code().value());
  }
}

void OutputFile::fail(int error_number) const
{
  throw FileError(fmt::format("cannot write {}: {}. Choose a file in a folder that exists, is writable and has room.",
                              path_, std::strerror(error_number)));
}

void write_file(const std::string &path, const std::function<void(std::ostream &)> &writer)
{
  OutputFile file(path);
  file.write(writer);
  file.commit();
}

} // namespace rbfmap::io
