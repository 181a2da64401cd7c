#include "cells/volume_kernels.hpp"
#include "cells/coverage.hpp"
#include "cells/pair_lists.hpp"
#include "cells/solid_clipper.hpp"

namespace rbfmap::kernels
{
namespace
{

/// See coverage.hpp.
struct SolidParts {
  ElementIndexView index;
  const double *volumes;
  Index size;
  Index elements;
  Index items;
  double largest; ///< of the elements' sizes
  Ownership owners;

  [[nodiscard]] RBFMAP_KERNEL static Index element_of(Index e) { return e; }
  [[nodiscard]] RBFMAP_KERNEL static Index first(Index e) { return e; }
  [[nodiscard]] RBFMAP_KERNEL double measure(Index e) const { return volumes[e]; }
  [[nodiscard]] RBFMAP_KERNEL double sign(Index e) const { return index.mesh.shape(e).sign; }

  template <class Visitor>
  RBFMAP_KERNEL void corners(Index e, const Visitor &visitor) const
  {
    for (int k = 0; k < index.mesh.shape(e).corners; ++k) {
      visitor(node_of(index.mesh, e, k));
    }
  }

  template <class Connect>
  RBFMAP_KERNEL void link(Index e, const Connect &connect) const
  {
    for (int k = 0; k < index.mesh.shape(e).corners; ++k) {
      connect(elements + index.mesh.nodes[e * index.mesh.stride + k]);
    }
  }

  [[gnu::noinline]] [[nodiscard]] RBFMAP_KERNEL Vertex nearest(Point point, double distance) const
  {
    const double bound = distance + sagitta * largest;
    const SiteFoot foot = find_foot(index, point, bound * bound, [&](Index e) { return volumes[e] > 0; });
    return foot.element >= 0 && length(foot.offset) <= distance + sagitta * sizes_of(index.mesh, foot.element).longest
               ? static_cast<Vertex>(foot.element)
               : -1;
  }
};

class Volumes final : public On<VolumeKernels>
{
public:
  using On::On;

  Overlaps find(ElementIndex &source, ElementIndex &target, Slivers slivers) override
  {
    backend_.feet().prepare_search(target);
    Buffer<double> source_volumes;
    Buffer<double> target_volumes;
    SolidParts own = parts_of(source, source_volumes);
    const SolidParts other = parts_of(target, target_volumes);
    Overlaps result = find_pairs(own, other);
    Coverage<SolidParts> coverage{backend_, exec_, result};
    if (coverage.find_shares(own, other, [] RBFMAP_KERNEL(Index) { return false; })) {
      coverage.take_slivers(own, other, coverage.add_up_shares(own));
    }
    coverage.add_up_shares(own);
    const double covered = coverage.cover_target(own, other, [] RBFMAP_KERNEL(Index) { return 0; });
    if (Buffer<Vertex> bare;
        slivers != Slivers::Loaded && coverage.find_bare(other, bare, [] RBFMAP_KERNEL(Index) { return true; })) {
      backend_.feet().prepare_search(source);
      own.index = source.view();
      coverage.fill_slivers(own, other, covered, bare);
    }
    coverage.settle_slivers(own, slivers);
    return result;
  }

  SolidParts parts_of(const ElementIndex &index, Buffer<double> &buffer)
  {
    const ElementsView mesh = index.elements.view();
    const Index count = index.elements.size();
    double *volumes = buffer.reserve(backend_, count);
    const auto measure = [=] RBFMAP_KERNEL(Index e) {
      double sum = 0;
      clip_solid(mesh, e, mesh, -1, [&](const Point *, double volume) { sum += volume; });
      const double size = sizes_of(mesh, e).longest;
      volumes[e] = sum > 1e-14 * size * size * size ? sum : 0; // a flat one has only round-off
      return size;
    };
    const double largest = parallel_reduce(exec_, "measure solids", Range1D(count).costing(200), 0.0, measure, Max{});
    return {index.view(), volumes, count, count, count + mesh.points.size, largest, index.elements.owners};
  }

  Overlaps find_pairs(SolidParts own, SolidParts other)
  {
    const auto search = [=] RBFMAP_KERNEL(Index e, CandidateList & list) {
      Box box;
      own.corners(e, [&](Point corner) { box = box + Box{corner, corner}; });
      const Point skin = least_piece * (box.high - box.low); // Boxes that only touch hold no piece.
      const auto is_wanted = [&](const Box &) { return own.volumes[e] > 0 && own.owners.owns(e); };
      visit_boxes(other.index.tree, other.index.boxes, {box.low + skin, box.high - skin}, is_wanted, [&](Vertex j) {
        if (other.volumes[other.index.order[j]] > 0) {
          list(other.index.order[j]);
        }
      });
    };
    return list_pairs(backend_, exec_, own.size, 2000, search, [=] RBFMAP_KERNEL(Vertex e, Vertex target) {
      double sum = 0;
      clip_solid(own.index.mesh, e, other.index.mesh, target, [&](const Point *, double volume) { sum += volume; });
      return sum > least_piece * min(own.volumes[e], other.volumes[target]) ? sum : 0;
    });
  }
};

} // namespace

RBFMAP_PROVIDE(volumes, Volumes)

} // namespace rbfmap::kernels
