#include "clusters/roughness_kernels.hpp"
#include "instructions/intrinsics.hpp"
#include "runtime/bundles.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{
namespace
{

// From the first of these ratios between the longest and the shortest distance in a cell, trust falls to 0 at the
// second. A cube has 1.7, and a mesher's tetrahedra up to 3.
constexpr double even_stretch = 4.5;
constexpr double uneven_stretch = 8;

/// Below this weight, a cluster's say fades, so that a limited field is continuous too. What it then lets through is
/// less than that part of its overshoot.
constexpr double full_say = 1e-3;

/// How far a peak may rise above the largest value. Beside a jump, the next values are as large, or else they are far
/// below in one step. So it is what the five largest fall in their other steps.
struct Largest {
  static constexpr int kept = 5;

  double top[kept] = {-infinity, -infinity, -infinity, -infinity, -infinity};

  RBFMAP_KERNEL void add(double value)
  {
    for (double &place : top) {
      const double lower = min(value, place);
      place = max(value, place);
      value = lower;
    }
  }

  [[nodiscard]] RBFMAP_KERNEL double room() const
  {
    double step = 0;
    for (int k = 1; k < kept; ++k) {
      step = max(step, top[k - 1] - top[k]);
    }
    return top[kept - 1] > -infinity ? top[0] - top[kept - 1] - step : 0;
  }
};

struct LimitResults {
  SiteClusters sites;
  Verdicts verdicts;
  int components;
  double *results;
  double *doubts;

  /// Of many components, a thread takes so many.
  static constexpr int run = 8;

  RBFMAP_KERNEL void operator()(Index site, int part) const
  {
    const int end = min((part + 1) * run, components);
    int has_doubt = verdicts.has_doubt == nullptr ? 1 : 0;
    for (Vertex k = sites.offsets[site]; k < sites.offsets[site + 1] && verdicts.has_doubt != nullptr; ++k) {
      const std::uint8_t *flags = verdicts.has_doubt + Index{sites.clusters[k].cluster} * components;
      RBFMAP_GPU_UNROLL()
      for (int c = 0; c < padded_length(end - part * run, run); ++c) {
        has_doubt |= part * run + c < end ? flags[part * run + c] : 0;
      }
    }
    for (int c = part * run; c < end && has_doubt != 0; ++c) {
      limit(site, c);
    }
  }

  RBFMAP_KERNEL void limit(Index site, int c) const
  {
    Verdict all{infinity, -infinity, -infinity, infinity, 0, 0};
    for (Vertex k = sites.offsets[site]; k < sites.offsets[site + 1]; ++k) {
      const auto [cluster, say] = sites.clusters[k];
      const Verdict own = verdicts.all[Index{cluster} * components + c];
      const double faded = (1 - say) * (own.high - own.low);
      const double slack = say == 1 ? 0 : say > 0 ? faded / say : infinity;
      all = {min(all.low, own.low + faded),
             max(all.high, own.high - faded),
             max(all.trough, own.trough - slack),
             min(all.peak, own.peak + slack),
             max(all.coarse_doubt, say * own.coarse_doubt),
             max(all.fine_doubt, say * own.fine_doubt)};
    }
    if (all.coarse_doubt > 0) {
      double &value = results[Index{sites.order[site]} * components + c];
      const double limited = clamp(value, min(all.low, all.trough), max(all.high, all.peak));
      value = limited + (1 - all.coarse_doubt) * (value - limited);
    }
    if (doubts != nullptr) {
      doubts[Index{sites.order[site]} * components + c] = all.fine_doubt;
    }
  }
};

class Roughness final : public On<RoughnessKernels>
{
public:
  using On::On;

  void list_slots(const ClusterSet &set, Vertex first, const Slots &slots, SiteCluster *of_slots) override
  {
    const Patch *patches = set.patches.data();
    const double *weights = slots.weights.data();
    parallel_for(exec_, "list clusters of slots", Range1D(set.patches.size()).costing(50), [=] RBFMAP_KERNEL(Index i) {
      for (Vertex slot = patches[i].first_slot; slot < patches[i].first_slot + patches[i].rows; ++slot) {
        of_slots[slot] = {first + patches[i].cluster, static_cast<float>(min(weights[slot] / full_say, 1.0))};
      }
    });
  }

  void leave_room(const ClusterSet &set, const double *field, int components, Verdicts verdicts) override
  {
    const Vertex *lists = set.centres.data();
    const int size = set.size;
    const Range1D clusters = Range1D(set.centres.size() / size).costing(20);
    for_each_value(exec_, "leave room for extrema", clusters, components, [=] RBFMAP_KERNEL(Index cluster, int c) {
      Verdict &verdict = verdicts.all[cluster * components + c];
      if (verdicts.has_doubt[cluster * components + c] == 0 || verdict.coarse_doubt == 0) {
        return;
      }
      const Vertex *list = lists + cluster * size;
      Largest highs;
      Largest lows;
      RBFMAP_GPU_UNROLL(8)
      for (int j = 0; j < size; ++j) {
        const double value = field[Index{list[j]} * components + c];
        const bool is_repeated = j > 0 && list[j] == list[j - 1];
        highs.add(is_repeated ? -infinity : value);
        lows.add(is_repeated ? -infinity : -value);
      }
      const double rest = (1 - verdict.coarse_doubt) * (verdict.high - verdict.low);
      verdict.trough = verdict.low - (lows.room() + rest) / verdict.coarse_doubt;
      verdict.peak = verdict.high + (highs.room() + rest) / verdict.coarse_doubt;
    });
  }

  void limit(SiteClusters sites, Verdicts verdicts, int components, double *results, double *doubts) override
  {
    if (doubts != nullptr) {
      backend_.zero(doubts, sites.sites * components * sizeof(double));
    }
    for_each_value(exec_, "limit results", Range1D(sites.sites).costing(24), divide_up(components, +LimitResults::run),
                   LimitResults{sites, verdicts, components, results, doubts});
  }

  Buffer<double> find_spacings(const Edges &edges, Points centres) override
  {
    Buffer<double> result(backend_, centres.size);
    const EdgesView graph = edges.view();
    double *spacings = result.data();
    parallel_for(exec_, "find spacings", Range1D(centres.size).costing(100), [=] RBFMAP_KERNEL(Index i) {
      double least = infinity;
      graph.visit(static_cast<Vertex>(i),
                  [&](Vertex other) { least = min(least, squared_distance(centres[i], centres[other])); });
      spacings[i] = std::sqrt(least);
    });
    return result;
  }

  void judge_depths(const ClusterSet &set, const Edges &edges, Verdict *verdicts) override
  {
    const Chart *charts = set.charts.data();
    const Vertex *lists = set.centres.data();
    const CellsAround *around = edges.around.data();
    const int size = set.size;
    parallel_for(exec_, "judge depths", Range1D(set.charts.size()).costing(5), [=] RBFMAP_KERNEL(Index i) {
      verdicts[i] = {0, 0, 0, 0, 0, charts[i].dimensions > around[lists[i * size]].dimension ? 1.0F : 0.0F};
    });
  }

  void raise_doubts(const double *first, const double *second, const Buffer<double> &buffer) override
  {
    double *doubts = buffer.data();
    parallel_for(exec_, "raise doubts", Range1D(buffer.size()),
                 [=] RBFMAP_KERNEL(Index i) { doubts[i] = max(doubts[i], first[i] * second[i]); });
  }

  void judge_cells(const ClusterSet &set, const Edges &edges, Points centres, const double *spacings,
                   Verdict *verdicts) override
  {
    const Chart *charts = set.charts.data();
    const Vertex *lists = set.centres.data();
    const CellsAround *around = edges.around.data();
    const int size = set.size;
    const TeamRange teams{set.charts.size(), ScratchSize{}.add<Point>(size).add<double>(size), 32, Index{size} * size};
    parallel_for(exec_, "judge cells", teams, [=] RBFMAP_KERNEL(Team & team) {
      // Two centres that are nearer to each other than to their neighbours lie on two sides of something. Round the
      // edge of a thin body, the chart has a dimension more than the cells to tell them apart.
      constexpr double folded = 0.8;
      const Index i = team.index();
      const Vertex *list = lists + i * size;
      const int count = charts[i].count;
      Point *points = team.scratch<Point>(size);
      double *squares = team.scratch<double>(size);
      Team::for_each(count, [&](int j) {
        points[j] = centres[list[j]];
        squares[j] = folded * folded * spacings[list[j]] * spacings[list[j]];
      });
      Team::barrier();
      const double stretch = Team::largest(count, [&](int j) { return around[list[j]].stretch; });
      const double dimension = Team::largest(count, [&](int j) { return around[list[j]].dimension; });
      const auto count_near = [&](int j) {
        double near = 0;
        for (int k = 0; k < j; ++k) {
          near += squared_distance(points[j], points[k]) < min(squares[j], squares[k]) ? 1 : 0;
        }
        return near;
      };
      const bool is_folded = Team::sum(count, count_near) > 0;
      const double uneven = clamp((0.01 * stretch - even_stretch) / (uneven_stretch - even_stretch), 0, 1);
      Team::single([&] {
        verdicts[i] = {0, 0, 0,
                       0, 0, is_folded && charts[i].dimensions <= dimension ? 1.0F : static_cast<float>(uneven)};
      });
    });
  }
};

} // namespace

RBFMAP_PROVIDE(roughness, Roughness)

} // namespace rbfmap::kernels
