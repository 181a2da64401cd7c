#pragma once

// Integrates the products of two elements' functions over their overlap, for use inside kernels.

#include "cells/element_functions.hpp"
#include "cells/piece_kernels.hpp"
#include "cells/solid_clipper.hpp"

namespace rbfmap::kernels
{

struct Partner {
  ElementsView mesh;
  FacetsView facets;
  Functions functions;
  int most;
  bool has_quadratic;

  explicit Partner(Overlapping of)
      : mesh(of.integrand.elements.view()), facets(of.facets.view()), functions(of.integrand.functions),
        most(of.integrand.most_functions()), has_quadratic(of.integrand.elements.has_quadratic)
  {
  }

  [[nodiscard]] RBFMAP_KERNEL Vertex element_of(Vertex part) const
  {
    return facets.facets != nullptr ? facets.facets[part].element : part;
  }

  [[nodiscard]] RBFMAP_KERNEL Index first_part(Index e) const { return facets.facets != nullptr ? facets.first[e] : e; }
  [[nodiscard]] RBFMAP_KERNEL int count(Index e) const { return count_of(functions, mesh.shape(e)); }
};

/// What decides the rules for the pieces of a solid.
struct Distortion {
  double volume = infinity; ///< infinite unless its functions are no polynomials, so that no rule is exact
  double warp = 0;          ///< how far three faces' fourth corners lie off their planes, in the solid's heights

  /// The volume of a piece that needs only a short rule, or 0. A piece's error falls faster than its volume. On much
  /// distorted hexahedra, each 0.001 of a solid here leaves a linear field off by 0.02% RMS of its change over a cell.
  /// Cutting warped faces as flat triangles leaves 2.5% of the warp, so finer rules would gain nothing there.
  [[nodiscard]] RBFMAP_KERNEL double slight_beside(const Distortion &other) const
  {
    const double smaller = min(volume, other.volume);
    return smaller < infinity ? clamp(0.04 * max(warp, other.warp), 0.0005, 0.004) * smaller : 0;
  }
};

/// The functions of an element, at points that count from elsewhere.
class Evaluator
{
public:
  static constexpr int room = most_nodes;

  RBFMAP_KERNEL Evaluator(const Partner &partner, Vertex number, Point origin)
      : element_(partner.mesh, number), functions_(partner.functions), locator_(element_),
        shift_(origin - element_.origin)
  {
  }

  [[nodiscard]] RBFMAP_KERNEL static Distortion distortion() { return {}; }

  RBFMAP_KERNEL void operator()(Point point, double *values) const
  {
    const Point u = locator_(point + shift_, values);
    if (functions_ != Functions::Nodal && element_.shape.is_quadratic()) {
      evaluate(functions_, element_.shape, u, values);
    }
  }

private:
  Element element_;
  Functions functions_;
  Element::Locator locator_;
  Point shift_;
};

/// The same for a solid with straight edges, in a GPU's registers. Values beyond its corners are 0.
class StraightEvaluator
{
public:
  static constexpr int room = most_corners;

  RBFMAP_KERNEL StraightEvaluator(const Partner &partner, Vertex number, Point origin)
  {
    const Element element(partner.mesh, number);
    map_ = element.straight;
    shift_ = origin - element.origin;
    per_unit_ = element.unit > 0 ? 1 / element.unit : 0;
    u_ = element.shape.centre;
    corners_ = element.shape.corners;
    is_affine_ = map_.squared_warp() <= 1e-26;
    if (element.is_warped()) {
      const double volume = std::fabs(map_.in_solid(u_).extent(3).x);
      distortion_ = {volume * element.unit_measure(), volume > 0 ? map_.volume_under_faces() / volume : 0};
    }
  }

  [[nodiscard]] RBFMAP_KERNEL Distortion distortion() const { return distortion_; }

  /// Newton's method starts from the previous point, which is near. Each step leaves about its own square.
  RBFMAP_KERNEL void operator()(Point point, double *values)
  {
    const Point wanted = per_unit_ * (point + shift_);
    const double last_square = is_affine_ ? infinity : distortion_.volume < infinity ? 1e-2 : 1e-16;
    const int simplex_axes = corners_ == 4 ? 3 : corners_ == 6 ? 2 : 1;
    constexpr double off_rim = 1e-6; // where an edge has collapsed, the derivative has no inverse
    RBFMAP_ROLLED
    for (int step = 0; step < 20; ++step) {
      const Point u = u_;
      const Jacobian inverse = map_.in_solid(u + off_rim * (Point{0.25, 0.25, 0.25} - u)).inverse(3);
      u_ = keep_inside(u + inverse * (wanted - map_.on_base(u) - u.z * map_.rise(u)), simplex_axes);
      if (squared_distance(u_, u) < last_square) {
        break;
      }
    }
    const double twist = simplex_axes == 1 ? u_.x * u_.y : 0;
    const double base[4] = {1 - u_.x - u_.y + twist, u_.x - twist, simplex_axes == 1 ? twist : u_.y, u_.y - twist};
    RBFMAP_UNROLL
    for (int k = 0; k < 4; ++k) {
      values[k] = base[k] * (corners_ == 4 ? 1 : 1 - u_.z);
      values[k + 4] = u_.z * (corners_ == 8             ? base[k]
                              : corners_ == 6 && k < 2  ? base[k + 1]
                              : corners_ == 5 && k == 0 ? 1
                                                        : 0);
    }
    values[0] -= corners_ == 4 ? u_.z : 0;
    values[3] = corners_ == 4 ? u_.z : corners_ == 6 ? u_.z * base[0] : values[3];
  }

private:
  StraightMap map_;
  Point shift_;
  double per_unit_;
  Point u_;
  Distortion distortion_;
  int corners_;
  bool is_affine_;
};

/// It costs nothing.
struct ConstantEvaluator {
  static constexpr int room = 1;

  RBFMAP_KERNEL ConstantEvaluator(const Partner & /*partner*/, Vertex /*number*/, Point /*origin*/) {}
  [[nodiscard]] RBFMAP_KERNEL static Distortion distortion() { return {}; }
  RBFMAP_KERNEL void operator()(Point /*point*/, double *values) const { values[0] = 1; }
};

/// A block has the integrals of the target's functions for each of the source's, and room for the most of both.
struct Pairs {
  Partner source;
  Partner target;
  const Index *first;
  const Vertex *sources;
  const Vertex *targets;
  const double *measures;
  const Share *shares;

  /// Calls `visit(point, weight)` for the quadrature points of a pair's piece. Its slight parts get a rule of
  /// degree 2, those below a twentieth of that a single point, and those above a hundred times it two degrees more.
  template <bool IsSolid, class Visit>
  RBFMAP_KERNEL void visit_points(Index pair, int degree, double slight, const Visit &visit) const
  {
    const Shapes &shapes = *source.mesh.shapes;
    const int dimension = IsSolid ? 3 : target.facets.dimension;
    const auto visit_simplex = [&](const Point *c, double measure) {
      const bool is_long = IsSolid && slight > 0 && measure > 100 * slight;
      const int n = min(degree / 2 + (is_long ? 2 : 1), Shapes::longest_rule);
      const bool is_short = degree == 2 || measure < slight;
      const QuadraturePoint *symmetric = !IsSolid   ? nullptr
                                         : is_short ? shapes.quadratic
                                         : n == 3   ? shapes.quintic
                                                    : nullptr;
      const int size = 20 * measure < slight  ? 1
                       : symmetric == nullptr ? Shapes::rule_size(dimension, n)
                       : is_short             ? 4
                                              : 14;
      for (int k = 0; k < size && measure > 0; ++k) {
        const QuadraturePoint q = IsSolid && size == 1   ? QuadraturePoint{{0.25, 0.25, 0.25}, 1.0 / 6}
                                  : symmetric != nullptr ? symmetric[k]
                                                         : shapes.rule(dimension, dimension, n, k);
        visit(c[0] + q.at.x * (c[1] - c[0]) + q.at.y * (c[2] - c[0]) + q.at.z * (c[3] - c[0]),
              q.weight * measure * (IsSolid ? 6 : dimension));
      }
    };
    const Vertex knife = pair == first[sources[pair]] ? -1 : targets[pair];
    if constexpr (IsSolid) {
      clip_solid(source.mesh, sources[pair], target.mesh, knife, visit_simplex);
    } else {
      Clipper(source.facets.facets[sources[pair]], target.facets, knife).visit(visit_simplex);
    }
  }
};

template <bool IsSolid, class OfSource, class OfTarget>
struct IntegratePair : Pairs {
  const Vertex *list;
  const Vertex *order; ///< in which it takes the list; may be null
  double *blocks;

  RBFMAP_KERNEL void operator()(Index turn) const
  {
    const Index i = order != nullptr ? order[turn] : turn;
    const Index pair = list[i];
    const Vertex from = source.element_of(sources[pair]);
    const Vertex to = target.element_of(targets[pair]);
    const int columns = OfSource::room > 1 ? source.count(from) : 1;
    const int rows = OfTarget::room > 1 ? target.count(to) : 1;
    const Point origin = IsSolid ? node_of(source.mesh, from, 0) : source.facets.facets[sources[pair]].corners[0];
    OfSource of_source(source, from, origin);
    OfTarget of_target(target, to, origin);
    const double slight = of_source.distortion().slight_beside(of_target.distortion());
    const int exact =
        degree_of(source.functions, source.mesh.shape(from)) + degree_of(target.functions, target.mesh.shape(to));
    // Between hexahedra, one degree less is exact for all but the product of their cubic terms, with a fifth of the
    // points.
    const int degree = rows == 8 && columns == 8 && IsSolid ? 5 : exact;
    const auto integrate = [&](const auto &add) {
      visit_points<IsSolid>(pair, degree, slight, [&](Point point, double weight) {
        double trial[OfSource::room];
        double test[OfTarget::room];
        of_source(point, trial);
        of_target(point, test);
        add(weight, trial, test);
      });
    };
    double *place = blocks + i * source.most * target.most;
    if constexpr (OfSource::room <= most_corners && OfTarget::room <= most_corners) {
      double sums[OfSource::room][OfTarget::room] = {};
      const auto each = [](const auto &visit) {
        RBFMAP_UNROLL
        for (int j = 0; j < OfSource::room; ++j) {
          RBFMAP_UNROLL
          for (int k = 0; k < OfTarget::room; ++k) {
            visit(j, k);
          }
        }
      };
      integrate([&](double weight, const double *trial, const double *test) {
        each([&](int j, int k) { sums[j][k] += weight * trial[j] * test[k]; });
      });
      each([&](int j, int k) { j < columns &&k < rows ? void(place[j * rows + k] = sums[j][k]) : void(); });
    } else { // A small block is summed in the thread's own memory, and a large one in its place.
      constexpr int room = IsSolid ? 64 : 32;
      double small[room];
      double *block = rows * columns <= room ? small : place;
      for (int k = 0; k < rows * columns; ++k) {
        block[k] = 0;
      }
      integrate([&](double weight, const double *trial, const double *test) {
        for (int j = 0; j < columns; ++j) {
          for (int k = 0; k < rows; ++k) {
            block[j * rows + k] += weight * trial[j] * test[k];
          }
        }
      });
      for (int k = 0; k < rows * columns; ++k) {
        place[k] = block[k];
      }
    }
  }
};

} // namespace rbfmap::kernels
