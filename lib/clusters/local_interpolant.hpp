#pragma once

// One cluster's interpolant, in a team's scratch memory. The algebra is that of methods/global/system.hpp: with a the
// kernel between a site and the centres, and v the polynomials there, the site's row is g + Q (v - Qᵀg), where
// g = C⁻¹a without side conditions and g = M⁻¹(a - CQv) with them. That last step makes the row exact for the
// polynomials, however badly conditioned the solve was.

#include "algebra/small_solver.hpp"
#include "basis/monomials.hpp"
#include "clusters/cluster_kernels.hpp"

namespace rbfmap::kernels
{

RBFMAP_INLINE Point point_in(Lanes points, int lane)
{
  return {points[0][lane], points[1][lane], points[2][lane]};
}

RBFMAP_INLINE void put_point(Lanes points, int lane, Point point)
{
  points[0][lane] = point.x;
  points[1][lane] = point.y;
  points[2][lane] = point.z;
}

/// `Function` gives the coordinates, the kernel and the polynomial; see local_functions.hpp.
template <class AnyTeam, class Function>
class LocalInterpolant
{
  using Pack = Packs<AnyTeam>;

public:
  /// For so many centres and polynomial terms at most. `work` is what `set_up` needs for a while.
  static ScratchSize add_scratch(ScratchSize scratch, int centres, int terms, int &work)
  {
    const int padded = round_up(centres, widest_pack);
    terms = round_up(terms, 4);
    work = terms * stride_for(padded);
    return SmallSolver<Team>::add_scratch(scratch, padded)
        .add<double>((3 + 2 * terms) * stride_for(padded))
        .add<double>(2 * terms * terms);
  }

  /// The system is padded to `room` centres, a multiple of the widest pack.
  RBFMAP_KERNEL LocalInterpolant(AnyTeam &team, const Function &function, int count, int room)
      : size(count), padded(room), terms(monomial_count(function.rank, function.degree)),
        padded_terms(function.degree == 1 ? 4 : round_up(terms, 4)),
        solver(team, padded, padded), centres{team.template scratch<double>((3 + 2 * padded_terms) *
                                                                            stride_for(padded)),
                                              stride_for(padded)},
        q(centres.from(3)), team_(team), function_(function),
        cq_(q.from(padded_terms)), triangle_{team.template scratch<double>(2 * padded_terms * padded_terms),
                                             padded_terms},
        small_(triangle_.from(padded_terms))
  {
  }

  /// Whether the system could be factorised. It ends with a barrier.
  RBFMAP_KERNEL bool set_up(Points points, const Vertex *list, double *work)
  {
    team_.for_each(padded, [&](int j) {
      const Point u = function_.at_centre(points[list[min(j, size - 1)]]);
      put_point(centres, j, u);
      write_monomials(u, function_.rank, function_.degree, q[0] + j, q.stride);
      for (int k = j < size ? terms : 0; k < padded_terms; ++k) {
        q[k][j] = 0;
      }
    });
    team_.barrier();
    // With as many independent terms as centres, the polynomial interpolates by itself.
    needs_kernel = orthonormalise() < size;
    if (!needs_kernel) {
      return true;
    }
    const Lanes c = solver.columns();
    Pack::for_each(0, padded, [&](int i) {
      fill_kernel(centres.lane(i), c.lane(i));
      Pack::spread(Pack::width, [&](int lane) {
        const int row = i + lane;
        for (int j = 0; row >= size && j < size; ++j) {
          c[j][row] = 0;
        }
        c[row][row] += row < size ? function_.diagonal(list[row]) : 1;
      });
    });
    if (function_.side_conditions) {
      project(work);
    }
    return solver.factorise(function_.definite);
  }

  /// Entry j of each lane becomes the function's value between the lane's point and centre j.
  RBFMAP_KERNEL void fill_kernel(Lanes points, Lanes result) const
  {
    const Lanes all = centres;
    function_.with_kernel([&](const auto &phi) {
      Pack::entries(padded, [=, count = size](int i, int j) {
        const double value = phi(squared_distance(point_in(points, i), point_in(all, j)));
        result[j][i] = j < count ? value : 0;
      });
    });
  }

  /// Gives each lane the orthonormal polynomials at its point.
  RBFMAP_KERNEL void fill_polynomials(Lanes points, Lanes v) const
  {
    Pack::entries(padded_terms, [&](int i, int k) { v[k][i] = k == 0 ? 1 : 0; });
    Pack::together([&](int i) {
      list_monomials(function_.rank, function_.degree, [&](int term, int earlier, int axis) {
        AnyTeam::store(v[term] + i, AnyTeam::load(points[axis] + i) * AnyTeam::load(v[earlier] + i));
      });
      for (int k = 0; k < terms; ++k) {
        auto value = AnyTeam::load(v[k] + i);
        for (int earlier = 0; earlier < k; ++earlier) {
          value -= triangle_[k][earlier] * AnyTeam::load(v[earlier] + i);
        }
        AnyTeam::store(v[k] + i, triangle_[k][k] * value);
      }
    });
  }

  /// The first half of turning a and v into rows, which ends after the lower factor.
  RBFMAP_KERNEL void start_rows(Lanes v, Lanes g) const
  {
    if (needs_kernel && function_.side_conditions) {
      Pack::add_product(g, padded, -1, as_matrix(cq_), v, padded_terms);
    }
    if (needs_kernel) {
      solver.forward(g);
    }
  }

  /// The same with side conditions. It also finds the variance of each site's error, were the field a random one with
  /// the kernel as its covariance. `spare` has room for the polynomial's terms.
  RBFMAP_KERNEL void start_rows(Lanes v, Lanes g, Lanes spare, double *variances) const
  {
    Pack::add_product(g, padded, -1, as_matrix(cq_), v, padded_terms);
    Pack::entries(padded_terms, [&](int lane, int k) { spare[k][lane] = 0; });
    Pack::add_product(spare, padded_terms, 1, as_matrix(q).transposed(), g, padded);
    solver.forward(g);
    Pack::together([&](int lane) {
      typename AnyTeam::Pack sum{};
      for (int k = 0; k < terms; ++k) {
        const auto part = AnyTeam::load(spare[k] + lane);
        auto image = 2 * part - sigma_ * AnyTeam::load(v[k] + lane);
        for (int l = 0; l < terms; ++l) {
          image += small_[k][l] * AnyTeam::load(v[l] + lane);
        }
        sum += (1 / sigma_) * part * part - image * AnyTeam::load(v[k] + lane);
      }
      for (int j = 0; j < padded; ++j) {
        sum -= AnyTeam::load(g[j] + lane) * AnyTeam::load(g[j] + lane);
      }
      AnyTeam::store(variances + lane, sum);
    });
  }

  RBFMAP_KERNEL void finish_rows(Lanes v, Lanes g) const
  {
    if (needs_kernel) {
      solver.backward(g);
    } else {
      Pack::entries(padded, [&](int i, int j) { g[j][i] = 0; });
    }
    Pack::add_product(v, padded_terms, -1, as_matrix(q).transposed(), g, padded);
    Pack::add_product(g, padded, 1, as_matrix(q), v, padded_terms);
  }

  /// How much of a centre's unit vector is a polynomial. At 1, the polynomial cannot do without it.
  [[nodiscard]] RBFMAP_KERNEL double leverage(int centre) const
  {
    double sum = 0;
    for (int k = 0; k < terms; ++k) {
      sum += q[k][centre] * q[k][centre];
    }
    return sum;
  }

  const int size;
  const int padded;
  const int terms;
  const int padded_terms;
  SmallSolver<AnyTeam> solver;
  const Lanes centres;
  const Lanes q;
  bool needs_kernel = true;

private:
  /// Gram-Schmidt. Column k of the triangle keeps what was subtracted and, last, the factor that normalised the rest:
  /// 0 for a term that the centres cannot tell from the earlier ones. Returns the number of the others.
  RBFMAP_KERNEL int orthonormalise()
  {
    int independent = 0;
    const auto inner = [&](int a, int b) { return team_.sum(padded, [&](int j) { return q[a][j] * q[b][j]; }); };
    for (int k = 0; k < terms; ++k) {
      const double before = inner(k, k);
      double after = before;
      // A second pass removes the round-off of a first that took most of the term away.
      for (int pass = 0; pass < 2 && k > 0 && (pass == 0 || after < 0.1 * before); ++pass) {
        for (int earlier = 0; earlier < k; ++earlier) {
          const double part = inner(earlier, k);
          team_.barrier();
          team_.for_each(padded, 1, [&](int j, int) { q[k][j] -= part * q[earlier][j]; });
          team_.single([&] { triangle_[k][earlier] = part + (pass == 0 ? 0 : triangle_[k][earlier]); });
          team_.barrier();
        }
        after = inner(k, k);
      }
      const double factor = after > 1e-12 * before ? 1 / std::sqrt(after) : 0;
      team_.barrier();
      team_.for_each(padded, 1, [&](int j, int) { q[k][j] *= factor; });
      team_.single([&] { triangle_[k][k] = factor; });
      team_.barrier();
      independent += factor > 0 ? 1 : 0;
    }
    return independent;
  }

  /// C becomes M = C - QZᵀ - ZQᵀ, as in DirectSolver.
  RBFMAP_KERNEL void project(double *work)
  {
    const Lanes c = solver.columns();
    const Lanes z{work, q.stride};
    Pack::for_each(0, padded, [&](int i) {
      Pack::entries(padded_terms, [&](int lane, int k) { cq_[k][i + lane] = 0; });
      Pack::add_product(cq_.lane(i), padded_terms, 1, as_matrix(q).transposed(), c.lane(i), padded);
      Pack::entries(padded_terms, [&](int lane, int k) { z[k][i + lane] = cq_[k][i + lane]; });
    });
    team_.barrier();
    const double largest = team_.largest(size, [&](int i) { return std::fabs(c[0][i]); });
    sigma_ = largest > 0 ? largest : 1;
    team_.for_each(padded_terms * padded_terms, [&](int entry) {
      const int k = max(entry / padded_terms, entry % padded_terms);
      const int l = min(entry / padded_terms, entry % padded_terms);
      double sum = k == l ? sigma_ : 0;
      RBFMAP_SIMD(reduction(+ : sum))
      for (int i = 0; i < padded; ++i) {
        sum += q[k][i] * cq_[l][i];
      }
      small_.data[entry] = sum;
    });
    team_.barrier();
    Pack::for_each(0, padded, [&](int i) {
      Pack::add_product(z.lane(i), padded_terms, -0.5, as_matrix(small_), q.lane(i), padded_terms);
    });
    team_.barrier();
    Pack::for_each(0, padded, [&](int i) {
      Pack::add_product(c.lane(i), padded, -1, as_matrix(z), q.lane(i), padded_terms);
      Pack::add_product(c.lane(i), padded, -1, as_matrix(q), z.lane(i), padded_terms);
    });
  }

  AnyTeam &team_;
  const Function &function_;
  Lanes cq_;
  Lanes triangle_;
  Lanes small_;      ///< QᵀCQ + σ
  double sigma_ = 1; ///< what M does to a polynomial
};

} // namespace rbfmap::kernels
