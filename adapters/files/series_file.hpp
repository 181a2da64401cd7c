#pragma once

#include "files/files.hpp"
#include "files/mesh_data.hpp"

#include <deque>

namespace rbfmap::io
{

/// Writes NAME.pvd, and beside it NAME_0.vtu, NAME_1.vtu and so on. Nothing is replaced before `commit`.
class SeriesFile
{
public:
  explicit SeriesFile(const std::string &path) : path_(path), list_(path) {}

  /// The file of a step. Throws if there is one already, other than a step that rbfmap wrote.
  [[nodiscard]] std::string path_of(std::size_t step) const;

  /// Throws unless the time is later than those before, since a reader would join or reorder the steps.
  void add(double time, const MeshData &mesh);

  /// Puts the series in its place, and with it other files that have been written.
  void commit(std::vector<OutputFile *> files = {});

private:
  std::string path_;
  OutputFile list_;
  std::deque<OutputFile> files_;
  std::vector<std::pair<double, std::string>> steps_;
};

} // namespace rbfmap::io
