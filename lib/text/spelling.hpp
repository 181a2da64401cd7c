#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rbfmap
{

/// `Did you mean "x"? The choices are ...`, with the choice that takes the fewest edits.
std::string suggest(std::string_view given, std::span<const std::string_view> choices);

/// In lower case and with - for _, which is how keys and named values are compared.
std::string normalised(std::string_view text);

} // namespace rbfmap
