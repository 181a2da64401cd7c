#pragma once

// A site beside a structure hangs on the nearest nodes, and swings with the rotation that fits the nodes around those
// best. Its force goes to the first, and its moment to the second. So that the opposing forces do not grow with the
// lever, distant sites take the rotation from lumps of many nodes.

#include "algebra/sparse_kernels.hpp"
#include "spatial/tree_kernels.hpp"

#include <functional>
#include <numbers>

namespace rbfmap
{

/// Coordinates in which the structure has about the size 1.
struct Frame {
  Point origin;
  double per_unit;

  RBFMAP_KERNEL Point operator()(Point point) const { return per_unit * (point - origin); }
};

/// A symmetric 3 x 3 matrix.
struct Symmetric {
  Point diagonal{};
  Point off{}; ///< yz, xz and xy

  RBFMAP_KERNEL static Symmetric square_of(Point a) { return {times(a, a), {a.y * a.z, a.x * a.z, a.x * a.y}}; }
  RBFMAP_KERNEL Symmetric operator+(const Symmetric &b) const { return {diagonal + b.diagonal, off + b.off}; }
  [[nodiscard]] RBFMAP_KERNEL Symmetric scaled(double factor) const { return {factor * diagonal, factor * off}; }

  RBFMAP_KERNEL Point operator*(Point a) const
  {
    return times(diagonal, a) + Point{off.z * a.y + off.y * a.z, off.z * a.x + off.x * a.z, off.y * a.x + off.x * a.y};
  }
};

/// Some nodes, or the weights of some lumps.
struct Lump {
  double count = 0;
  Point centre{};
  Symmetric covariance{};
};

/// Gives the lumps of each level in turn: at least those nearest to the sites, and from the second on to their anchors.
using LumpSupply = std::function<Buffer<Lump>()>;

/// So many lumps reach three cells from a site over a shell. Half as many leave the loads uneven.
inline constexpr int most_held = 32;
/// The side of the smallest cube whose key has room for all of the frame.
inline constexpr double least_cube = 0x1p-20;

/// The cube of a grid in the frame. The shift keeps the rows of a regular mesh off the cubes' sides.
RBFMAP_INLINE std::uint64_t cube_of(Point in_frame, double side)
{
  const Point at = (1 / side) * (in_frame + Point{1, 1, 1}) + Point{0.37, 0.37, 0.37};
  return static_cast<std::uint64_t>(at.x) << 42 | static_cast<std::uint64_t>(at.y) << 21 |
         static_cast<std::uint64_t>(at.z);
}

/// Widens the cubes until they leave at most two thirds of the last level's lumps, and returns how many. The last call
/// of `count_at(side)` is for those. A side of 0 is first bisected. Only counts decide, so no partition does.
template <class Count>
Index widen_cubes(double &side, Index last, const Count &count_at)
{
  const auto are_too_many = [&](Index count) { return 3 * count > 2 * last; };
  if (side == 0) {
    side = least_cube;
    for (int octaves = 16; octaves > 0; octaves /= 2) {
      const double wider = std::ldexp(side, octaves);
      side = are_too_many(count_at(wider)) ? wider : side;
    }
  }
  Index count = last;
  while (are_too_many(count)) {
    count = count_at(side *= std::numbers::sqrt2);
  }
  return count;
}

/// The weighted nodes that a site holds on to, in the frame.
struct Hold {
  Point anchor{}; ///< the centre of the nearest
  Point centre{}; ///< of those that tell the rotation
  Symmetric covariance{};
  Symmetric compliance{}; ///< the inverse of their inertia
  // Of the fewest nodes that tell every rotation:
  Point home{};
  double spread = 0;
  Index is_told = 0; ///< whether there are such. A beam has none
};

/// What the nodes of a hold must tell.
enum class Telling {
  Means, ///< as where they have rotations of their own
  Rotations,
  Slopes, ///< of any field, along the way to the site
};

struct Holds {
  Frame frame;
  int dimensions;
  Buffer<Hold> holds{};
};

/// How a site moves with its hold, in the frame.
struct Swing {
  double share; ///< of the anchor's displacement
  Point lever;  ///< which swings with the hold's small rotation
  Point whole;  ///< with the lever that the probes swing
};

/// A force and a couple at a site, in the meshes' unit, for each unit of a pressure. For a traction they are a weight
/// in x, and its first moment.
struct Leftover {
  Point force;
  Point couple;
};

/// The load that a matrix of integrals has not put in its place.
struct Leftovers {
  Buffer<Vertex> values; ///< of the source
  PointBuffer sites;
  Buffer<Leftover> loads;
  double measure = 0; ///< of the source
  double lost = 0;    ///< the part of that beyond the reach
};

/// The sum that continues any field to distant sites: `near` times a local method, plus `far` times both means of
/// what `moments` gives, which is the field and that times each coordinate.
struct Continuation {
  Csr near;
  Csr moments;
  Csr far;
  double gaps;      ///< the sum of the distant sites'
  double uncrossed; ///< the part of that which it leaves
  double amplification;
};

/// What the levers of a mapping come to.
struct LeverFindings {
  double longest = 0;
  double untold = 0; ///< the largest distance of a site from an axis whose rotation the structure cannot tell
  Box feet{};

  RBFMAP_KERNEL LeverFindings operator+(const LeverFindings &other) const
  {
    return {max(longest, other.longest), max(untold, other.untold), feet + other.feet};
  }
};

/// Between nodes, lumps and sites travel six components: a displacement, and its moment about the frame's origin. Their
/// transposes are a force at that origin and a force per lever.
class CarrierKernels
{
public:
  virtual ~CarrierKernels() = default;

  /// Returns the means of the nodes in each lump, and two of the lumps for each site: at its anchor, and at its centre.
  /// With a supply, it forms no lumps, and leaves the first matrix empty.
  virtual std::array<Csr, 2> hold(Points nodes, const LumpSupply &supply, Points sites, Telling telling,
                                  Holds &holds) = 0;

  /// From the nodes' motion to the six components. If the nodes have rotations, `arm_unit` is the frame's unit in
  /// theirs.
  virtual Csr read_nodes(Points nodes, const Holds &holds, std::optional<double> arm_unit) = 0;

  /// From both means of the six components to the sites' displacements.
  virtual Csr swing(const Holds &holds, const Buffer<Swing> &swings) = 0;

  /// The same to the work that each leftover does for each component of the source's field.
  virtual Csr work(const Holds &holds, const Leftovers &leftovers, bool is_pressure, bool has_rotations) = 0;

  /// `by_source` is the transposed matrix, and `accounts` the source's `Ledger`, from which this strikes the lost load
  /// that lies within a distance of the nodes. The coordinates are interleaved.
  virtual Leftovers find_leftovers(const Csr &by_source, const double *source, const double *target, int dimensions,
                                   bool is_pressure, const Tree &nodes, double reach, double *accounts) = 0;

  /// The nearest nodes stand for the feet.
  virtual LeverFindings measure_levers(const Holds &holds, const Tree &nodes, Points sites) = 0;

  /// A distant site takes the mean at its anchor, and any site adds its gap times the slope of its hold. That is left
  /// out along an axis where it would amplify by more than a limit.
  virtual Continuation continue_fields(Points nodes, const Holds &holds, Points sites, Points gaps, double limit) = 0;

  /// Gives so many items more components, which are 0.
  virtual Csr widen(Index count, int inputs, int outputs) = 0;

  /// Each node's displacement times a scale, and that times each coordinate: twelve components.
  virtual void list_gradients(Points nodes, const Holds &holds, double scale, const double *motion, double *result) = 0;

  /// From the means of those. Where the nodes have clearly turned as a rigid body, it swings the levers through the
  /// whole angle, instead of along the tangent.
  virtual void finish_turns(const Holds &holds, const Buffer<Swing> &swings, double scale, const double *means,
                            double *motion) = 0;
};

} // namespace rbfmap
