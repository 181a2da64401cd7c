#include "methods/operator.hpp"

namespace rbfmap
{
namespace
{

class NearestNeighbor final : public Operator
{
public:
  explicit NearestNeighbor(MethodInputs &inputs)
      : backend_(inputs.backend), centres_(inputs.centres.size()), sites_(std::move(inputs.sites)),
        nearest_(backend_.trees().nearest(inputs.centres.tree(), sites_.view()))
  {
  }

  void expect_transposes() override { prepare_transpose(); }

  void apply(const double *at_centres, double *at_sites, int components) override
  {
    backend_.fields().gather(nearest_, at_centres, at_sites, components);
  }

  void apply_transposed(const double *at_sites, double *at_centres, int components) override
  {
    prepare_transpose();
    backend_.fields().sum(sites_by_centre_, at_sites, at_centres, components);
  }

  [[nodiscard]] PointBuffer copy_sites() const override { return copy_points(backend_, sites_.view()); }

  void mark_used(const Flags &centres) override { backend_.fields().mark(nearest_, centres); }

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
      sites_by_centre_ = backend_.fields().group(nearest_, centres_);
    }
  }

  Backend &backend_;
  Index centres_;
  PointBuffer sites_;
  Buffer<Vertex> nearest_;
  Groups sites_by_centre_;
};

} // namespace

template <>
MethodCode method_code<Method::NearestNeighbor>()
{
  return {[](MethodInputs &inputs) -> std::unique_ptr<Operator> { return std::make_unique<NearestNeighbor>(inputs); },
          [](const Options &) { return 1; }};
}

} // namespace rbfmap
