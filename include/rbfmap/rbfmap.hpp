#pragma once

// The whole C++ API, except for the parallel-for layer in <rbfmap/parallel.hpp>.

#include <rbfmap/mapping.hpp>
#include <rbfmap/quadrature.hpp>
#include <rbfmap/system.hpp>
