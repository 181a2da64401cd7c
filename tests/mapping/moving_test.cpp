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
