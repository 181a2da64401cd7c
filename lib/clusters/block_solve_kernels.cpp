// A team sets up one cluster's interpolant with the automatic function, and then computes the rows of a patch, a pack
// of sites at a time.

#include "clusters/clusters.hpp"
#include "clusters/higher_terms.hpp"

namespace rbfmap::kernels
{
namespace
{

/// Unless `Centres` is 0, it is the set's size, and a GPU keeps the rows in registers. A team places so many sites at
/// a time. `AreSlopes` goes with `ClusterInputs::slope_axes`.
template <int Centres, int Sites, bool AreSlopes>
struct SolveAutomatic {
  static constexpr int site_entries = Entries + (AreSlopes ? 3 : 0); ///< with a way along an axis
  static constexpr int centre_tiles = Centres / tile_size;
  static constexpr int term_tiles = Centres > 0 ? TermGroups::most_tiles(Centres) : 0;

  SolveTask task;
  int packs; ///< that a team works on at the same time

  [[nodiscard]] ScratchSize scratch() const
  {
    const int tiles = divide_up(task.columns.size, tile_size);
    const int terms = TermGroups::most_tiles(tiles * tile_size);
    ScratchSize size = BlockRows<Team>::add_scratch({}, tiles * tile_size).add<double>(site_entries * Sites);
    size = HigherTerms<Team>::add_scratch(AutomaticInterpolant<Team>::add_scratch(size, tiles), tiles, terms, packs);
    return size.add<double>(Centres > 0 ? 0 : (tiles + terms) * tile_size * stride_for(packs * widest_pack));
  }

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    using Pack = Packs<AnyTeam>;
    const ClusterInputs &inputs = task.inputs;
    BlockRows<AnyTeam> block(team, task, Centres > 0 ? Centres : round_up(task.columns.size, tile_size));
    const Chart &chart = block.chart;
    Amplification &record = task.amplifications[block.patch.cluster];
    if (chart.count == 0 || (inputs.is_named() && record.named <= inputs.max_amplification)) {
      return;
    }
    const Lanes sites{team.template scratch<double>(site_entries * Sites), Sites};
    const AutomaticFunction function(chart);
    const TermGroups groups(function.rank, chart.count, chart.rows > 1);
    AutomaticInterpolant<AnyTeam> interpolant(team, function,
                                              Centres > 0 ? centre_tiles : divide_up<int>(chart.count, tile_size));
    const HigherTerms<AnyTeam> higher(team, interpolant, groups, Centres > 0 ? term_tiles : groups.tiles(), packs);
    const Lanes memory =
        Lanes{team.template scratch<double>(0), stride_for(packs * widest_pack)}.lane(Pack::own_lane());
    TileRows<AnyTeam, centre_tiles> rows(memory, interpolant.tiles);
    TileRows<AnyTeam, term_tiles> steps(memory.from(interpolant.padded()), higher.tiles);

    block.prepare();
    if (!interpolant.set_up(inputs.centres, block.list, higher.spare())) {
      return team.single([&] { atomic_max(&record.automatic, infinity); });
    }
    if (interpolant.needs_kernel) {
      higher.set_up(rows, steps);
    }
    const double limit = inputs.limit(chart.base == 3);
    for (int done = 0; done < block.patch.rows; done += Sites) {
      const int count = min(block.patch.rows - done, Sites);
      team.for_each(round_up(count, +Pack::width), [&](int i) {
        if constexpr (AreSlopes) {
          place_slope(interpolant, block.patch.first_slot + min(done + i, block.patch.rows - 1), sites.lane(i));
        } else {
          block.place(done + i, sites.lane(i), [&](Point local, Point foot) {
            interpolant.locate(local, clamp(foot, 1e3), function.at_site(foot), sites.lane(i));
          });
        }
      });
      team.barrier();
      Pack::for_each(0, count, [&](int i) {
        const auto leverage = find_rows(interpolant, higher, sites.lane(i), rows, steps);
        AreSlopes ? block.finish_plain(done + i, rows, sites.lane(i))
                  : block.finish(done + i, rows, sites.lane(i), interpolant.centres, leverage, limit);
      });
      if (done + Sites < block.patch.rows) {
        team.barrier();
      }
    }
    block.record(&record.automatic);
  }

private:
  template <class AnyTeam>
  RBFMAP_KERNEL void place_slope(const AutomaticInterpolant<AnyTeam> &interpolant, Vertex slot, Lanes entries) const
  {
    const AutomaticFunction &function = interpolant.function;
    const Vertex row = task.inputs.site(slot);
    const int axis = row % task.inputs.slope_axes;
    const Point local = function.chart.local(task.inputs.sites[row / task.inputs.slope_axes]);
    interpolant.locate(local, local, function.kept(local), entries);
    put_point(entries.from(Entries), 0, function.kept(function.step() * unit_along(axis)));
    *entries[Weight] = axis < function.rank ? along(function.chart.per_unit, axis) / function.step() : 0;
  }

  /// Returns the leverages of centres that are left out.
  template <class AnyTeam, class Rows, class Steps>
  RBFMAP_KERNEL auto find_rows(const AutomaticInterpolant<AnyTeam> &interpolant, const HigherTerms<AnyTeam> &higher,
                               Lanes sites, Rows &rows, Steps &steps) const
  {
    using Ops = Tiles<AnyTeam>;
    using Value = typename Ops::Value;
    typename Ops::Slim v{};
    Value leverage{};
    const RowKind kind = AreSlopes ? RowKind::Slope : task.inputs.leave_out ? RowKind::LeftOut : RowKind::Value;
    if constexpr (AreSlopes) {
      const RowPoints<AnyTeam> points(sites);
      const RowPoints<AnyTeam> ways(sites.from(Entries));
      v = interpolant.polynomials(ways, 0);
      for_each_tile(rows.size(), [&](int t) { rows.set(t, interpolant.slopes(points, ways, t)); });
      higher.list(sites, steps, sites.from(Entries));
    } else if (kind == RowKind::LeftOut) {
      // With a unit vector for a and 0 for v, a site's row becomes its centre's row of the inverse matrix.
      const Value own = Ops::load_rows(sites[Own]);
      for_each_tile(rows.size(), [&](int t) {
        rows.set(t, Ops::Tile::of([&](int c) { return own == Ops::all(t * tile_size + c) ? Ops::all(1) : Value{}; }));
      });
      for_each_tile(steps.size(), [&](int t) { steps.set(t, {}); });
      thin_product(rows, interpolant.q).each([&](int, Value &entry) { leverage += entry * entry; });
      leverage = Ops::total(leverage);
    } else {
      const RowPoints<AnyTeam> points(sites);
      v = interpolant.polynomials(points);
      for_each_tile(rows.size(), [&](int t) { rows.set(t, interpolant.kernel(points, t)); });
      higher.list(sites, steps);
    }
    if (interpolant.needs_kernel) {
      // A derivative affords what a site does that lies a step from the centre.
      const Value variance = interpolant.start_rows(v, rows);
      const AutomaticFunction &function = interpolant.function;
      higher.add_to(rows, v, steps, AreSlopes ? Ops::all(2 * function.epsilon * function.step()) : variance, kind);
      interpolant.factor.backward(rows);
    } else {
      for_each_tile(rows.size(), [&](int t) { rows.set(t, {}); });
    }
    interpolant.correct_rows(v, rows);
    return leverage;
  }
};

template <int Centres, int Sites, bool AreSlopes = false>
void launch(const Executor &exec, const SolveTask &task, int packs)
{
  const SolveAutomatic<Centres, Sites, AreSlopes> solve{task, packs};
  const Index size = task.columns.size;
  parallel_for(exec, "solve blocks", TeamRange{task.batch.patches.count, solve.scratch(), 32 * packs, 8 * size * size},
               solve);
}

} // namespace

void Blocks::solve(const ClusterSet &set, const ClusterInputs &inputs, Batch batch)
{
  if (inputs.is_named()) {
    solve_named(set, inputs, batch);
  }
  // After a named function, this serves only the clusters in which that was singular or amplified too much.
  const SolveTask task(set, inputs, batch);
  if (inputs.slope_axes > 0) {
    return launch<0, 64, true>(exec_, task, exec_.lanes() == 1 ? 1 : 4);
  }
#ifdef RBFMAP_GPU_BUILD
  if (set.single_sites && set.size == stencil_size) {
    return launch<stencil_size, tile_size>(exec_, task, 1);
  }
  if (set.size == surface_cluster_size) {
    return launch<surface_cluster_size, 64>(exec_, task, 2);
  }
  if (set.size == volume_cluster_size) {
    return launch<volume_cluster_size, 64>(exec_, task, 4);
  }
#endif
  launch<0, 64>(exec_, task, exec_.lanes() == 1 ? 1 : 4);
}

RBFMAP_PROVIDE(blocks, Blocks)

} // namespace rbfmap::kernels
