#include "cells/body_kernels.hpp"
#include "cells/element_search.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

/// The sides of an element are its faces, its edges, or the ends of a line.
struct ElementSides {
  static constexpr int places = 6;

  ElementsView mesh;

  /// Calls `visitor(node)` for the nodes of a side, or for its corners alone.
  template <class Visitor>
  RBFMAP_KERNEL void visit(Index side, bool corners_only, const Visitor &visitor) const
  {
    const Shape &shape = mesh.shape(side / places);
    const Vertex *nodes = mesh.nodes + side / places * mesh.stride;
    const auto number = static_cast<int>(side % places);
    if (shape.dimension == 1 && number < 2) {
      visitor(nodes[number]);
    }
    if (number < shape.face_count) {
      const Shape &face = (*mesh.shapes)[shape.faces[number].kind];
      for (int k = 0; k < (corners_only ? face.corners : face.nodes); ++k) {
        visitor(nodes[shape.faces[number].nodes[k]]);
      }
    }
  }
};

class BodyWork final : public On<BodyKernels>
{
public:
  using On::On;

  Buffer<Vertex> mark_values(const Elements &elements) override
  {
    auto result = Buffer<Vertex>::zeros(backend_, elements.of.values);
    const ElementsView mesh = elements.view();
    Vertex *marks = result.data();
    parallel_for(exec_, "mark values", Range2D(mesh.stride, elements.size()).costing(4),
                 [=] RBFMAP_KERNEL(Index k, Index e) { atomic_max(marks + mesh.value(e, static_cast<int>(k)), 1); });
    return result;
  }

  StrayNodes count_strays(const CellList &list, const Elements &elements) override
  {
    const Buffer<Vertex> mark_buffer = mark_values(elements);
    const auto listed_buffer = Buffer<Vertex>::zeros(backend_, mark_buffer.size());
    const Vertex *marks = mark_buffer.data();
    Vertex *listed = listed_buffer.data();
    parallel_for(exec_, "mark listed nodes", Range1D(list.count).costing(20), [=] RBFMAP_KERNEL(Index cell) {
      const bool has_size = CellType{list.types[cell]} > CellType::PolyVertex;
      for (Index k = list.offsets[cell]; k < list.offsets[cell + 1] && has_size; ++k) {
        const Index vertex = list.connectivity[k];
        if (const Index node = list.node_of_vertex != nullptr ? list.node_of_vertex[vertex] : vertex;
            node >= 0 && marks[node] == 0) {
          atomic_max(listed + node, 1);
        }
      }
    });
    const auto judge = [=] RBFMAP_KERNEL(Index i) { return StrayNodes{1 - marks[i] - listed[i], listed[i]}; };
    return parallel_reduce(exec_, "count stray nodes", Range1D(mark_buffer.size()), StrayNodes{}, judge, Sum{});
  }

  Labels weld(const Elements &elements, const Buffer<Vertex> &place_of_node, Index places) override
  {
    const ElementSides sides{elements.view()};
    const Vertex *place = place_of_node.data();
    const Buffer<SideKey> key_buffer(backend_, elements.size() * ElementSides::places);
    const Range1D all_sides = Range1D(key_buffer.size()).costing(20);
    SideKey *keys = key_buffer.data();
    parallel_for(exec_, "list sides by place", all_sides, [=] RBFMAP_KERNEL(Index side) {
      SideKey key;
      sides.visit(side, true, [&](Vertex node) { key.add(place[node]); });
      keys[side] = key.nodes[sides.mesh.shape(side / ElementSides::places).dimension - 1] >= 0 ? key : SideKey{};
    });
    const Buffer<Vertex> ring = backend_.cells().match(key_buffer, places);
    const Vertex *next = ring.data();
    const auto seam_buffer = Buffer<Vertex>::zeros(backend_, place_of_node.size());
    const auto leader_buffer = Buffer<Vertex>::zeros(backend_, places);
    Vertex *on_seam = seam_buffer.data();
    Vertex *leaders = leader_buffer.data();
    parallel_for(exec_, "find seams", all_sides, [=] RBFMAP_KERNEL(Index side) {
      if (next[side] == side) {
        return;
      }
      sides.visit(side, false, [&](Vertex node) {
        sides.visit(next[side], false, [&](Vertex other) {
          if (other != node && place[other] == place[node]) {
            atomic_max(on_seam + node, 1);
            atomic_max(on_seam + other, 1);
            atomic_max(leaders + place[node], max(node, other));
          }
        });
      });
    });
    const Buffer<Vertex> root_buffer(backend_, place_of_node.size());
    Vertex *roots = root_buffer.data();
    parallel_for(exec_, "weld nodes", Range1D(root_buffer.size()), [=] RBFMAP_KERNEL(Index node) {
      roots[node] = on_seam[node] != 0 ? leaders[place[node]] : static_cast<Vertex>(node);
    });
    return number_roots(root_buffer);
  }

  Groups list_elements(const Elements &elements, const Labels &welded) override
  {
    Buffer<Vertex> nodes = Buffer<Vertex>::copy_of(backend_, elements.nodes);
    backend_.fields().look_up(welded.of_point, nodes);
    Groups result = backend_.fields().group(nodes, welded.count);
    Vertex *members = result.members.data();
    const int stride = elements.stride;
    parallel_for(exec_, "number elements", Range1D(nodes.size()), [=] RBFMAP_KERNEL(Index k) { members[k] /= stride; });
    return result;
  }

  Edges connect(const Elements &elements, const Labels &welded, const Buffer<Vertex> &centre_of, Index centre_count,
                const double *takes_part) override
  {
    const ElementsView mesh = elements.view();
    const Buffer<Vertex> centre_buffer(backend_, elements.nodes.size());
    const Buffer<Vertex> link_buffer(backend_, elements.nodes.size());
    Edges edges{Buffer<CellsAround>::zeros(backend_, centre_count), {}, {}};
    const Vertex *centre_of_value = centre_of.data();
    const Vertex *welded_node = welded.of_point.data();
    Vertex *centres = centre_buffer.data();
    Vertex *links = link_buffer.data();
    CellsAround *around = edges.around.data();
    parallel_for(exec_, "list links", Range1D(elements.size()).costing(100), [=] RBFMAP_KERNEL(Index e) {
      const Shape &shape = mesh.shape(e);
      const Sizes sizes = sizes_of(mesh, e);
      const double stretch = shape.dimension == mesh.space && !mesh.on_cells ? sizes.longest / sizes.shortest : 0;
      for (int k = 0; k < mesh.stride; ++k) {
        const Index entry = e * mesh.stride + k;
        const Vertex centre = centres[entry] = centre_of_value[mesh.value(e, k)];
        links[entry] = mesh.on_cells ? welded_node[mesh.nodes[entry]] : static_cast<Vertex>(e);
        if (takes_part == nullptr || takes_part[mesh.value(e, k)] != 0) {
          atomic_max(&around[centre].dimension, shape.dimension);
          atomic_max(&around[centre].stretch, static_cast<Vertex>(min(100 * stretch, 1e6)));
        }
      }
    });
    FieldKernels &fields = backend_.fields();
    edges.links = fields.group(centre_buffer, centre_count);
    edges.centres = fields.group(link_buffer, mesh.on_cells ? welded.count : elements.size());
    fields.look_up(link_buffer, edges.links.members);
    fields.look_up(centre_buffer, edges.centres.members);
    return edges;
  }

  /// In each round, a tree hooks onto the highest that it touches, and all paths are halved until they are one step.
  Labels find_bodies(const Edges &edges) override
  {
    const Index count = edges.around.size();
    const Range1D centres = Range1D(count).costing(4);
    const EdgesView graph = edges.view();
    Buffer<Vertex> root_buffer(backend_, count);
    Buffer<Vertex> next_buffer(backend_, count);
    Vertex *first_roots = root_buffer.data();
    parallel_for(exec_, "start trees", centres,
                 [=] RBFMAP_KERNEL(Index i) { first_roots[i] = static_cast<Vertex>(i); });
    while (true) {
      const Vertex *roots = root_buffer.data();
      Vertex *hooks = next_buffer.data();
      backend_.copy(hooks, roots, count * sizeof(Vertex));
      const auto hook = [=] RBFMAP_KERNEL(Index link) {
        Vertex highest = 0;
        int changes = 0;
        for (Vertex k = graph.first_centres[link]; k < graph.first_centres[link + 1]; ++k) {
          highest = graph.around[graph.centres[k]].dimension > 0 ? max(highest, roots[graph.centres[k]]) : highest;
        }
        for (Vertex k = graph.first_centres[link]; k < graph.first_centres[link + 1]; ++k) {
          if (roots[graph.centres[k]] < highest && graph.around[graph.centres[k]].dimension > 0) {
            atomic_max(hooks + roots[graph.centres[k]], highest);
            changes = 1;
          }
        }
        return changes;
      };
      if (parallel_reduce(exec_, "hook trees", Range1D(edges.centres.size()).costing(30), 0, hook, Max{}) == 0) {
        return number_roots(root_buffer);
      }
      while (halve_paths(next_buffer, root_buffer)) {
        std::swap(next_buffer, root_buffer);
      }
    }
  }

  /// Returns whether any has become shorter.
  bool halve_paths(const Buffer<Vertex> &from, const Buffer<Vertex> &to)
  {
    const Vertex *parents = from.data();
    Vertex *grandparents = to.data();
    const auto step = [=] RBFMAP_KERNEL(Index i) {
      grandparents[i] = parents[parents[i]];
      return grandparents[i] != parents[i] ? 1 : 0;
    };
    return parallel_reduce(exec_, "halve paths", Range1D(from.size()).costing(4), 0, step, Max{}) != 0;
  }

  /// Numbers the points that are their own root, and gives each point its root's number.
  Labels number_roots(const Buffer<Vertex> &root_buffer)
  {
    const Vertex *roots = root_buffer.data();
    const Buffer<Vertex> numbers =
        prefix_sums<Vertex>(backend_, exec_, root_buffer.size(), [=] RBFMAP_KERNEL(Index i) { return roots[i] == i; });
    Labels labels{Buffer<Vertex>::copy_of(backend_, root_buffer), numbers.read(root_buffer.size())};
    backend_.fields().look_up(numbers, labels.of_point);
    return labels;
  }
};

} // namespace

RBFMAP_PROVIDE(bodies, BodyWork)

} // namespace rbfmap::kernels
