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

/// A `cudaStream_t` of the mapping's GPU; null is the legacy default stream. The CPU executor ignores it.
struct Stream {
  void *handle = nullptr;
};

/// Maps fields from the vertices of one mesh to those of another: set up once, map many times.
///
/// Every failure throws `Error` and leaves the mapping usable. One mapping serves one thread at a time, and separate
/// mappings may serve separate threads.
class RBFMAP_API Mapping
{
public:
  /// Does the whole set-up.
  Mapping(const Mesh &source, const Mesh &target, const Options &options = {});
  Mapping(Mapping &&other) noexcept;
  Mapping &operator=(Mapping &&other) noexcept;
  ~Mapping();

  /// Maps `components` interleaved values per source vertex to `result_components` per target vertex, and returns when
  /// done. A mesh that is `on_cells` has them per cell.
  /// With the CUDA executor, each span may lie in host or device memory. Bad input leaves `target` as it was.
  void map(std::span<const double> source, std::span<double> target, int components = 1);

  /// The same without the limits of `bounds: auto`, so that it is linear.
  void map_unlimited(std::span<const double> source, std::span<double> target, int components = 1);

  /// Applies the exact transpose of that, from target to source. Scaled-consistent and bounded mappings have none.
  void map_transposed(std::span<const double> target, std::span<double> source, int components = 1);

  /// As above, into a new vector. It has 0 at the vertices outside a subset.
  [[nodiscard]] std::vector<double> map(std::span<const double> source, int components = 1);
  [[nodiscard]] std::vector<double> map_transposed(std::span<const double> target, int components = 1);

  /// How many components a map gives for an input with so many: as many, but for `pressure-loads` and for
  /// `rigid-with-rotations`. Throws if the mapping does not take such an input.
  [[nodiscard]] int result_components(int components, bool transposed = false) const;

  /// Queues a map of arrays in device memory on a stream, and returns without waiting; only the iterative method waits,
  /// to test its residual. A value that is not finite spoils the result, and is thrown by `wait` or by a later map.
  void map(std::span<const double> source, std::span<double> target, int components, Stream stream);
  void map_transposed(std::span<const double> target, std::span<double> source, int components, Stream stream);

  /// Waits for the queued maps, and throws if one of them met a value that is not finite.
  void wait();

  /// Allocates what `map` needs for up to so many components, and `map_transposed` if asked, now and after each update.
  /// Otherwise the first such map does.
  void reserve(int components, bool transposed_too = false);

  /// Sets up for new coordinates, with the memory of earlier updates, and keeps what depends only on the mesh that
  /// stays. A mesh with as many vertices as before keeps its subset, cells and IDs unless it brings new ones. A failure
  /// leaves the previous mapping in place.
  void update(const Mesh &source, const Mesh &target);
  void update_source(const Mesh &source);
  void update_target(const Mesh &target);

  /// For a consistent mapping: maps a field on the source to any points, which are interleaved as coordinates are.
  /// The target mesh plays no part, and may be empty.
  void evaluate(std::span<const double> source, std::span<const double> points, std::span<double> values,
                int components = 1);

  /// For a conservative mapping: maps loads at any points to the target. The source mesh may be empty.
  void deposit(std::span<const double> loads, std::span<const double> points, std::span<double> target,
               int components = 1);

  /// The gradient of a mapped field at the target: for each of its values, one per axis. On a surface, it
  /// is the tangential gradient. For consistent mappings. The first call after a set-up does one of its own.
  void gradient(std::span<const double> source, std::span<double> slopes, int components = 1);
  [[nodiscard]] std::vector<double> gradient(std::span<const double> source, int components = 1);

  /// Estimates the error of mapping a field, without knowing the true one: at each source vertex, what the method gives
  /// there with that vertex left out, minus its value. Not every mapping can; see `Report::can_cross_validate`. It
  /// costs one more set-up, and several with the direct method.
  void cross_validate(std::span<const double> source, std::span<double> errors, int components = 1);
  [[nodiscard]] std::vector<double> cross_validate(std::span<const double> source, int components = 1);

  /// The matrix of `map_unlimited`, with a row per target vertex, or per vertex and component where those mix.
  /// Across a gap, `map` adds the product of `matrix_factors`; this call then warns, unless they have been asked for
  /// before. A global method's matrix is dense, and is refused if it is too large.
  [[nodiscard]] SparseMatrix matrix();
  [[nodiscard]] MatrixFactors matrix_factors();

  /// The meshes as they are now, which set up an equal mapping. They take `Options::keep_meshes`. Vertices outside a
  /// subset lie at 0, and the cells are there only if the mapping uses them.
  [[nodiscard]] MeshCopy source() const;
  [[nodiscard]] MeshCopy target() const;

  /// Kept up to date by every call.
  [[nodiscard]] const Report &report() const;

  /// `executor: auto` keeps small meshes in host memory on the CPU, and moves to the GPU by itself when it is given a
  /// device array, a stream or larger meshes. This moves it now, if there is a GPU, and otherwise does nothing.
  void prefer_gpu();

  /// The GPU that the mapping runs on, or -1 on the CPU.
  [[nodiscard]] int gpu_device_id() const;

  /// The mapping's own duplicate of `Options::communicator`, or null.
  [[nodiscard]] Communicator *communicator() const;

private:
  struct Implementation;
  [[nodiscard]] Implementation &implementation() const;

  std::unique_ptr<Implementation> implementation_;
};

} // namespace rbfmap
