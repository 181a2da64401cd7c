// Accuracy, continuity and options of the partition of unity.

#include "mapping/methods.hpp"

BOOST_AUTO_TEST_SUITE(partition)

BOOST_AUTO_TEST_CASE(it_is_the_default_and_reports_its_clusters)
{
  const Mapping mapping = mapping_of(sphere(2000));
  const rbfmap::Report &report = mapping.report();
  BOOST_TEST((report.method == rbfmap::Method::PumDirect));
  BOOST_TEST((report.execution_mode == rbfmap::ExecutionMode::MinimalCompute));
  BOOST_TEST((report.clusters > 50 && report.rough_clusters == 0 && report.widened_clusters == 0));
  BOOST_TEST((report.amplification > 1.0 && report.amplification < 100.0));
  BOOST_TEST(report.far_sites.value_or(std::vector<std::int64_t>{1}).empty());
  BOOST_TEST(report.warnings.empty());
}

BOOST_AUTO_TEST_CASE(the_error_falls_at_fourth_order_on_surfaces_and_in_volumes)
{
  struct Series {
    Pair (*make)(std::size_t);
    std::size_t first;
    std::size_t factor; ///< halves the spacing
  };
  for (const Series series : {Series{sphere, 2000, 4}, {graded, 2000, 4}, {cube, 2000, 8}}) {
    double previous = HUGE_VAL;
    for (std::size_t size = series.first; size < 130000; size *= series.factor) {
      Pair meshes = series.make(size);
      meshes.target = series.make(3000).target;
      Mapping mapping = mapping_of(meshes);
      const double error = rms_error(mapping, meshes, franke);
      BOOST_TEST(error < previous / 16);
      previous = error;
    }
    BOOST_TEST(previous < 2e-6);
  }
}

BOOST_AUTO_TEST_CASE(the_interpolant_is_continuous_and_meets_the_centres)
{
  // Noise would show any seam. A jump would not shrink when the samples along a path get four times denser.
  for (const Cloud &source : {square(1500).source, boundary_layer(1).source}) {
    const Values values = noise(source.size());
    const Position from = source[100];
    const Position to = source[source.size() - 200];
    const auto largest_step = [&](int steps) {
      Cloud path{.dimensions = 2};
      for (int i = 0; i <= steps; ++i) {
        const double t = static_cast<double>(i) / steps;
        path.add({(1 - t) * from[0] + t * to[0], (1 - t) * from[1] + t * to[1], 0});
      }
      const Values along = mapping_of({source, path}).map(values);
      BOOST_TEST(along.front() == values[100], boost::test_tools::tolerance(1e-14));
      BOOST_TEST(along.back() == values[source.size() - 200], boost::test_tools::tolerance(1e-14));
      return max_difference({along.begin() + 1, along.end()}, {along.begin(), along.end() - 1});
    };
    BOOST_TEST(largest_step(80000) < 0.4 * largest_step(20000));
  }
}

BOOST_AUTO_TEST_CASE(widened_and_rough_clusters_interpolate_too)
{
  Pair meshes = boundary_layer(1500);
  const std::size_t first = meshes.target.size();
  for (std::size_t i = 0; i < meshes.source.size(); ++i) {
    const Position p = meshes.source[i];
    meshes.target.add({p[0] + 1e-13, p[1], 0}); // beside the centre, so that it is solved for
  }
  const Values values = noise(meshes.source.size());
  Mapping mapping = mapping_of(meshes, "max-amplification: 8");
  const Values result = mapping.map(values);
  BOOST_TEST((mapping.report().widened_clusters > 100));
  BOOST_TEST(max_difference({result.begin() + first, result.end()}, values) < 1e-4);
}

BOOST_AUTO_TEST_CASE(stretched_cells_are_mapped_accurately_between_their_columns)
{
  const Pair meshes = boundary_layer(2000);
  Mapping mapping = mapping_of(meshes);
  BOOST_TEST(rms_error(mapping, meshes, franke) < 2e-5);
  BOOST_TEST(max_error(mapping, meshes, linear) < 1e-11);
  BOOST_TEST(mapping.report().warnings.empty());
}

BOOST_AUTO_TEST_CASE(a_gap_to_a_flat_mesh_costs_neither_accuracy_nor_wider_clusters)
{
  const Pair home = square(2000);
  const auto at = [](double z) { return [=](Position p) { return Position{p[0], p[1], z}; }; };
  Mapping apart = mapping_of({home.source.moved(at(0)), home.target.moved(at(0.001))});
  Mapping together = mapping_of(home);
  BOOST_TEST((apart.report().widened_clusters == 0));
  BOOST_TEST(rms_error(apart, home, franke) < 1.5 * rms_error(together, home, franke));
}

BOOST_AUTO_TEST_CASE(bits_depend_neither_on_the_run_nor_on_threads_nor_on_the_execution_mode)
{
  for (const Pair &meshes : {graded(90000), boundary_layer(3000)}) {
    const Values f = noise(2 * meshes.source.size());
    const Values g = noise(2 * meshes.target.size());
    Mapping first = mapping_of(meshes, "n-threads: 1");
    const Values forth = first.map(f, 2);
    const Values back = first.map_transposed(g, 2);
    for_each_of({"n-threads: 1", "n-threads: 5", "execution-mode: minimal-memory"}, [&](const std::string &entries) {
      Mapping other = mapping_of(meshes, entries);
      BOOST_TEST((other.map(f, 2) == forth));
      BOOST_TEST((other.map_transposed(g, 2) == back));
    });
  }
}

BOOST_AUTO_TEST_CASE(minimal_memory_holds_less)
{
  const Pair meshes = cube(150000);
  Mapping lean = mapping_of(meshes, "execution-mode: minimal-memory");
  BOOST_TEST(max_error(lean, meshes, linear) < 1e-11);
  BOOST_TEST((lean.report().execution_mode == rbfmap::ExecutionMode::MinimalMemory));
  BOOST_TEST(lean.report().peak_memory_bytes < 0.6 * mapping_of(meshes).report().peak_memory_bytes);
}

BOOST_AUTO_TEST_CASE(cluster_options_take_effect)
{
  const Pair meshes = sphere(1500);
  const auto clusters = [&](const std::string &entries) {
    Mapping mapping = mapping_of(meshes, entries);
    BOOST_TEST(max_error(mapping, meshes, linear) < 1e-11, entries);
    BOOST_TEST(rms_error(mapping, meshes, franke) < 3e-3, entries);
    return mapping.report().clusters.value_or(0);
  };
  const auto usual = clusters("");
  BOOST_TEST(clusters("vertices-per-cluster: 7") > usual);
  BOOST_TEST(clusters("vertices-per-cluster: 75") < usual);
  BOOST_TEST(clusters("vertices-per-cluster: 203") < usual); // beyond a GPU's shared memory
  BOOST_TEST(clusters("relative-overlap: 0.6") > usual);
  BOOST_TEST(clusters("relative-overlap: 0.01") < usual);
  BOOST_TEST(clusters("project-to-input: false") > 1);
}

BOOST_AUTO_TEST_CASE(one_cluster_is_the_global_interpolant)
{
  const Pair meshes = cube(99);
  const Values values = noise(99);
  for_each_of(function_names, [&](const std::string &function) {
    for (const char *polynomial : {", polynomial: on", ", polynomial: separate", ", polynomial: off"}) {
      Mapping local = mapping_of(meshes, function + polynomial + ", vertices-per-cluster: 50, max-amplification: 1e9");
      Mapping global = mapping_of(meshes, function + polynomial + ", method: rbf-global-direct");
      BOOST_TEST(max_difference(local.map(values), global.map(values)) < 1e-7, polynomial);
    }
  });
  const std::string smooth = "basis-function: cubic, polynomial: on, degree: 2, smoothing: 0.01";
  BOOST_TEST(
      max_difference(mapping_of({meshes.source, meshes.source}, smooth + ", vertices-per-cluster: 50").map(values),
                     mapping_of({meshes.source, meshes.source}, smooth + ", method: rbf-global-direct").map(values)) <
      1e-9);
}

BOOST_AUTO_TEST_CASE(an_automatic_parameter_follows_each_cluster)
{
  const Pair meshes = graded(3000);
  for_each_of({"basis-function: compact-polynomial-c6", "basis-function: gaussian", "basis-function: multiquadrics",
               "polynomial: separate"},
              [&](const std::string &entries) {
                Mapping mapping = mapping_of(meshes, entries);
                BOOST_TEST(rms_error(mapping, meshes, franke) < 3e-4);
              });
}

BOOST_AUTO_TEST_SUITE_END()
