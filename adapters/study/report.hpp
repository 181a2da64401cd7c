#pragma once

#include "study/folder.hpp"

namespace rbfmap::study
{

/// Writes report.html, and each of its figures as a file.
void write_report(const Study &study, const std::vector<Series> &all, const Folder &folder);

} // namespace rbfmap::study
