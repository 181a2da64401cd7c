#include "checks.hpp"
#include "files/simplices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

using namespace rbfmap::io;
using namespace rbfmap::io::test;

namespace
{

MeshData one_cell(CellType type, const Reals &points)
{
  MeshData mesh;
  mesh.points = points;
  Integers corners(mesh.point_count());
  std::iota(corners.begin(), corners.end(), 0);
  mesh.cells.add(type, corners);
  return mesh;
}

/// The sum of the simplices' unsigned sizes, which is too large if they overlap or stick out. Areas lie in z = 0.
double measure(CellType type, int dimension, const Reals &points)
{
  const Integers simplices = split_into_simplices(one_cell(type, points), dimension, "a.vtk");
  double sum = 0;
  for (std::size_t start = 0; start < simplices.size(); start += dimension + 1) {
    std::array<std::array<double, 3>, 3> e{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int edge = 0; edge < dimension; ++edge) {
      for (int axis = 0; axis < 3; ++axis) {
        e[edge][axis] = points[3 * simplices[start + edge + 1] + axis] - points[3 * simplices[start] + axis];
      }
    }
    sum +=
        std::abs(e[0][0] * (e[1][1] * e[2][2] - e[1][2] * e[2][1]) - e[0][1] * (e[1][0] * e[2][2] - e[1][2] * e[2][0]) +
                 e[0][2] * (e[1][0] * e[2][1] - e[1][1] * e[2][0]));
  }
  return sum / (dimension == 3 ? 6 : 2);
}

/// A flat outline, followed by its copy at z = 2.
Reals extrude(const Reals &outline)
{
  Reals points = outline;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    points.push_back(i % 3 == 2 ? 2 : outline[i]);
  }
  return points;
}

const Reals triangle{0, 0, 0, 2, 0, 0, 0, 1, 0};
const Reals trapezium{0, 0, 0, 3, 0, 0, 2, 1, 0, 0, 1, 0};
const Reals zigzag{0, 0, 0, 3, 0, 0, 0, 1, 0, 3, 1, 0};

} // namespace

BOOST_AUTO_TEST_SUITE(simplices)

BOOST_AUTO_TEST_CASE(surface_cells_keep_their_area)
{
  BOOST_TEST(measure(CellType::Triangle, 2, triangle) == 1);
  BOOST_TEST(measure(CellType::Quad, 2, trapezium) == 2.5);
  BOOST_TEST(measure(CellType::Pixel, 2, {0, 0, 0, 3, 0, 0, 0, 1, 0, 3, 1, 0}) == 3);
  BOOST_TEST(measure(CellType::TriangleStrip, 2, zigzag) == 3);
}

BOOST_AUTO_TEST_CASE(concave_cells_keep_their_area_from_any_first_corner)
{
  Reals dart{0, 0, 0, 1, 4, 0, 2, 0, 0, 1, 9, 0};
  Reals u_shape{0, 0, 0, 3, 0, 0, 3, 2, 0, 2, 2, 0, 2, 1, 0, 1, 1, 0, 1, 2, 0, 0, 2, 0};
  for (int turn = 0; turn < 8; ++turn) {
    BOOST_TEST(measure(CellType::Quad, 2, dart) == 5);
    BOOST_TEST(measure(CellType::Polygon, 2, u_shape) == 5);
    std::rotate(dart.begin(), dart.begin() + 3, dart.end());
    std::rotate(u_shape.begin(), u_shape.begin() + 3, u_shape.end());
  }
}

BOOST_AUTO_TEST_CASE(volume_cells_keep_their_volume)
{
  BOOST_TEST(measure(CellType::Tetrahedron, 3, {0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 3}) == 1);
  BOOST_TEST(measure(CellType::Pyramid, 3, {0, 0, 0, 3, 0, 0, 2, 1, 0, 0, 1, 0, 1, 1, 3}) == 2.5);
  BOOST_TEST(measure(CellType::Wedge, 3, extrude(triangle)) == 2);
  BOOST_TEST(measure(CellType::Hexahedron, 3, extrude(trapezium)) == 5);
  BOOST_TEST(measure(CellType::Voxel, 3, extrude(zigzag)) == 6);
  BOOST_TEST(measure(CellType::PentagonalPrism, 3, extrude({0, 0, 0, 2, 0, 0, 2, 1, 0, 1, 2, 0, 0, 1, 0})) == 6);
}

BOOST_AUTO_TEST_CASE(takes_only_the_cells_of_one_dimension)
{
  MeshData mesh = one_cell(CellType::PolyLine, trapezium);
  mesh.cells.add(CellType::Triangle, Integers{3, 1, 0});
  mesh.cells.add(CellType::Vertex, Integers{2});
  BOOST_TEST(split_into_simplices(mesh, 1, "a.vtk") == Integers({0, 1, 1, 2, 2, 3}));
  BOOST_TEST(split_into_simplices(mesh, 2, "a.vtk") == Integers({3, 1, 0}));
  BOOST_TEST(split_into_simplices(mesh, 3, "a.vtk").empty());
}

BOOST_AUTO_TEST_CASE(refuses_a_curved_cell_only_if_it_counts)
{
  const MeshData mesh = one_cell(static_cast<CellType>(21), triangle); // a quadratic edge
  check_refused([&] { split_into_simplices(mesh, 1, "a.vtk"); }, "cell 0, which has VTK type 21");
  BOOST_TEST(split_into_simplices(mesh, 2, "a.vtk").empty());
}

BOOST_AUTO_TEST_SUITE_END()
