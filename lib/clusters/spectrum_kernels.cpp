#include "clusters/clusters.hpp"
#include "instructions/quads.hpp"

namespace rbfmap::kernels
{
namespace
{

// Doubt begins at these root mean squares of the residual, over the range, and is full at twice as much. A quadratic
// leaves 0.08 to 0.2 of a jump, and (kR)² / 68 of a wave with the wave number k in a cluster of radius R. On a surface,
// a quartic leaves 0.03 of a kink, and 0.008 of a decay by e in each cell. In a volume, a cubic leaves 0.06 of a kink.
constexpr double rough_for_quadratic = 0.03;
constexpr double rough_for_quartic = 0.012;
constexpr double rough_for_cubic = 0.025;

/// A thread takes a cluster, four centres at a time. Term 0 is the constant, which is not stored.
template <int Coarse, int Terms>
struct FindSpectrum {
  const Chart *charts;
  const Vertex *lists;
  int size;
  Points centres;
  std::int16_t *values;
  Spectra::Scales *scales;

  RBFMAP_KERNEL void operator()(Index cluster) const
  {
    const Chart &chart = charts[cluster];
    Quad rows[Terms + 1];
    QuadSum sums[(Terms + 1) * (Terms + 2) / 2] = {};
    for (int first = 0; first < chart.count; first += 4) {
      list_terms(cluster, first, rows);
      RBFMAP_GPU_UNROLL()
      for (int k = 0; k <= Terms; ++k) {
        RBFMAP_GPU_UNROLL()
        for (int l = 0; l <= k; ++l) {
          add_products(sums[at(k, l)], rows[k], rows[l]);
        }
      }
    }

    // Cholesky's factor, with the reciprocals on the diagonal. It leaves out what depends on earlier terms, and higher
    // terms once they would take more than three fifths of the centres.
    double factor[(Terms + 1) * (Terms + 2) / 2];
    int kept = 0;
    int kept_coarse = 0;
    for (int k = 0; k <= Terms; ++k) {
      const double whole = total_of(sums[at(k, k)]);
      double rest = whole;
      for (int l = 0; l < k; ++l) {
        double entry = total_of(sums[at(k, l)]);
        for (int m = 0; m < l; ++m) {
          entry -= factor[at(k, m)] * factor[at(l, m)];
        }
        factor[at(k, l)] = entry *= factor[at(l, l)];
        rest -= entry * entry;
      }
      const bool is_kept = rest > 1e-9 * whole && rest > 1e-30 && (k <= 3 || 5 * (kept + 1) <= 3 * chart.count);
      factor[at(k, k)] = is_kept ? inverse_root(rest) : 0;
      kept += is_kept ? 1 : 0;
      kept_coarse = k <= Coarse ? kept : kept_coarse;
    }
    for (int first = 0; first < size; first += 4) {
      list_terms(cluster, first, rows);
      RBFMAP_GPU_UNROLL()
      for (int k = 0; k <= Terms; ++k) {
        Quad rest = rows[k];
        RBFMAP_GPU_UNROLL()
        for (int l = 0; l < k; ++l) {
          add_scaled(rest, -factor[at(k, l)], rows[l]);
        }
        add_scaled(rows[k] = Quad{}, factor[at(k, k)], rest);
        if (k > 0) {
          write(rows[k], values + (cluster * round_up(size, 4) + first) * Terms + 4 * (k - 1));
        }
      }
    }
    const auto scale = [&](int taken, double rough) {
      return static_cast<float>(chart.count > taken ? 1 / ((chart.count - taken) * rough * rough) : 0);
    };
    scales[cluster] = {scale(kept_coarse, rough_for_quadratic),
                       scale(kept, chart.dimensions > 2 ? rough_for_cubic : rough_for_quartic), scale(0, 1)};
  }

private:
  RBFMAP_KERNEL static int at(int row, int column) { return row * (row + 1) / 2 + column; }

  /// Those that a chart lacks are 0, and so are all after its last centre.
  RBFMAP_KERNEL void list_terms(Index cluster, int first, Quad *rows) const
  {
    const Chart &chart = charts[cluster];
    double own[4][4] = {};
    for (int j = 0; j < 4; ++j) {
      const Point u = first + j < chart.count ? chart.local(centres[lists[cluster * size + first + j]]) : Point{};
      own[0][j] = first + j < chart.count ? 1 : 0;
      own[1][j] = u.x;
      own[2][j] = u.y;
      own[3][j] = u.z;
    }
    for (int k = 0; k < 4; ++k) {
      rows[k] = Quad{own[k][0], own[k][1], own[k][2], own[k][3]};
    }
    const Quad x = rows[1];
    const Quad y = chart.dimensions > 1 ? rows[2] : Quad{};
    const Quad z = chart.dimensions > 2 ? rows[3] : Quad{};
    const Quad xx = x * x;
    const Quad xy = x * y;
    const Quad yy = y * y;
    const Quad zz = z * z;
    const Quad squares[] = {xx, xy, yy, x * z, y * z, zz};
    const Quad of_surface[] = {xx * x, xx * y, x * yy, yy * y, xx * xx, xx * xy, xx * yy, xy * yy, yy * yy, Quad{}};
    const Quad of_volume[] = {xx * x, xx * y, x * yy, yy * y, xx * z, xy * z, yy * z, x * zz, y * zz, z * zz};
    RBFMAP_GPU_UNROLL()
    for (int k = 3; k < Terms; ++k) {
      rows[k + 1] = k < Coarse ? squares[k - 3] : chart.dimensions > 2 ? of_volume[k - Coarse] : of_surface[k - Coarse];
    }
  }

  RBFMAP_KERNEL static void write(const Quad &row, std::int16_t *to)
  {
    struct alignas(8) Rounded {
      std::int16_t entries[4];
    } rounded;
    for (int j = 0; j < 4; ++j) { // A conversion rounds down what is positive.
      constexpr int shift = 32768;
      rounded.entries[j] = static_cast<std::int16_t>(
          min(max(static_cast<int>(Spectra::unit * row[j] + (shift + 0.5)), 1), 2 * shift - 1) - shift);
    }
    *reinterpret_cast<Rounded *>(to) = rounded;
  }
};

/// A thread takes one component in the cluster of a patch, if that is its first.
template <int Coarse, int Terms>
struct JudgeField {
  Judge judge;
  Selection chosen;
  const Patch *patches;
  BlockColumns columns;
  const double *field;
  int components;

  RBFMAP_KERNEL void operator()(Index task) const
  {
    const Index number = chosen[task / components];
    if (!is_first(patches, number)) {
      return;
    }
    const Index cluster = patches[number].cluster;
    const int size = columns.size;
    const double *own = field + task % components;
    const Vertex *list = columns.lists + cluster * size;
    const double last = own[Index{list[size - 1]} * components];
    Judge::Sums sums{last, last, 0, 0, 0};
    QuadSum sum{};
    QuadSum squares{};
    QuadSum parts[Terms] = {};
    RBFMAP_GPU_UNROLL(2)
    for (int first = 0; first < size; first += 4) {
      double values[4];
      for (int j = 0; j < 4; ++j) {
        values[j] = own[Index{list[min(first + j, size - 1)]} * components];
      }
      sums.low = min(sums.low, min(min(values[0], values[1]), min(values[2], values[3])));
      sums.high = max(sums.high, max(max(values[0], values[1]), max(values[2], values[3])));
      const Quad differences{values[0] - last, values[1] - last, values[2] - last, values[3] - last};
      add_products(sum, differences, Quad{1, 1, 1, 1});
      add_products(squares, differences, differences);
      RBFMAP_GPU_UNROLL()
      for (int k = 0; k < Terms; ++k) {
        add_products(parts[k], load_quad(judge.of(cluster) + first * Terms + 4 * k), differences);
      }
    }
    sums.sum = total_of(sum);
    sums.left = total_of(squares);
    RBFMAP_GPU_UNROLL()
    for (int k = 0; k < Terms; ++k) {
      const double taken = Judge::taken_by(total_of(parts[k]));
      k < Coarse ? sums.left -= taken : sums.fine += taken;
    }
    judge.record(cluster * components + task % components, judge.scales[cluster], sums);
  }
};

} // namespace

Spectra Blocks::find_spectra(const ClusterSet &set, Points centres, bool is_fine)
{
  const Chart *charts = set.charts.data();
  const Range1D clusters = Range1D(set.charts.size()).costing(40 * Index{set.size});
  const auto dimensions = [=] RBFMAP_KERNEL(Index i) { return int{charts[i].dimensions}; };
  Spectra spectra{parallel_reduce(exec_, "find volumes", clusters.costing(5), 0, dimensions, Max{}) == 3, is_fine};
  with_terms(spectra, [&](auto coarse, auto all) {
    parallel_for(
        exec_, "find spectra", clusters,
        FindSpectrum<coarse, all>{charts, set.centres.data(), set.size, centres,
                                  spectra.values.reserve(backend_, clusters.size() * round_up(set.size, 4) * all),
                                  spectra.scales.reserve(backend_, clusters.size())});
  });
  return spectra;
}

void Blocks::judge(const ClusterSet &set, Batch batch, const Judging &judging, const double *field, int components)
{
  with_terms(*judging.spectra, [&](auto coarse, auto all) {
    parallel_for(exec_, "judge fields", Range1D(batch.patches.count * components).costing(3 * Index{set.size}),
                 JudgeField<coarse, all>{
                     {judging, set.size}, batch.patches, set.patches.data(), set.columns(), field, components});
  });
}

} // namespace rbfmap::kernels
