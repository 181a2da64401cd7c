// The options two-sided and offsets.

#include "cells/loads.hpp"

namespace
{

Grid baffle(Type type, int n, int m)
{
  const Grid side = make_grid(type, n, m);
  return side.beside(side.reversed());
}

/// 20 on the first half of the values and 110 on the second, with a slope.
Values temperatures(const Grid &wall)
{
  Values values = wall.sample([](Position p) { return 5 * p[1]; });
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] += 2 * i < values.size() ? 20 : 110;
  }
  return values;
}

template <class Motion>
Values displacements(const Cloud &cloud, const Motion &motion)
{
  return cloud.moved(motion, cloud.dimensions).coordinates;
}

Position small_motion(Position p)
{
  return {0.003 * p[2] + 0.001 * p[1] + 0.5, -0.001 * p[0] - 0.002 * p[2], 0.002 * p[1] - 0.003 * p[0] + 0.2};
}

const Cloud skin = make_grid(Quad, 40, 20).cells().places().moved([](Position p) {
  return Position{0.5 + 0.48 * std::cos(2 * std::numbers::pi * p[0]), p[1],
                  0.06 * std::sin(2 * std::numbers::pi * p[0])};
});
const Cloud beam = make_grid(Line, 14).points.moved([](Position p) { return Position{0.3, p[0], 0}; });

} // namespace

BOOST_AUTO_TEST_SUITE(shells)

BOOST_AUTO_TEST_CASE(the_sides_of_a_wall_stay_apart)
{
  const auto tilted = [](Position p) { return Position{0.7 * p[0] - 0.1 * p[1], p[1], 0.7 * p[0] + 0.5 * p[1]}; };
  const Grid a = baffle(Quad, 30, 9);
  const Grid b = baffle(Triangle, 17, 7);
  for (const auto &[source, target] :
       {std::pair(a, b),
        {a.cells(), b},
        {a.moved(tilted), b.moved(tilted).cells()},
        {a.moved(to_pipe(0.3, 5)), b.moved(to_pipe(0.3, 5))},
        {baffle(Quad, 4, 9).moved(to_pipe(0.3, 6.2)), baffle(Quad, 4, 5).moved(to_pipe(0.3, 6.2))}}) {
    for (const std::string method : {"rbf", "rbf-local"}) {
      Mapping mapping(source, target, options("two-sided: true, method: " + method));
      BOOST_TEST(max_difference(mapping.map(temperatures(source)), temperatures(target)) < 1e-9);
      BOOST_TEST(mapping.report().warnings.empty());
      BOOST_TEST(asymmetry(mapping, source.places().size(), 2) < 1e-11);
      BOOST_TEST(max_difference(by_matrices(mapping, temperatures(source)), temperatures(target)) < 1e-9);
    }
  }
  const Values loads = Mapping(a, b, options("two-sided: true, constraint: conservative")).map(temperatures(a));
  BOOST_TEST(std::abs(totals({loads.begin(), loads.begin() + 144})[0] - 310 * 22.5) < 1e-9);
  const Values flux = Mapping(a, b, options("two-sided: true, " + keeps_integral)).map(temperatures(a));
  BOOST_TEST(max_difference(flux, temperatures(b)) < 1e-9);
}

BOOST_AUTO_TEST_CASE(a_thin_solid_takes_each_face_from_its_own_side_whichever_way_the_wall_faces)
{
  const auto thin = scaled({1, 1, 0.002});
  const Grid solid = make_grid(Hexa, 6, 5, 1).moved(thin);
  const Grid side = make_grid(Quad, 11, 9);
  const Grid wall = side.reversed().beside(side.moved(shifted({0, 0, 0.002})));
  const auto field = [](Position p) { return p[0] + (p[2] > 0.001 ? 110 : 20); };
  for (const Grid &source : {wall, wall.reversed()}) {
    BOOST_TEST(max_difference(Mapping(source, solid, options("two-sided: true")).map(source.sample(field)),
                              solid.sample(field)) < 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(averaging_two_sides_draws_a_warning)
{
  const Grid wall = baffle(Quad, 9, 9);
  Mapping mapping(wall.points, make_grid(Quad, 4, 4).points);
  (void)mapping.map(wall.sample(franke));
  BOOST_TEST(mapping.report().warnings.empty());
  (void)mapping.map(temperatures(wall));
  BOOST_TEST(warns(mapping, "two-sided"));

  const Options sided = options("two-sided: true");
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"two-sided needs cells", "target mesh"},
                   [&] { Mapping(wall, wall.points, sided); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"no side of the source mesh faces"},
                   [&] { Mapping(make_grid(Quad, 3, 3), wall, sided); }));
}

BOOST_AUTO_TEST_CASE(a_shell_carries_its_skin)
{
  const Cloud shell = make_grid(Quad, 12, 12).points;
  Mapping mapping(shell, skin, options("offsets: rigid"));
  BOOST_TEST(max_difference(mapping.map(displacements(shell, small_motion), 3), displacements(skin, small_motion)) <
             1e-12);
  BOOST_TEST(mapping.report().warnings.empty());
  BOOST_TEST(asymmetry(mapping, shell.size(), 3) < 1e-11);

  const double angle = 5 * std::numbers::pi / 180;
  const auto pitch = [&](Position p) {
    return Position{(std::cos(angle) - 1) * (p[0] - 0.25) + std::sin(angle) * p[2], 0,
                    (std::cos(angle) - 1) * p[2] - std::sin(angle) * (p[0] - 0.25)};
  };
  BOOST_TEST(max_difference(mapping.map(displacements(shell, pitch), 3), displacements(skin, pitch)) <
             0.01 * 0.73 * angle);

  // A plate's normals stay normal to it as it bends.
  const auto bending = [](Position p) { return Position{0, -0.02 * p[1] * p[2], 0.01 * p[1] * p[1]}; };
  BOOST_TEST(max_difference(mapping.map(displacements(shell, bending), 3), displacements(skin, bending)) < 1e-6);
  BOOST_TEST(
      fails(ErrorCode::InvalidInput, {"offsets: rigid", "3 component"}, [&] { (void)mapping.map(shell.sample(one)); }));

  const Values forces = noise(3 * skin.size());
  const Values loads = Mapping(skin, shell, options("offsets: rigid, constraint: conservative")).map(forces, 3);
  BOOST_TEST(max_difference(totals(loads, 3), totals(forces, 3)) < 1e-11);
  BOOST_TEST(max_difference(moment_of(shell, loads), moment_of(skin, forces)) < 1e-11);
}

BOOST_AUTO_TEST_CASE(a_beam_carries_its_skin_by_its_rotations)
{
  Values motion;
  for (std::size_t i = 0; i < beam.size(); ++i) {
    const Position u = small_motion(beam[i]);
    motion.insert(motion.end(), {u[0], u[1], u[2], 0.002, 0.003, -0.001});
  }
  Mapping mapping(beam, skin, options("offsets: rigid-with-rotations"));
  BOOST_TEST(max_difference(mapping.map(motion, 6), displacements(skin, small_motion)) < 1e-12);
  BOOST_TEST(mapping.report().warnings.empty());
  BOOST_TEST(asymmetry(mapping, beam.size(), 6) < 1e-11);
  BOOST_TEST(warns(Mapping(beam, skin, options("offsets: rigid")), "rigid-with-rotations"));

  const Values forces = noise(3 * skin.size());
  const Values loads =
      Mapping(skin, beam, options("offsets: rigid-with-rotations, constraint: conservative")).map(forces, 3);
  BOOST_TEST(max_difference(moment_of(beam, loads, 6), moment_of(skin, forces)) < 1e-11);
}

BOOST_AUTO_TEST_CASE(levers_and_moments_are_in_the_unit_of_the_model)
{
  const Cloud in_millimetres = beam.moved([](Position p) { return Position{1000 * p[0], 1000 * p[1], 1000 * p[2]}; });
  const auto times_1000 = [](Values values) {
    std::ranges::transform(values, values.begin(), [](double value) { return 1000 * value; });
    return values;
  };
  Values motion;
  for (std::size_t i = 0; i < beam.size(); ++i) {
    const Position u = small_motion(beam[i]);
    motion.insert(motion.end(), {1000 * u[0], 1000 * u[1], 1000 * u[2], 0.002, 0.003, -0.001});
  }
  Mapping to_skin(in_millimetres, skin, options("offsets: rigid-with-rotations, source-scale: 0.001"));
  BOOST_TEST(max_difference(to_skin.map(motion, 6), times_1000(displacements(skin, small_motion))) < 1e-9);

  const Values forces = noise(3 * skin.size());
  const Values wanted = times_1000(moment_of(skin, forces));
  const std::string loads = "constraint: conservative, target-scale: 0.001, max-distance: 100, offsets: ";
  Mapping with_moments(skin, in_millimetres, options(loads + "rigid-with-rotations"));
  BOOST_TEST(max_difference(moment_of(in_millimetres, with_moments.map(forces, 3), 6), wanted) < 1e-8);
  Mapping with_forces(skin, in_millimetres, options(loads + "rigid"));
  const Values result = with_forces.map(forces, 3);
  BOOST_TEST(max_difference(with_forces.report().source_moment.value(), wanted) < 1e-8);
  BOOST_TEST(max_difference(with_forces.report().target_moment.value(), moment_of(in_millimetres, result)) < 1e-8);
}

BOOST_AUTO_TEST_CASE(levers_work_in_2d)
{
  const Cloud line = make_grid(Line, 9).points.moved(same, 2);
  const Cloud profile = skin.moved([](Position p) { return Position{p[0], p[2], 0}; }, 2);
  Mapping rigid(line, profile, options("offsets: rigid"));
  BOOST_TEST(max_difference(rigid.map(displacements(line, small_motion), 2), displacements(profile, small_motion)) <
             1e-12);
  BOOST_TEST(rigid.report().warnings.empty());
  const Values motion = line.moved([](Position p) {
                              return Position{small_motion(p)[0], small_motion(p)[1], -0.001};
                            })
                            .coordinates;
  BOOST_TEST(max_difference(Mapping(line, profile, options("offsets: rigid-with-rotations")).map(motion, 3),
                            displacements(profile, small_motion)) < 1e-12);
}

BOOST_AUTO_TEST_SUITE_END()
