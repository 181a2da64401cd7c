#pragma once

// What the partition of unity and the local stencils share.

#include "backend/cluster_kernels.hpp"
#include "mapping/operator.hpp"

namespace rbfmap
{

/// How many centres a site, or a cluster, interpolates from.
int neighborhood(const Options &options);

/// Balls that cover some of a mesh's sites, and reach little beyond them.
Cover cover_part(Backend &backend, const Options &options, const Tree &centres, const Tree &sites);

/// A partition of unity with those balls. They need not cover the sites; `weights` gets their sum at each.
std::unique_ptr<Operator> make_part_of_unity(Problem &problem, Cover cover, Buffer<double> &weights);

/// Also tells the report what was chosen. The slots are the sites, without weights, until the caller says otherwise.
Recipe make_recipe(const Problem &problem, const Tree &sites);

/// Collects what the guard did with sets of clusters, for the report.
class GuardLog
{
public:
  GuardLog(const Problem &problem, const Tree &sites, const Recipe &recipe, int ordinary_size)
      : problem_(problem), sites_(sites), recipe_(recipe), ordinary_size_(ordinary_size)
  {
  }

  void add(const ClusterSet &set);

  /// Writes figures and warnings, or throws if a cluster could not be solved.
  void finish();

private:
  const Problem &problem_;
  const Tree &sites_;
  const Recipe &recipe_;
  int ordinary_size_;
  ClusterSummary total_;

  Index widened_ = 0;
  std::vector<std::int64_t> far_;
};

} // namespace rbfmap
