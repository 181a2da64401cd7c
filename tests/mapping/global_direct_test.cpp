#include "mapping/methods.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

namespace
{

const std::string direct = "method: rbf-global-direct, ";

/// The textbook saddle-point system, with a linear polynomial.
template <class Phi>
Values textbook(const Pair &meshes, const Values &values, const Phi &phi, double smoothing)
{
  const auto n = static_cast<Eigen::Index>(meshes.source.size());
  const auto row = [&](Position p) {
    Eigen::VectorXd result(n + 4);
    for (Eigen::Index j = 0; j < n; ++j) {
      const Position x = meshes.source[j];
      result[j] = phi(std::hypot(p[0] - x[0], p[1] - x[1], p[2] - x[2]));
    }
    result.tail<4>() = Eigen::Vector4d(1, p[0], p[1], p[2]);
    return result;
  };
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(n + 4, n + 4);
  Eigen::VectorXd known = Eigen::VectorXd::Zero(n + 4);
  for (Eigen::Index i = 0; i < n; ++i) {
    system.col(i) = row(meshes.source[i]);
    system(i, i) += smoothing;
    known[i] = values[i];
  }
  system.topRightCorner(n, 4) = system.bottomLeftCorner(4, n).transpose();
  const Eigen::VectorXd weights = system.partialPivLu().solve(known);
  return meshes.target.sample([&](Position p) { return row(p).dot(weights); });
}

} // namespace

BOOST_AUTO_TEST_SUITE(global_direct)

BOOST_AUTO_TEST_CASE(side_conditions_give_the_textbook_interpolant)
{
  const Pair meshes = cube(150);
  const Values values = noise(150);
  const auto spline = [](double r) { return r > 0 ? r * r * std::log(r) : 0; };
  Mapping definite = mapping_of(meshes, direct + "basis-function: thin-plate-splines, polynomial: on");
  BOOST_TEST(max_difference(definite.map(values), textbook(meshes, values, spline, 0)) < 1e-10);
  const auto quintic = [](double r) { return -std::pow(r, 5); };
  Mapping indefinite = mapping_of(meshes, direct + "basis-function: quintic, polynomial: on");
  BOOST_TEST(max_difference(indefinite.map(values), textbook(meshes, values, quintic, 0)) < 1e-8);
}

BOOST_AUTO_TEST_CASE(smoothing_weighs_every_duplicate_and_has_the_sign_that_smooths)
{
  Pair meshes = cube(100);
  meshes.source.add(meshes.source[3]);
  const Values values = noise(101);
  Mapping mapping = mapping_of(meshes, direct + "basis-function: volume-splines, polynomial: on, smoothing: 0.1");
  BOOST_TEST(max_difference(mapping.map(values), textbook(meshes, values, std::negate<>(), 0.1)) < 1e-11);
}

BOOST_AUTO_TEST_CASE(any_number_of_components_share_the_factor)
{
  // The sizes lie around a GPU's tiles, and the second function is not definite.
  for (const std::size_t size : {63, 128, 321}) {
    for (const std::string function : {"cubic", "multiquadrics, shape-parameter: 0.1"}) {
      const Cloud mesh = cube(size).source;
      Mapping mapping = mapping_of({mesh, mesh}, "method: rbf-global-direct, basis-function: " + function);
      for (const int components : {1, 2, 3, 4, 5, 9, 17}) {
        const Values field = noise(components * size);
        BOOST_TEST(max_difference(mapping.map(field, components), field) < 1e-9);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(an_automatic_parameter_is_accurate_and_reported)
{
  for (const char *function : {"compact-polynomial-c6", "compact-tps-c2", "gaussian", "inverse-multiquadrics"}) {
    const std::string method = direct + "basis-function: " + function;
    const Pair even = sphere(1000);
    Mapping mapping = mapping_of(even, method);
    BOOST_TEST(rms_error(mapping, even, franke) < 1e-4);
    BOOST_TEST((mapping.report().support_radius || mapping.report().shape_parameter));
    BOOST_TEST(mapping_of(graded(600), method).report().warnings.empty());
  }
}

BOOST_AUTO_TEST_CASE(a_singular_matrix_is_an_error_with_a_remedy)
{
  BOOST_TEST(fails(ErrorCode::SingularSystem,
                   {"source mesh", "at vertex", "too flat", "Raise shape-parameter (now 0.01)"},
                   [] { mapping_of(cube(300), direct + "basis-function: gaussian, shape-parameter: 0.01"); }));
  // The spline is 0 at distances 0 and 1.
  const Cloud apart{{0, 0, 1, 0}, 2};
  BOOST_TEST(fails(ErrorCode::SingularSystem, {"not positive definite", "polynomial: on"}, [&] {
    mapping_of({apart, apart}, direct + "basis-function: thin-plate-splines, polynomial: off");
  }));
}

BOOST_AUTO_TEST_CASE(a_nearly_singular_matrix_is_a_warning)
{
  const std::string function = direct + "basis-function: multiquadrics, shape-parameter: ";
  BOOST_TEST(warns(mapping_of(cube(300), function + "3"), "nearly singular"));
  BOOST_TEST(mapping_of(cube(300), function + "0.3").report().warnings.empty());
}

BOOST_AUTO_TEST_CASE(a_matrix_beyond_the_memory_is_refused_before_it_is_allocated)
{
  BOOST_TEST(fails(ErrorCode::OutOfMemory, {"needs 81", "GB", "1000000 distinct vertices", "method:"}, [] {
    mapping_of({cube(1000000).source, cube(5).target}, direct);
  }));
}

BOOST_AUTO_TEST_CASE(a_gaussian_that_its_cut_off_makes_indefinite_is_solved)
{
  const Pair meshes{grid(30, 30), square(200).target};
  const std::string gaussian = "basis-function: gaussian, shape-parameter: ";
  for_each_of({"13, method: rbf-global-direct", "11, method: rbf-global-direct", "13, method: rbf-pum-direct",
               "11, method: rbf-pum-direct", "13, method: rbf-global-iterative"},
              [&](const auto &choice) {
                Mapping mapping = mapping_of(meshes, gaussian + choice);
                BOOST_TEST(rms_error(mapping, meshes, franke) < 1e-3);
              });
  // With many eigenvalues on both sides of 0, the iteration does not converge.
  BOOST_TEST(fails(ErrorCode::NotConverged, {"GMRES", "Raise shape-parameter"}, [&] {
    return mapping_of(meshes, gaussian + "11, method: rbf-global-iterative").map(meshes.source.sample(franke));
  }));
}

BOOST_AUTO_TEST_CASE(the_default_function_serves_a_small_body_in_a_far_field)
{
  Pair meshes{{.dimensions = 2}, square(300).target};
  for (int k = 0; k < 600; ++k) {
    const double angle = 2 * std::numbers::pi * k / 300;
    const double radius = k < 300 ? 0.002 : 100;
    meshes.source.add({radius * std::cos(angle), radius * std::sin(angle), 0});
  }
  Mapping mapping = mapping_of(meshes, "method: rbf-global-direct");
  BOOST_TEST(max_error(mapping, meshes, linear) < 1e-8);
  BOOST_TEST(mapping.report().warnings.empty());
  BOOST_TEST((mapping.report().basis_function != rbfmap::BasisFunction::Cubic));
}

BOOST_AUTO_TEST_SUITE_END()
