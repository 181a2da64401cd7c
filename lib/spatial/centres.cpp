#include "spatial/centres.hpp"

namespace rbfmap
{

Centres::Centres(Backend &backend, const double *coordinates, Index vertices, int dimensions, std::array<bool, 3> dead,
                 bool merges_copies, const Centres *before)
    : backend_(backend)
{
  FieldKernels &fields = backend.fields();
  TreeKernels &trees = backend.trees();
  has_kept_order_ =
      before != nullptr && before->centre_of_.size() == vertices && follow(*before, coordinates, dimensions, dead);
  if (!has_kept_order_) {
    tree_ = trees.build(fields.load_points(coordinates, vertices, dimensions, dead).view());
    centre_of_ = fields.invert(tree_.order);
  }
  const Box bounds = tree_.bounds();
  const Point sides = bounds.high - bounds.low;
  extent_ = std::hypot(sides.x, sides.y, sides.z);

  // Identical vertices go first, since any number of them would hide the gap that marks twins.
  bool is_suspect = true;
  for (const Closeness closeness : {Closeness::Identical, Closeness::Twins, Closeness::Copies}) {
    is_suspect = closeness == Closeness::Copies ? merges_copies && !has_kept_order_ && trees.consists_of_copies(tree_)
                                                : is_suspect && trees.may_have_duplicates(tree_);
    if (!is_suspect) {
      continue;
    }
    const Labels labels = trees.label_duplicates(tree_, closeness);
    if (labels.count < size()) {
      has_kept_order_ = false;
      fields.look_up(labels.of_point, centre_of_);
      merge(coordinates, labels.count, dimensions, dead);
    }
  }
  if (merged() > 0) {
    members_ = fields.group(centre_of_, size());
  }
}

Centres::Centres(Backend &backend, const double *coordinates, int dimensions, const Labels &labels)
    : backend_(backend), centre_of_(Buffer<Vertex>::copy_of(backend, labels.of_point))
{
  merge(coordinates, labels.count, dimensions, {});
  extent_ = std::sqrt(tree_.bounds().squared_diagonal());
  if (merged() > 0) {
    members_ = backend.fields().group(centre_of_, size());
  }
}

void Centres::merge(const double *coordinates, Index count, int dimensions, std::array<bool, 3> dead)
{
  FieldKernels &fields = backend_.fields();
  const Buffer<double> means(backend_, count * dimensions);
  fields.average(fields.group(centre_of_, count), coordinates, means.data(), dimensions);
  tree_ = backend_.trees().build(fields.load_points(means.data(), count, dimensions, dead).view());
  fields.look_up(fields.invert(tree_.order), centre_of_);
}

bool Centres::follow(const Centres &before, const double *coordinates, int dimensions, std::array<bool, 3> dead)
{
  FieldKernels &fields = backend_.fields();
  TreeKernels &trees = backend_.trees();
  const Index vertices = before.centre_of_.size();
  const Buffer<double> means(backend_, before.size() * dimensions);
  before.collect(coordinates, means.data(), dimensions);
  std::optional<Tree> tree =
      trees.refit(before.tree_, fields.load_points(means.data(), before.size(), dimensions, dead));
  if (!tree || (before.merged() > 0 &&
                !trees.are_still_twins(*tree, fields.load_points(coordinates, vertices, dimensions, dead).view(),
                                       before.centre_of_))) {
    return false;
  }
  tree_ = std::move(*tree);
  centre_of_ = Buffer<Vertex>::copy_of(backend_, before.centre_of_);
  return true;
}

Vertex Centres::vertex_at(Index centre) const
{
  return merged() > 0 ? members_.members.read(members_.offsets.read(centre)) : tree_.order.read(centre);
}

void Centres::collect(const double *at_vertices, double *at_centres, int components) const
{
  if (merged() > 0) {
    backend_.fields().average(members_, at_vertices, at_centres, components);
  } else {
    backend_.fields().gather(tree_.order, at_vertices, at_centres, components);
  }
}

void Centres::distribute(const double *at_centres, double *at_vertices, int components) const
{
  if (merged() > 0) {
    backend_.fields().share(members_, centre_of_, at_centres, at_vertices, components);
  } else {
    backend_.fields().gather(centre_of_, at_centres, at_vertices, components);
  }
}

} // namespace rbfmap
