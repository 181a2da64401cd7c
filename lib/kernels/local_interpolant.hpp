#pragma once

// One cluster's interpolant, in a team's scratch memory. The algebra is that of mapping/global.hpp: with a the
// kernel between a site and the centres, and v the polynomials there, the site's row is g + Q (v - Qᵀg), where
// g = C⁻¹a without side conditions and g = M⁻¹(a - CQv) with them. That last step makes the row exact for the
// polynomials, however badly conditioned the solve was.

#include "basis/monomials.hpp"
#include "kernels/shape.hpp"
#include "kernels/small_solver.hpp"

namespace rbfmap::kernels
{

/// The sizes of a local system, with the padding that packs and blocks of four need.
struct LocalSizes {
  int sites; ///< evaluated at once

  int centres;
  int padded;
  int terms;

  LocalSizes(int size, int degree, bool single_site)
      : sites(single_site ? widest_pack : 48), centres(size), padded(round_up(size, widest_pack)),
        terms(round_up(monomial_count(3, degree), 4))
  {
  }

  /// Per site: coordinates, three measures, polynomials and the row.
  [[nodiscard]] RBFMAP_KERNEL int site_entries() const { return 6 + terms + padded; }

  [[nodiscard]] ScratchSize scratch() const
  {
    return SmallSolver<Team>::add_scratch({}, padded)
        .add<double>((3 + 2 * terms) * padded)
        .add<double>(terms * terms)
        .add<double>(max(site_entries() * (sites + 1), terms * (padded + terms)));
  }
};

template <class AnyTeam>
class LocalInterpolant
{
public:
  RBFMAP_KERNEL LocalInterpolant(AnyTeam &team, LocalSizes sizes, const Recipe &recipe, const Cluster &cluster)
      : team_(team), recipe_(recipe), cluster_(cluster), size_(sizes.centres), padded_(sizes.padded),
        // Terms of higher degree amplify whatever the function is.
        degree_(cluster.rung < roughest_rung ? recipe.degree : min(recipe.degree, 1)),
        terms_(monomial_count(cluster.shape.rank, degree_)), padded_terms_(round_up(terms_, 4)),
        solver_(team, padded_), centres_{team.template scratch<double>((3 + 2 * sizes.terms) * padded_), padded_},
        q_(centres_.from(3)),
        cq_(q_.from(sizes.terms)), triangle_{team.template scratch<double>(sizes.terms * sizes.terms), sizes.terms},
        // An odd stride lets a GPU read a site's row without bank conflicts.
        sites_{team.template scratch<double>(0), sizes.sites + (AnyTeam::width == 1 ? 1 : 0)},
        measures_(sites_.from(3)), v_(sites_.from(6)), rows_(v_.from(sizes.terms))
  {
  }

  /// Whether the system could be factorised.
  RBFMAP_KERNEL bool set_up(const Vertex *centres)
  {
    const Point bound = bounds(cluster_, recipe_.max_amplification);
    team_.for_each(padded_, [&](int j) {
      place(centres_, q_, j, clamp(local(cluster_.shape, recipe_.centres[centres[min(j, size_ - 1)]]), bound));
      for (int k = j < size_ ? terms_ : 0; k < padded_terms_; ++k) {
        q_[k][j] = 0;
      }
    });
    team_.barrier();
    // With as many independent terms as centres, the polynomial interpolates by itself.
    needs_kernel_ = orthonormalise() < size_;
    if (!needs_kernel_) {
      return true;
    }
    assemble(centres);
    if (recipe_.side_conditions) {
      project();
    }
    return solver_.factorise(recipe_.definite || cluster_.family != Family::Explicit);
  }

  /// Computes the rows of up to `LocalSizes::sites` slots, and ends with a barrier.
  RBFMAP_KERNEL void evaluate(Vertex first_slot, int count)
  {
    const int lanes = round_up(count, +AnyTeam::width);
    const Point bound = bounds(cluster_, recipe_.max_amplification);
    team_.for_each(lanes, [&](int i) {
      place(sites_, v_, i,
            clamp(local(cluster_.shape, recipe_.sites[recipe_.site(first_slot + min(i, count - 1))]), bound));
      for (int k = terms_; k < padded_terms_; ++k) {
        v_[k][i] = 0;
      }
      for (int j = needs_kernel_ ? size_ : 0; j < padded_; ++j) {
        rows_[j][i] = 0;
      }
    });
    if (recipe_.leave_out) {
      single_out(lanes);
    } else if (needs_kernel_) {
      fill_kernel(sites_, lanes, rows_);
    }
    for_packs(team_, 0, lanes, [&](int i) { solve_rows(v_.lane(i), rows_.lane(i)); });
    if (recipe_.leave_out) {
      normalise_errors(lanes);
    } else {
      measure(lanes);
    }
    team_.barrier();
  }

  [[nodiscard]] RBFMAP_KERNEL double entry(int site, int centre) const { return rows_[centre][site]; }

  [[nodiscard]] RBFMAP_KERNEL Verdict verdict(int count) const
  {
    const auto worst = [&](const double *values) {
      return team_.largest(count,
                           [&](int i) { return std::fabs(values[i]) < infinity ? std::fabs(values[i]) : infinity; });
    };
    return {worst(measures_[0]), worst(measures_[1]), worst(measures_[2])};
  }

private:
  RBFMAP_KERNEL static Point point(Lanes points, int i) { return {points[0][i], points[1][i], points[2][i]}; }

  RBFMAP_KERNEL void place(Lanes points, Lanes monomials, int i, Point u) const
  {
    points[0][i] = u.x;
    points[1][i] = u.y;
    points[2][i] = u.z;
    write_monomials(u, cluster_.shape.rank, degree_, monomials[0] + i, monomials.stride);
  }

  /// Gram-Schmidt. Column k of the triangle keeps what was subtracted and, last, the factor that normalised the rest:
  /// 0 for a term that the centres cannot tell from the earlier ones. Returns the number of the others.
  RBFMAP_KERNEL int orthonormalise()
  {
    int independent = 0;
    const auto inner = [&](int a, int b) { return team_.sum(padded_, [&](int j) { return q_[a][j] * q_[b][j]; }); };
    for (int k = 0; k < terms_; ++k) {
      // The linear terms are along principal axes, so they are orthogonal but for round-off, and need one pass.
      const bool linear = k <= cluster_.shape.rank;
      const double before = linear ? 0 : inner(k, k);
      for (int step = 0; step < (linear ? k : 2 * k); ++step) {
        const int earlier = step < k ? step : step - k;
        const double part = inner(earlier, k);
        team_.barrier();
        team_.for_each(padded_, 1, [&](int j, int) { q_[k][j] -= part * q_[earlier][j]; });
        team_.single([&] { triangle_[k][earlier] = part + (step < k ? 0 : triangle_[k][earlier]); });
        team_.barrier();
      }
      const double after = inner(k, k);
      const double factor = after > 1e-12 * before ? 1 / std::sqrt(after) : 0;
      team_.barrier();
      team_.for_each(padded_, 1, [&](int j, int) { q_[k][j] *= factor; });
      team_.single([&] { triangle_[k][k] = factor; });
      team_.barrier();
      independent += factor > 0 ? 1 : 0;
    }
    return independent;
  }

  [[nodiscard]] RBFMAP_KERNEL LadderFunction ladder_function() const
  {
    const int rung = min<int>(cluster_.rung, roughest_rung);
    const double flat_support = min(max(2 * recipe_.mesh_extent / cluster_.shape.scale, 4.0), 100.0);
    return cluster_.family == Family::Flat ? LadderFunction::flat(flat_support, rung)
                                           : LadderFunction::modest(max(flat_support / 5, 3.5), rung);
  }

  /// Entry j of lane i becomes the function's value between point i and centre j.
  RBFMAP_KERNEL void fill_kernel(Lanes points, int count, Lanes result) const
  {
    const Lanes centres = centres_;
    const auto fill = [&](const auto &phi, double unit) {
      team_.for_each(count, size_, [=](int i, int j) {
        result[j][i] = phi(unit * squared_distance(point(points, i), point(centres, j)));
      });
    };
    if (cluster_.family == Family::Explicit) {
      const double scale = recipe_.relative_length ? 1 : cluster_.shape.scale;
      visit_any(recipe_.basis, [&](auto phi) { fill(phi, scale * scale); });
    } else {
      fill(ladder_function(), 1);
    }
  }

  RBFMAP_KERNEL void assemble(const Vertex *centres)
  {
    const Lanes c = solver_.columns();
    fill_kernel(centres_, padded_, c);
    const bool is_explicit = cluster_.family == Family::Explicit;
    const double nugget = is_explicit ? 0 : ladder_function().nugget();
    team_.for_each(padded_, [&](int i) {
      for (int j = i < size_ ? size_ : 0; j < padded_; ++j) {
        c[j][i] = i == j ? 1 : 0;
      }
      if (i < size_ && is_explicit) {

        c[i][i] += smoothing_at(recipe_.smoothing, recipe_.member_offsets, centres[i]);
      } else if (i < size_) {
        c[i][i] += nugget;
      }
    });
  }

  /// C becomes M = C - QZᵀ - ZQᵀ, as in DirectSolver.
  RBFMAP_KERNEL void project()
  {
    const Lanes c = solver_.columns();
    const Lanes z{sites_.data, padded_}; // the sites' memory is still free
    const Lanes small{z[padded_terms_], padded_terms_};
    team_.for_each(padded_, padded_terms_, [&](int i, int k) { cq_[k][i] = 0; });
    for_packs(team_, 0, padded_, [&](int i) {
      add_product<AnyTeam>(cq_.lane(i), padded_terms_, 1, as_matrix(q_).transposed(), c.lane(i), padded_);
    });
    team_.for_each(padded_, padded_terms_, [&](int i, int k) { z[k][i] = cq_[k][i]; });
    team_.barrier();
    const double largest = team_.largest(size_, [&](int i) { return std::fabs(c[0][i]); });
    const double sigma = largest > 0 ? largest : 1;
    for (int k = 0; k < padded_terms_; ++k) {
      for (int l = 0; l <= k; ++l) {
        const double entry = team_.sum(padded_, [&](int i) { return q_[k][i] * cq_[l][i]; }) + (k == l ? sigma : 0);
        team_.single([&] { small[k][l] = small[l][k] = entry; });
      }
    }
    team_.barrier();
    for_packs(team_, 0, padded_, [&](int i) {
      add_product<AnyTeam>(z.lane(i), padded_terms_, -0.5, as_matrix(small), q_.lane(i), terms_);
    });
    team_.barrier();
    for_packs(team_, 0, padded_, [&](int i) {
      add_product<AnyTeam>(c.lane(i), padded_, -1, as_matrix(z), q_.lane(i), terms_);
      add_product<AnyTeam>(c.lane(i), padded_, -1, as_matrix(q_), z.lane(i), terms_);
    });
  }

  RBFMAP_KERNEL void solve_rows(Lanes v, Lanes g) const
  {
    for (int k = 0; k < terms_; ++k) {
      auto value = AnyTeam::load(v[k]);
      for (int earlier = 0; earlier < k; ++earlier) {
        value -= triangle_[k][earlier] * AnyTeam::load(v[earlier]);
      }
      AnyTeam::store(v[k], triangle_[k][k] * value);
    }
    if (needs_kernel_) {
      if (recipe_.side_conditions) {
        add_product<AnyTeam>(g, padded_, -1, as_matrix(cq_), v, terms_);
      }
      solver_.solve(g);
    }
    add_product<AnyTeam>(v, padded_terms_, -1, as_matrix(q_).transposed(), g, padded_);
    add_product<AnyTeam>(g, padded_, 1, as_matrix(q_), v, terms_);
  }

  /// The centre that is nearest to a site, other than `excluded`.
  [[nodiscard]] RBFMAP_KERNEL int nearest_centre(int site, int excluded = -1) const
  {
    int nearest = 0;
    double least = infinity;
    for (int j = 0; j < size_; ++j) {
      const double r2 = squared_distance(point(sites_, site), point(centres_, j));
      if (r2 < least && j != excluded) {
        nearest = j;
        least = r2;
      }
    }
    return nearest;
  }

  /// With a unit vector for a and 0 for v, a site's row becomes its centre's row of the inverse matrix. That row over
  /// its diagonal entry gives the error of leaving the centre out; see mapping/global_leave_one_out.cpp.
  RBFMAP_KERNEL void single_out(int lanes) const
  {
    team_.for_each(lanes, [&](int i) {
      const int own = nearest_centre(i);
      for (int j = 0; j < size_; ++j) {
        rows_[j][i] = j == own ? 1 : 0;
      }
      for (int k = 0; k < terms_; ++k) {
        v_[k][i] = 0;
      }
    });
  }

  /// A centre that the polynomial needs is compared with its nearest neighbour instead. The guard sees the
  /// amplification of the other centres' weights.
  RBFMAP_KERNEL void normalise_errors(int lanes) const
  {
    team_.for_each(lanes, [&](int i) {
      const int own = nearest_centre(i);
      const int neighbor = nearest_centre(i, own);
      double leverage = 0;
      for (int k = 0; k < terms_; ++k) {
        leverage += q_[k][own] * q_[k][own];
      }
      const double factor = -1 / rows_[own][i];
      double sum = -1;
      for (int j = 0; j < size_; ++j) {
        rows_[j][i] = j == own ? -1 : leverage < 1 - 1e-8 ? factor * rows_[j][i] : j == neighbor ? 1 : 0;
        sum += std::fabs(rows_[j][i]);
      }
      measures_[0][i] = sum;
      measures_[1][i] = measures_[2][i] = 0;
    });
  }

  /// Takes each site's measures for the verdict. A site on a centre gets that centre's value without round-off.
  RBFMAP_KERNEL void measure(int lanes) const
  {
    const Lanes sites = sites_;
    const Lanes centres = centres_;
    const Lanes rows = rows_;
    double *amplification = measures_[0];
    double *doubt = measures_[1];
    double *gap = measures_[2];
    team_.for_each(lanes, 1, [=](int i, int) {
      amplification[i] = doubt[i] = 0;
      gap[i] = infinity;
    });
    team_.for_each(lanes, size_, [=](int i, int j) {
      const double r2 = squared_distance(point(sites, i), point(centres, j));
      amplification[i] += std::fabs(rows[j][i]);
      doubt[i] += rows[j][i] * r2 * r2;
      gap[i] = min(gap[i], r2);
    });
    constexpr double touching = 1e-28;
    team_.for_each(recipe_.smoothing > 0 ? 0 : lanes, [&](int i) {
      if (gap[i] < touching) {
        bool found = false;
        for (int j = 0; j < size_; ++j) {
          const bool here = !found && squared_distance(point(sites, i), point(centres, j)) < 2 * touching;
          rows[j][i] = here ? 1 : 0;
          found = found || here;
        }
        amplification[i] = 1;
        doubt[i] = 0;
      }
    });
  }

  AnyTeam &team_;
  const Recipe &recipe_;
  const Cluster &cluster_;
  int size_;
  int padded_;
  int degree_;
  int terms_;
  int padded_terms_;
  SmallSolver<AnyTeam> solver_;
  Lanes centres_;
  Lanes q_;
  Lanes cq_;
  Lanes triangle_;
  Lanes sites_;
  Lanes measures_;
  Lanes v_;
  Lanes rows_;
  bool needs_kernel_ = true;
};

} // namespace rbfmap::kernels
