#include "base/hash.hpp"
#include "distributed/items.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

/// The parts then differ in size by about 5%.
constexpr Index samples_per_rank = 512;

/// Splits space among the ranks as a sample of the vertices suggests. Every rank finds the same planes.
class Bisection
{
public:
  Bisection(std::vector<Point> samples, int ranks) : planes_(ranks) { split(samples, 0, ranks); }

  [[nodiscard]] int rank_of(Point point) const
  {
    int first = 0;
    for (auto end = static_cast<int>(planes_.size()); end - first > 1;) {
      const int middle = (first + end) / 2;
      (along(point, planes_[middle].axis) < planes_[middle].position ? end : first) = middle;
    }
    return first;
  }

private:
  struct Plane {
    int axis = 0;
    double position = infinity;
  };

  void split(std::span<Point> samples, int first, int end)
  {
    if (end - first < 2 || samples.empty()) {
      return;
    }
    Box box;
    for (const Point point : samples) {
      box = box + Box{point, point};
    }
    const int axis = box.widest_axis();
    const int middle = (first + end) / 2;
    const Index lower = std::ssize(samples) * (middle - first) / (end - first);
    std::nth_element(samples.begin(), samples.begin() + lower, samples.end(),
                     [&](Point a, Point b) { return along(a, axis) < along(b, axis); });
    planes_[middle] = {axis, along(samples[lower], axis)};
    split(samples.first(lower), first, middle);
    split(samples.subspan(lower), middle, end);
  }

  std::vector<Plane> planes_; ///< each between its rank and the one before
};

} // namespace

void redistribute(Backend &backend, Communicator &ranks, Buffer<Item> &own_centres, Buffer<Item> &own_sites)
{
  Items centres = own_centres.read();
  Items sites = own_sites.read();
  const int size = ranks.place().size;
  const Index own = std::ssize(centres) + std::ssize(sites);
  const Index total = max<Index>(Ranks(&ranks).sum<Index>(own), 1);
  std::vector<Point> samples(min(own, divide_up(own * samples_per_rank * size, total)));
  for (Index i = 0, count = std::ssize(samples); i < count; ++i) {
    const Index chosen = i * own / count + scramble(static_cast<std::uint32_t>(i)) % (own / count);
    samples[i] = (chosen < std::ssize(centres) ? centres[chosen] : sites[chosen - std::ssize(centres)]).at;
  }
  const Bisection bisection(gather_lists(ranks, samples), size);
  const auto deal = [&](Items &items) {
    PerRank<Item> lists(size);
    for (const Item &item : std::exchange(items, {})) {
      lists[bisection.rank_of(item.at)].push_back(item);
    }
    return join(backend, exchange(ranks, std::move(lists)));
  };
  own_centres = deal(centres);
  own_sites = deal(sites);
}

} // namespace rbfmap
