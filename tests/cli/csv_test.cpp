#include "checks.hpp"
#include "files/tables/formats.hpp"

#include <cmath>

using namespace rbfmap::io;
using namespace rbfmap::io::test;

namespace
{

void check_csv_refused(const std::string &text, const std::string &part)
{
  check_refused([&] { read_csv(text, "a.csv"); }, part);
}

} // namespace

BOOST_AUTO_TEST_SUITE(csv)

BOOST_AUTO_TEST_CASE(reads_every_spelling_of_a_table_alike)
{
  for (const char *text : {
           "x,y,z,f\n1,2,3,0.5\n4,5,6,-7\n",
           "x,y,z,f\n1,2,3,0.5\n4,5,6,-7",
           "\xEF\xBB\xBFx,y,z,f\r\n1,2,3,0.5\r\n4,5,6,-7\r\n",
           "x,y,z,f\r1,2,3,0.5\r4,5,6,-7\r",
           "\n\"X\",\"Y\",\"Z\",\"f\"\n\n\"1\",2,3,.5\n,,,\n+4,5.,6E0,-7\n \n",
           "# x, y, z, f\n 1 ,\t2, 3, 5e-1\n4, 5, 6, -7\n",
           "f,z,y,x\n0.5,3,2,1\n-7,6,5,4\n",
       }) {
    BOOST_TEST_CONTEXT(text)
    {
      const MeshData mesh = read_csv(text, "a.csv");
      BOOST_TEST(mesh.points == Reals({1, 2, 3, 4, 5, 6}));
      check_fields(mesh.point_fields, {{"f", 1, NumberType::Float64, Reals{0.5, -7}}});
    }
  }
}

BOOST_AUTO_TEST_CASE(keeps_a_table_without_z_that_way)
{
  const MeshData mesh = read_csv("x,y\n1,2\n", "a.csv");
  BOOST_TEST(mesh.points == Reals({1, 2, 0}));
  BOOST_TEST(written(write_csv, mesh) == "x,y\n1,2\n");
}

BOOST_AUTO_TEST_CASE(writes_z_beside_a_field_that_could_be_mistaken_for_it)
{
  MeshData mesh = read_csv("x,y,f\n1,2,3\n", "a.csv");
  mesh.point_fields.at(0).name = "z-velocity";
  BOOST_TEST(written(write_csv, mesh) == "x,y,z,z-velocity\n1,2,0,3\n");
}

BOOST_AUTO_TEST_CASE(reads_a_header_alone_as_an_empty_mesh)
{
  const MeshData mesh = read_csv("x,y,z,f\n", "a.csv");
  BOOST_TEST(mesh.points.empty());
  check_fields(mesh.point_fields, {{"f", 1, NumberType::Float64, Reals{}}});
}

BOOST_AUTO_TEST_CASE(groups_only_complete_vectors)
{
  const MeshData mesh = read_csv("x,y,v_Y,a_x,v_X,a_z,b,b_x,b_y\n0,0,1.5,2,3,4,5,6,7\n", "a.csv");
  check_fields(mesh.point_fields, {{"v", 2, NumberType::Float64, Reals{3, 1.5}},
                                   {"a_x", 1, NumberType::Int64, Integers{2}},
                                   {"a_z", 1, NumberType::Int64, Integers{4}},
                                   {"b", 1, NumberType::Int64, Integers{5}},
                                   {"b_x", 1, NumberType::Int64, Integers{6}},
                                   {"b_y", 1, NumberType::Int64, Integers{7}}});
}

BOOST_AUTO_TEST_CASE(keeps_the_sign_of_zero)
{
  BOOST_TEST(std::signbit(read_csv("x,y,f\n0,0,-0\n", "a.csv").point_fields.at(0).as_double(0)));
}

BOOST_AUTO_TEST_CASE(round_trips_numbers_and_names)
{
  const MeshData mesh = awkward_mesh();
  const MeshData copy = read_csv(written(write_csv, mesh), "a.csv");
  BOOST_TEST(copy.points == mesh.points);
  check_fields(copy.point_fields, mesh.point_fields);
}

BOOST_AUTO_TEST_CASE(refuses_what_it_does_not_understand)
{
  check_csv_refused("", "a.csv:1: the file is empty");
  check_csv_refused("a,b,c\n1,2,3\n", "a.csv:1: the header \"a,b,c\" lacks");
  check_csv_refused("x,y,f,f\n", "two columns \"f\"");
  check_csv_refused("x,y,X\n", "two columns \"X\"");
  check_csv_refused("x,y,,f\n1,2,3,4\n", "column 3 has no name");
  check_csv_refused("x,y,z (m)\n", "may be a coordinate");
  check_csv_refused("x,y,\"f\n", "quote is not closed");
  check_csv_refused("x,y\n1,2\n\n3\n", "a.csv:4: the row has 1 entries");
  check_csv_refused("x,y\n1,5,2,5\n", "decimal comma");
  check_csv_refused("\xFF\xFEx", "UTF-16");
  for (const std::string entry : {"", "1.5m", "1 2", "0x10", "1e999", "+-1", "1.5D"}) {
    check_csv_refused("x,y\n1," + entry + "\n", "in column \"y\" is not a number");
  }
}

BOOST_AUTO_TEST_CASE(refuses_to_write_a_column_twice)
{
  MeshData mesh;
  mesh.point_fields = {{"v", 2}, {"v_y", 1}};
  check_refused([&] { written(write_csv, mesh); }, "column \"v_y\"");
  mesh.has_z = false;
  mesh.point_fields = {{"z", 1}};
  check_refused([&] { written(write_csv, mesh); }, "column \"z\"");
}

BOOST_AUTO_TEST_SUITE_END()
