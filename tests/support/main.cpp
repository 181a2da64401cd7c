#define BOOST_TEST_MODULE rbfmap
#include <boost/test/included/unit_test.hpp>
