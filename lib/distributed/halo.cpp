// Sites ask in groups. First the rank that seems nearest says how far a group must look; its own centres give an upper
// bound for that. Then every rank that the ball touches answers with its centres in it, or in a smaller ball if they
// alone already suffice.

#include "distributed/halo.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

constexpr Index leaves_per_group = 4;

/// Sites within `spread` of a point.
struct Group {
  Point middle;
  double spread = 0;
  double radius = infinity; ///< holds all the centres that they need
};

class Search
{
public:
  Search(Backend &backend, Communicator &ranks, const SpreadMesh &centres, int neighbors)
      : backend_(backend), ranks_(ranks), centres_(centres), size_(ranks.place().size), neighbors_(neighbors),
        leaves_(max(neighbors + neighbors / 4, 16))
  {
  }

  std::vector<Group> form_groups(const Tree &sites)
  {
    std::vector<Group> groups;
    for (const Box &box : read_level(sites, sites.boxes.size() / 2 / leaves_per_group)) {
      groups.push_back({0.5 * (box.low + box.high), std::sqrt(box.squared_diagonal()) / 2});
    }
    // A group that is much wider than a site's neighbourhood would fetch all that lies between its sites.
    const std::vector<Reach> reaches = bound(groups);
    std::vector<Group> result;
    std::vector<Group> singles;
    std::vector<double> xyz;
    for (Index g = 0; g < std::ssize(groups); ++g) {
      if (!(groups[g].spread > 3 * (reaches[g].leaves - reaches[g].nearest))) {
        result.push_back(groups[g]);
        continue;
      }
      if (xyz.empty()) {
        xyz.resize(3 * sites.size());
        backend_.download(xyz.data(), sites.points.view().data, xyz.size() * sizeof(double));
      }
      constexpr Index each = leaves_per_group * TreeView::leaf_size;
      for (Index site = g * each; site < min((g + 1) * each, sites.size()); ++site) {
        singles.push_back({Points{xyz.data(), sites.size(), sites.size()}[site]});
      }
    }
    bound(singles);
    result.insert(result.end(), singles.begin(), singles.end());
    return result;
  }

  /// Whether any rank's groups touch so many ranks each that asking them would cost more than the set-up.
  bool is_scattered(const std::vector<Group> &groups)
  {
    Index requests = 0;
    for (const Group &group : groups) {
      centres_.visit_ranks({group.middle, group.radius}, [&](int) { ++requests; });
    }
    return sum_over(ranks_, requests > 12 * std::ssize(groups) + 1000 ? 1 : 0) > 0;
  }

  /// For each rank, the centres that it needs of this one.
  PerRank<Item> answer(const std::vector<Group> &groups)
  {
    PerRank<Group> requests(size_);
    for (const Group &group : groups) {
      centres_.visit_ranks({group.middle, group.radius}, [&](int rank) { requests[rank].push_back(group); });
    }
    requests = exchange(ranks_, std::move(requests));
    PerRank<Ball> balls(size_);
    for (int rank = 0; rank < size_; ++rank) {
      // This rank's own groups have had its bound, or a nearer rank's.
      const bool known = rank == ranks_.place().rank;
      const std::vector<Reach> reaches = known ? std::vector<Reach>() : measure(requests[rank]);
      for (std::size_t i = 0; i < requests[rank].size(); ++i) {
        const Group &group = requests[rank][i];
        balls[rank].push_back({group.middle, known ? group.radius : min(group.radius, radius_for(group, reaches[i]))});
      }
    }
    return centres_.within(balls);
  }

private:
  /// A site's neighbours are at most `spread` farther from it than those of the middle are from the middle.
  static double radius_for(const Group &group, const Reach &reach)
  {
    return (1 + 1e-9) * max(reach.neighbors + 2 * group.spread, reach.leaves + group.spread) +
           1e-15 * std::sqrt(dot(group.middle, group.middle));
  }

  std::vector<Reach> measure(const std::vector<Group> &groups)
  {
    std::vector<Point> middles(groups.size());
    std::ranges::transform(groups, middles.begin(), &Group::middle);
    return groups.empty()
               ? std::vector<Reach>()
               : backend_.halo()
                     .reach(centres_.tree(), {backend_, std::span<const Point>(middles)}, neighbors_, leaves_)
                     .read();
  }

  /// Gives each group a radius, and returns what that was made from.
  std::vector<Reach> bound(std::vector<Group> &groups)
  {
    PerRank<Group> questions(size_);
    std::vector<int> asked(groups.size());
    for (std::size_t i = 0; i < groups.size(); ++i) {
      asked[i] = centres_.nearest_rank(groups[i].middle);
      questions[asked[i]].push_back(groups[i]);
    }
    questions = exchange(ranks_, std::move(questions));
    PerRank<Reach> answers(size_);
    std::ranges::transform(questions, answers.begin(), [&](const std::vector<Group> &list) { return measure(list); });
    answers = exchange(ranks_, std::move(answers));

    std::vector<Reach> reaches(groups.size());
    for (Index i = std::ssize(groups) - 1; i >= 0; --i) {
      Reach &reach = reaches[i] = answers[asked[i]].back();
      answers[asked[i]].pop_back();
      if (reach.leaves == infinity) { // that rank has few centres
        reach.leaves = centres_.enclosing(groups[i].middle, Index{leaves_} * TreeView::leaf_size);
        reach.neighbors = min(reach.neighbors, reach.leaves);
      }
      groups[i].radius = radius_for(groups[i], reach);
    }
    return reaches;
  }

  Backend &backend_;
  Communicator &ranks_;
  const SpreadMesh &centres_;
  int size_;
  int neighbors_;
  int leaves_;
};

} // namespace

std::optional<Items> collect_centres(Backend &backend, Communicator &ranks, const SpreadMesh &centres,
                                     const Tree &sites, int neighbors, bool may_refuse)
{
  Search search(backend, ranks, centres, neighbors);
  const std::vector<Group> groups = search.form_groups(sites);
  if (may_refuse && search.is_scattered(groups)) {
    return std::nullopt;
  }
  PerRank<Item> answers = search.answer(groups);
  if (may_refuse) {
    const std::vector<std::int64_t> lengths = exchange_lengths(ranks, answers);
    const auto needed = static_cast<double>(std::reduce(lengths.begin(), lengths.end()));
    const double most = min(3.0 / ranks.place().size, 0.8) * static_cast<double>(centres.points());
    if (sum_over(ranks, needed > most ? 1 : 0) > 0) {
      return std::nullopt;
    }
  }
  return join(exchange(ranks, std::move(answers)));
}

Items collect_sites(Communicator &ranks, const SpreadMesh &sites, const std::vector<Ball> &balls)
{
  const auto [self, size] = ranks.place();
  PerRank<Ball> requests(size);
  for (const Ball &ball : balls) {
    // The one cluster of a tiny mesh is the same on every rank, so there is nothing to blend.
    if (ball.radius < infinity) {
      sites.visit_ranks(ball, [&, self = self](int rank) {
        if (rank != self) {
          requests[rank].push_back(ball);
        }
      });
    }
  }
  return join(exchange(ranks, sites.within(exchange(ranks, std::move(requests)))));
}

} // namespace rbfmap
