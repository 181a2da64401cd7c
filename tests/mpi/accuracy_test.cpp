#include "files/formats.hpp"
#include "mapping/calm.hpp"
#include "mpi/parts.hpp"

#include <yaml-cpp/yaml.h>

#include <filesystem>

namespace
{

double sum(const Values &values)
{
  return std::reduce(values.begin(), values.end());
}

struct Table {
  Cloud cloud;
  Values smooth;
  Values linear;

  explicit Table(const std::string &path)
  {
    const rbfmap::io::MeshData mesh = rbfmap::io::read_mesh(path);
    cloud = Cloud{mesh.points}.moved([](Position p) { return p; }, mesh.has_z ? 3 : 2);
    smooth = std::get<Values>(find_field(mesh.point_fields, "smooth")->values);
    linear = std::get<Values>(find_field(mesh.point_fields, "linear")->values);
  }
};

auto with_hard_cases()
{
  return boost::unit_test::precondition([](boost::unit_test::test_unit_id) {
    boost::test_tools::assertion_result result = std::filesystem::exists(RBFMAP_HARD_CASES);
    result.message() << "the test mpi.hard_cases makes the meshes, with NumPy";
    return result;
  });
}

} // namespace

BOOST_AUTO_TEST_SUITE(accuracy)

BOOST_AUTO_TEST_CASE(methods_without_clusters_give_the_result_of_one_process)
{
  for_each_of(
      {"method: nearest-neighbor", "method: rbf-local, basis-function: thin-plate-splines, polynomial: on",
       "method: rbf-local, basis-function: thin-plate-splines, constraint: conservative, max-amplification: 1e4",
       "method: rbf-global-direct, basis-function: volume-splines",
       "method: rbf-global-iterative, basis-function: compact-polynomial-c2, solver-rtol: 1e-12"},
      [&](const std::string &method) {
        const Pair meshes = method.starts_with("method: rbf-global") ? cube(300) : square(6000);
        const Values field = noise(2 * meshes.source.size());
        Mapping whole = mapping_of(meshes, method);
        for_each_partition([&](auto cuts) {
          Distributed parts(meshes, cuts, method);
          BOOST_TEST(max_difference(parts.map(field, 2), whole.map(field, 2)) < 1e-9);
          BOOST_TEST(max_difference(parts.map_transposed(field, 2), whole.map_transposed(field, 2)) < 1e-9);
        });
      });
}

BOOST_AUTO_TEST_CASE(the_partition_of_unity_is_as_accurate_and_has_an_exact_transpose)
{
  for (const Pair &meshes : {sphere(12000), cube(6000), graded(6000), Pair{sphere(20000).source, sphere(40).target}}) {
    Mapping whole = mapping_of(meshes);
    const double error = rms_error(whole, meshes, franke);
    const Values field = noise(meshes.source.size());
    const Values loads = noise(meshes.target.size(), 2);
    for_each_partition([&](std::array<Cut, 2> cuts) {
      Distributed parts(meshes, cuts,
                        cuts[1] == Cut::Uneven ? "bounds: none, execution-mode: minimal-memory" : "bounds: none");
      BOOST_TEST(rms_difference(parts.map(meshes.source.sample(franke)), meshes.target.sample(franke)) < 1.5 * error);
      BOOST_TEST(max_difference(parts.map(meshes.source.sample(linear)), meshes.target.sample(linear)) < 1e-11);
      const Values back = parts.map_transposed(loads);
      BOOST_TEST(std::abs(inner(parts.map(field), loads) - inner(field, back)) < 1e-10);
      BOOST_TEST(parts.mapping.report().warnings.empty());
    });
  }
}

BOOST_AUTO_TEST_CASE(meshes_that_are_apart_or_stretched_stay_calm)
{
  for_each_of({"method: rbf", "method: rbf-local"}, [&](const std::string &method) {
    for (const std::array<Cut, 2> cuts : {std::array{Cut::AlongX, Cut::AlongY}, {Cut::Random, Cut::Random}}) {
      const auto make = [&](const Pair &meshes, const std::string &entries) {
        return Distributed(meshes, cuts, entries);
      };
      check_calm(pipe(10000, 0.05), method, {.error = 6e-4}, make);
      check_calm(box(10000), method, {.error = 9e-4}, make);
      check_calm(wing(10000), method, {.error = 5e-5, .reversed = 0.06}, make);
    }
  });
}

BOOST_AUTO_TEST_CASE(every_rank_reports_the_gap_and_the_units_of_the_whole_meshes)
{
  Pair meshes = pipe(2500, 0.02);
  const std::array cuts{Cut::AlongX, Cut::Uneven};
  BOOST_TEST(std::abs(Distributed(meshes, cuts).mapping.report().rms_gap.value() / 0.005 - 1) < 0.01);
  meshes.source = meshes.source.moved([](Position p) { return Position{1e3 * p[0], 1e3 * p[1], 1e3 * p[2]}; });
  BOOST_TEST(warns(Distributed(meshes, cuts).mapping, "same unit"));
}

BOOST_AUTO_TEST_CASE(hard_cases_keep_their_limits_and_their_sums, *with_hard_cases())
{
  for (const auto &entry : YAML::LoadFile(RBFMAP_HARD_LIMITS)) {
    const auto name = entry.first.as<std::string>();
    const Table source(RBFMAP_HARD_CASES "/" + name + "/source.csv");
    const Table target(RBFMAP_HARD_CASES "/" + name + "/target.csv");
    const Values loads = target.cloud.sample([](Position p) { return 2 + std::sin(1e3 * p[0]); });
    for (const std::array<Cut, 2> cuts : {std::array{Cut::AlongX, Cut::AlongY}, {Cut::Random, Cut::Random}}) {
      BOOST_TEST_CONTEXT(name << (cuts[0] == Cut::Random ? ", at random" : ", in slabs"))
      {
        Distributed values({source.cloud, target.cloud}, cuts);
        BOOST_TEST(rms_difference(values.map(source.smooth), target.smooth) <= entry.second["smooth"].as<double>());
        BOOST_TEST(max_difference(values.map(source.linear), target.linear) <= entry.second["linear"].as<double>());
        Distributed forces({target.cloud, source.cloud}, cuts, "constraint: conservative");
        BOOST_TEST(std::abs(sum(forces.map(loads)) / sum(loads) - 1) < 1e-12);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(there_is_no_jump_at_a_seam_and_only_a_halo_travels)
{
  // Slabs of two grids, whose vertices on the seams are on both ranks. The field is noise, so any jump would be large.
  const auto [rank, size] = world();
  const auto slab = [&, rank = rank](int columns, int rows, double nudge) {
    return grid(columns, rows).moved([&](Position p) { return Position{rank + p[0] * (1 - nudge), p[1], 0}; }, 2);
  };
  const Cloud source = slab(150, 150, 0);
  const Values field = source.sample([](Position p) { return std::sin(1e4 * p[0] + 7e3 * p[1] * p[1]); });
  for (const double nudge : {0.0, 1e-9}) {
    const int rows = 131;
    Mapping mapping(source, slab(140, rows, nudge), distributed());
    const Values result = mapping.map(field);
    Values left(rows);
    MPI_Sendrecv(&result.back() + 1 - rows, rows, MPI_DOUBLE, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 0,
                 left.data(), rows, MPI_DOUBLE, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    BOOST_TEST((rank > 0 ? max_difference(left, {result.begin(), result.begin() + rows}) : 0) < 1e-12 + 1e3 * nudge);
    const rbfmap::Report &report = mapping.report();
    BOOST_TEST(!report.redistributed.value());
    BOOST_TEST(report.neighbor_ranks.value() == (rank > 0) + (rank + 1 < size));
    BOOST_TEST(report.halo_vertices.value() <= report.neighbor_ranks.value() * 12 * 150);
  }
}

BOOST_AUTO_TEST_CASE(a_scattered_partition_is_dealt_out_anew)
{
  const Pair meshes = sphere(40000);
  const rbfmap::Report report = Distributed(meshes, {Cut::Random, Cut::Random}).mapping.report();
  BOOST_TEST(report.redistributed.value() == (world().size > 1));
  BOOST_TEST(report.clusters.value() * world().size < mapping_of(meshes).report().clusters.value() * 13 / 10);
}

BOOST_AUTO_TEST_CASE(integrals_span_all_ranks)
{
  // Each rank has a unit square of either mesh, and the field's integral is far from equal on them.
  const auto shifted = [](const Cloud &cloud) {
    return cloud.moved([](Position p) { return Position{p[0] + world().rank, p[1], 0}; }, 2);
  };
  const Cloud source = shifted(grid(21, 21));
  const Cloud target = shifted(grid(2, 2));
  const std::vector<std::int64_t> source_cells = triangles(21, 21);
  const std::vector<std::int64_t> target_cells = triangles(2, 2);
  Mapping mapping({source.coordinates, 2, source_cells}, {target.coordinates, 2, target_cells},
                  distributed("constraint: scaled-consistent-volume"));
  const Values result = mapping.map(source.sample([](Position p) { return 1 + p[0] * p[0]; }));
  // The trapezoidal rule overestimates the integral of x² by h² / 6 per unit of length.
  const double size = world().size;
  const double factor = (size + size * size * size / 3 + size / 2400) / (size + size * size * size / 3 + size / 6);
  BOOST_TEST(max_difference(result, target.sample([&](Position p) { return factor * (1 + p[0] * p[0]); })) < 1e-9);
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"has none"},
                   [&] { return Mapping(source, target, distributed("constraint: scaled-consistent-volume")); }));
}

BOOST_AUTO_TEST_CASE(updates_points_and_far_sites_work_across_ranks)
{
  const Pair meshes = cube(2000);
  Distributed parts(meshes, {Cut::AlongX, Cut::Random});
  Cloud moved = Part(cube(900).target, Cut::AlongY).cloud;
  const Values field = parts.source.cloud.sample(linear);
  Values values(moved.size());
  parts.mapping.reserve(1, true);
  parts.mapping.evaluate(field, moved.coordinates, values);
  BOOST_TEST(max_difference(values, moved.sample(linear)) < 1e-11);
  parts.mapping.update_target(moved);
  BOOST_TEST(parts.mapping.map(field) == values);

  const bool is_last = world().rank == world().size - 1;
  moved.coordinates[3 * 5] = is_last ? -30 : moved.coordinates[3 * 5];
  parts.mapping.update_target(moved);
  BOOST_TEST(parts.mapping.report().far_sites.value() == std::vector<std::int64_t>(is_last ? 1 : 0, 5));
  BOOST_TEST(!parts.mapping.report().warnings.empty());
}

BOOST_AUTO_TEST_CASE(a_rigid_motion_keeps_the_weights_unless_one_rank_departs_from_it)
{
  const Pair meshes = sphere(2000);
  const auto turn = [](Position p) { return Position{0.6 * p[0] - 0.8 * p[2] + 5, p[1], 0.8 * p[0] + 0.6 * p[2]}; };
  const Values field = noise(meshes.source.size());
  for_each_partition([&](auto cuts) {
    Distributed parts(meshes, cuts, "keep-clusters: true");
    const Values expected = parts.map(field);
    const Cloud source = parts.source.cloud.moved(turn);
    Cloud target = parts.target.cloud.moved(turn);
    parts.mapping.update(source, target);
    BOOST_TEST(parts.map(field) == expected);
    if (world().rank == world().size - 1) {
      target.coordinates[1] += 1e-4;
    }
    parts.mapping.update_target(target);
    BOOST_TEST(max_difference(parts.map(meshes.source.moved(turn).sample(linear)),
                              parts.target.assemble(target.sample(linear))) < 1e-10);
  });
}

BOOST_AUTO_TEST_SUITE_END()
