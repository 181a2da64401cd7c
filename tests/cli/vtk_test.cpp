#include "checks.hpp"
#include "files/vtk/vtk.hpp"

#include <locale>

using namespace rbfmap::io;
using namespace rbfmap::io::test;

namespace
{

const std::string preamble = "# vtk DataFile Version 4.2\ntitle\nASCII\n";
const std::string points = "POINTS 4 float\n0 0 0 1 0 0\n1 1 0 0 1 0.5\n";
const std::string grid = preamble + "DATASET UNSTRUCTURED_GRID\n" + points;
const std::string poly_data = preamble + "DATASET POLYDATA\n" + points;
const std::string two_points = preamble + "DATASET POLYDATA\nPOINTS 2 double\n0 0 0 1 0 0\n";

void check_vtk_refused(const std::string &text, const std::string &part)
{
  check_refused([&] { read_vtk(text, "a.vtk"); }, part);
}

} // namespace

BOOST_AUTO_TEST_SUITE(vtk)

BOOST_AUTO_TEST_CASE(reads_every_layout_of_cells_alike)
{
  for (const std::string &text : {
           grid + "CELLS 2 8\n2 0 2\n4 0 1 2 3\nCELL_TYPES 2\n3\n9\n",
           grid + "cells 2 8\r\n2 0 2 4\r\n0 1 2 3\r\n\r\ncell_types 2\r\n3 9",
           grid + "CELLS 3 6\nOFFSETS vtktypeint64\n0 2 6\nCONNECTIVITY vtktypeint64\n0 2 0 1 2 3\nCELL_TYPES 2\n3 9\n",
           poly_data + "POLYGONS 1 5\n4 0 1 2 3\nLINES 1 3\n2 0 2\n",
           poly_data + "LINES 2 2\nOFFSETS int\n0 2\nCONNECTIVITY int\n0 2\n"
                       "POLYGONS 2 4\nOFFSETS int\n0 4\nCONNECTIVITY int\n0 1 2 3\n",
       }) {
    BOOST_TEST_CONTEXT(text)
    {
      const MeshData mesh = read_vtk(text, "a.vtk");
      BOOST_TEST(mesh.points == Reals({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0.5}));
      BOOST_TEST((mesh.cells.types == std::vector{CellType::Line, CellType::Quad}));
      BOOST_TEST(mesh.cells.offsets == Integers({0, 2, 6}));
      BOOST_TEST(mesh.cells.connectivity == Integers({0, 2, 0, 1, 2, 3}));
    }
  }
}

BOOST_AUTO_TEST_CASE(reads_every_kind_of_attribute)
{
  const MeshData mesh = read_vtk(two_points + R"(LINES 1 3
2 0 1
POINT_DATA 2
SCALARS a%20b float 2
LOOKUP_TABLE colours
1 2 3 4
LOOKUP_TABLE colours 1
0 0 0 1
SCALARS bare int
1 2
VECTORS v double
1 2 3 4 5 6
COLOR_SCALARS c 1
0 0.5
TEXTURE_COORDINATES uv 2 float
0 1 1 0
GLOBAL_IDS id vtkIdType
7 8
CELL_DATA 1
NORMALS n float
0 0 1
TENSORS t double
1 2 3 4 5 6 7 8 9
FIELD FieldData 2
NULL_ARRAY
v 1 1 unsigned_char
255
)",
                                 "a.vtk");
  check_fields(mesh.point_fields, {{"a b", 2, NumberType::Float32, Reals{1, 2, 3, 4}},
                                   {"bare", 1, NumberType::Int32, Integers{1, 2}},
                                   {"v", 3, NumberType::Float64, Reals{1, 2, 3, 4, 5, 6}},
                                   {"c", 1, NumberType::UInt8, Integers{0, 128}},
                                   {"uv", 2, NumberType::Float32, Reals{0, 1, 1, 0}},
                                   {"id", 1, NumberType::Int64, Integers{7, 8}}});
  check_fields(mesh.cell_fields, {{"n", 3, NumberType::Float32, Reals{0, 0, 1}},
                                  {"t", 9, NumberType::Float64, Reals{1, 2, 3, 4, 5, 6, 7, 8, 9}},
                                  {"v", 1, NumberType::UInt8, Integers{255}}});
}

BOOST_AUTO_TEST_CASE(passes_over_metadata_and_text)
{
  const MeshData mesh = read_vtk(two_points + R"(METADATA
INFORMATION 0
POINT_DATA 2
FIELD FieldData 3
v 2 2 double
1 2 3 4
METADATA
COMPONENT_NAMES

second
INFORMATION 1
NAME L2_NORM_RANGE LOCATION vtkDataArray
DATA 2 2.2 5

label 1 2 string

inlet
f 1 2 double
5 6
)",
                                 "a.vtk");
  check_fields(mesh.point_fields,
               {{"v", 2, NumberType::Float64, Reals{1, 2, 3, 4}}, {"f", 1, NumberType::Float64, Reals{5, 6}}});
  BOOST_TEST_REQUIRE(mesh.warnings.size() == 1U);
  BOOST_TEST(mesh.warnings[0].find("\"label\"") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(round_trips_numbers_names_and_types)
{
  MeshData mesh = awkward_mesh();
  mesh.cells.add(CellType::Line, Integers{1, 0});
  mesh.cell_fields = {{"hash", 1, NumberType::UInt64, std::vector<std::uint64_t>{18446744073709551615U}},
                      {"rank", 1, NumberType::Int16, Integers{-3}}};
  mesh.global_fields = {{"TimeValue", 1, NumberType::Float32, Reals{0.1, 0.2, 0.3}}};
  const MeshData copy = read_vtk(written(write_vtk, mesh), "a.vtk");
  BOOST_TEST(copy.points == mesh.points);
  BOOST_TEST((copy.cells.types == mesh.cells.types));
  BOOST_TEST(copy.cells.connectivity == mesh.cells.connectivity);
  check_fields(copy.point_fields, mesh.point_fields);
  check_fields(copy.cell_fields, mesh.cell_fields);
  check_fields(copy.global_fields, mesh.global_fields);
}

BOOST_AUTO_TEST_CASE(round_trips_an_empty_mesh)
{
  MeshData mesh;
  mesh.point_fields = {{"v", 3}};
  const MeshData copy = read_vtk(written(write_vtk, mesh), "a.vtk");
  BOOST_TEST(copy.points.empty());
  check_fields(copy.point_fields, mesh.point_fields);
}

BOOST_AUTO_TEST_CASE(reads_the_exponents_of_fortran)
{
  BOOST_TEST(read_vtk(preamble + "DATASET POLYDATA\nPOINTS 1 double\n1.0D-3 2d0 0.5-100\n", "a.vtk").points ==
             Reals({1e-3, 2, 0.5e-100}));
}

BOOST_AUTO_TEST_CASE(the_locale_changes_nothing)
{
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  MeshData mesh = awkward_mesh();
  for (int cell = 0; cell < 12; ++cell) {
    mesh.cells.add(CellType::Tetrahedron, Integers{0, 1, 0, 1});
  }
  const std::string legacy = written(write_vtk, mesh);
  const std::string xml = written(write_vtu, mesh);
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new German));
  BOOST_TEST(written(write_vtu, read_vtk(legacy, "a.vtk")) == xml);
  BOOST_TEST(written(write_vtk, read_vtk_xml(xml, "a.vtu")) == legacy);
  std::locale::global(before);
}

BOOST_AUTO_TEST_CASE(refuses_other_kinds_of_file)
{
  check_vtk_refused("", "a.vtk:1: the file does not start with");
  check_vtk_refused("<?xml version=\"1.0\"?>\n", "a.vtk:1: the file does not start with");
  check_vtk_refused("# vtk DataFile Version 4.2\n\nBINARY\n", "a.vtk: at byte 35: expected DATASET");
  check_vtk_refused(preamble + "DATASET TABLE\n", "\"TABLE\" is not supported");
}

BOOST_AUTO_TEST_CASE(refuses_counts_that_the_file_cannot_hold)
{
  const std::string huge = "6148914691236517206"; // times 3, this wraps around to 2
  check_vtk_refused(preamble + "DATASET POLYDATA\nPOINTS " + huge + " double\n0 0\n", "bytes follow");
  check_vtk_refused(grid + "CELLS 1 " + huge + "\n1 0\n", "bytes follow");
  check_vtk_refused(grid + "CELLS " + huge + " 2\n1 0\n", "do not form");
  check_vtk_refused(grid + "CELLS " + huge + " 1\nOFFSETS int\n0 1\n", "bytes follow");
  check_vtk_refused(grid + "POINT_DATA 4\nFIELD f 1\na " + huge + " 4 double\n", "components");
  check_vtk_refused(grid + "FIELD f 1\na 1 " + huge + " string\n", "bytes follow");
  check_vtk_refused(grid + "CELLS -1 2\n", "expected a count");
}

BOOST_AUTO_TEST_CASE(refuses_inconsistent_cells)
{
  check_vtk_refused(grid + "CELLS 1 3\n2 0 4\nCELL_TYPES 1\n3\n", "cell 0 uses point 4");
  check_vtk_refused(grid + "CELLS 1 3\n2 0 -1\nCELL_TYPES 1\n3\n", "cell 0 uses point -1");
  check_vtk_refused(grid + "CELLS 1 3\n2 0 1\nCELL_TYPES 1\n12\n", "its type 12 has 8");
  check_vtk_refused(grid + "CELLS 1 3\n2 0 1\nCELL_TYPES 1\n259\n", "259 is not a VTK cell type");
  check_vtk_refused(grid + "CELLS 1 3\n3 0 1\nCELL_TYPES 1\n3\n", "do not form 1 cells");
  check_vtk_refused(grid + "CELLS 1 3\n2 0 1\n", "1 CELLS but 0 CELL_TYPES");
  check_vtk_refused(grid + "CELLS 3 2\nOFFSETS int\n0 3 2\nCONNECTIVITY int\n0 1\n", "OFFSETS do not rise");
}

BOOST_AUTO_TEST_CASE(refuses_inconsistent_data)
{
  const std::string data = two_points + "POINT_DATA 2\n";
  check_vtk_refused(preamble + "DATASET POLYDATA\n", "no POINTS");
  check_vtk_refused(two_points + "POINTS 0 double\n", "\"POINTS\" starts no section");
  check_vtk_refused(two_points + "POINT_DATA 3\n", "a.vtk:7: POINT_DATA has the count 3");
  check_vtk_refused(data + "SCALARS f double\n1.5\n", "value 2 of 2 in \"f\", but found the end of the file");
  check_vtk_refused(data + "SCALARS f double\n1 2 3\n", "a.vtk:9: \"3\" starts no section");
  check_vtk_refused(data + "SCALARS f double\n1,5 2\n", "found \"1,5\"");
  check_vtk_refused(data + "SCALARS f int\n1.5 2\n", "expected an integer");
  check_vtk_refused(data + "SCALARS wall shear double\n1 2\n", "%20");
  check_vtk_refused(data + "SCALARS f int\n1 2\nSCALARS f int\n3 4\n", "two arrays \"f\"");
  check_vtk_refused(data + "FIELD f 1\na 1 3 double\n1 2 3\n", "3 tuples in a section of 2");
}

BOOST_AUTO_TEST_SUITE_END()
