#include "mapping/operator.hpp"

namespace rbfmap
{
namespace
{

class NearestNeighbor final : public Operator
{
public:
  explicit NearestNeighbor(const Problem &problem)
      : fields_(problem.backend.fields()), centres_(problem.centres.size()),
        nearest_(problem.backend.trees().nearest(problem.centres.tree(), problem.sites.view()))
  {
    if (problem.options.constraint == Constraint::Conservative) {
      prepare_transpose();
    }
  }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    fields_.gather(nearest_, at_centres, at_sites, components);
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    prepare_transpose();
    fields_.sum(sites_by_centre_, at_sites, at_centres, components);
  }

  void list_entries(const EntrySink &sink) override
  {
    Vertex site = 0;
    for (const Vertex centre : nearest_.read()) {
      sink(site++, centre, 1);
    }
  }

private:
  void prepare_transpose()
  {
    if (sites_by_centre_.offsets.empty()) {
      sites_by_centre_ = fields_.group(nearest_, centres_);
    }
  }

  FieldKernels &fields_;
  Index centres_;
  Buffer<Vertex> nearest_;
  Groups sites_by_centre_;
};

} // namespace

std::unique_ptr<Operator> make_nearest_neighbor(Problem &problem)
{
  return std::make_unique<NearestNeighbor>(problem);
}

} // namespace rbfmap
