#pragma once

// Applies blocks on a GPU's tensor cores. A warp takes a patch, and `Groups` times eight components of the field. It
// widens the entries in its registers, so eight components cost it no more instructions than one.

#include "clusters/cluster_kernels.hpp"
#include "instructions/quads.hpp"
#include "instructions/warps.hpp"

namespace rbfmap::kernels
{

/// A row has up to `Chunks` times 16 entries.
template <class Entry, int Chunks, int Groups>
struct TensorWork {
  static constexpr int warps = 4;

  Batch batch;
  const Patch *patches;
  BlockColumns columns;
  int stride;
  int components;

  [[nodiscard]] RBFMAP_KERNEL int warps_of_patch() const { return divide_up(components, 8 * Groups); }
  [[nodiscard]] TeamRange teams() const
  {
    return {divide_up<Index>(batch.patches.count * warps_of_patch(), warps), {}, 32 * warps};
  }

#ifdef RBFMAP_GPU_CODE
  /// Requests up to 4 kB, which arrive while the warp gathers the field.
  template <class T>
  __device__ static void prefetch_start(const T *items, int count)
  {
    if (const int k = warp::lane() * static_cast<int>(128 / sizeof(T)); k < count) {
      prefetch(items + k);
    }
  }

  /// Calls `work(number, patch, entries, first component)`. The warps of a patch are neighbours, and share a cache.
  template <class Work>
  __device__ void take(const Team &team, const Work &work) const
  {
    const Index task = team.index() * warps + team.rank() / 32;
    const Index place = task / warps_of_patch();
    if (place < batch.patches.count) {
      const Index number = batch.patches[place];
      const Patch patch = patches[number];
      const Entry *entries = static_cast<const Entry *>(batch.blocks) + (patch.first_row - batch.first_row) * stride;
      prefetch_start(entries, patch.rows * stride);
      work(number, patch, entries, static_cast<int>(task - place * warps_of_patch()) * 8 * Groups);
    }
  }

  /// This thread's two sums of a product whose columns are the components from `first` on.
  __device__ void write(const double (&sums)[2], double *item, int first) const
  {
    const int c = first + 2 * warp::member();
    if (components % 2 == 0 && c < components) {
      *reinterpret_cast<Stored<double, 2> *>(item + c) = {{sums[0], sums[1]}};
    } else if (c < components) {
      item[c] = sums[0];
      if (c + 1 < components) {
        item[c + 1] = sums[1];
      }
    }
  }
#endif
};

template <class Entry, int Chunks, int Groups>
struct TensorForward : TensorWork<Entry, Chunks, Groups> {
  using TensorWork<Entry, Chunks, Groups>::stride;
  using TensorWork<Entry, Chunks, Groups>::components;

  const double *at_centres;
  double *at_slots;
  Judge judge;

#ifndef RBFMAP_GPU_CODE
  RBFMAP_KERNEL void operator()(Team & /*team*/) const {}
#else
  /// Of each chunk of a row, a thread has the quad that its place in its group says.
  struct Row {
    Stored<Entry, 4> quads[Chunks];
  };

  __device__ void operator()(Team &team) const
  {
    this->take(team, [&](Index number, const Patch &patch, const Entry *entries, int first) {
      const auto load = [&](int first_row) {
        const Entry *own = entries + min(first_row + warp::group(), patch.rows - 1) * stride + 4 * warp::member();
        Row row{};
#pragma unroll
        for (int s = 0; s < Chunks; ++s) {
          if (16 * s + 4 * warp::member() < stride) {
            row.quads[s] = Stored<Entry, 4>::load(own + 16 * s);
          }
        }
        return row;
      };
      Row next = load(0);
      if (judge.values != nullptr) {
        this->prefetch_start(judge.of(patch.cluster), 4 * judge.quads * judge.terms);
      }
      double values[Groups][4 * Chunks];
      gather(patch.cluster, first, values);
      if (judge.values != nullptr && is_first(this->patches, number)) {
#pragma unroll
        for (int h = 0; h < Groups; ++h) {
          pass_judgement(patch.cluster, first + 8 * h + warp::group(), values[h]);
        }
      }
#pragma unroll 1
      for (int first_row = 0; first_row < patch.rows; first_row += 8) {
        const Row row = next;
        if (first_row + 8 < patch.rows) {
          next = load(first_row + 8);
        }
        double sums[Groups][2] = {};
#pragma unroll
        for (int k = 0; k < 4 * Chunks; ++k) {
#pragma unroll
          for (int h = 0; h < Groups; ++h) {
            warp::add_product(sums[h][0], sums[h][1], row.quads[k / 4][k % 4], values[h][k]);
          }
        }
#pragma unroll
        for (int h = 0; h < Groups; ++h) {
          if (first_row + warp::group() < patch.rows) {
            this->write(sums[h], at_slots + Index{patch.first_slot + first_row + warp::group()} * components,
                        first + 8 * h);
          }
        }
      }
    });
  }

  /// A thread gets its group's component at the columns of its quads. Those beyond the last repeat that.
  __device__ void gather(Index cluster, int first, double (&values)[Groups][4 * Chunks]) const
  {
    const Vertex listed[2] = {this->columns(cluster, warp::lane()), this->columns(cluster, 32 + warp::lane())};
    const double *own = at_centres + first + warp::group();
#pragma unroll
    for (int k = 0; k < 4 * Chunks; ++k) {
      const Vertex centre = warp::from_lane(listed[k / 8], k / 4 % 2 * 16 + 4 * warp::member() + k % 4);
#pragma unroll
      for (int h = 0; h < Groups; ++h) {
        values[h][k] = first + 8 * h + warp::group() < components ? own[Index{centre} * components + 8 * h] : 0;
      }
    }
  }

  /// Here the field is the first factor, so that a group gets its own component's products with eight terms.
  __device__ void pass_judgement(Index cluster, int c, const double (&values)[4 * Chunks]) const
  {
    const Spectra::Scales scales = judge.scales[cluster];
    const double last = warp::from_lane(values[4 * Chunks - 1], warp::lane() | 3);
    const int own_quad = warp::member() - this->columns.corner_count / 4;
    const auto difference = [&](int k) { return k >= 4 || own_quad >= 0 ? values[k] - last : 0; };
    Judge::Sums sums{last, last, 0, 0, 0};
    double left = 0; // this thread's parts of the sums
    double fine = 0;
#pragma unroll
    for (int k = 0; k < 4 * Chunks; ++k) {
      sums.low = min(sums.low, values[k]);
      sums.high = max(sums.high, values[k]);
      sums.sum += difference(k);
      left = fma(difference(k), difference(k), left);
    }
    sums = {warp::over_group(sums.low, Min{}), warp::over_group(sums.high, Max{}), warp::over_group(sums.sum, Sum{}), 0,
            0};
#pragma unroll 1
    for (int first = 0; first < judge.terms; first += 8) {
      double products[2] = {};
#pragma unroll
      for (int s = 0; s < Chunks; ++s) {
        const int quad = 4 * s + own_quad;
        const int term = first + warp::group();
        const auto entries = quad >= 0 && quad < judge.quads && term < judge.terms
                                 ? Stored<std::int16_t, 4>::load(judge.of(cluster) + 4 * (quad * judge.terms + term))
                                 : Stored<std::int16_t, 4>{};
#pragma unroll
        for (int k = 0; k < 4; ++k) {
          warp::add_product(products[0], products[1], difference(4 * s + k), entries[k]);
        }
      }
#pragma unroll
      for (int k = 0; k < 2; ++k) {
        const bool is_coarse = first + 2 * warp::member() + k < judge.coarse_terms;
        left -= is_coarse ? Judge::taken_by(products[k]) : 0;
        fine += is_coarse ? 0 : Judge::taken_by(products[k]);
      }
      sums.left = warp::over_group(left, Sum{});
      sums.fine = warp::over_group(fine, Sum{});
      if (!warp::any(sums.leave_doubt(scales))) { // further terms only lower the residual
        break;
      }
    }
    if (warp::member() == 0 && c < components) {
      judge.record(cluster * components + c, scales, sums);
    }
  }
#endif
};

template <class Entry, int Chunks, int Groups>
struct TensorBackward : TensorWork<Entry, Chunks, Groups> {
  using TensorWork<Entry, Chunks, Groups>::stride;
  using TensorWork<Entry, Chunks, Groups>::components;

  const Vertex *slot_sites;
  const double *at_sites;
  double *parts;

#ifndef RBFMAP_GPU_CODE
  RBFMAP_KERNEL void operator()(Team & /*team*/) const {}
#else
  /// A product takes four rows, one for each member. A group has two columns of each chunk.
  __device__ void operator()(Team &team) const
  {
    this->take(team, [&](Index number, const Patch &patch, const Entry *entries, int first) {
      constexpr int steps = 4; // whose loads are under way together
      double sums[Groups][2 * Chunks][2] = {};
      const auto site_at = [&](int row) { return slot_sites[patch.first_slot + min(row, patch.rows - 1)]; };
      Vertex next = site_at(warp::lane());
#pragma unroll 1
      for (int first_row = 0; first_row < patch.rows; first_row += 4 * steps) {
        const Vertex sites = next;
        next = site_at(first_row + 4 * steps + warp::lane());
        Stored<Entry, 2> pairs[steps][Chunks] = {};
        double values[steps][Groups];
#pragma unroll
        for (int i = 0; i < steps; ++i) {
          const int row = first_row + 4 * i + warp::member();
#pragma unroll
          for (int s = 0; s < Chunks; ++s) {
            if (const int column = 16 * s + 2 * warp::group(); row < patch.rows && column < stride) {
              pairs[i][s] = Stored<Entry, 2>::load(entries + row * stride + column);
            }
          }
        }
#pragma unroll
        for (int i = 0; i < steps; ++i) {
          const Vertex site = warp::from_lane(sites, 4 * i + warp::member());
#pragma unroll
          for (int h = 0; h < Groups; ++h) {
            const int c = first + 8 * h + warp::group();
            const bool is_used = first_row + 4 * i + warp::member() < patch.rows && c < components;
            values[i][h] = is_used ? at_sites[Index{site} * components + c] : 0;
          }
        }
#pragma unroll
        for (int i = 0; i < steps; ++i) {
          if (first_row + 4 * i < patch.rows) {
#pragma unroll
            for (int k = 0; k < 2 * Chunks; ++k) {
#pragma unroll
              for (int h = 0; h < Groups; ++h) {
                warp::add_product(sums[h][k][0], sums[h][k][1], pairs[i][k / 2][k % 2], values[i][h]);
              }
            }
          }
        }
      }
      const int count = this->columns.count();
#pragma unroll
      for (int k = 0; k < 2 * Chunks; ++k) {
#pragma unroll
        for (int h = 0; h < Groups; ++h) {
          if (const int column = k / 2 * 16 + 2 * warp::group() + k % 2; column < count) {
            this->write(sums[h][k], parts + (number * count + column) * components, first + 8 * h);
          }
        }
      }
    });
  }
#endif
};

/// Returns false if the GPU or the set does not suit them.
template <template <class, int, int> class Work, class... Arrays>
bool apply_on_tensor_cores(const Backend &backend, const Executor &exec, const char *label, const ClusterSet &set,
                           Batch batch, int components, Arrays... arrays)
{
  if (!backend.traits().has_tensor_cores || set.stride() > 64) {
    return false;
  }
  const auto launch = [&]<class Entry, int Chunks, int Groups>(TensorWork<Entry, Chunks, Groups> common) {
    common = {batch, set.patches.data(), set.columns(), set.stride(), components};
    parallel_for(exec, label, common.teams(), Work<Entry, Chunks, Groups>{common, arrays...});
  };
  const auto with_chunks = [&]<class Entry, int Chunks>(Stored<Entry, 4>, std::integral_constant<int, Chunks>) {
    components > 8 ? launch(TensorWork<Entry, Chunks, 2>{}) : launch(TensorWork<Entry, Chunks, 1>{});
  };
  const auto with_entries = [&](auto quad) {
    set.stride() > 48 ? with_chunks(quad, std::integral_constant<int, 4>{})
                      : with_chunks(quad, std::integral_constant<int, 3>{});
  };
  set.is_narrow() ? with_entries(Stored<float, 4>{}) : with_entries(Quad{});
  return true;
}

} // namespace rbfmap::kernels
