#include "methods/method.hpp"

namespace rbfmap
{
namespace
{

class NearestNeighbor final : public MethodOperator
{
public:
  explicit NearestNeighbor(MethodInputs &inputs)
      : MethodOperator(inputs), sites_(std::move(inputs.sites)),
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

  Entries list_entries() override
  {
    return gathering(backend_, Buffer<Vertex>::copy_of(backend_, nearest_), shape.columns)->list_entries();
  }

private:
  void prepare_transpose()
  {
    if (sites_by_centre_.offsets.empty()) {
      sites_by_centre_ = backend_.fields().group(nearest_, shape.columns);
    }
  }

  PointBuffer sites_;
  Buffer<Vertex> nearest_;
  Groups sites_by_centre_;
};

} // namespace

template <>
MethodCode method_code<Method::NearestNeighbor>()
{
  return {make_method<NearestNeighbor>, nullptr, [](const Options &) { return 1; }};
}

} // namespace rbfmap
