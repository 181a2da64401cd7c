#pragma once

#include "methods/operator.hpp"

#include <rbfmap/sparse_matrix.hpp>

namespace rbfmap
{

/// What an engine sets up from. All but the two meshes outlive it.
struct Setting {
  Backend &backend;
  const Options &options;
  Report &report;
  Side &centre_side;
  Side &site_side;
  /// Null if the mesh is as it was.
  const Mesh *centres = nullptr;
  const Mesh *sites = nullptr;
};

/// A local mapping is Sparse + Left Right; see gap_term.hpp.
enum class MatrixPart { Sparse, Left, Right };

/// The linear map from the vertices of the mesh that is interpolated on to the sites, on one process or on many. Arrays
/// are compact, and may overlap.
class Engine
{
public:
  virtual ~Engine() = default;
  virtual void apply(const double *at_vertices, double *at_sites, int components) = 0;
  virtual void apply_transposed(const double *at_sites, double *at_vertices, int components) = 0;

  /// Turns this process's integrals, on the executor, into those of the whole meshes.
  virtual void complete(Integral * /*integrals*/, int /*count*/) {}

  virtual void cross_validate(const double *at_vertices, double *errors, int components) = 0;

  /// Fills a matrix whose size is set, between the caller's vertex numbers; transposed for a conservative mapping.
  virtual void export_entries(MatrixPart part, SparseMatrix &matrix) = 0;
  [[nodiscard]] virtual bool has_gap_term() const = 0;
};

/// `before` is null, or what the same function has made for the meshes as they were.
using MakeEngine = std::unique_ptr<Engine>(const Setting &setting, const Engine *before);

MakeEngine make_local_engine;

/// Throws unless there are centres to interpolate so many sites from.
void check_meshes(const Setting &setting, Index centres, Index sites, double extent);

/// Warns if the meshes' bounds would coincide in another unit.
void check_units(const Setting &setting, const Box &centres, const Box &sites);

/// Whether the loose copies of a vertex are merged too; see `Closeness`. Only the automatic function asks for that.
bool merges_copies(const Setting &setting);

/// Turns the report's far sites from places in compact arrays into the caller's numbers, and warns of them.
void report_far_sites(const Setting &setting);

} // namespace rbfmap
