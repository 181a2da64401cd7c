#pragma once

#include "cli/console.hpp"
#include "cli/map_run.hpp"
#include "files/series_file.hpp"

namespace rbfmap::cli
{

/// The files that `rbfmap map` writes. Nothing is replaced until all are complete.
class MapOutput
{
public:
  /// Throws if one cannot be written, before any work is done.
  MapOutput(const MapArguments &arguments, Console &console);

  [[nodiscard]] bool is_series() const { return series_.has_value(); }

  /// Whether cell fields can go to the target's cells.
  [[nodiscard]] bool holds_cells() const { return holds_cells_; }

  /// Notes a step's files, and throws if the output cannot be made from them.
  void check(const io::MeshFile &source, const io::MeshFile &target);

  /// Writes the target with the fields that were mapped to it.
  void add(double time, const io::MeshFile &target, const std::vector<MapReport> &reports);

  void commit(const std::array<SparseMatrix, 3> &matrices, const std::string &report);

private:
  void keep_inputs() const;

  const MapArguments &arguments_;
  Console &console_;
  bool holds_cells_ = false;
  std::optional<io::OutputFile> file_;
  std::optional<io::SeriesFile> series_;
  std::optional<io::OutputFile> report_;
  std::deque<io::OutputFile> matrices_;
  std::size_t steps_ = 0;
  std::set<std::string> inputs_; ///< those that the output does not hold all of
};

} // namespace rbfmap::cli
