#include "files/series_file.hpp"

#include "files/own_output.hpp"
#include "files/vtk/vtk.hpp"

#include <cmath>
#include <ostream>

namespace rbfmap::io
{

std::string SeriesFile::path_of(std::size_t step) const
{
  std::string path = fmt::format("{}_{}.vtu", std::filesystem::path(path_).replace_extension().string(), step);
  if (!is_free_for_series(path)) {
    refuse_foreign_file(path);
  }
  return path;
}

void SeriesFile::add(double time, const MeshData &mesh)
{
  if (!std::isfinite(time) || (!steps_.empty() && time <= steps_.back().first)) {
    fail_at(path_, "the time {} is not finite, or not later than the one before. Give rising times.", time);
  }
  const std::string path = path_of(steps_.size());
  files_.emplace_back(path).write([&](std::ostream &stream) {
    write_vtu(mesh, stream);
    stream << series_mark;
  });
  steps_.emplace_back(time, std::filesystem::path(path).filename());
}

void SeriesFile::commit(std::vector<OutputFile *> files)
{
  list_.write([&](std::ostream &stream) {
    write_pvd(steps_, stream);
    stream << series_mark;
  });
  for (OutputFile &file : files_) {
    files.push_back(&file);
  }
  files.push_back(&list_);
  OutputFile::commit_all(files);
}

} // namespace rbfmap::io
