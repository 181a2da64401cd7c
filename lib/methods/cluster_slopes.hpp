#pragma once

#include "methods/method.hpp"

namespace rbfmap
{

/// From the values at the centres to the derivatives of a cluster's automatic interpolant at each, along so many of
/// that cluster's axes. Those along the axes that it leaves out are 0. The inputs have no sites.
OperatorPtr make_cluster_slopes(const MethodInputs &inputs, int axes);

} // namespace rbfmap
