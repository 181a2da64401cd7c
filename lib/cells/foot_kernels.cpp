#include "cells/foot_kernels.hpp"
#include "cells/side_choice.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

class FootWork final : public On<FootKernels>
{
public:
  using On::On;

  void prepare_search(ElementIndex &index) override
  {
    const ElementsView mesh = index.elements.view();
    const Range1D elements = Range1D(index.elements.size()).costing(30);
    const PointBuffer centre_buffer(backend_, elements.size());
    const MutablePoints centres = centre_buffer.mutable_view();
    parallel_for(exec_, "find element centres", elements,
                 [=] RBFMAP_KERNEL(Index e) { centres.set(e, centre_of(mesh, e)); });
    index.tree = backend_.trees().build(centre_buffer.view());
    const Vertex *order = index.tree.order.data();
    Box *boxes = index.boxes.reserve(backend_, elements.size());
    parallel_for(exec_, "box elements", elements, [=] RBFMAP_KERNEL(Index j) {
      // A curved element lies within the hull of its corners and of its other nodes' doubled departures from straight.
      const Shape &shape = mesh.shape(order[j]);
      Box box;
      for (int k = 0; k < shape.nodes; ++k) {
        const Point node = node_of(mesh, order[j], k);
        Point departure;
        for (int corner = 0; corner < shape.corners && k >= shape.corners; ++corner) {
          const double share = (shape.parents[k] >> corner & 1) != 0 ? 1.0 / shape.parent_count[k] : 0;
          departure = departure + share * (node - node_of(mesh, order[j], corner));
        }
        box = box + Box{node, node} + Box{node + departure, node + departure};
      }
      boxes[j] = box;
    });
    fit_boxes(exec_, index.tree, boxes);
  }

  Buffer<SiteFoot> find(const ElementIndex &index, Points sites) override
  {
    Buffer<SiteFoot> result(backend_, sites.size);
    const ElementIndexView view = index.view();
    const bool may_hold = index.elements.dimension == index.elements.of.space;
    SiteFoot *feet = result.data();
    parallel_for(exec_, "find feet", Range1D(sites.size).costing(1000), [=] RBFMAP_KERNEL(Index i) {
      const SiteFoot foot =
          may_hold ? find_foot(view, sites[i]) : find_foot(view, sites[i], infinity, [](Index) { return true; });
      feet[i] = settle(view.mesh, foot, sites[i]);
    });
    return result;
  }

  void choose_sides(const ElementIndex &index, const ElementIndex &own, Points sites, bool insists,
                    const Buffer<SiteFoot> &foot_buffer) override
  {
    const ElementsView own_mesh = own.elements.view();
    const auto cell_buffer = Buffer<Vertex>::zeros(backend_, own_mesh.on_cells ? sites.size : 0);
    Vertex *cells = cell_buffer.data();
    parallel_for(exec_, "find elements of cells", Range1D(own_mesh.on_cells ? own.elements.size() : 0),
                 [=] RBFMAP_KERNEL(Index e) { atomic_max(cells + own_mesh.value(e, 0), static_cast<Vertex>(e + 1)); });
    const SideChoice upright{index.view(), own.view(), cells, sites, insists};
    SiteFoot *feet = foot_buffer.data();
    // Half of the sites on a wall without thickness may find its wrong side, so it takes two thirds to turn the
    // normals.
    const auto vote = [=] RBFMAP_KERNEL(Index i) {
      const double cosine = dot(upright.normal_at(i), normal_of(upright.index.mesh, feet[i].element));
      return Index{cosine < opposed ? -1 : cosine > -opposed ? 2 : 0};
    };
    const bool has_normals = index.elements.dimension < own_mesh.space;
    SideChoice choose = upright;
    choose.sign = parallel_reduce(exec_, "poll normals", Range1D(has_normals ? sites.size : 0).costing(200), Index{0},
                                  vote, Sum{}) < 0
                      ? -1
                      : 1;
    parallel_for(exec_, "choose sides", Range1D(sites.size).costing(1000),
                 [=] RBFMAP_KERNEL(Index i) { feet[i] = choose(i, feet[i]); });
  }

  void follow_wall(const ElementIndex &wall, const ElementIndex &own_wall, MutablePoints sites) override
  {
    const ElementIndexView other = wall.view();
    const ElementIndexView own = own_wall.view();
    const auto any = [] RBFMAP_KERNEL(Index) { return true; };
    parallel_for(exec_, "follow the wall", Range1D(sites.size).costing(2000), [=] RBFMAP_KERNEL(Index i) {
      const SiteFoot on_own = settle(own.mesh, find_foot(own, sites[i], infinity, any), sites[i]);
      const Point nearest = sites[i] + on_own.offset;
      const SiteFoot shift = settle(other.mesh, find_foot(other, nearest, infinity, any), nearest);
      const double size = max(sizes_of(own.mesh, on_own.element).longest, sizes_of(other.mesh, shift.element).longest);
      const double share = 1 - length(on_own.offset) / size;
      // Walls that curvature does not bring together are two walls.
      if (share > 0 && length(shift.offset) <= max(bulge_of(own, on_own.element), bulge_of(other, shift.element))) {
        sites.set(i, sites[i] + share * shift.offset);
      }
    });
  }

  Csr evaluate(const Elements &elements, const Buffer<SiteFoot> &foot_buffer) override
  {
    const ElementsView mesh = elements.view();
    const SiteFoot *feet = foot_buffer.data();
    Csr matrix{mesh.values, {}, {}, {}};
    matrix.offsets = prefix_sums<Index>(backend_, exec_, foot_buffer.size(), [=] RBFMAP_KERNEL(Index i) {
      return mesh.on_cells ? 1 : mesh.shape(feet[i].element).nodes;
    });
    const Index *offsets = matrix.offsets.data();
    const Index count = matrix.offsets.read(foot_buffer.size());
    Vertex *indices = matrix.indices.reserve(backend_, count);
    double *values = matrix.values.reserve(backend_, count);
    parallel_for(exec_, "evaluate shapes", Range1D(foot_buffer.size()).costing(50), [=] RBFMAP_KERNEL(Index i) {
      const Shape &shape = mesh.shape(feet[i].element);
      double own[most_nodes];
      kernels::evaluate(shape, feet[i].at, shape.nodes, own);
      for (int k = 0; k < offsets[i + 1] - offsets[i]; ++k) {
        indices[offsets[i] + k] = mesh.value(feet[i].element, k);
        values[offsets[i] + k] = mesh.on_cells ? 1 : shape.is_quadratic() ? own[k] : max(own[k], 0.0);
      }
    });
    return matrix;
  }

  Footing find_footing(const Elements &elements, const Buffer<SiteFoot> &foot_buffer, Points sites) override
  {
    Footing result{{backend_, sites.size}, {backend_, sites.size}, {backend_, sites.size}};
    const ElementsView mesh = elements.view();
    const SiteFoot *feet = foot_buffer.data();
    Vertex *anchors = result.anchors.data();
    double *trust = result.trust.data();
    const MutablePoints points = result.sites.mutable_view();
    parallel_for(exec_, "find footing", Range1D(sites.size).costing(150), [=] RBFMAP_KERNEL(Index i) {
      const auto [at, offset, e] = feet[i];
      const Shape &shape = mesh.shape(e);
      int nearest = 0;
      for (int k = 1; k < shape.nodes; ++k) {
        const auto square = [&](int node) { return squared_distance(node_of(mesh, e, node), sites[i]); };
        nearest = square(k) < square(nearest) ? k : nearest;
      }
      anchors[i] = mesh.value(e, nearest);
      // A polynomial of a high degree serves for half a cell beyond the rim, and no longer for a whole one.
      const double beyond = length(Element(mesh, e).jacobian(at).inverse(shape.dimension) * offset);
      trust[i] = dot(offset, offset) > 0 ? clamp(2 - 2 * beyond / Element(mesh, e).unit, 0, 1) : 1;
      // A quadratic solid is of third order up to its faces. Clusters are not, in a body that is few cells thick.
      trust[i] = shape.dimension == 3 && shape.is_quadratic() && !mesh.on_cells ? 0 : trust[i];
      points.set(i, trust[i] > 0 ? sites[i] : sites[i] + offset);
    });
    return result;
  }

  Buffer<Vertex> list_far(const Elements &elements, const Buffer<SiteFoot> &foot_buffer, double distance) override
  {
    const ElementsView mesh = elements.view();
    const SiteFoot *feet = foot_buffer.data();
    return select(backend_, exec_, foot_buffer.size(), [=] RBFMAP_KERNEL(Index i) {
      return length(feet[i].offset) > distance && length(feet[i].offset) > sizes_of(mesh, feet[i].element).longest;
    });
  }

  Buffer<double> measure_offsets(const Elements &elements, const Buffer<SiteFoot> &foot_buffer) override
  {
    Buffer<double> result(backend_, foot_buffer.size());
    const ElementsView mesh = elements.view();
    const SiteFoot *feet = foot_buffer.data();
    double *distances = result.data();
    parallel_for(exec_, "measure offsets", Range1D(result.size()).costing(50), [=] RBFMAP_KERNEL(Index i) {
      distances[i] = length(feet[i].offset) / sizes_of(mesh, feet[i].element).longest;
    });
    return result;
  }

  double find_stretch(const Elements &elements) override
  {
    const ElementsView mesh = elements.view();
    const auto stretch = [=] RBFMAP_KERNEL(Index e) {
      const Sizes sizes = sizes_of(mesh, e);
      return mesh.shape(e).dimension == mesh.space ? sizes.longest / sizes.shortest : 0;
    };
    return parallel_reduce(exec_, "find stretch", Range1D(elements.size()).costing(50), 0.0, stretch, Max{});
  }
};

} // namespace

RBFMAP_PROVIDE(feet, FootWork)

} // namespace rbfmap::kernels
