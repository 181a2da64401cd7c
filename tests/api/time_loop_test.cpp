#include "mapping/methods.hpp"
#include "support/allocations.hpp"

namespace
{

const std::vector<std::string> constraints = {", constraint: consistent", ", constraint: conservative"};

Cloud bent(Cloud cloud, double amount)
{
  for (std::size_t i = 0; i < cloud.coordinates.size(); i += 3) {
    cloud.coordinates[i] += amount * std::sin(3 * cloud.coordinates[i + 1]);
  }
  return cloud;
}

} // namespace

BOOST_AUTO_TEST_SUITE(time_loop)

BOOST_AUTO_TEST_CASE(an_update_gives_the_bits_of_a_new_mapping)
{
  const Pair before = cube(300);
  const Pair after{bent(before.source, 0.02), cube(350).target};
  const Values field = noise(300);
  for_each_of(all_methods, [&](const std::string &method) {
    for (const std::string &constraint : constraints) {
      Mapping mapping = mapping_of(before, method + constraint);
      mapping.update_target(after.target);
      BOOST_TEST(mapping.map(field) == mapping_of({before.source, after.target}, method + constraint).map(field));
      mapping.update_source(after.source);
      BOOST_TEST(mapping.map(field) == mapping_of(after, method + constraint).map(field));
      BOOST_TEST(mapping.report().target_vertices == 350);
      mapping.update(before.source, before.target);
      BOOST_TEST(mapping.map(field) == mapping_of(before, method + constraint).map(field));
    }
  });
}

BOOST_AUTO_TEST_CASE(a_failed_update_leaves_the_previous_mapping)
{
  const Pair meshes = cube(300);
  Cloud broken = meshes.target;
  broken.coordinates[31] = NAN;
  Mapping mapping = mapping_of(meshes);
  const Values expected = mapping.map(noise(300));
  const auto clusters = mapping.report().clusters;
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"Vertex 10 "}, [&] { mapping.update(cube(99).source, broken); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"2D"}, [&] { mapping.update_target(square(50).target); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"is empty"}, [&] { mapping.update_source({}); }));
  BOOST_TEST(mapping.map(noise(300)) == expected);
  BOOST_TEST((mapping.report().clusters == clusters && mapping.report().source_vertices == 300));
}

BOOST_AUTO_TEST_CASE(moving_the_sites_keeps_the_factorisation)
{
  const Pair meshes = cube(300);
  int factorisations = 0;
  Options chosen = options("method: rbf-global-direct");
  chosen.log = [&](const rbfmap::LogEvent &event) { factorisations += event.message.starts_with("Factorising"); };
  Mapping mapping(meshes.source, meshes.target, chosen);
  mapping.update_target(bent(meshes.target, 0.1));
  Values values(300);
  mapping.evaluate(noise(300), meshes.source.coordinates, values);
  BOOST_TEST(max_difference(values, noise(300)) < 1e-9);
  BOOST_TEST(factorisations == 1);
  mapping.update_source(bent(meshes.source, 0.1));
  BOOST_TEST(factorisations == 2);
}

BOOST_AUTO_TEST_CASE(updates_settle_on_the_memory_that_they_have)
{
  const Pair meshes = sphere(5000);
  Mapping mapping = mapping_of(meshes);
  mapping.reserve(3);
  std::vector<rbfmap::Report> reports;
  for (int step = 1; step <= 20; ++step) {
    mapping.update(bent(meshes.source, 1e-3 * step), bent(meshes.target, 1e-3 * step));
    reports.push_back(mapping.report());
  }
  BOOST_TEST(10 * reports.back().memory_bytes < 11 * reports[3].memory_bytes);
  BOOST_TEST(10 * reports.back().peak_memory_bytes < 11 * reports[3].peak_memory_bytes);
}

BOOST_AUTO_TEST_CASE(a_reserved_map_allocates_nothing)
{
  const Pair meshes = cube(300);
  const Values field = noise(900);
  Values result(900);
  for_each_of(all_methods, [&](const std::string &method) {
    Mapping mapping = mapping_of(meshes, method);
    mapping.reserve(3, true);
    mapping.update_target(bent(meshes.target, 0.01));
    const bool iterates = mapping.report().iterations.has_value();
    if (iterates) {
      mapping.map(field, result, 3);
    }
    const auto held = mapping.report().memory_bytes;
    const auto before = allocations();
    mapping.map(field, result, 3);
    mapping.map_transposed(field, result, 3);
    const auto made = allocations() - before;
    // The iteration keeps a few numbers per component on the host, and the GPU's libraries keep theirs.
    BOOST_TEST((made == 0 || iterates || runs_on_cuda()), made << " allocations");
    BOOST_TEST(mapping.report().memory_bytes == held);
  });
}

BOOST_AUTO_TEST_CASE(points_get_what_a_mesh_of_them_would)
{
  const Pair meshes = cube(300);
  const Cloud points = bent(cube(41).target, 0.01);
  for_each_of(all_methods, [&](const std::string &method) {
    Mapping reader(meshes.source, {}, options(method));
    Mapping writer(meshes.source, meshes.target, options(method + constraints[1]));
    const Values ordinary = writer.map(noise(300));
    Values values(82);
    Values loads(600);
    reader.evaluate(noise(600), points.coordinates, values, 2);
    writer.deposit(noise(82), points.coordinates, loads, 2);
    BOOST_TEST(values == mapping_of({meshes.source, points}, method).map(noise(600), 2));
    BOOST_TEST(loads == mapping_of({points, meshes.target}, method + constraints[1]).map(noise(82), 2));
    BOOST_TEST(writer.map(noise(300)) == ordinary);
    BOOST_TEST(fails(ErrorCode::InvalidInput, {"takes a consistent"},
                     [&] { writer.evaluate(noise(600), points.coordinates, values, 2); }));
  });
}

BOOST_AUTO_TEST_CASE(warnings_about_points_do_not_pile_up)
{
  Mapping mapping = mapping_of(cube(300));
  Values value(1);
  std::size_t first = 0;
  for (const double x : {50.0, 60.0, 70.0}) {
    mapping.evaluate(noise(300), Values{x, 0, 0}, value);
    BOOST_TEST(warns(mapping, "set of points"));
    first = first > 0 ? first : mapping.report().warnings.size();
  }
  BOOST_TEST(mapping.report().warnings.size() == first);
  mapping.evaluate(noise(300), Values{0.5, 0.5, 0.5}, value);
  BOOST_TEST(mapping.report().warnings.empty());
}

BOOST_AUTO_TEST_CASE(the_log_shows_progress_and_warnings_and_can_cancel)
{
  const Pair meshes = cube(3000);
  std::vector<double> fractions;
  std::vector<std::string> warnings;
  bool cancel = false;
  Options chosen =
      options("method: rbf-global-iterative, basis-function: compact-polynomial-c2, polynomial: off" + constraints[1]);
  chosen.log = [&](const rbfmap::LogEvent &event) {
    fractions.push_back(event.fraction);
    if (event.level == rbfmap::LogLevel::Warning) {
      warnings.emplace_back(event.message);
    }
    if (cancel) {
      throw std::range_error("cancelled");
    }
  };
  Mapping mapping(meshes.source, meshes.target, chosen);
  BOOST_TEST((fractions.front() == 0 && fractions.back() == 1 && std::ranges::is_sorted(fractions)));
  BOOST_TEST((warnings.size() == 1 && warnings == mapping.report().warnings));
  fractions.clear();
  const Values expected = mapping.map(noise(3000));
  BOOST_TEST((std::ssize(fractions) == mapping.report().iterations && fractions.back() == 1));
  cancel = true;
  BOOST_CHECK_THROW(mapping.update_source(cube(50).source), std::range_error);
  BOOST_CHECK_THROW((void)mapping.map(noise(3000)), std::range_error);
  cancel = false;
  BOOST_TEST(mapping.map(noise(3000)) == expected);
}

BOOST_AUTO_TEST_SUITE_END()
