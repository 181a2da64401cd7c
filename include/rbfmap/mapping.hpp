#pragma once

#include <rbfmap/error.hpp>
#include <rbfmap/export.h>
#include <rbfmap/mesh.hpp>
#include <rbfmap/options.hpp>
#include <rbfmap/report.hpp>
#include <rbfmap/sparse_matrix.hpp>

#include <memory>
#include <span>
#include <vector>

namespace rbfmap
{

/// Maps fields from the vertices of one mesh to those of another: set up once, map many times.
///
/// Every failure throws `Error` and leaves the mapping usable. One mapping serves one thread at a time.
class RBFMAP_API Mapping
{
public:
  /// Does the whole set-up.
  Mapping(const Mesh &source, const Mesh &target, const Options &options = {});
  Mapping(Mapping &&other) noexcept;
  Mapping &operator=(Mapping &&other) noexcept;
  ~Mapping();

  /// Maps `components` interleaved values per source vertex to as many per target vertex, and returns when done.
  /// With the CUDA executor, each span may lie in host or device memory. Bad input leaves `target` as it was.
  void map(std::span<const double> source, std::span<double> target, int components = 1);

  /// Applies the exact transpose of `map`, from target to source. Scaled-consistent mappings have none.
  void map_transposed(std::span<const double> target, std::span<double> source, int components = 1);

  /// As above, into a new vector.
  [[nodiscard]] std::vector<double> map(std::span<const double> source, int components = 1);
  [[nodiscard]] std::vector<double> map_transposed(std::span<const double> target, int components = 1);

  /// The matrix that `map` applies, with a row per target vertex. The global methods and the scaled-consistent
  /// constraints have none.
  [[nodiscard]] SparseMatrix matrix();

  /// Kept up to date by every map.
  [[nodiscard]] const Report &report() const;

private:
  struct Implementation;
  [[nodiscard]] Implementation &implementation() const;

  std::unique_ptr<Implementation> implementation_;
};

} // namespace rbfmap
