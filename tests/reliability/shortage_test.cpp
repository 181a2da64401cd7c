// Refuses each allocation of a call in turn, on the host and on the executor.

#include "mapping/methods.hpp"
#include "support/allocations.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace
{

const std::vector<std::string> starved_methods = {
    "method: rbf",
    "method: rbf, execution-mode: minimal-memory, constraint: conservative",
    "method: rbf-local, constraint: conservative",
    "method: rbf-global-direct",
    "method: rbf-global-iterative, basis-function: compact-polynomial-c2, support-radius: 0.2, warm-start: false",
    "method: nearest-neighbor, constraint: scaled-consistent-volume",
};

/// Small, since each is set up thousands of times; with a duplicate, and with cells for the scaled constraint.
struct Meshes {
  Pair clouds;
  std::vector<std::int64_t> cells = {0, 1, 2, 2, 3, 4};

  explicit Meshes(std::size_t size) : clouds(square(size))
  {
    clouds.source.add(clouds.source[3]);
    clouds.target.add(clouds.target[4]);
  }

  [[nodiscard]] rbfmap::Mesh source() const { return {clouds.source.coordinates, 2, cells}; }
  [[nodiscard]] rbfmap::Mesh target() const { return {clouds.target.coordinates, 2, cells}; }
  [[nodiscard]] Values field() const { return clouds.source.sample(franke); }
};

/// The CPU executor keeps large blocks for the next set-up, and lets go of them when it runs short.
Holdings settled_holdings()
{
  static const Cloud vertex = cube(1).source;
  BOOST_REQUIRE(fails(ErrorCode::OutOfMemory, {}, [] {
    const Shortage shortage(Memory::Executor, 0, true);
    const Mapping mapping(vertex, vertex, {.executor = rbfmap::ExecutorKind::Cpu});
  }));
  return holdings();
}

/// Runs `prepare`, `call` under a shortage and `check(failed)`, with one more allocation granted each time until the
/// call needs no more. `check` has to free what the others made.
template <class Prepare, class Call, class Check>
void refuse_in_turn(Memory memory, bool lasting, const Prepare &prepare, const Call &call, const Check &check)
{
  prepare(); // what the process sets up once is no leak
  call();
  check(false);
  bool struck = true;
  for (std::int64_t granted = 0; struck; ++granted) {
    BOOST_TEST_CONTEXT((memory == Memory::Host ? "host" : "executor")
                       << " allocation " << granted << (lasting ? " and all after it" : ""))
    {
      const Holdings before = settled_holdings();
      prepare();
      bool failed = false;
      try {
        const Shortage shortage(memory, granted, lasting);
        call();
      } catch (const rbfmap::Error &error) {
        failed = true;
        const bool clear =
            error.code() == ErrorCode::OutOfMemory && std::string(error.what()).find("Free some") != std::string::npos;
        if (!clear) {
          BOOST_ERROR(error.what());
        }
      }
      struck = Shortage::struck();
      const bool right = check(failed);
      const Holdings after = settled_holdings();
      BOOST_TEST(right, "a wrong result after a call that " << (failed ? "failed" : "succeeded"));
      BOOST_TEST(failed <= struck);
      BOOST_TEST(after.host_blocks <= before.host_blocks);
      BOOST_TEST(after.executor_bytes == before.executor_bytes);
    }
  }
}

template <class... Steps>
void refuse_all_in_turn(const Steps &...steps)
{
  for (const bool lasting : {false, true}) {
    refuse_in_turn(Memory::Executor, lasting, steps...);
    // NVIDIA's libraries use operator new too, and end the process if it throws.
    if (!runs_on_cuda()) {
      refuse_in_turn(Memory::Host, lasting, steps...);
    }
  }
}

/// A call that got by with less memory may have taken another path.
bool close(const Values &a, const Values &b)
{
  return max_difference(a, b) < 1e-7;
}

} // namespace

BOOST_AUTO_TEST_SUITE(shortage)

BOOST_AUTO_TEST_CASE(a_failed_set_up_leaves_nothing_behind)
{
  const Meshes meshes(44);
  for_each_of(starved_methods, [&](const std::string &method) {
    const Options chosen = options(method);
    const Values expected = Mapping(meshes.source(), meshes.target(), chosen).map(meshes.field());
    std::optional<Mapping> mapping;
    int failures = 0;
    refuse_all_in_turn([] {}, [&] { mapping.emplace(meshes.source(), meshes.target(), chosen); },
                       [&](bool failed) {
                         failures += failed ? 1 : 0;
                         const bool right = failed || close(mapping->map(meshes.field()), expected);
                         mapping.reset();
                         return right;
                       });
    BOOST_TEST(failures > 5);
  });
}

BOOST_AUTO_TEST_CASE(a_failed_update_leaves_the_previous_mapping)
{
  const Meshes meshes(20);
  const Meshes next(24);
  for_each_of(starved_methods, [&](const std::string &method) {
    for (const bool both : {true, false}) {
      const Options chosen = options(method);
      const Meshes &source = both ? next : meshes;
      const Values previous = Mapping(meshes.source(), meshes.target(), chosen).map(meshes.field());
      const Values expected = Mapping(source.source(), next.target(), chosen).map(source.field());
      std::optional<Mapping> mapping;
      const auto update = [&] {
        both ? mapping->update(next.source(), next.target()) : mapping->update_target(next.target());
      };
      const auto prepare = [&] {
        mapping.emplace(meshes.source(), meshes.target(), chosen);
        mapping->reserve(1);
      };
      int failures = 0;
      refuse_all_in_turn(prepare, update, [&](bool failed) {
        bool right = true;
        if (failed) {
          ++failures;
          right = mapping->map(meshes.field()) == previous && mapping->report().target_vertices == std::ssize(previous);
          update();
        }
        right = right && close(mapping->map(source.field()), expected);
        mapping.reset();
        return right;
      });
      BOOST_TEST(failures > 5);
    }
  });
}

BOOST_AUTO_TEST_CASE(a_failed_map_can_be_repeated)
{
  const Meshes meshes(44);
  const Values field = noise(3 * meshes.clouds.source.size());
  for_each_of(starved_methods, [&](const std::string &method) {
    const Options chosen = options(method);
    std::optional<Mapping> mapping;
    const auto prepare = [&] { mapping.emplace(meshes.source(), meshes.target(), chosen); };
    const auto there_and_back = [&] {
      const Values image = mapping->map(field, 3);
      return chosen.constraint == rbfmap::Constraint::ScaledConsistentVolume ? mapping->map(field, 3)
                                                                             : mapping->map_transposed(image, 3);
    };
    prepare();
    const Values expected = there_and_back();
    Values result;
    int failures = 0;
    refuse_all_in_turn(
        prepare, [&] { result = there_and_back(); },
        [&](bool failed) {
          failures += failed ? 1 : 0;
          const bool right = failed ? there_and_back() == expected : close(result, expected);
          result = Values();
          mapping.reset();
          return right;
        });
    BOOST_TEST(failures > 0);
  });
}

BOOST_AUTO_TEST_CASE(a_shortage_on_another_thread_reaches_the_caller)
{
  const Cloud source = cube(70000).source; // enough for threads to share the top of the tree
  const Cloud target = cube(10).target;
  const Options chosen = options("method: nearest-neighbor, executor: cpu, n-threads: 2");
  int failures = 0;
  refuse_in_turn(
      Memory::Host, true, [] {}, [&] { const Mapping mapping(source, target, chosen); },
      [&](bool failed) {
        failures += failed ? 1 : 0;
        return failed == Shortage::struck();
      });
  BOOST_TEST(failures > 10);
}

BOOST_AUTO_TEST_SUITE_END()
