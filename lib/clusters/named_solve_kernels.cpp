// A team sets up one cluster's interpolant with a named function, and then computes the rows of a patch, a pack of
// sites at a time.

#include "clusters/clusters.hpp"
#include "clusters/named_interpolant.hpp"

namespace rbfmap::kernels
{
namespace
{

struct SolveNamed {
  SolveTask task;
  int lanes; ///< the stride of the packs' entries

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    using Pack = Packs<AnyTeam>;
    const ClusterInputs &inputs = task.inputs;
    BlockRows<AnyTeam> block(team, task, round_up(task.columns.size, tile_size));
    const Chart &chart = block.chart;
    if (chart.count == 0) {
      return;
    }
    block.prepare();
    const NamedFunction function(inputs, chart);
    NamedInterpolant<AnyTeam> interpolant(team, function, chart.count, round_up<int>(chart.count, tile_size));
    auto *work = team.template scratch<double>(0);
    double *largest = &task.amplifications[block.patch.cluster].named;
    if (!interpolant.set_up(inputs.centres, block.list, work)) {
      return team.single([&] { atomic_max(largest, infinity); });
    }

    const Lanes sites = Lanes{work, lanes}.lane(Pack::own_lane());
    const Lanes v = sites.from(Entries);
    const Lanes g = v.from(interpolant.padded_terms);
    Pack::for_each(0, block.patch.rows, [&](int first) {
      Pack::spread(Pack::width, [&](int lane) {
        block.place(first + lane, sites.lane(lane),
                    [&](Point local, Point /*foot*/) { put_point(sites, lane, function.at_site(local)); });
        sites[Spare][lane] = inputs.leave_out ? interpolant.leverage(static_cast<int>(sites[Own][lane])) : 0;
      });
      if (inputs.leave_out) {
        // With a unit vector for a and 0 for v, a site's row becomes its centre's row of the inverse matrix.
        Pack::entries(interpolant.padded, [&](int lane, int j) { g[j][lane] = j == sites[Own][lane] ? 1 : 0; });
        Pack::entries(interpolant.padded_terms, [&](int lane, int k) { v[k][lane] = 0; });
      } else {
        interpolant.fill_kernel(sites, g);
        interpolant.fill_polynomials(sites, v);
      }
      interpolant.find_rows(v, g);
      TileRows<AnyTeam, 0> rows(g, interpolant.padded / tile_size);
      block.finish(first, rows, sites, interpolant.centres, Tiles<AnyTeam>::load_rows(sites[Spare]), infinity);
      Tiles<AnyTeam>::publish();
    });
    block.record(largest);
  }
};

} // namespace

void Blocks::solve_named(const ClusterSet &set, const ClusterInputs &inputs, Batch batch)
{
  const int room = round_up(set.size, tile_size);
  const int packs = exec_.lanes() == 1 || set.single_sites ? 1 : 4;
  const int lanes = stride_for(packs * widest_pack);
  const int terms = monomial_count(3, inputs.degree);
  int work = 0;
  const ScratchSize scratch =
      NamedInterpolant<Team>::add_scratch(BlockRows<Team>::add_scratch({}, room), set.size, terms, work);
  const int entries = (Entries + round_up(terms, 4) + room) * lanes;
  const TeamRange teams{batch.patches.count, scratch.add<double>(max(work, entries)), max(32 * packs, 64),
                        8 * Index{set.size} * set.size};
  parallel_for(exec_, "solve named blocks", teams, SolveNamed{{set, inputs, batch}, lanes});
}

} // namespace rbfmap::kernels
