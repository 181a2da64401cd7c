#pragma once

// The table of options. Parsing, the rules for ranges and methods, their messages and the JSON Schema follow from it.

#include "basis/basis.hpp"
#include "basis/monomials.hpp"
#include "options/kinds.hpp"

namespace rbfmap
{

struct Key {
  std::string_view name;
  std::string_view meaning;
  keys::Group group = keys::Common;
  double low = 0; ///< the range of a number
  double high = 0;

  [[nodiscard]] bool serves(const MethodRow &method) const { return (method.key_groups & group) == group; }
};

/// Calls `visit(key, member)` for each option that has a key.
void for_each_key(auto &o, const auto &visit)
{
  using namespace keys;
  // clang-format off
  visit(Key{"method", "The default, rbf, lets rbfmap choose."}, o.method);
  visit(Key{"constraint", "consistent (default) keeps values, conservative sums. The others integrate over cells."}, o.constraint);
  visit(Key{"basis-function", "auto by default. custom is the function in basis-library.", Function}, o.basis_function);
  visit(Key{"basis-library", "The path of a library with a function of your own, for the global methods."}, o.basis_library);
  visit(Key{"support-radius", "Of a compact function or the Gaussian, in the meshes' unit.", Function, 1e-100, 1e100}, o.support_radius);
  visit(Key{"shape-parameter", "Of the Gaussian, the multiquadrics or your own function.", Function, 1e-100, 1e100}, o.shape_parameter);
  visit(Key{"polynomial", "Fitted before the RBFs (separate), together with them (on), or not at all.", Function}, o.polynomial);
  visit(Key{"degree", "The polynomial's total degree; 1 by default.", Function, 0, highest_degree}, o.degree);
  visit(Key{"smoothing", "Added to the matrix's diagonal; 0 by default.", Function, 0, 1e100}, o.smoothing);
  visit(Key{"x-dead", "Leaves x out of distances and polynomials."}, o.dead_axes[0]);
  visit(Key{"y-dead", "Leaves y out of distances and polynomials."}, o.dead_axes[1]);
  visit(Key{"z-dead", "Leaves z out of distances and polynomials."}, o.dead_axes[2]);
  visit(Key{"dimensions", "By default, that of the meshes.", Common, 2, 3}, o.dimensions);
  visit(Key{"source-scale", "Multiplies the source's coordinates; 1 by default.", Common, 1e-30, 1e30}, o.source_scale);
  visit(Key{"target-scale", "Multiplies the target's coordinates; 1 by default.", Common, 1e-30, 1e30}, o.target_scale);
  visit(Key{"source-axes", "The source's axes that become the target's x, y and z, such as [x, -z, y]."}, o.source_axes);
  visit(Key{"source-rotation", "[x, y, z, degrees]: turns the source about that direction, through the origin."}, o.source_rotation);
  visit(Key{"source-shift", "[x, y, z]: moves the source, after its scale, axes and rotation."}, o.source_shift);
  visit(Key{"mirror", "Completes the source by its image: x, y, z or [nx, ny, nz, distance], or a list of these."}, o.mirror);
  visit(Key{"sectors", "The source is one of so many round the axis; 1 by default.", Common, 1, 10000}, o.sectors);
  visit(Key{"revolve", "The source is a section round the axis. Its x is the radius, and its y runs along the axis."}, o.revolve);
  visit(Key{"axis", "For sectors and revolve: x, y, z (default), or a point and a direction."}, o.axis);
  visit(Key{"field-kind", "What turns with the source. auto goes by the number of components."}, o.field_kind);
  visit(Key{"bounds", "auto (default), none, local, or [low, high]. Either end may be null."}, o.bounds);
  visit(Key{"non-negative", "No weight is negative, so nothing overshoots and no load is reversed."}, o.non_negative);
  visit(Key{"two-sided", "Cells give each vertex a side, and only like sides exchange data."}, o.two_sided);
  visit(Key{"offsets", "How displacements and loads cross the gap between a structure and its skin."}, o.offsets);
  visit(Key{"fluid-side", "Where the fluid is, for a pressure on a shell: outside or inside the source, or at its front or back."}, o.fluid_side);
  visit(Key{"max-distance", "A vertex that is farther than this from the other mesh takes no part.", Common, 1e-100, 1e100}, o.max_distance);
  visit(Key{"fill-value", "What a target gets that takes no part; 0 by default. It may be nan.", Common, -1e308, 1e308}, o.fill_value);
  visit(Key{"vertices-per-cluster", "The centres of each cluster of the partition of unity.", Clusters, 4, 2000}, o.vertices_per_cluster);
  visit(Key{"relative-overlap", "How much farther a cluster reaches than the region that it must cover.", Clusters, 0.01, 1}, o.relative_overlap);
  visit(Key{"project-to-input", "Seeds clusters on centres (the default) or on sites.", Clusters}, o.project_to_input);
  visit(Key{"keep-clusters", "Lets an update keep its clusters, and after a rigid motion its weights. Large meshes do so by default."}, o.keep_clusters);
  visit(Key{"precision", "mixed stores weights in half the bytes, and keeps linear fields exact. auto does so for large meshes.", Clusters}, o.precision);
  visit(Key{"max-amplification", "The most by which noise in a field may grow.", Limit, 2, 1e100}, o.max_amplification);
  visit(Key{"neighbors", "The centres per site of rbf-local.", Stencils, 1, 2000}, o.neighbors);
  visit(Key{"solver-rtol", "The relative residual that the iterative method must reach.", Iteration, 1e-16, 0.5}, o.solver_rtol);
  visit(Key{"max-iterations", "Steps of the iterative method per map.", Iteration, 1, 1e9}, o.max_iterations);
  visit(Key{"warm-start", "Starts iterating from the previous map's solution; false by default.", Iteration}, o.warm_start);
  visit(Key{"preconditioner", "true by default. false saves set-up time and memory, and takes more steps.", Iteration}, o.preconditioner);
  visit(Key{"summation", "How the iterative method sums its kernel. fast is accurate to solver-rtol.", Iteration}, o.summation);
  visit(Key{"execution-mode", "Whether matrices are stored, or computed at each map.", Storage}, o.execution_mode);
  visit(Key{"executor", "auto takes a GPU if there is a usable one. Any other value never falls back."}, o.executor);
  visit(Key{"gpu-device-id", "auto is the calling thread's current GPU.", Common, 0, 1023}, o.gpu_device_id);
  visit(Key{"n-threads", "auto is OpenMP's setting.", Common, 1, 4096}, o.n_threads);
  // clang-format on
}

using Names = std::vector<std::string_view>;

/// The names of the rows that pass a test.
Names names_where(const auto &table, const auto &passes)
{
  Names names;
  for (const auto &row : table) {
    if (passes(row)) {
      names.push_back(row.name);
    }
  }
  return names;
}

// The values of each enumeration, as they are spelt.
// clang-format off
inline const auto &table_of(Method) { return methods; }
inline const auto &table_of(Constraint) { return constraints; }
inline const auto &table_of(BasisFunction) { return basis_functions; }
inline const auto &table_of(Polynomial) { return polynomials; }
inline const auto &table_of(ExecutorKind) { return executors; }
inline const auto &table_of(ExecutionMode) { return execution_modes; }
inline const auto &table_of(Offsets) { return offset_kinds; }
inline const auto &table_of(FluidSide) { return fluid_sides; }
inline const auto &table_of(FieldKind) { return field_kinds; }
inline const auto &table_of(Summation) { return summations; }
inline const auto &table_of(Precision) { return precisions; }
inline std::string_view name_in(std::string_view name) { return name; }
std::string_view name_in(const auto &row) requires requires { row.name; } { return row.name; }
// clang-format on

Names names_of(auto value)
{
  Names names;
  for (const auto &row : table_of(value)) {
    names.push_back(name_in(row));
  }
  return names;
}

} // namespace rbfmap
