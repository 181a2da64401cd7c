#pragma once

// The keywords that make sets or use them. CalculiX reads these by their kind, wherever they stand in the deck.

#include "files/meshes/abaqus_model.hpp"
#include "files/meshes/abaqus_text.hpp"

namespace rbfmap::io::abaqus
{

/// Counts what a deck generates without spelling it out, and throws beyond `most_generated`.
class Budget
{
public:
  void spend(std::size_t entries, const Cursor &place);

private:
  std::size_t spent_ = 0;
};

/// A keyword that waits until its model has all nodes and elements.
struct SetBlock {
  Keyword keyword;
  std::vector<Cursor> rows{};
};

/// Whether `define_sets` takes the keyword.
bool concerns_sets(const Keyword &keyword);

/// Adds the sets to a model, and then what is defined on them: transforms, thicknesses and surfaces.
void define_sets(const std::vector<SetBlock> &blocks, Model &model, Budget &budget);

} // namespace rbfmap::io::abaqus
