#pragma once

#include <string>

namespace rbfmap::study
{

/// Runs the study of a YAML file, or resumes it, in a folder. Returns the exit status.
int run_study(const std::string &file, const std::string &path);

} // namespace rbfmap::study
