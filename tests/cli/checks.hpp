#pragma once

#include "files/file_error.hpp"
#include "files/mesh_data.hpp"

#include <boost/test/unit_test.hpp>

#include <limits>
#include <sstream>
#include <string>
#include <vector>

namespace rbfmap::io::test
{

using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;

/// Checks that a call throws a `FileError` whose message holds `part`.
template <typename Call>
void check_refused(const Call &call, const std::string &part)
{
  std::string message = "no error";
  try {
    call();
  } catch (const FileError &error) {
    message = error.what();
  }
  BOOST_TEST((message.find(part) != std::string::npos), "expected \"" << part << "\" in: " << message);
}

inline void check_fields(const std::vector<Field> &actual, const std::vector<Field> &expected)
{
  BOOST_TEST_REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    BOOST_TEST(actual[i].name == expected[i].name);
    BOOST_TEST(actual[i].components == expected[i].components);
    BOOST_TEST((actual[i].type == expected[i].type), "type of " << expected[i].name);
    BOOST_TEST((actual[i].values == expected[i].values), "values of " << expected[i].name);
  }
}

inline std::string written(void (*write)(const MeshData &, std::ostream &), const MeshData &mesh)
{
  std::ostringstream stream;
  write(mesh, stream);
  return stream.str();
}

/// Two points with the numbers and names that a format is most likely to damage.
inline MeshData awkward_mesh()
{
  using Limits = std::numeric_limits<double>;
  MeshData mesh;
  mesh.points = {0.1, 1.0 / 3, -1e-300, Limits::max(), Limits::denorm_min(), 0.1 + 0.2};
  mesh.point_fields = {
      {"wall shear, \"mean\" 50%20", 1, NumberType::Float64, Reals{Limits::infinity(), -Limits::min()}},
      {" température ", 2, NumberType::Float64, Reals{1, 2, 3, 4.5}},
      {"stress", 4, NumberType::Float64, Reals{1, 2, 3, 4, 5, 6, 7, 8.5}},
      {"id", 1, NumberType::Int64, Integers{9007199254740993, -1}},
  };
  return mesh;
}

} // namespace rbfmap::io::test
