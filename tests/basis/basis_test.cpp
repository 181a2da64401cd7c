#include "basis/basis.hpp"
#include "basis/monomials.hpp"
#include "support/checks.hpp"

#include <set>

using namespace rbfmap;

BOOST_AUTO_TEST_SUITE(basis)

BOOST_AUTO_TEST_CASE(log_and_exp_agree_with_the_standard_library)
{
  double worst_log = 0;
  double worst_exp = 0;
  for (const double u : noise(200000)) {
    for (const double x : {std::exp(600 * u), 1 + u / 2, 1 + 1e-9 * u}) {
      worst_log = std::max(worst_log, std::abs(finite_log(x) / std::log(x) - 1));
    }
    for (const double x : {700 * u, u}) {
      worst_exp = std::max(worst_exp, std::abs(bounded_exp(x) / std::exp(x) - 1));
    }
  }
  BOOST_TEST(worst_log <= 0x1p-51);
  BOOST_TEST(worst_exp <= 0x1p-51);
  BOOST_TEST(finite_log(1) == 0);
  BOOST_TEST(std::isfinite(finite_log(0)));
}

BOOST_AUTO_TEST_CASE(each_function_follows_its_formula)
{
  using F = BasisFunction;
  const double length = 0.8;
  for (const double r : {0.0, 0.1, 0.5, 0.79, 0.81, 3.0}) {
    const double p = r / length;
    const double q = std::max(1 - p, 0.0);
    const double log_p = r > 0 ? std::log(p) : 0;
    const auto power = [&](int n) { return std::pow(p, n); };
    const std::pair<F, double> expected[] = {
        {F::CompactPolynomialC0, q * q},
        {F::CompactPolynomialC2, std::pow(q, 4) * (4 * p + 1)},
        {F::CompactPolynomialC4, std::pow(q, 6) * (35 * p * p + 18 * p + 3)},
        {F::CompactPolynomialC6, std::pow(q, 8) * (32 * power(3) + 25 * p * p + 8 * p + 1)},
        {F::CompactPolynomialC8, std::pow(q, 10) * (1287 * power(4) + 1350 * power(3) + 630 * p * p + 150 * p + 15)},
        {F::CompactTpsC2,
         p < 1 ? 1 - 30 * p * p - 10 * power(3) + 45 * power(4) - 6 * power(5) - 60 * power(3) * log_p : 0},
        {F::Gaussian, p < 1 ? std::pow(1e-9, p * p) : 0},
        {F::InverseMultiquadrics, 1 / std::hypot(length, r)},
        {F::Multiquadrics, -std::hypot(length, r)},
        {F::ThinPlateSplines, r > 0 ? r * r * std::log(r) : 0},
        {F::VolumeSplines, -r},
        {F::Cubic, std::pow(r, 3)},
        {F::Quintic, -std::pow(r, 5)},
    };
    for (const auto &[function, value] : expected) {
      double actual = NAN;
      visit({function, length}, [&](auto phi) { actual = phi(r * r); });
      BOOST_TEST(std::abs(actual - value) <= (value == 0 ? 0 : 1e-13 * (1 + std::abs(value))),
                 to_string(function) << " at " << r << " is " << actual);
    }
  }
}

BOOST_AUTO_TEST_CASE(every_monomial_is_written_once)
{
  // At primes, distinct monomials have distinct values.
  for (int rank = 0; rank <= 3; ++rank) {
    for (int degree = 0; degree <= highest_degree; ++degree) {
      std::multiset<double> expected;
      for (int a = 0; a <= (rank > 0 ? degree : 0); ++a) {
        for (int b = 0; b <= (rank > 1 ? degree - a : 0); ++b) {
          for (int c = 0; c <= (rank > 2 ? degree - a - b : 0); ++c) {
            expected.insert(std::pow(2, a) * std::pow(3, b) * std::pow(5, c));
          }
        }
      }
      Values values(monomial_count(rank, degree));
      write_monomials({2, 3, 5}, rank, degree, values.data(), 1);
      BOOST_TEST(std::multiset<double>(values.begin(), values.end()) == expected);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
