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

/// A team takes a cluster, and a thread four centres at a time. Term 0 is the constant, which is not stored.
template <int Coarse, int Terms>
struct FindSpectrum {
  const Chart *charts;
  const Vertex *lists;
  int size;
  Points centres;
  std::int16_t *values;
  Spectra::Scales *scales;

  [[nodiscard]] ScratchSize scratch() const
  {
    return ScratchSize{}.add<double>(divide_up(size, 4) * stride).add<double>(at(Terms + 1, 0));
  }

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    const Index cluster = team.index();
    const Chart &chart = charts[cluster];
    const int quads = divide_up(size, 4);
    double *terms = team.scratch<double>(quads * stride);
    double *factor = team.scratch<double>(at(Terms + 1, 0));
    const auto term = [&](int quad, int k) { return load_quad(terms + quad * stride + 4 * k); };
    Team::for_each(4 * quads, [&](int j) {
      const Point u = j < chart.count ? chart.local(centres[lists[cluster * size + j]]) : Point{};
      double *own = terms + j / 4 * stride + j % 4;
      own[0] = j < chart.count ? 1 : 0;
      own[4] = u.x;
      own[8] = u.y;
      own[12] = u.z;
    });
    Team::barrier();
    Team::for_each(quads, [&](int quad) { list_higher_terms(chart, terms + quad * stride); });
    Team::barrier();
    // Rows k and `Terms - k` of the triangle together have one length.
    Team::for_each(at(Terms + 1, 0), [&](int entry) {
      const int pair = entry / (Terms + 2);
      const int place = entry % (Terms + 2);
      const int k = place <= pair ? pair : Terms - pair;
      const int l = place <= pair ? place : place - pair - 1;
      QuadSum sum{};
      for (int quad = 0; quad < quads; ++quad) {
        add_products(sum, term(quad, k), term(quad, l));
      }
      factor[at(k, l)] = total_of(sum);
    });
    Team::barrier();

    // Cholesky's factor, with the reciprocals on the diagonal. It leaves out what depends on earlier terms, and higher
    // terms once they would take more than three fifths of the centres.
    int kept = 0;
    int kept_coarse = 0;
    RBFMAP_GPU_UNROLL(1)
    for (int l = 0; l <= Terms; ++l) {
      const auto rest_of = [&](int k) {
        double rest = factor[at(k, l)];
        for (int m = 0; m < l; ++m) {
          rest -= factor[at(k, m)] * factor[at(l, m)];
        }
        return rest;
      };
      const double rest = rest_of(l);
      const bool is_kept =
          rest > 1e-9 * factor[at(l, l)] && rest > 1e-30 && (l <= 3 || 5 * (kept + 1) <= 3 * chart.count);
      const double inverse = is_kept ? inverse_root(rest) : 0;
      kept += is_kept ? 1 : 0;
      kept_coarse = l <= Coarse ? kept : kept_coarse;
      Team::barrier();
      Team::for_each(Terms + 1 - l, [&](int k) { factor[at(l + k, l)] = k == 0 ? inverse : rest_of(l + k) * inverse; });
      Team::barrier();
    }
    // Unrolled, this would hold the whole factor in a GPU's registers, and spill it.
    RBFMAP_GPU_UNROLL(1)
    for (int k = 0; k <= Terms; ++k) {
      Team::for_each(quads, [&](int quad) {
        Quad rest = term(quad, k);
        for (int l = 0; l < k; ++l) {
          add_scaled(rest, -factor[at(k, l)], term(quad, l));
        }
        Quad row{};
        add_scaled(row, factor[at(k, k)], rest);
        store_quad(terms + quad * stride + 4 * k, row);
      });
    }
    Team::barrier();
    Team::for_each(quads * Terms, [&](int place) {
      write(term(place / Terms, place % Terms + 1), values + 4 * (cluster * quads * Terms + place));
    });
    const auto scale = [&](int taken, double rough) {
      return static_cast<float>(chart.count > taken ? 1 / ((chart.count - taken) * rough * rough) : 0);
    };
    Team::single([&] {
      scales[cluster] = {scale(kept_coarse, rough_for_quadratic),
                         scale(kept, chart.dimensions > 2 ? rough_for_cubic : rough_for_quartic), scale(0, 1)};
    });
  }

private:
  /// Between the terms of two quads. The two spare doubles spread them over the banks of a GPU's shared memory.
  static constexpr int stride = 4 * (Terms + 1) + 2;

  RBFMAP_KERNEL static int at(int row, int column) { return row * (row + 1) / 2 + column; }

  /// Those that a chart lacks are 0, and so are all after its last centre.
  RBFMAP_KERNEL static void list_higher_terms(const Chart &chart, double *rows)
  {
    const Quad x = load_quad(rows + 4);
    const Quad y = chart.dimensions > 1 ? load_quad(rows + 8) : Quad{};
    const Quad z = chart.dimensions > 2 ? load_quad(rows + 12) : Quad{};
    const Quad xx = x * x;
    const Quad xy = x * y;
    const Quad yy = y * y;
    const Quad zz = z * z;
    const Quad squares[] = {xx, xy, yy, x * z, y * z, zz};
    const Quad of_surface[] = {xx * x, xx * y, x * yy, yy * y, xx * xx, xx * xy, xx * yy, xy * yy, yy * yy, Quad{}};
    const Quad of_volume[] = {xx * x, xx * y, x * yy, yy * y, xx * z, xy * z, yy * z, x * zz, y * zz, z * zz};
    RBFMAP_GPU_UNROLL()
    for (int k = 3; k < Terms; ++k) {
      store_quad(rows + 4 * (k + 1), k < Coarse             ? squares[k - 3]
                                     : chart.dimensions > 2 ? of_volume[k - Coarse]
                                                            : of_surface[k - Coarse]);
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
  const Range1D clusters = Range1D(set.charts.size()).costing(5);
  const auto dimensions = [=] RBFMAP_KERNEL(Index i) { return int{charts[i].dimensions}; };
  Spectra spectra{parallel_reduce(exec_, "find volumes", clusters, 0, dimensions, Max{}) == 3, is_fine};
  with_terms(spectra, [&](auto coarse, auto all) {
    const FindSpectrum<coarse, all> find{
        charts,
        set.centres.data(),
        set.size,
        centres,
        spectra.values.reserve(backend_, clusters.size() * round_up(set.size, 4) * all),
        spectra.scales.reserve(backend_, clusters.size())};
    parallel_for(exec_, "find spectra", TeamRange{clusters.size(), find.scratch(), 32, 40 * Index{set.size}}, find);
  });
  return spectra;
}

void Blocks::judge(const ClusterSet &set, Batch batch, const Judging &judging, const double *field, int components)
{
  with_terms(*judging.spectra, [&](auto coarse, auto all) {
    parallel_for(exec_, "judge fields", Range1D(batch.patches.count * components).costing((all + 2) * Index{set.size}),
                 JudgeField<coarse, all>{
                     {judging, set.size}, batch.patches, set.patches.data(), set.columns(), field, components});
  });
}

} // namespace rbfmap::kernels
