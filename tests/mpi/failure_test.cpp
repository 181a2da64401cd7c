#include "mpi/parts.hpp"
#include "support/allocations.hpp"

#include <rbfmap/rbfmap.h>

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace
{

struct MpiSession {
  MpiSession()
  {
    BOOST_REQUIRE(fails(ErrorCode::InvalidInput, {"MPI_Init"}, [] { return distributed(); }));
    MPI_Init(nullptr, nullptr);
    survivor.emplace(cube(9).source, cube(9).target, distributed("executor: cpu"));
  }

  ~MpiSession() { MPI_Finalize(); }

  std::optional<Mapping> survivor; ///< is destroyed after MPI_Finalize
};

bool is_last()
{
  return world().rank == world().size - 1;
}

std::string on_last()
{
  return "On rank " + std::to_string(world().size - 1) + ": ";
}

} // namespace

BOOST_TEST_GLOBAL_FIXTURE(MpiSession);

BOOST_AUTO_TEST_SUITE(failures)

BOOST_AUTO_TEST_CASE(bad_input_on_one_rank_fails_on_all_and_loses_nothing)
{
  const Pair meshes = cube(1000);
  for_each_of({"method: rbf", "method: rbf-local", "method: rbf-global-direct"}, [&](const std::string &method) {
    Distributed parts(meshes, {Cut::AlongX, Cut::AlongY}, method);
    Mapping &mapping = parts.mapping;
    const Values field = parts.source.take(noise(1000));
    const Values expected = mapping.map(field);
    Values bad = field;
    bad[3] = is_last() ? NAN : 0;
    Values result(expected.size(), 5.0);
    BOOST_TEST(fails(ErrorCode::InvalidInput, {on_last(), "vertex 3 "}, [&] { mapping.map(bad, result); }));
    BOOST_TEST(result == Values(expected.size(), 5.0));
    bad.resize(field.size() - (is_last() ? 1 : 0));
    BOOST_TEST(fails(ErrorCode::InvalidInput, {on_last(), "values"}, [&] { return mapping.map(bad); }));

    Cloud broken = parts.target.cloud;
    broken.coordinates[6] = is_last() ? INFINITY : 0;
    BOOST_TEST(fails(ErrorCode::InvalidInput, {on_last(), "Vertex 2 "}, [&] { mapping.update_target(broken); }));
    BOOST_TEST(fails(ErrorCode::InvalidInput, {"is empty"}, [&] { mapping.update_source({}); }));
    if (!mapping.report().no_error_estimate) {
      BOOST_TEST(fails(ErrorCode::InvalidInput, {on_last(), "values"}, [&] { return mapping.cross_validate(bad); }));
    }
    BOOST_TEST(mapping.map(field) == expected);
  });
}

BOOST_AUTO_TEST_CASE(a_failure_at_any_stage_of_a_set_up_reaches_all_ranks)
{
  const Pair meshes = sphere(3000);
  const Part source(meshes.source, Cut::Random);
  const Part target(meshes.target, Cut::Random);
  Options chosen = distributed();
  int failures = 0;
  for (bool done = false; !done; ++failures) {
    int events = 0;
    chosen.log = [&](const rbfmap::LogEvent &) {
      if (is_last() && events++ == failures) {
        throw rbfmap::Error(ErrorCode::OutOfMemory, "staged");
      }
    };
    done = !fails(ErrorCode::OutOfMemory, {on_last() + "staged"},
                  [&] { return Mapping(source.cloud, target.cloud, chosen); });
  }
  BOOST_TEST(failures > (chosen.communicator->place().size > 1 ? 5 : 4)); // one rank has no halo to find
  chosen.log = {};
  chosen.degree = is_last() ? 99 : 1;
  BOOST_TEST(fails(ErrorCode::InvalidOption, {on_last(), "degree"},
                   [&] { return Mapping(source.cloud, target.cloud, chosen); }));
}

BOOST_AUTO_TEST_CASE(a_failure_between_the_exchanges_of_a_map_reaches_all_ranks)
{
  const Pair meshes = sphere(3000);
  Distributed parts(meshes, {Cut::AlongX, Cut::AlongY}, "precision: mixed");
  for (const bool forward : {true, false}) {
    const Values field = (forward ? parts.source : parts.target).take(noise(3 * 3000), 3);
    const auto map = [&] { return forward ? parts.mapping.map(field, 3) : parts.mapping.map_transposed(field, 3); };
    int failures = 0;
    while (fails(ErrorCode::OutOfMemory, {on_last()}, [&] {
      const Shortage shortage(Memory::Executor, is_last() ? failures / 4 : 1000, true);
      return map();
    })) {
      BOOST_REQUIRE(++failures < 100);
    }
    BOOST_TEST(failures > 0);
  }
  BOOST_TEST(max_difference(parts.map(meshes.source.sample(linear)), meshes.target.sample(linear)) < 1e-11);
}

BOOST_AUTO_TEST_CASE(a_failure_of_the_rank_that_solves_reaches_the_others)
{
  Distributed parts(cube(900), {Cut::Random, Cut::AlongX}, "method: rbf-global-iterative, max-iterations: 1");
  BOOST_TEST(fails(ErrorCode::NotConverged, {"On rank 0: "}, [&] { return parts.map(noise(900)); }));
  BOOST_TEST(fails(ErrorCode::NotConverged, {"On rank 0: "}, [&] { return parts.map_transposed(noise(900)); }));
}

BOOST_AUTO_TEST_CASE(ranks_that_make_different_calls_are_told_so)
{
  const Cloud mesh = Part(cube(500).source, Cut::AlongX).cloud;
  const auto differ = [](const auto &work) {
    return static_cast<bool>(fails(ErrorCode::InvalidInput, {"ranks differ"}, work)) == (world().size > 1);
  };
  BOOST_TEST(differ([&] { return Mapping(mesh, mesh, distributed(is_last() ? "method: rbf-local" : "")); }));
  for (const std::string key :
       {"solver-rtol: 1e-3", "max-iterations: 7", "warm-start: true", "preconditioner: false"}) {
    const std::string entries = "method: rbf-global-iterative, " + (is_last() ? key : "");
    BOOST_TEST(differ([&] { return Mapping(mesh, mesh, distributed(entries)); }));
  }
  Mapping mapping(mesh, mesh, distributed());
  const int components = is_last() ? 2 : 1;
  BOOST_TEST(differ([&] { return mapping.map(noise(components * mesh.size()), components); }));
  BOOST_TEST(
      differ([&] { return is_last() ? mapping.map(noise(mesh.size())) : mapping.map_transposed(noise(mesh.size())); }));
  BOOST_TEST(max_difference(mapping.map(noise(mesh.size())), noise(mesh.size())) < 1e-12);
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"null"}, [] { return rbfmap::communicator(MPI_COMM_NULL); }));
}

BOOST_AUTO_TEST_CASE(the_ranks_of_a_machine_budget_its_memory_together)
{
  // Each rank's blocks take 330 MB. With 800 MB free, one rank may store them and two may not.
  const Cloud source = sphere(3000).source;
  const Cloud target = sphere(600000).target;
  const auto away = [](Position p) { return Position{p[0] + 10 * world().rank, p[1], p[2]}; };
  const Pair meshes{source.moved(away), target.moved(away)};
  const Options chosen = distributed("executor: cpu, n-threads: 1, precision: double");
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit tight{pages * sysconf(_SC_PAGESIZE) + 900'000'000, before.rlim_max};
  BOOST_REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
  const auto mode = Mapping(meshes.source, meshes.target, chosen).report().execution_mode;
  setrlimit(RLIMIT_AS, &before);
  BOOST_TEST((mode == rbfmap::ExecutionMode::MinimalCompute) == (world().size == 1));
}

BOOST_AUTO_TEST_CASE(the_c_api_shares_bad_arguments_and_the_callers_own_failures)
{
  const Cloud cloud = Part(cube(500).source, Cut::AlongX).cloud;
  rbfmap_mesh mesh{};
  mesh.coordinates = cloud.coordinates.data();
  mesh.vertex_count = std::ssize(cloud);
  mesh.dimensions = 3;
  Values field = cloud.sample(linear);
  const auto size = std::ssize(field);
  rbfmap_options *chosen = nullptr;
  rbfmap_mapping *mapping = nullptr;
  BOOST_REQUIRE(rbfmap_options_create(&chosen) == RBFMAP_OK);
  BOOST_REQUIRE(rbfmap_options_set_communicator(chosen, MPI_Comm_c2f(MPI_COMM_WORLD)) == RBFMAP_OK);
  BOOST_TEST(rbfmap_create(&mesh, is_last() ? nullptr : &mesh, chosen, &mapping) == RBFMAP_INVALID_INPUT);
  BOOST_REQUIRE(rbfmap_create(&mesh, &mesh, chosen, &mapping) == RBFMAP_OK);
  rbfmap_options_destroy(chosen);
  BOOST_TEST(rbfmap_map(mapping, is_last() ? nullptr : field.data(), size, field.data(), size, 1) ==
             RBFMAP_INVALID_INPUT);
  BOOST_TEST(std::string(rbfmap_last_error()).starts_with(on_last() + "The argument"));
  BOOST_TEST((is_last() ? rbfmap_fail(mapping, nullptr, RBFMAP_NOT_CONVERGED, "mine")
                        : rbfmap_map(mapping, field.data(), size, field.data(), size, 1)) == RBFMAP_NOT_CONVERGED);
  BOOST_TEST(rbfmap_last_error() == on_last() + "mine");
  BOOST_TEST(rbfmap_update(mapping, is_last() ? nullptr : &mesh, nullptr) == RBFMAP_INVALID_INPUT);
  BOOST_TEST(rbfmap_update(mapping, is_last() ? nullptr : &mesh, is_last() ? &mesh : nullptr) == RBFMAP_OK);
  BOOST_TEST(rbfmap_map(mapping, field.data(), size, field.data(), size, 1) == RBFMAP_OK);
  BOOST_TEST(max_difference(field, cloud.sample(linear)) < 1e-12);
  rbfmap_destroy(mapping);
}

BOOST_AUTO_TEST_SUITE_END()
