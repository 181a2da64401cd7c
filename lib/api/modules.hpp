#pragma once

#include <filesystem>

namespace rbfmap
{

/// Where librbfmap.so lies, and beside it the modules that it loads on first need.
const std::filesystem::path &module_folder();

} // namespace rbfmap
