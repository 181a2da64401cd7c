#include "cells/element_search.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

RBFMAP_INLINE void measure(Facet &facet, int dimension)
{
  const Point *c = facet.corners;
  const Point extent = dimension == 1   ? c[1] - c[0]
                       : dimension == 2 ? 0.5 * cross(c[2] - c[0], c[facet.count - 1] - c[1])
                                        : Point{dot(cross(c[1] - c[0], c[2] - c[0]), c[3] - c[0]) / 6};
  facet.measure = length(extent);
  facet.direction = dimension < 3 ? unit_vector(extent) : Point{};
}

/// Side k has as many corners, from k on, as the facet has dimensions.
RBFMAP_INLINE Prism make_prism(const Facet *facets, const Vertex *neighbors, Index number, int dimension)
{
  const Facet &facet = facets[number];
  Prism prism{};
  for (int k = 0; k < facet.count; ++k) {
    const Vertex other = neighbors[4 * number + k];
    const auto edge = [&](int step) { return facet.corners[(k + step) % facet.count] - facet.corners[k]; };
    // Beyond 120 degrees, the halving plane would give each facet what lies behind the other.
    const bool is_joined = other != 4 * number + k && neighbors[other] == 4 * number + k &&
                           dot(facet.direction, facets[other / 4].direction) > -0.5;
    const Point mean = is_joined ? facet.direction + facets[other / 4].direction : facet.direction;
    const Point inward = dimension == 1 ? mean : dimension == 2 ? cross(mean, edge(1)) : cross(edge(1), edge(2));
    const bool is_reversed = dimension == 1 ? k == 1 : dimension == 3 && dot(inward, edge(3)) < 0;
    prism.inward[k] = (is_reversed ? -1 : 1) * unit_vector(inward);
    prism.neighbors[k] = is_joined ? other / 4 : -1;
  }
  return prism;
}

struct Enclosure {
  Point first_moment;
  Point normal;
  double flux = 0;
  double measure = 0;

  RBFMAP_KERNEL Enclosure operator+(const Enclosure &other) const
  {
    return {first_moment + other.first_moment, normal + other.normal, flux + other.flux, measure + other.measure};
  }
};

class FacetWork final : public On<FacetKernels>
{
public:
  using On::On;

  Facets form(const Elements &elements, FlawedCell &flawed) override
  {
    const ElementsView mesh = elements.view();
    const int dimension = elements.dimension;
    Facets result;
    result.dimension = dimension;
    result.first = prefix_sums<Vertex>(backend_, exec_, elements.size(), [=] RBFMAP_KERNEL(Index e) {
      Vertex count = 0;
      split_element(mesh, e, [&](const int *, int) { ++count; });
      return count;
    });
    const Vertex *first = result.first.data();
    Facet *facets = result.facets.reserve(backend_, result.first.read(elements.size()));
    const Buffer<SideKey> key_buffer(backend_, 4 * result.size());
    const Flags rise_buffer(backend_, key_buffer.size());
    SideKey *keys = key_buffer.data();
    std::uint8_t *rises = rise_buffer.data();
    parallel_for(exec_, "form facets", Range1D(elements.size()).costing(60), [=] RBFMAP_KERNEL(Index e) {
      Index next = first[e];
      split_element(mesh, e, [&](const int *nodes, int count) {
        Facet facet{{}, {}, 0, static_cast<Vertex>(e), count};
        Vertex numbers[4];
        for (int k = 0; k < count; ++k) {
          const bool is_middle = nodes[k] == mesh.shape(e).nodes;
          numbers[k] = is_middle ? static_cast<Vertex>(mesh.points.size + e) : mesh.nodes[e * mesh.stride + nodes[k]];
          facet.corners[k] =
              is_middle ? Element(mesh, e).global_position(mesh.shape(e).centre) : mesh.points[numbers[k]];
        }
        measure(facet, dimension);
        for (int k = 0; k < 4; ++k) {
          SideKey key;
          for (int j = 0; j < dimension && k < count; ++j) {
            key.add(numbers[(k + j) % count]);
          }
          keys[4 * next + k] = key.nodes[dimension - 1] >= 0 ? key : SideKey{};
          rises[4 * next + k] = dimension == 1 ? k : k < count && numbers[k] == key.nodes[0];
        }
        facets[next++] = facet;
      });
    });
    result.neighbors = backend_.cells().match(key_buffer, mesh.points.size);
    const Vertex *neighbors = result.neighbors.data();
    const auto check = [=] RBFMAP_KERNEL(Index side) {
      const Vertex other = neighbors[side];
      return other != side && neighbors[other] == side && rises[other] == rises[side]
                 ? FlawedCell{mesh.cells[facets[side / 4].element], Flaw::Orientation,
                              mesh.cells[facets[other / 4].element]}
                 : FlawedCell{};
    };
    const Range1D sides = Range1D(dimension < mesh.space ? key_buffer.size() : 0).costing(5);
    flawed = parallel_reduce(exec_, "check orientation", sides, FlawedCell{}, check, Sum{});
    return result;
  }

  void prepare_search(Facets &mesh) override
  {
    const PointBuffer centre_buffer(backend_, mesh.size());
    const MutablePoints centres = centre_buffer.mutable_view();
    const Facet *facets = mesh.facets.data();
    const Vertex *neighbors = mesh.neighbors.data();
    Prism *prisms = mesh.prisms.reserve(backend_, mesh.size());
    const int dimension = mesh.dimension;
    parallel_for(exec_, "form prisms", Range1D(mesh.size()).costing(80), [=] RBFMAP_KERNEL(Index i) {
      centres.set(i, facets[i].centre());
      prisms[i] = make_prism(facets, neighbors, i, dimension);
    });
    mesh.neighbors = {};
    mesh.tree = backend_.trees().build(centre_buffer.view());
    const Vertex *order = mesh.tree.order.data();
    Box *own = mesh.boxes.reserve(backend_, mesh.size());
    parallel_for(exec_, "box facets", Range1D(mesh.size()).costing(20),
                 [=] RBFMAP_KERNEL(Index j) { own[j] = facets[order[j]].box(); });
    fit_boxes(exec_, mesh.tree, own);
  }

  int find_facing(const Facets &mesh) override
  {
    const Facet *facets = mesh.facets.data();
    const int dimension = mesh.dimension;
    const auto term = [=] RBFMAP_KERNEL(Index i) {
      const Point at = facets[i].centre() - facets[0].corners[0];
      const Point normal = facets[i].measure * normal_of(facets[i].direction, dimension);
      return Enclosure{facets[i].measure * at, normal, dot(at, normal), facets[i].measure};
    };
    const Enclosure sum =
        parallel_reduce(exec_, "find facing", Range1D(mesh.size()).costing(10), Enclosure{}, term, Sum{});
    // The mean distance of the facets in front of their centroid, against what single precision leaves of 0.
    const double depth = (sum.flux - dot(sum.first_moment, sum.normal) / sum.measure) / sum.measure;
    const double least = 1e-5 * (dimension == 1 ? sum.measure : std::sqrt(sum.measure));
    return depth > least ? 1 : depth < -least ? -1 : 0;
  }

  void mark_near(const Elements &elements, const Facets &facets, const double *points, double distance,
                 const Buffer<Vertex> &near_points, Vertex *near_values) override
  {
    const ElementsView mesh = elements.view();
    const FacetsView skin = facets.view();
    Vertex *marks = near_points.data();
    const double bound = std::nextafter(distance * distance, infinity);
    parallel_for(exec_, "mark near", Range1D(near_points.size()).costing(1000), [=] RBFMAP_KERNEL(Index i) {
      const Foot foot = find_foot(skin, read_point(points, i, mesh.space), bound, [](const Facet &) { return true; });
      marks[i] = foot.facet >= 0 ? 1 : marks[i];
      for (int k = 0; k < mesh.stride && foot.facet >= 0 && near_values != nullptr; ++k) {
        atomic_max(near_values + mesh.value(skin.facets[foot.facet].element, k), 1);
      }
    });
  }
};

} // namespace

RBFMAP_PROVIDE(facets, FacetWork)

} // namespace rbfmap::kernels
