#pragma once

#include "mapping/side.hpp"
#include "methods/operator.hpp"

namespace rbfmap
{

class MeshOperator;
struct MeshInputs;

/// `before` is null, or what the same function has made for the meshes as they were.
using MakeMeshOperator = std::unique_ptr<MeshOperator>(const MeshInputs &inputs, const MeshOperator *before);

/// What a map may find that is worth a warning.
struct Notices {
  FaultSink vanished;   ///< a component is 0 everywhere, so it cannot be scaled to its integral
  FaultSink tight;      ///< the bounds leave no room for a component's total
  FaultSink two_valued; ///< merged vertices differ
};

/// The processes that hold the meshes.
struct Processes {
  MakeMeshOperator *make_method = nullptr;
  /// Sums values over the ranks, or finds the largest. Null for a single process.
  void (*combine)(Communicator &ranks, std::span<double> values, bool takes_largest) = nullptr;
  Communicator *ranks = nullptr;

  [[nodiscard]] double sum(double own) const;
  [[nodiscard]] double largest(double own) const;
  /// In the executor's memory.
  void add_up(Backend &backend, double *values, Index count) const;
};

/// The meshes, by their part in the interpolation. They outlive what is set up from them.
struct MeshInputs : SetupContext {
  Side &centre_side;
  Side &site_side;
  Notices notices{};
  Processes processes{};
  /// Otherwise a mesh is as it was, and may have no coordinates.
  bool has_new_centres = true;
  bool has_new_sites = true;
  /// Whether these are points within a mapping, which checks the units and reports the far sites itself.
  bool is_inner = false;
  /// If given, what is made is the map to this operator's gradient.
  MeshOperator *gradient_of = nullptr;
  /// Otherwise a local method gives each site the value at its foot, without the gap term.
  bool crosses_gap = true;
  /// Whether what is made serves the mapping's own meshes until an update, and takes the place of `before`.
  bool is_lasting = false;

  [[nodiscard]] bool is_conservative() const { return options.constraint == Constraint::Conservative; }
  [[nodiscard]] Side &source() const { return is_conservative() ? site_side : centre_side; }
  [[nodiscard]] Side &target() const { return is_conservative() ? centre_side : site_side; }
};

/// A local mapping is Sparse + Left Right; see methods/gap_term.hpp.
enum class MatrixPart { Sparse, Left, Right };

/// Of a matrix from centres to sites, in compact arrays. Repeats add up.
struct Entry {
  Index row;
  Index column;
  double value;
};

/// The map from the vertices of the mesh that is interpolated on to the sites, on one process or on many. Arrays are
/// compact, and `components` is the input's. They may overlap, unless the mapping `is_composite`.
class MeshOperator
{
public:
  virtual ~MeshOperator() = default;
  virtual void apply(const double *at_vertices, double *at_sites, int components) = 0;
  virtual void apply_transposed(const double *at_sites, double *at_vertices, int components) = 0;

  /// Of a method with local bounds: the range of each result from source to target; see `LocalRanges`.
  virtual void find_ranges(const double * /*input*/, double * /*ranges*/, int /*components*/) {}

  /// Offers a check of the input, which waits for the executor and may throw. Returns whether each map will call it
  /// before it writes a result or reaches another rank.
  virtual bool take_check(const std::function<void()> & /*check*/) { return false; }

  // The caller asks for these only where they exist.
  virtual void cross_validate(const double * /*at_vertices*/, double * /*errors*/, int /*components*/) {}
  virtual std::vector<Entry> list_entries(MatrixPart /*part*/) { return {}; }
  /// The columns of Left; 0 if Sparse is all.
  [[nodiscard]] virtual int factor_width() const { return 0; }

  /// A 1 for each of the target's values that takes part, and a 0 for the others. Null if all do.
  [[nodiscard]] virtual const Buffer<double> *reached() const { return nullptr; }

  /// Brings the report's totals up to date, once the executor has been waited for.
  virtual void describe_map(Report & /*report*/) {}

  /// Of a method: its vertices, merged ones at their centre, and its sites.
  [[nodiscard]] virtual std::array<PointBuffer, 2> copy_meshes() const { return {}; }

  /// The method within this, if the next set-up can build on it.
  [[nodiscard]] virtual const MeshOperator *reusable() const { return nullptr; }

  /// Of such a method, after that set-up has failed.
  virtual void restore() const {}
};

/// The method alone, for whole meshes.
MakeMeshOperator make_serial_operator;

/// All that the options ask for, around the method of `MeshInputs::processes`.
MakeMeshOperator make_steps;

/// Throws unless there are centres to interpolate so many sites from.
void check_meshes(const MeshInputs &inputs, Index centres, Index sites, double extent);

/// Warns if the meshes' bounds would coincide in another unit.
void check_units(const MeshInputs &inputs, const Box &centres, const Box &sites);

/// Whether the loose copies of a vertex are merged too; see `Closeness`. Only the automatic function asks for that.
bool merges_copies(const MeshInputs &inputs);

/// Turns the report's far sites from places in compact arrays into the caller's numbers, and warns of them.
void report_far_sites(const MeshInputs &inputs);

} // namespace rbfmap
