#pragma once

#include "distributed/box_search.hpp"
#include "distributed/seams.hpp"

namespace rbfmap
{

/// What one rank has of a mesh that is spread over several. It starts with its home, which is all that comes near its
/// region, and grows from the other ranks' homes. The elements and values that it owns come first. All that changes it
/// is collective.
class Excerpt
{
public:
  /// `held` is the number of the mesh's values on this rank. Unless no rank has an element, each gets one, so that no
  /// search is empty. The same holds for the points of a mesh without elements.
  Excerpt(const Context &context, std::shared_ptr<const Regions> own_regions, const HostElements &dealt,
          Index held_values, Seams own_seams);

  [[nodiscard]] const HostElements &mesh() const { return mesh_; }
  [[nodiscard]] Index owned() const { return owned_; }
  [[nodiscard]] Index owned_values() const { return owned_values_; }
  /// The elements of the home are the first so many.
  [[nodiscard]] Index home() const { return home_; }
  [[nodiscard]] std::vector<Point> list_nodes() const;
  [[nodiscard]] std::vector<Point> list_owned_values() const;
  [[nodiscard]] Vertex find(std::int64_t id) const { return elements_.at(id); }

  /// Adds the elements around all nodes.
  void add_ring();

  /// For each point, a distance within which the mesh has a node. It is nearly the least, unless twice as much lies
  /// within this rank's region.
  [[nodiscard]] std::vector<double> bound_distances(std::span<const Point> points) const;

  /// For each point, a node that is not much farther than the mesh's nearest.
  [[nodiscard]] std::vector<Nearby> survey(std::span<const Point> points) const;

  /// Adds the elements that come near `vicinity_of(k)`, for k up to a count; or the points, if the mesh has no
  /// elements.
  void add_near(Index count, const std::function<Vicinity(Index)> &vicinity_of) { fetch(count, vicinity_of, false); }

  /// For the elements that it has now. It is collective, and `peers` must outlive the result.
  [[nodiscard]] Ownership make_ownership(std::unique_ptr<Peers> &peers) const;

  const std::shared_ptr<const Regions> regions;
  const Index held;
  const Seams seams;

private:
  [[nodiscard]] bool is_bare() const { return mesh_.form.dimension == 0; }
  [[nodiscard]] bool is_here(Point point) const { return regions->holds({point, point}); }
  /// Skips what it has. Returns the numbers of the elements and of the values that this rank owns.
  std::array<Index, 2> append(const HostElements &more);
  void take_samples();
  [[nodiscard]] const Tree &tree() const;
  void fetch(Index count, const std::function<Vicinity(Index)> &vicinity_of, bool by_nodes);

  Context context_;
  HostElements mesh_;
  KeyNumbers nodes_{context_.ranks.own()};
  KeyNumbers cells_{context_.ranks.own()};
  KeyNumbers elements_{context_.ranks.own()};
  Index owned_ = 0;
  Index owned_values_ = 0;
  Index home_ = 0;
  Index settled_ = 0; ///< see `Ownership`
  Index ringed_ = 0;  ///< so many nodes have all their elements
  /// The home's nodes that are not loose, and a few of every other rank's.
  std::vector<Point> landmarks_;
  mutable Tree tree_;               ///< of those, once it has been needed
  std::optional<BoxSearch> search_; ///< of the home, likewise
};

/// It is collective.
std::unique_ptr<Peers> make_peers(const Context &context, const Excerpt &excerpt);

} // namespace rbfmap
