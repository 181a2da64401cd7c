#pragma once

#include "study/study_file.hpp"

#include <string_view>

namespace rbfmap::study
{

/// The function that an arithmetic expression of x, y and z stands for, such as "sin(4*x) + y^2". It serves one thread
/// at a time, and is not finite where the expression is undefined. Throws an `Error` that names the column of a
/// mistake.
Formula parse_formula(std::string_view text);

} // namespace rbfmap::study
