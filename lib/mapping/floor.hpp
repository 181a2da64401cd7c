#pragma once

#include "methods/method.hpp"

namespace rbfmap
{

/// L + t (H - L) from a mesh's values, where L is the shape functions, H a method on the merged centres, and t the
/// trust in H. That is the product of the given trust and of what the method's doubts leave.
std::shared_ptr<MethodOperator> blend_with_floor(const Context &context, std::shared_ptr<MethodOperator> method,
                                                 OperatorPtr merged, OperatorPtr floor, Buffer<double> trust);

} // namespace rbfmap
