// Every suite runs as in a solver that traps floating-point errors, such as OpenFOAM.

#include <boost/test/unit_test.hpp>

#include <cfenv>

namespace
{

struct TrapErrors {
  TrapErrors() { feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); }
};

} // namespace

BOOST_TEST_GLOBAL_FIXTURE(TrapErrors);
