// A team sets up one cluster's interpolant, and then computes the rows of a patch, a pack of sites at a time.

#include "clusters/clusters.hpp"
#include "clusters/corners.hpp"
#include "clusters/higher_terms.hpp"
#include "instructions/intrinsics.hpp"

namespace rbfmap::kernels
{
namespace
{

/// What a pack holds for each of its sites, beside the polynomials and the row.
enum Entry : std::uint8_t { Coordinates, Relief = 3, Weight, Own, Measure, Entries };

struct NoHigherTerms {
  template <class... Arguments>
  RBFMAP_KERNEL explicit NoHigherTerms(const Arguments &.../*unused*/)
  {
  }
};

/// The sizes of a team's arrays.
struct ScratchLayout {
  int centres;
  int higher_terms = 0;
  int packs; ///< that a team works on at the same time

  RBFMAP_KERNEL constexpr ScratchLayout(int size, bool has_higher_terms, int team_packs)
      : centres(round_up(size, widest_pack)), packs(team_packs)
  {
    for (int rank = 1; rank <= 3 && has_higher_terms; ++rank) {
      higher_terms = max(higher_terms, TermGroups(rank, centres, false).padded());
    }
  }

  /// The stride of the packs' entries.
  [[nodiscard]] RBFMAP_KERNEL constexpr int lanes() const { return stride_for(packs * widest_pack); }
};

/// Unless `Centres` is 0, the room is known when compiling. On a GPU that turns most addresses into constants.
template <class Function, int Centres = 0, int TeamPacks = 0>
struct SolvePatch {
  static constexpr bool is_automatic = std::is_same_v<Function, AutomaticFunction>;

  ClusterInputs inputs;
  Batch batch;
  const Patch *patches;
  const Chart *charts;
  const Vertex *lists;
  const Vertex *corners; ///< null unless the blocks are narrow
  Amplification *amplifications;
  int size;
  ScratchLayout given_room;

  template <class AnyTeam>
  RBFMAP_KERNEL void operator()(AnyTeam &team) const
  {
    using Pack = Packs<AnyTeam>;
    constexpr ScratchLayout fixed_room(Centres, is_automatic, TeamPacks);
    const ScratchLayout room = Centres > 0 ? fixed_room : given_room;
    const Patch patch = patches[batch.patches[team.index()]];
    Amplification &record = amplifications[patch.cluster];
    const Chart &chart = charts[patch.cluster];
    if (chart.count == 0 || (is_automatic && inputs.is_named() && record.named <= inputs.max_amplification)) {
      return;
    }
    const Vertex *list = lists + Index{patch.cluster} * size;
    const Function function(inputs, chart);
    LocalInterpolant<AnyTeam, Function> interpolant(team, function, chart.count,
                                                    Centres > 0 ? Centres : round_up<int>(chart.count, widest_pack));
    std::conditional_t<is_automatic, HigherTerms<AnyTeam>, NoHigherTerms> higher(team, function, interpolant,
                                                                                 room.higher_terms);
    const Lanes barycentric{team.template scratch<double>(4 * stride_for(room.centres)), stride_for(room.centres)};
    if (corners != nullptr) {
      team.for_each(interpolant.padded, [&](int j) {
        simplex_of(inputs.centres, corners + Index{patch.cluster} * ClusterSet::corner_count)
            .write_coordinates(inputs.centres[list[min(j, size - 1)]], barycentric[0] + j, barycentric.stride);
      });
    }
    auto *work = team.template scratch<double>(0);
    double *largest = is_automatic ? &record.automatic : &record.named;
    if (!interpolant.set_up(inputs.centres, list, work)) {
      return team.single([&] { atomic_max(largest, infinity); });
    }
    if constexpr (is_automatic) {
      if (interpolant.needs_kernel) {
        higher.set_up(inputs.centres, list);
      }
    }

    const Lanes entries = Lanes{work, room.lanes()}.lane(Pack::own_lane());
    const Lanes v = entries.from(Entries);
    const Lanes g = v.from(max(interpolant.padded_terms, 4));
    double amplification = 0;
    Pack::for_each(0, patch.rows, [&](int first) {
      const int count = min(patch.rows - first, +Pack::width);
      Pack::spread(Pack::width, [&](int lane) {
        place(function, list, patch.first_slot + first + min(lane, count - 1), entries.lane(lane));
      });
      if (inputs.leave_out) {
        // With a unit vector for a and 0 for v, a site's row becomes its centre's row of the inverse matrix.
        Pack::entries(interpolant.padded, [&](int lane, int j) { g[j][lane] = j == entries[Own][lane] ? 1 : 0; });
        Pack::entries(interpolant.padded_terms, [&](int lane, int k) { v[k][lane] = 0; });
      } else {
        interpolant.fill_kernel(entries, g);
        interpolant.fill_polynomials(entries, v);
      }
      if constexpr (is_automatic) {
        if (interpolant.needs_kernel) {
          const Lanes steps = g.from(interpolant.padded);
          interpolant.start_rows(v, g, steps, entries[Measure]);
          higher.add_to(g, entries, v, steps, entries[Measure], inputs.leave_out);
        }
      } else {
        interpolant.start_rows(v, g);
      }
      interpolant.finish_rows(v, g);

      Pack::together([&](int lane) {
        typename AnyTeam::Pack sum{};
        for (int j = 0; j < interpolant.padded; ++j) {
          const auto weight = AnyTeam::load(g[j] + lane);
          sum += weight < 0 ? -weight : weight;
        }
        AnyTeam::store(entries[Measure] + lane, sum);
      });
      Pack::spread(count, [&](int lane) {
        amplification = max(amplification,
                            settle_row(interpolant, inputs.limit(chart.base == 3), entries.lane(lane), g.lane(lane)));
      });
      const Index row = patch.first_row + first - batch.first_row;
      const auto entry = [&](int lane, int j) { return j < interpolant.size ? entries[Weight][lane] * g[j][lane] : 0; };
      if (batch.blocks != nullptr && corners == nullptr) {
        double *block = static_cast<double *>(batch.blocks) + row * room.centres;
        Pack::transpose(count, room.centres, [&](int lane, int j) { block[lane * room.centres + j] = entry(lane, j); });
      } else if (batch.blocks != nullptr) {
        const int stride = ClusterSet::corner_count + room.centres;
        float *block = static_cast<float *>(batch.blocks) + row * stride;
        Pack::transpose(count, room.centres, [&](int lane, int j) {
          block[lane * stride + ClusterSet::corner_count + j] = static_cast<float>(entry(lane, j));
        });
        Pack::entries(interpolant.padded,
                      [&](int lane, int j) { g[j][lane] = entry(lane, j) - static_cast<float>(entry(lane, j)); });
        Pack::entries(4, [&](int lane, int k) { v[k][lane] = 0; });
        Pack::add_product(v, 4, 1, as_matrix(barycentric).transposed(), g, interpolant.padded);
        Pack::transpose(count, 4, [&](int lane, int k) { block[lane * stride + k] = static_cast<float>(v[k][lane]); });
      }
    });
    if (amplification > 0) {
      atomic_max(largest, amplification);
    }
  }

private:
  RBFMAP_KERNEL static int own_of(Lanes entries) { return static_cast<int>(*entries[Own]); }

  /// Finds a slot's coordinates and weight, and which centre it lies on: -1 for none.
  RBFMAP_KERNEL void place(const Function &function, const Vertex *list, Vertex slot, Lanes entries) const
  {
    const Chart &chart = function.chart;
    const Vertex site = inputs.site(slot);
    const Point point = inputs.sites[site];
    const Point local = chart.local(point);
    const Point foot = chart.foot(local);
    put_point(entries, 0, function.at_site(local, foot));
    *entries[Weight] = inputs.slot_weights != nullptr ? inputs.slot_weights[slot] : 1.0;
    if constexpr (is_automatic) {
      *entries[Relief] = function.relief(local, clamp(foot, 1e3));
    }
    *entries[Own] = -1;
    if (inputs.anchors == nullptr) {
      return;
    }
    const Vertex anchor = inputs.anchors[site];
    const double square = squared_distance(point, inputs.centres[anchor]);
    for (int j = 0; square == 0 && j < chart.count; ++j) {
      *entries[Own] = list[j] == anchor ? j : *entries[Own];
    }
    // A cluster that does not span the site has a weight far below this, unless no other serves it.
    if (*entries[Weight] > 1e-6) {
      inputs.note_if_far(chart, site, local, foot);
    }
  }

  /// Gives a site's row its final form, and returns its amplification before any limit.
  template <class Interpolant>
  RBFMAP_KERNEL double settle_row(const Interpolant &interpolant, double limit, Lanes entries, Lanes row) const
  {
    const int own = own_of(entries);
    const int count = interpolant.size;
    double sum = *entries[Measure];
    if (own >= 0 && !inputs.leave_out && inputs.smoothing == 0) { // The centre's value, without round-off.
      for (int j = 0; j < count; ++j) {
        *row[j] = j == own ? 1 : 0;
      }
      return 1;
    }
    const int excluded = inputs.leave_out ? own : -1;
    if (inputs.leave_out) {
      // The row over its diagonal entry gives the others' weights; see methods/global/leave_one_out.cpp.
      const bool is_needed = interpolant.leverage(own) > 1 - 1e-8;
      const double factor = is_needed ? 0 : -1 / *row[own];
      sum = sum * std::fabs(factor) - 1;
      for (int j = 0; j < count; ++j) {
        *row[j] = j == own ? -1 : factor * *row[j];
      }
      if (is_needed) {
        blend_with_average(interpolant, entries, row, excluded, 0);
        return 1;
      }
    }
    sum = sum < infinity ? sum : infinity;
    if (is_automatic && sum > limit) {
      blend_with_average(interpolant, entries, row, excluded, (limit - 1) / (sum - 1));
    }
    return sum;
  }

  /// Keeps a share of a row, and makes up the rest with an average of the nearest centres, whose amplification is 1.
  template <class Interpolant>
  RBFMAP_KERNEL static void blend_with_average(const Interpolant &interpolant, Lanes entries, Lanes row, int excluded,
                                               double share)
  {
    const auto weight = [&](int j) {
      const double square = squared_distance(point_in(entries, 0), point_in(interpolant.centres, j)) + 1e-30;
      return j == excluded ? 0 : 1 / (square * square);
    };
    double total = 0;
    double rest = 1;
    for (int j = 0; j < interpolant.size; ++j) {
      *row[j] = share > 0 && j != excluded ? share * *row[j] : 0;
      rest -= *row[j];
      total += weight(j);
    }
    for (int j = 0; j < interpolant.size; ++j) {
      *row[j] = j == excluded ? -1 : *row[j] + rest * weight(j) / total;
    }
  }
};

template <class Function, int Centres = 0, int TeamPacks = 0>
void launch(const Executor &exec, const char *label, const ClusterSet &set, const ClusterInputs &inputs, Batch batch)
{
  constexpr bool is_automatic = SolvePatch<Function>::is_automatic;
  const ScratchLayout room(set.size, is_automatic,
                           TeamPacks > 0                           ? TeamPacks
                           : exec.lanes() == 1 || set.single_sites ? 1
                                                                   : 4);
  const int terms = monomial_count(3, is_automatic ? 1 : inputs.degree);
  int work = 0;
  ScratchSize scratch = LocalInterpolant<Team, Function>::add_scratch({}, set.size, terms, work);
  if (is_automatic) {
    scratch = HigherTerms<Team>::add_scratch(scratch, set.size, room.higher_terms);
  }
  const int rows = Entries + max(round_up(terms, 4), 4) + room.centres + room.higher_terms;
  scratch = scratch.add<double>(4 * stride_for(room.centres)).add<double>(max(work, rows * room.lanes()));
  const TeamRange teams{batch.patches.count, scratch, max(32 * room.packs, 64), 8 * Index{set.size} * set.size};
  parallel_for(exec, label, teams,
               SolvePatch<Function, Centres, TeamPacks>{inputs, batch, set.patches.data(), set.charts.data(),
                                                        set.centres.data(), set.corners.data(),
                                                        set.amplifications.data(), set.size, room});
}

} // namespace

void Blocks::solve(const ClusterSet &set, const ClusterInputs &inputs, Batch batch)
{
  if (inputs.is_named()) {
    launch<NamedFunction>(exec_, "solve named blocks", set, inputs, batch);
  }
  // After a named function, this serves only the clusters in which that was singular or amplified too much.
  const char *label = "solve blocks";
#ifdef RBFMAP_GPU_BUILD
  if (set.single_sites && set.size == stencil_size) {
    return launch<AutomaticFunction, stencil_size, 1>(exec_, label, set, inputs, batch);
  }
  if (!set.single_sites && set.size == surface_cluster_size) {
    return launch<AutomaticFunction, surface_cluster_size, 4>(exec_, label, set, inputs, batch);
  }
  if (!set.single_sites && set.size == volume_cluster_size) { // only two of these fit a multiprocessor
    return launch<AutomaticFunction, volume_cluster_size, 8>(exec_, label, set, inputs, batch);
  }
#endif
  launch<AutomaticFunction>(exec_, label, set, inputs, batch);
}

std::shared_ptr<BlockKernels> make_blocks(Backend &backend, const Executor &exec)
{
  return std::make_shared<Blocks>(backend, exec);
}

} // namespace rbfmap::kernels
