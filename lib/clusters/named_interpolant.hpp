#pragma once

// One cluster's interpolant with a named function, in a team's scratch memory. The algebra is that of
// methods/global/system.hpp: with a the kernel between a site and the centres, and v the polynomials there, the site's
// row is g + Q (v - Qᵀg), where g = C⁻¹a without side conditions and g = M⁻¹(a - CQv) with them. That last step makes
// the row exact for the polynomials, however badly conditioned the solve was.

#include "algebra/gram_schmidt.hpp"
#include "algebra/small_solver.hpp"
#include "basis/monomials.hpp"
#include "clusters/block_rows.hpp"
#include "clusters/local_functions.hpp"

namespace rbfmap::kernels
{

template <class AnyTeam>
class NamedInterpolant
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
  RBFMAP_KERNEL NamedInterpolant(AnyTeam &team, const NamedFunction &function, int count, int room)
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
    needs_kernel = orthonormalise(team_, q, terms, padded, triangle_) < size;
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

  /// Turns a and v into rows.
  RBFMAP_KERNEL void find_rows(Lanes v, Lanes g) const
  {
    if (needs_kernel && function_.side_conditions) {
      Pack::add_product(g, padded, -1, as_matrix(cq_), v, padded_terms);
    }
    if (needs_kernel) {
      solver.forward(g);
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
    const double sigma = largest > 0 ? largest : 1;
    team_.for_each(padded_terms * padded_terms, [&](int entry) {
      const int k = max(entry / padded_terms, entry % padded_terms);
      const int l = min(entry / padded_terms, entry % padded_terms);
      double sum = k == l ? sigma : 0;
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
  const NamedFunction &function_;
  Lanes cq_;
  Lanes triangle_;
  Lanes small_; ///< QᵀCQ + σ
};

} // namespace rbfmap::kernels
