#include "io/files.hpp"

#include "io/file_error.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>
#include <vector>

namespace rbfmap::io
{

namespace fs = std::filesystem;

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
    throw FileError(fmt::format("cannot read {}: {}. Check the path and its permissions.", path, std::strerror(errno)));
  }
  return bytes;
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
    destination_ = fs::weakly_canonical(path_, error);
    if (error) {
      fail(error.value());
    }
    // Only a trial: a run that is interrupted before it writes then leaves nothing behind.
    create_temporary();
    remove_temporary();
  }
}

OutputFile::~OutputFile()
{
  remove_temporary();
}

void OutputFile::write(const std::function<void(std::ostream &)> &writer)
{
  if (!in_place_) {
    create_temporary();
  }
  std::ofstream stream(in_place_ ? fs::path(path_) : temporary_, std::ios::binary);
  writer(stream);
  stream.close();
  if (!stream) {
    fail(errno);
  }
}

void OutputFile::commit()
{
  if (in_place_) {
    return;
  }
  std::error_code error;
  if (const fs::file_status old = fs::status(destination_, error); fs::exists(old)) {
    fs::permissions(temporary_, old.permissions(), error); // some file systems have none, which is no reason to fail
  }
  fs::rename(temporary_, destination_, error);
  if (error) {
    fail(error.value());
  }
  temporary_.clear();
}

void OutputFile::create_temporary()
{
  remove_temporary();
  std::random_device random;
  const fs::path path = destination_.parent_path() / fmt::format(".rbfmap-{:08x}{:08x}", random(), random());
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
  if (descriptor < 0) {
    fail(errno);
  }
  ::close(descriptor);
  temporary_ = path;
}

void OutputFile::remove_temporary() noexcept
{
  if (!temporary_.empty()) {
    ::unlink(temporary_.c_str());
    temporary_.clear();
  }
}

void OutputFile::fail(int error_number) const
{
  throw FileError(fmt::format("cannot write {}: {}. Choose a file in a folder that exists, is writable and has room.",
                              path_, std::strerror(error_number)));
}

} // namespace rbfmap::io
