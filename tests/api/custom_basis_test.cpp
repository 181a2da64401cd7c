#include "mapping/methods.hpp"

#include <rbfmap/basis.hpp>

#include <Eigen/Cholesky>

namespace
{

const std::string matern = "basis-library: \"" RBFMAP_MATERN "\", ";

struct Multiquadric {
  double operator()(double r) const { return std::sqrt(1 + r * r); }
};

struct NotANumberAtZero {
  double operator()(double r) const { return r * r * std::log(r); }
};

Eigen::MatrixXd matern_matrix(const Cloud &rows, const Cloud &columns, double length)
{
  return Eigen::MatrixXd::NullaryExpr(std::ssize(rows), std::ssize(columns), [&](Eigen::Index i, Eigen::Index j) {
    const double r =
        (Eigen::Vector3d(&rows.coordinates[3 * i]) - Eigen::Vector3d(&columns.coordinates[3 * j])).norm() / length;
    return (1 + r + r * r / 3) * std::exp(-r);
  });
}

} // namespace

BOOST_AUTO_TEST_SUITE(custom_basis)

BOOST_AUTO_TEST_CASE(a_library_gives_the_interpolant_of_its_function)
{
  const Pair meshes = cube(700);
  const Values field = noise(1400);
  using Field = Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor>;
  const Field exact = matern_matrix(meshes.target, meshes.source, 0.05) *
                      matern_matrix(meshes.source, meshes.source, 0.05).llt().solve(Field::Map(field.data(), 700, 2));
  for_each_of({"method: rbf-global-direct", "method: rbf-global-iterative, solver-rtol: 1e-12",
               "method: rbf-global-iterative, solver-rtol: 1e-12, execution-mode: minimal-compute"},
              [&](const std::string &method) {
                Mapping mapping = mapping_of(meshes, matern + "shape-parameter: 0.05, polynomial: off, " + method);
                BOOST_TEST(max_difference(mapping.map(field, 2), Values(exact.data(), exact.data() + 1400)) < 1e-9);
                BOOST_TEST(rbfmap::to_string(mapping.report().basis_function.value()) == "custom");
                BOOST_TEST((mapping.report().executor == rbfmap::ExecutorKind::Cuda) == runs_on_cuda());
              });
}

BOOST_AUTO_TEST_CASE(the_preconditioner_serves_a_custom_function)
{
  const Pair meshes = sphere(2000);
  Mapping mapping = mapping_of(meshes, matern + "method: rbf-global-iterative");
  BOOST_TEST(rms_error(mapping, meshes, franke) < 1e-4);
  BOOST_TEST(mapping.report().iterations.value() < 20);
}

BOOST_AUTO_TEST_CASE(a_functor_in_the_program_matches_the_function_built_in)
{
  const Pair meshes = cube(150);
  for_each_of({"method: rbf-global-direct", "method: rbf-global-iterative"}, [&](const std::string &method) {
    Options chosen =
        options(method + ", polynomial: on, executor: cpu, basis-function: multiquadrics, shape-parameter: 0.05");
    const Values expected = Mapping(meshes.source, meshes.target, chosen).map(noise(150));
    chosen.basis_function = rbfmap::BasisFunction::Auto;
    chosen.custom_basis = rbfmap::make_basis<Multiquadric>();
    BOOST_TEST(max_difference(Mapping(meshes.source, meshes.target, chosen).map(noise(150)), expected) < 1e-7);
    chosen.executor = rbfmap::ExecutorKind::Cuda;
    BOOST_TEST(
        fails(ErrorCode::ExecutorUnavailable, {"nvcc"}, [&] { return Mapping(meshes.source, meshes.target, chosen); }));
  });
}

BOOST_AUTO_TEST_CASE(mistakes_are_named)
{
  const auto refuses = [](const std::string &entries, const std::string &part) {
    return fails(ErrorCode::InvalidOption, {part}, [&] { return mapping_of(cube(20), entries); });
  };
  const std::string direct = "method: rbf-global-direct, ";
  BOOST_TEST(refuses(matern + "method: rbf", "global methods only"));
  BOOST_TEST(refuses(matern + direct + "basis-function: cubic", "Keep one"));
  BOOST_TEST(refuses(matern + direct + "support-radius: 1", "Use shape-parameter"));
  BOOST_TEST(refuses(direct + "basis-function: custom", "Add basis-library"));
  BOOST_TEST(refuses(direct + "basis-library: absent.so", "absent.so"));
  BOOST_TEST(refuses(direct + "basis-library: \"" RBFMAP_LIBRARY "\"", "RBFMAP_EXPORT_BASIS"));
  const Options singular{.method = rbfmap::Method::GlobalDirect,
                         .custom_basis = rbfmap::make_basis<NotANumberAtZero>()};
  BOOST_TEST(fails(ErrorCode::InvalidOption, {"at r = 0."},
                   [&] { return Mapping(cube(20).source, cube(20).target, singular); }));
}

BOOST_AUTO_TEST_SUITE_END()
