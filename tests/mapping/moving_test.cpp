// Updates that keep their clusters, on meshes that are small enough to need `keep-clusters: true` for that.

#include "mapping/methods.hpp"
#include "support/allocations.hpp"
#include "support/solver_meshes.hpp"

namespace
{

const std::string keeps = "keep-clusters: true";

/// Bends, and then turns about a skew axis.
Pair moved(const Pair &meshes, double bend, double angle)
{
  return meshes.moved([=](Position p) {
    const double x = p[0] + bend * std::sin(3 * p[1]);
    const double y = x * std::sin(angle) + p[1] * std::cos(angle);
    return Position{x * std::cos(angle) - p[1] * std::sin(angle), y * std::cos(angle) - p[2] * std::sin(angle),
                    y * std::sin(angle) + p[2] * std::cos(angle)};
  });
}

/// The field moves with the meshes.
void check_like_new(Mapping &mapping, const Pair &now, const Case &first)
{
  Mapping fresh = mapping_of(now);
  BOOST_TEST(rms_difference(mapping.map(first.given), first.wanted) <
             1.5 * rms_difference(fresh.map(first.given), first.wanted));
  BOOST_TEST(mapping.report().noise_gain.value() < 1.1 * fresh.report().noise_gain.value());
  BOOST_TEST(max_error(mapping, now, linear) < max_error(fresh, now, linear) + 1e-10);
  BOOST_TEST(mapping.report().warnings.size() <= fresh.report().warnings.size());
}

double kept_share(const Mapping &mapping)
{
  return static_cast<double>(mapping.report().kept_clusters.value_or(0)) /
         static_cast<double>(mapping.report().clusters.value());
}

} // namespace

BOOST_AUTO_TEST_SUITE(moving)

BOOST_AUTO_TEST_CASE(a_small_motion_keeps_the_clusters_and_the_accuracy)
{
  const std::pair<const char *, Case> cases[] = {{"sphere", with_franke(sphere(5000))},
                                                 {"cube", with_franke(cube(4000))},
                                                 {"wing", wing(10000)},
                                                 {"faceted", faceted(8000)},
                                                 {"box", box(8000)},
                                                 {"layers", layers(6000)},
                                                 {"lattice", lattice(5000)},
                                                 {"radial_gap", radial_gap(8000)}};
  for (const auto &[name, first] : cases) {
    BOOST_TEST_CONTEXT(name)
    {
      Mapping mapping = mapping_of(first, keeps);
      const Pair now = moved(first, 0.01, 0.05);
      mapping.update(now.source, now.target);
      BOOST_TEST(kept_share(mapping) > 0.9);
      check_like_new(mapping, now, first);
    }
  }
}

BOOST_AUTO_TEST_CASE(nothing_builds_up_in_a_thousand_steps)
{
  const Case first = with_franke(sphere(400));
  Mapping mapping = mapping_of(first, keeps);
  int kept = 0;
  // With thirty clusters, the error of a new mapping varies by half from one cover to the next. So these are means.
  double errors = 0;
  double new_errors = 0;
  for (int step = 1; step <= 1000; ++step) {
    const Pair now = moved(first, 0.15 * std::sin(0.02 * step), 0.005 * step);
    mapping.update(now.source, now.target);
    kept += mapping.report().kept_clusters ? 1 : 0;
    if (step > 500 && step % 10 == 0) {
      errors += rms_difference(mapping.map(first.given), first.wanted);
      new_errors += rms_difference(mapping_of(now).map(first.given), first.wanted);
      BOOST_TEST(max_error(mapping, now, linear) < 1e-11);
      BOOST_TEST(mapping.report().noise_gain.value() < 1.1);
    }
  }
  BOOST_TEST(errors < 1.15 * new_errors);
  BOOST_TEST(kept > 900);
}

BOOST_AUTO_TEST_CASE(meshes_may_slide_along_each_other)
{
  const Pair first = square(3000);
  Mapping mapping = mapping_of(first, keeps);
  for (int step = 1; step <= 10; ++step) {
    const auto slide = [&](Position p) { return Position{p[0] + 0.01 * step * std::sin(turn * p[0]), p[1], 0}; };
    const Pair now{first.source, first.target.moved(slide, 2)};
    mapping.update_target(now.target);
    check_like_new(mapping, now, with_franke(now));
  }
}

BOOST_AUTO_TEST_CASE(random_slides_approaches_and_partings_are_as_good_as_new)
{
  Values log_ratios;
  for (unsigned seed = 1; seed <= 36; ++seed) {
    const Values random = noise(8, seed);
    const auto between = [&](int k, double low, double high) { return low + (high - low) * (random[k] + 1) / 2; };
    const Pair unit = square(static_cast<std::size_t>(between(0, 1500, 3000)));
    const double angle = between(1, 0, turn);
    const double sag = seed % 2 == 0 ? 0 : between(2, 0.05, 0.3);
    const auto sheet = [&](const Cloud &flat, double shift, double height) {
      return flat.moved([&](Position p) {
        const double x = p[0] + shift * std::cos(angle);
        const double y = p[1] + shift * std::sin(angle);
        return Position{x, y, 0.3 + height + sag * (x - 0.5) * (x - 0.5)};
      });
    };
    const auto joined = [](Cloud first, const Cloud &second) {
      first.coordinates.insert(first.coordinates.end(), second.coordinates.begin(), second.coordinates.end());
      return first;
    };
    const Cloud smaller = unit.target.moved([](Position p) { return Position{0.1 + 0.8 * p[0], 0.1 + 0.8 * p[1], 0}; });
    // Each motion runs from 1, which is far, to 0.
    const double far = between(3, 0.1, 0.4);
    const double near = std::exp(between(4, std::log(0.001), std::log(0.03)));
    const auto meshes_at = [&](double t) -> Pair {
      const double gap = near + t * far;
      switch (seed / 2 % 3) {
      case 0: // the target overhangs
        return {sheet(unit.source, 0, 0), sheet(smaller, t * (0.1 + far), 0)};
      case 1: // both meshes have two sheets
        return {joined(sheet(unit.source, 0, 0), sheet(unit.target, 0, gap)),
                joined(sheet(smaller, 0, 0), sheet(smaller, 0.01, gap))};
      default: // the target lies between two sheets
        return {joined(sheet(unit.source, 0, 0), sheet(unit.target, 0, far)), sheet(smaller, 0, t * far / 2)};
      }
    };
    const bool parts = seed / 6 % 2 == 1;
    const int steps = seed % 5 == 0 ? 1 : static_cast<int>(between(5, 3, 9));
    Mapping mapping = mapping_of(meshes_at(parts ? 0 : 1), keeps);
    for (int step = 1; step <= steps; ++step) {
      const Pair now = meshes_at(static_cast<double>(parts ? step : steps - step) / steps);
      mapping.update(now.source, now.target);
      const auto field = [](Position p) { return std::sin(3 * p[0] + 2 * p[2]) * std::cos(2 * p[1] - p[2]); };
      const double error = rms_error(mapping, now, field);
      // A few sites decide the error, so that of new mappings varies twentyfold as the same meshes are turned.
      const auto new_error = [&](int turns) {
        const Values result = mapping_of(moved(now, 0, 0.5 * turns)).map(now.source.sample(field));
        return rms_difference(result, now.target.sample(field));
      };
      double worst_new = new_error(0);
      log_ratios.push_back(std::log(error / worst_new));
      for (int turns = 1; turns < 12 && error > 3 * worst_new; ++turns) {
        worst_new = std::max(worst_new, new_error(turns));
      }
      BOOST_TEST(error <= 3 * worst_new, "seed " << seed << ", step " << step << ": " << error << " for " << worst_new);
    }
  }
  BOOST_TEST(inner(log_ratios, Values(log_ratios.size(), 1)) < std::log(1.2) * static_cast<double>(log_ratios.size()));
}

BOOST_AUTO_TEST_CASE(a_large_change_starts_afresh)
{
  const Pair first = cube(2000);
  const Values field = noise(2000);
  for (const Pair &now : {first.moved([](Position p) {
                            return Position{5 * p[0], p[1], p[2]};
                          }),
                          Pair{first.target, first.source}, Pair{sphere(2000).source, sphere(1500).target}}) {
    Mapping mapping = mapping_of(first, keeps);
    mapping.update(now.source, now.target);
    BOOST_TEST(!mapping.report().kept_clusters);
    BOOST_TEST(mapping.map(field) == mapping_of(now).map(field));
  }
}

BOOST_AUTO_TEST_CASE(vertices_may_meet_and_part)
{
  Pair apart = sphere(1000);
  apart.source.add(apart.source[7]);
  Pair together = apart;
  apart.source.coordinates.back() += 1e-3;
  Mapping mapping = mapping_of(together, keeps);
  const Pair turned = moved(together, 0.01, 0.01);
  mapping.update(turned.source, turned.target);
  BOOST_TEST((mapping.report().merged_vertices == 1 && kept_share(mapping) > 0.9));
  for (const Pair *now : {&apart, &together}) {
    mapping.update(now->source, now->target);
    BOOST_TEST(mapping.report().merged_vertices == (now == &together ? 1 : 0));
    BOOST_TEST(max_error(mapping, *now, linear) < 1e-11);
  }
}

BOOST_AUTO_TEST_CASE(an_update_writes_over_the_blocks_and_a_failed_one_brings_them_back)
{
  const Pair first = sphere(3000);
  const Pair now = moved(first, 0.01, 0);
  bool refuses = false;
  Options chosen = options(keeps + ", precision: mixed");
  chosen.log = [&](const rbfmap::LogEvent &event) {
    if (refuses && event.level == rbfmap::LogLevel::Info) {
      throw rbfmap::Error(ErrorCode::Internal, "refused");
    }
  };
  Mapping mapping(first.source, first.target, chosen);
  const Values field = noise(3000);
  const Values expected = mapping.map(field);
  Values at_points(3000);
  mapping.evaluate(field, first.source.coordinates, at_points);
  BOOST_TEST(mapping.map(field) == expected);
  refuses = true;
  BOOST_TEST(fails(ErrorCode::Internal, {"refused"}, [&] { mapping.update(now.source, now.target); }));
  BOOST_TEST(mapping.map(field) == expected);

  refuses = false;
  for (std::int64_t granted = 0; fails(ErrorCode::OutOfMemory, {},
                                       [&] {
                                         const Shortage shortage(Memory::Executor, granted, true);
                                         mapping.update(now.source, now.target);
                                       });
       granted += 3) {
    BOOST_TEST(mapping.map(field) == expected);
  }
  BOOST_TEST(max_error(mapping, now, linear) < 1e-11);
  BOOST_TEST(kept_share(mapping) > 0.9);
}

BOOST_AUTO_TEST_SUITE_END()
