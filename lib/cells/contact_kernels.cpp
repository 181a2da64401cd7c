#include "cells/contact_kernels.hpp"
#include "cells/element.hpp"
#include "cells/facet_search.hpp"
#include "runtime/components.hpp"

namespace rbfmap::kernels
{
namespace
{

/// From a point of a facet to the smooth surface through the nodes.
RBFMAP_INLINE Point rise_of(const Facet &facet, int dimension, Point point)
{
  return bulge_at(facet, dimension, point) * normal_of(facet.facing(), dimension);
}

/// A crease between flat facets looks like a bend, so the gap is the smaller of those with and without the bulges.
RBFMAP_INLINE double height_between(const Facet &own, int own_dimension, const Facet &other, int dimension,
                                    Point offset)
{
  const Point centre = own.centre();
  const Point smooth = offset + rise_of(other, dimension, centre + offset) - rise_of(own, own_dimension, centre);
  return min(length(across(other, dimension, offset)), length(across(other, dimension, smooth)));
}

/// With the nearest facet within a distance that has this sign, or any.
RBFMAP_INLINE Contact find_contact(const Facet &source, const FacetsView &targets, double distance, double sign,
                                   bool takes_any, Reach reach)
{
  const auto is_wanted = [&](const Facet &other) { return takes_any || faces_alike(source, other, sign); };
  const Foot foot = find_foot(targets, source.centre(), distance * distance, is_wanted);
  if (foot.facet < 0) {
    return {};
  }
  const Facet &target = targets.facets[foot.facet];
  const double height = height_between(source, targets.dimension, target, targets.dimension, foot.offset);
  const double size = min(source.size(), target.size());
  const double part =
      size / (size + 4.6 * (height + length(foot.offset - across(target, targets.dimension, foot.offset))));
  return reach.holds(height, max(source.size(), target.size()))
             ? Contact{foot.offset, height, static_cast<float>(max(part * part * part * part, 1e-30)),
                       faces_alike(source, target, 1)    ? 1.0F
                       : faces_alike(source, target, -1) ? -1.0F
                                                         : 0.0F,
                       static_cast<Vertex>(foot.facet)}
             : Contact{};
}

/// How far another side of the same wall may lie.
RBFMAP_INLINE double reach_of_sides(const Facet &source, const Facet &target, const Contact &contact)
{
  return 2 * length(contact.offset) + source.size() + sagitta * target.size();
}

RBFMAP_INLINE Enclosure enclose(const FacetsView &mesh, const Ownership &owners, Index i)
{
  const Facet &facet = mesh.facets[i];
  const Point at = facet.centre() - (owners.is_shared() ? owners.origin : mesh.facets[0].corners[0]);
  const double measure = facet.sign * facet.measure;
  const Point normal = measure * normal_of(facet.facing(), mesh.dimension);
  return {measure * at, normal, dot(at, normal), measure};
}

/// Whether a point of a facet lies within a distance of the mesh's rim.
RBFMAP_INLINE bool is_at_rim(const FacetsView &mesh, Index number, Point point, double distance)
{
  const Facet &facet = mesh.facets[number];
  bool is_near = false;
  for (int k = 0; k < facet.count; ++k) {
    is_near = is_near || (mesh.neighbors[4 * number + k] < 0 &&
                          dot(point - facet.corners[k], inward_of(facet, mesh.dimension, k)) < distance);
  }
  return is_near;
}

RBFMAP_INLINE void note(const FacetsView &wall, const Foot &foot, int k, Sighting &found)
{
  const Facet &facet = wall.facets[foot.facet];
  found.sheets[k] = facet.sheet;
  found.is_behind[k] = dot(normal_of(facet.facing(), wall.dimension), foot.offset) > 0 ? 1 : 0;
}

class Contacts final : public On<ContactKernels>
{
public:
  using On::On;

  Buffer<Contact> touch(const Facets &source, const Facets &target, Reach reach, int sign) override
  {
    Buffer<Contact> result(backend_, source.size());
    const Facet *facets = source.facets.data();
    const FacetsView targets = target.view();
    Contact *contacts = result.data();
    const Index owned = source.owners.owned;
    parallel_for(exec_, "find contacts", Range1D(source.size()).costing(600), [=] RBFMAP_KERNEL(Index i) {
      contacts[i] = facets[i].measure > 0 && facets[i].element < owned
                        ? find_contact(facets[i], targets, infinity, sign, sign == 0, reach)
                        : Contact{};
    });
    return result;
  }

  Buffer<SheetVotes> poll(const Facets &source, const Facets &target, const Buffer<Contact> &buffer) override
  {
    const FacetsView sources = source.view();
    const FacetsView targets = target.view();
    const Contact *contacts = buffer.data();
    const Ownership owners = source.owners;
    Buffer<SheetVotes> sums = sum_by<SheetVotes>(backend_, exec_, source.sheets, [=] RBFMAP_KERNEL(Index i) {
      const Facet &facet = sources.facets[i];
      SheetVotes votes = owners.owns(facet.element)
                             ? SheetVotes{enclose(sources, owners, i), facet.is_solid * facet.measure}
                             : SheetVotes{};
      const Contact contact = contacts[i];
      if (contact.sign == 0) {
        return votes;
      }
      const Facet &met = targets.facets[contact.facet];
      const double weight = facet.measure * contact.nearness;
      if (met.is_solid == 0) {
        votes.on_shells = weight;
        votes.shell_side = weight * contact.sign;
        votes.node_order = votes.shell_side * met.turn;
        return votes;
      }
      // The chords of a thin, curved wall may lie nearer than the face that is wetted. The heights tell better.
      const Contact other =
          find_contact(facet, targets, reach_of_sides(facet, met, contact), -contact.sign, false, {infinity, true});
      const double thickness = length(other.offset - contact.offset) + 1e-6 * facet.size();
      votes.on_solids = weight;
      votes.solid_side =
          weight * contact.sign * (other.facet < 0 ? 1 : clamp((other.height - contact.height) / thickness, -1, 1));
      return votes;
    });
    owners.add_up(backend_, sums);
    return sums;
  }

  void mend(const Facets &source, const Facets &target, const Buffer<int> &sign_buffer, Reach reach,
            const Buffer<Contact> &buffer) override
  {
    const Facet *facets = source.facets.data();
    const FacetsView targets = target.view();
    const int *signs = sign_buffer.data();
    Contact *contacts = buffer.data();
    parallel_for(exec_, "mend contacts", Range1D(source.size()).costing(20), [=] RBFMAP_KERNEL(Index i) {
      const Contact contact = contacts[i];
      const auto sign = static_cast<float>(signs[facets[i].sheet]);
      if (contact.facet < 0 || (contact.sign != 0 && contact.sign != -sign)) {
        return;
      }
      const Facet &met = targets.facets[contact.facet];
      const Contact better = find_contact(facets[i], targets, reach_of_sides(facets[i], met, contact),
                                          met.is_solid != 0 || contact.sign != 0 ? sign : 0, false, reach);
      if (better.facet >= 0 && (contact.sign == 0 || share_a_rule(met, targets.facets[better.facet]))) {
        contacts[i] = better;
      }
    });
  }

  Enclosure enclose_near(const Facets &source, const Facets &target, const Buffer<Contact> &buffer) override
  {
    const FacetsView mesh = source.view();
    const Contact *contacts = buffer.data();
    const Facet *others = target.facets.data();
    const Range1D facets = Range1D(source.size()).costing(20);
    const auto weigh = [=] RBFMAP_KERNEL(Index i) {
      return (std::fabs(contacts[i].sign) * contacts[i].nearness * mesh.facets[i].measure) *
             Point{1, contacts[i].height};
    };
    const Ownership owners = source.owners;
    const Point sums = owners.sum(parallel_reduce(exec_, "find the usual gap", facets, Point{}, weigh, Sum{}));
    const double gap = sums.x > 0 ? sums.y / sums.x : 0;
    const auto term = [=] RBFMAP_KERNEL(Index i) {
      return contacts[i].sign != 0 && is_usual_gap(length(contacts[i].offset), gap,
                                                   min(mesh.facets[i].size(), others[contacts[i].facet].size()))
                 ? enclose(mesh, owners, i)
                 : Enclosure{};
    };
    return owners.sum(parallel_reduce(exec_, "enclose near facets", facets, Enclosure{}, term, Sum{}));
  }

  Buffer<double> spread(const Facets &wall, const Buffer<int> &of_sheets) override
  {
    Buffer<double> result(backend_, wall.first.size() - 1);
    const FacetsView mesh = wall.view();
    const int *signs = of_sheets.data();
    double *of_elements = result.data();
    parallel_for(exec_, "spread signs", Range1D(result.size()).costing(5), [=] RBFMAP_KERNEL(Index e) {
      of_elements[e] = mesh.facets[mesh.first[e]].turn * signs[mesh.facets[mesh.first[e]].sheet];
    });
    return result;
  }

  Buffer<Vertex> find_outer(const Facets &source, const Facets &target, const Buffer<Contact> &buffer,
                            const Share *shares) override
  {
    const Facet *facets = source.facets.data();
    const FacetsView targets = target.view();
    const Contact *contacts = buffer.data();
    const auto link = [=] RBFMAP_KERNEL(Index side, Connector & connect) {
      if (const Vertex other = targets.smooth_neighbor(side / 4, static_cast<int>(side % 4)); other >= 0) {
        connect(side / 4, other);
      }
    };
    Buffer<Vertex> root_buffer =
        find_roots(backend_, exec_, target.size(), Range1D(4 * target.size()).costing(10), link);
    auto seen_buffer = Buffer<double>::zeros(backend_, target.owners.number(root_buffer));
    const Index owned = source.owners.owned;
    const Vertex *roots = root_buffer.data();
    double *is_seen = seen_buffer.data();
    parallel_for(exec_, "find what the wall sees", Range1D(source.size()).costing(300), [=] RBFMAP_KERNEL(Index i) {
      if (facets[i].element >= owned) {
        return;
      }
      Index seen = shares[facets[i].element].found > 0.5 && contacts[i].sign != 0 ? contacts[i].facet : -1;
      if (const Foot foot = seen < 0 ? find_foot(targets, facets[i].centre()) : Foot{}; foot.facet >= 0) {
        // A rib's edge is as near as the spar that it ends on, but the way there is not normal to the rib.
        seen = length(across(targets.facets[foot.facet], targets.dimension, foot.offset)) > 0.95 * length(foot.offset)
                   ? foot.facet
                   : -1;
      }
      if (seen >= 0) {
        atomic_max(is_seen + roots[seen], 1.0);
      }
    });
    target.owners.add_up(backend_, seen_buffer);
    return select(backend_, exec_, target.first.size() - 1,
                  [=] RBFMAP_KERNEL(Index e) { return is_seen[roots[targets.first[e]]] != 0; });
  }

  Buffer<Sighting> sight(const Facets &structure, Index most, const Facets &walls) override
  {
    Buffer<Sighting> result(backend_, min(structure.size(), most));
    const FacetsView own = structure.view();
    const FacetsView wall = walls.view();
    const Index owned = walls.owners.owned;
    const Index all = structure.size();
    const Index count = result.size();
    const Range1D samples = Range1D(count).costing(1500);
    Sighting *sightings = result.data();
    parallel_for(exec_, "sight the wall", samples, [=] RBFMAP_KERNEL(Index i) {
      const Facet &facet = own.facets[i * all / count];
      const Point at = facet.centre();
      Sighting &found = sightings[i] = {infinity, facet.measure};
      const Foot foot = find_foot(wall, at, infinity, [&](const Facet &other) { return other.element < owned; });
      if (foot.facet < 0) {
        return;
      }
      const Facet &near = wall.facets[foot.facet];
      found.distance = length(foot.offset);
      found.away = -1 * unit_vector(foot.offset);
      found.height = height_between(facet, own.dimension, near, wall.dimension, foot.offset);
      // The lid of a vessel is no rib.
      if (found.height >= 1e-4 * facet.size() && !is_at_rim(wall, foot.facet, at + foot.offset, 0.05 * found.height)) {
        note(wall, foot, 0, found);
        found.stands_off =
            own.dimension == wall.dimension && !faces_alike(facet, near, 0) && found.height > 0.1 * facet.size();
      }
    });
    walls.owners.keep_nearest(backend_, result);
    // A gap between two meshes of one wall is far less than an eighth of the way to the opposite wall.
    parallel_for(exec_, "sight the opposite wall", samples, [=] RBFMAP_KERNEL(Index i) {
      Sighting &found = sightings[i];
      const Point at = own.facets[i * all / count].centre();
      const auto is_opposite = [&](const Facet &other) {
        const Point normal = normal_of(other.facing(), wall.dimension);
        const double cosine = dot(normal, found.away);
        return other.element < owned && std::fabs(cosine) > 0.7 && cosine * dot(other.corners[0] - at, normal) > 0;
      };
      const Foot foot =
          found.sheets[0] >= 0 ? find_foot(wall, at, 49 * found.height * found.height, is_opposite) : Foot{};
      found.distance = foot.facet >= 0 ? length(foot.offset) : infinity;
      if (dot(foot.offset, found.away) > 0.7 * found.distance) {
        note(wall, foot, 1, found);
      }
    });
    walls.owners.keep_nearest(backend_, result);
    return result;
  }
};

} // namespace

RBFMAP_PROVIDE(contacts, Contacts)

} // namespace rbfmap::kernels
