#pragma once

#include "mapping/side.hpp"
#include "methods/operator.hpp"

#include <rbfmap/sparse_matrix.hpp>

namespace rbfmap
{

/// The caller's meshes, by their part in the interpolation. All but the two `Mesh`es outlive what is set up from them.
struct MeshInputs : SetupContext {
  Side &centre_side;
  Side &site_side;
  /// Null if the mesh is as it was.
  const Mesh *centres = nullptr;
  const Mesh *sites = nullptr;
};

/// A local mapping is Sparse + Left Right; see methods/gap_term.hpp.
enum class MatrixPart { Sparse, Left, Right };

/// The linear map from the vertices of the mesh that is interpolated on to the sites, on one process or on many. Arrays
/// are compact, and may overlap.
class MeshOperator
{
public:
  virtual ~MeshOperator() = default;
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
using MakeMeshOperator = std::unique_ptr<MeshOperator>(const MeshInputs &inputs, const MeshOperator *before);

MakeMeshOperator make_serial_operator;

/// Throws unless there are centres to interpolate so many sites from.
void check_meshes(const MeshInputs &inputs, Index centres, Index sites, double extent);

/// Warns if the meshes' bounds would coincide in another unit.
void check_units(const MeshInputs &inputs, const Box &centres, const Box &sites);

/// Whether the loose copies of a vertex are merged too; see `Closeness`. Only the automatic function asks for that.
bool merges_copies(const MeshInputs &inputs);

/// Turns the report's far sites from places in compact arrays into the caller's numbers, and warns of them.
void report_far_sites(const MeshInputs &inputs);

} // namespace rbfmap
