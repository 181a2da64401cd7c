"""Loads on structures as they are modelled. The right answers are the source's own totals."""

import numpy as np
from harness import Case, main
from structures import (
    FACES,
    HEXAHEDRON,
    LINE,
    POLYHEDRON,
    QUAD,
    Grid,
    any_turn,
    block,
    rotation,
    steps,
    wing_box,
    wing_skin,
)

import rbfmap


def lift(wall):
    centres = wall.centres()
    return np.where(wall.areas()[:, 2] > 0, -900.0, 300.0) * np.sqrt(1 - (centres[:, 1] / 8.1) ** 2)


def tube(radii, around, along=4):
    """A pipe of hexahedra; or, with one radius, a wall that faces outwards."""
    angles, length = steps(around, 0, 2 * np.pi), steps(along)
    if len(radii) == 1:
        return block(angles, length).moved(lambda a, z, _: (radii[0] * np.cos(a), radii[0] * np.sin(a), z)).welded()
    return block(radii, angles, length).moved(lambda r, a, z: (r * np.cos(a), r * np.sin(a), z)).welded()


def ring(around, across):
    grid = block(steps(across, 0.6, 1), steps(around, 0, 2 * np.pi))
    return grid.moved(lambda r, a, _: (r * np.cos(a), r * np.sin(a), 0)).welded()


class Loads(Case):
    def press(self, wall, structure, pressure=1.0, **options):
        """Returns the forces, and keeps the report."""
        source = wall.mesh(on_cells=True) if isinstance(wall, Grid) else wall
        count = len(wall.cells) if isinstance(wall, Grid) else len(wall)
        mapping = rbfmap.Mapping(source, structure.mesh(), constraint="pressure-loads", **options)
        forces = mapping.map(pressure * np.ones(count))
        self.report = mapping.report
        return forces

    def assert_warns_of(self, *words):
        self.assertEqual(len(self.report["warnings"]), len(words), self.report["warnings"])
        for word, warning in zip(words, self.report["warnings"], strict=True):
            self.assertIn(word, warning)


class Sides(Loads):
    def test_a_structure_within_the_wall_tells_the_side_whatever_the_normals(self):
        wall, box = wing_skin(), wing_box()[0]
        wanted = -lift(wall) @ wall.areas()
        for source, target in (wall, box), (wall.mirrored(), box.mirrored()), (wall.mirrored(0.4), box.mirrored(0.5)):
            forces = self.press(source, target, lift(wall), offsets="rigid")
            self.assert_close(forces.sum(axis=0), wanted, 1e-8)
            self.assertIn("within the wall", self.report["fluid_side"])
            self.assert_warns_of()

    def test_bare_points_find_that_side_too(self):
        wall, box = wing_skin(), wing_box()[0]
        totals = [self.press(wall.centres(), each, lift(wall)).sum(axis=0) for each in (box, box.mirrored())]
        self.assert_close(totals[0], totals[1], 1e-8)
        self.assertGreater(totals[0][2], 0.3 * (-lift(wall) @ wall.areas())[2])

    def test_the_key_overrules_a_guess_and_is_named_where_nothing_tells(self):
        wall, shell = tube([1], 60), tube([1], 25)

        def outwards(source, target, **options):
            return round((self.press(source, target, **options) * target.points)[:, :2].sum() / (2 * np.pi))

        self.assertEqual(outwards(wall, shell), -1)
        self.assert_warns_of()
        self.assertEqual(outwards(wall, shell.mirrored()), 1)
        self.assert_warns_of("fluid-side")
        for side, sign in {"outside": -1, "inside": 1, "front": 1, "back": -1}.items():
            self.assertEqual(outwards(wall.mirrored(), shell.mirrored(0.5), fluid_side=side), sign)
            self.assert_warns_of()
        plate = block(steps(9), steps(8))
        self.press(block(steps(5), steps(5)), plate.mirrored(0.5))
        self.assert_warns_of("Nothing tells")
        self.assert_close(self.press(block(steps(5), steps(5)), plate.mirrored(0.1)).sum(axis=0), [0, 0, -1])
        self.assert_warns_of()
        self.assert_invalid("encloses nothing.*front or back", self.press, plate, plate, fluid_side="outside")

    def test_a_wall_on_one_cover_of_a_box_that_faces_inwards_draws_a_warning(self):
        box = block(steps(4), steps(6), steps(2, 0, 0.3)).skin()
        roof = block(steps(9, -0.2, 1.2), steps(9, -0.2, 1.2)).moved(lambda x, y, _: (x, y, 0.3))
        self.press(roof, box, offsets="rigid")
        self.assert_warns_of()
        self.press(roof, box.mirrored(), offsets="rigid")
        self.assert_warns_of("fluid-side")

    def test_a_volume_is_the_fluid_and_its_patches_count_once(self):
        water, tank = block(steps(3), steps(2), steps(4, 0, 2)), block(steps(2), steps(3), steps(3, 0, 2)).skin()
        patches = water.skin().mirrored(0.3)
        both = rbfmap.Mesh(
            np.vstack([water.points, patches.points]),
            np.concatenate([water.cells.ravel(), patches.cells.ravel() + len(water.points)]),
            cell_offsets=np.cumsum([0] + [8] * len(water.cells) + [4] * len(patches.cells)),
            cell_types=np.array([HEXAHEDRON] * len(water.cells) + [QUAD] * len(patches.cells)),
            on_cells=True,
        )
        depths = 2 - np.concatenate([water.centres(), patches.centres()])[:, 2]
        for shell in tank, tank.mirrored():
            mapping = rbfmap.Mapping(both, shell.mesh(), constraint="pressure-loads")
            self.assert_close(mapping.map(depths).sum(axis=0), [0, 0, -2])  # the water's weight
            self.assertEqual(mapping.report["warnings"], [])

    def test_the_wetted_face_of_a_thin_pipe_is_found_however_coarse_either_mesh_is(self):
        for fine, coarse in (150, 12), (12, 150), (14, 17):
            pipe = tube([1, 1.004], coarse)
            for radius, sign in (1, 1), (1.004, -1):
                with self.subTest(wall=fine, pipe=coarse, radius=radius):
                    forces = self.press(tube([radius], fine, 7), pipe)
                    self.assertAlmostEqual((forces * pipe.points)[:, :2].sum() / (2 * np.pi), sign, delta=0.06)
                    self.assertEqual(abs(forces[abs(np.hypot(*pipe.points.T[:2]) - radius) > 1e-3]).max(), 0)

    def test_each_large_sheet_faces_as_most_of_its_area_does(self):
        def plate(shift, count, excess):
            grid = block(steps(count, shift, shift + 1), steps(count))
            is_up = np.arange(count**2)[:, None] < count**2 // 2 + excess
            return Grid(grid.points, np.where(is_up, grid.cells, grid.cells[:, ::-1]))

        wall = plate(0, 150, 1) + plate(2, 4, -1) + plate(4, 160, -1)
        shell = plate(0, 6, 18) + plate(2, 6, 18) + plate(4, 6, 18)
        forces = self.press(wall, shell, fluid_side="front")
        self.assert_close(forces[:, 2].reshape(3, -1).sum(axis=1), [-1, 1, 1])

    def test_a_duct_does_not_turn_the_sides_of_a_vane(self):
        side = block(steps(11), steps(9))
        duct = tube([3], 20).moved(lambda x, y, z: (8 * z - 4, y, x))
        wall = side.mirrored().moved(lambda x, y, _: (x, y, -0.01)) + side.moved(lambda x, y, _: (x, y, 0.01)) + duct
        vane = block(steps(5), steps(4), [-0.01, 0.01])
        for source in wall, wall.mirrored():
            for target in vane, vane.skin():
                for constraint in "consistent", "integral-preserving":
                    mapping = rbfmap.Mapping(source.mesh(), target.mesh(), two_sided=True, constraint=constraint)
                    inner = (abs(target.points[:, :2] - 0.5) < 0.5).all(axis=1)
                    self.assert_close(mapping.map(source.points[:, 2])[inner], target.points[inner, 2])


class Pairing(Loads):
    def test_a_casing_beyond_an_unwetted_face_is_left_out(self):
        blade = block(steps(8), steps(4), [-0.2, 0])
        casing = block(steps(60, -3, 3), steps(60, -3, 3)).moved(lambda y, z, _: (1.5, y, z))
        wall = block(steps(20), steps(20)) + casing
        mapping = rbfmap.Mapping(wall.mesh(on_cells=True), blade.mesh(), constraint="nodal-loads")
        self.assertAlmostEqual(mapping.map(np.ones(len(wall.cells))).sum(), 1)
        self.assertNotIn("max-distance", mapping.report["warnings"][0])
        self.assertIn("another wall", mapping.report["warnings"][0])

    def test_a_gap_may_widen_along_a_wall(self):
        wall = block(steps(90), steps(30)).moved(lambda x, y, _: (x, y, 0.1 * x**2))
        self.press(wall, block(steps(70, -0.1, 1.1), steps(20)))
        self.assertEqual(self.report["source_coverage"], 1)

    def test_two_facetings_of_a_rim_keep_a_constant_and_every_integral(self):
        def solid(grid):
            layers = grid + grid.moved(lambda x, y, _: (x, y, 0.1))
            return Grid(layers.points, np.hstack([grid.cells, grid.cells + len(grid.points)]), HEXAHEDRON)

        for form in (lambda grid: grid), Grid.triangles, solid:
            for source, target in (
                (ring(40, 4), ring(130, 60)),
                (ring(130, 50), ring(40, 4)),
                (ring(40, 50), ring(90, 60)),
            ):
                for on_cells in False, True:
                    mapping = rbfmap.Mapping(
                        form(source).mesh(), form(target).mesh(on_cells), constraint="integral-preserving"
                    )
                    count = len(form(source).points)
                    self.assertLess(abs(mapping.map(np.ones(count)) - 1).max(), 0.01)
                    mapping.map(np.random.default_rng(1).random(count))
                    self.assert_close(mapping.report["target_total"], mapping.report["source_total"], 1e-12)
                    self.assertEqual(mapping.report["warnings"], [])

    def test_memory_follows_the_true_overlaps_of_thin_strips_and_fans(self):
        def strips(count):
            return block(steps(count), steps(1)).turned(any_turn(3))

        def fan(count):
            angles = steps(count, 0, 2 * np.pi)[1:]
            points = np.vstack([[0, 0, 0], np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])])
            return Grid(
                points, np.column_stack([[0] * count, 1 + np.arange(count), 1 + np.roll(np.arange(count), -1)]), 5
            )

        for make in strips, fan:
            source, target = make(6000), make(5003)
            mapping = rbfmap.Mapping(source.mesh(True), target.mesh(True), constraint="integral-preserving")
            self.assert_close(mapping.map(np.ones(6000)), np.ones(5003), 1e-5)
            self.assertLess(mapping.report["peak_memory_bytes"], 2e7)


class Cells(Loads):
    def test_cells_of_either_hand_give_the_same_loads(self):
        wall, solid = block(steps(7), steps(6), steps(5)), block(steps(3), steps(4), steps(2))
        for constraint in "pressure-loads", "nodal-loads":
            results = [
                rbfmap.Mapping(wall.mirrored(share).mesh(), solid.mirrored(share).mesh(), constraint=constraint).map(
                    wall.points @ [1, 2, 3]
                )
                for share in (0, 0.5, 1)
            ]
            self.assert_close(results[1], results[0], 1e-12)
            self.assert_close(results[2], results[0], 1e-12)

    def test_distorted_solids_with_flat_faces_keep_a_linear_field_closely(self):
        def extruded(count):
            grid = block(steps(count), steps(count), steps(count))
            x, y, _ = grid.points.T
            grid.points[:, 0] += 0.2 * np.sin(np.pi * x) * np.cos(9 * y) * (1 - x)
            return grid

        source = extruded(6)
        for target in source, extruded(7):
            mapping = rbfmap.Mapping(source.mesh(), target.mesh(), constraint="integral-preserving")
            self.assert_close(mapping.map(np.full(len(source.points), 300.0)), np.full(len(target.points), 300), 1e-9)
            error = (mapping.map(source.points.sum(axis=1)) - target.points.sum(axis=1)) / (3 / 6)  # of a cell's change
            self.assertLess(abs(error).max(), 0.003)

    def test_warped_solids_keep_a_constant_and_every_integral(self):
        def warped(count):
            grid = block(*[steps(count)] * 3)
            jitter = np.random.default_rng(count).uniform(-0.15, 0.15, grid.points.shape) / count
            return Grid(grid.points + (grid.points % 1 > 0) * jitter, grid.cells, HEXAHEDRON)

        source, target = warped(4), warped(5)
        mapping = rbfmap.Mapping(source.mesh(), target.mesh(), constraint="integral-preserving")
        self.assert_close(mapping.map(np.ones(125)), np.ones(216))
        self.assert_close(mapping.map(source.points[:, 0]), target.points[:, 0], 0.15 / 2 / 4)  # the warp of a face
        self.assert_close(mapping.report["target_total"], mapping.report["source_total"], 1e-12)

    def test_twisted_faces_and_those_without_an_area_keep_the_total(self):
        wall, plate = block(steps(6), steps(6)), block(steps(4), steps(5))
        wall.points[16, :2] += [0.19, -0.015]
        wall = Grid(wall.points, np.vstack([wall.cells, [0, 0, 1, 1]]))
        self.assert_close(self.press(wall, plate), self.press(plate, plate))
        self.assert_warns_of()
        mapping = rbfmap.Mapping(wall.mesh(True), plate.mesh(True), constraint="integral-preserving")
        self.assert_close(mapping.map(np.ones(37)), np.ones(20))

    def test_curved_quadratic_faces_keep_the_force_of_a_pressure(self):
        def on_sphere(u, v, _):
            return np.cos(u * np.pi / 2) * np.cos(v), np.sin(u * np.pi / 2) * np.cos(v), np.sin(v)

        coarse = block(steps(2), steps(2))
        corners = coarse.points[coarse.cells]
        nodes = np.concatenate([corners, (corners + np.roll(corners, -1, axis=1)) / 2], axis=1).reshape(-1, 3)
        nodes, cells = np.unique(nodes, axis=0, return_inverse=True)
        wall, shell = (
            Grid(nodes, cells.reshape(-1, 8), 23).moved(on_sphere),
            block(steps(20), steps(15)).moved(on_sphere),
        )
        for source, pressure in (wall.mesh(), wall.points[:, 0].copy()), (wall.mesh(True), [1.0, 2, 3, 4]):
            mapping = rbfmap.Mapping(source, shell.mesh(), constraint="pressure-loads")
            self.assert_close(mapping.map(pressure).sum(axis=0), mapping.report["source_total"], 1e-12)
        self.assert_close(self.press(wall, shell).sum(axis=0), self.press(shell, shell).sum(axis=0), 2e-3)

    def test_polyhedra_are_integrated_whether_concave_or_with_faces_in_any_order(self):
        cubes = block(steps(2), steps(2), steps(1))
        bent = Grid(cubes.points, cubes.cells[:3], HEXAHEDRON).skin()
        numbers = np.array([abs(cubes.points - point).sum(axis=1).argmin() for point in bent.points])
        last = [face[::-1] if k % 2 else face for k, face in enumerate(cubes.cells[3][FACES])]
        streams = [[len(faces), *(n for face in faces for n in (4, *face))] for faces in (numbers[bent.cells], last)]
        other = block(steps(4), steps(4), steps(3))
        in_last = (other.centres()[:, :2] > 0.5).all(axis=1)

        def polyhedra(on_cells):
            offsets = np.cumsum([0, *map(len, streams)])
            cells = np.concatenate(streams)
            return rbfmap.Mesh(cubes.points, cells, cell_offsets=offsets, cell_types=POLYHEDRON, on_cells=on_cells)

        keep = {"constraint": "integral-preserving"}
        self.assert_close(rbfmap.Mapping(polyhedra(True), other.mesh(True), **keep).map([2.0, 7]), 2 + 5 * in_last)
        self.assert_close(rbfmap.Mapping(other.mesh(True), polyhedra(True), **keep).map(2.0 + 5 * in_last), [2, 7])
        heights = cubes.points[:, 2].copy()
        self.assert_close(rbfmap.Mapping(polyhedra(False), other.points).map(heights), other.points[:, 2])
        pressed = rbfmap.Mapping(polyhedra(False), other.skin().mesh(), constraint="pressure-loads").map(heights)
        self.assert_close(pressed.sum(axis=0), [0, 0, 1])


class Overhang(Loads):
    def assert_balances(self, nodes, loads):
        self.assert_close(loads[:, :3].sum(axis=0), self.report["source_total"], 1e-8)
        moment = np.cross(nodes, loads[:, :3]).sum(axis=0) + (loads[:, 3:].sum(axis=0) if loads.shape[1] == 6 else 0)
        self.assert_close(moment, self.report["source_moment"], 1e-7)
        self.assert_close(self.report["lost_total"], np.zeros(3), 0)
        self.assert_warns_of()

    def test_force_moment_and_bending_arrive_on_the_outer_nodes_of_any_box(self):
        wall = wing_skin()
        given, cuts = -lift(wall)[:, None] * wall.areas(), steps(16, 0, 8)[:, None]
        for seed, fineness in enumerate([(4, 16), (8, 40), (40, 200)]):
            (box, is_inner), turn = wing_box(*fineness), any_turn(seed)
            forces = self.press(wall.turned(turn), box.turned(turn), lift(wall), offsets="rigid")
            self.assert_balances(box.turned(turn).points, forces)
            self.assertEqual(abs(forces[is_inner]).max(), 0)
            self.assertLess(np.linalg.norm(forces, axis=1).sum(), 2.5 * np.linalg.norm(given, axis=1).sum())
            wanted = np.maximum(wall.centres()[:, 1] - cuts, 0) @ given[:, 2]
            bending = np.maximum(box.points[:, 1] - cuts, 0) @ (forces @ turn)[:, 2]
            self.assert_close(bending, wanted, 0.012 * wanted[0])

    def test_without_offsets_the_warning_names_them(self):
        self.press(wing_skin(), wing_box()[0])
        self.assert_warns_of("offsets: rigid")

    def test_a_traction_and_a_beam(self):
        wall, box = wing_skin(), wing_box()[0]
        span = steps(20, 0, 8)
        axis = np.column_stack([0.9 + 0.4 * span, span, 0.04 + 0.004 * span**2])
        beam = Grid(axis, np.column_stack([np.arange(20), np.arange(1, 21)]), LINE)
        for target, offsets in (box, "rigid"), (box, "rigid-with-rotations"), (beam, "rigid-with-rotations"):
            mapping = rbfmap.Mapping(wall.mesh(), target.mesh(), constraint="nodal-loads", offsets=offsets)
            loads = mapping.map(np.sin(wall.points))
            self.report = mapping.report
            self.assert_balances(target.points, loads)
            loads = self.press(wall, target, lift(wall), offsets=offsets)
            self.assert_balances(target.points, loads)
            self.assert_close(loads[:, :3].sum(axis=0), -lift(wall) @ wall.areas(), 1e-8)

    def test_max_distance_still_leaves_out(self):
        wall, plate = block(steps(20, 0, 2), steps(10)), block(steps(10), steps(10))
        self.assertAlmostEqual(self.press(wall, plate, offsets="rigid", max_distance=0.5)[:, 2].sum(), -1.5)
        self.assert_close(self.report["lost_total"], [0, 0, -0.5])
        self.assert_warns_of("max-distance")

    def test_the_order_of_the_cells_decides_nothing(self):
        box = wing_box()[0]
        shuffled = Grid(box.points, np.random.default_rng(0).permutation(box.cells), box.kind)
        for wall in wing_skin(), wing_skin().turned(rotation([1, 0, 0], 90)):
            for options in {}, {"offsets": "rigid"}:
                loads = [self.press(wall, grid, fluid_side="outside", **options) for grid in (box, shuffled)]
                self.assert_close(*loads, 1e-12)

    def test_meshes_at_right_angles_draw_a_warning(self):
        wall, box = wing_skin().turned(rotation([1, 0, 0], 90)), wing_box()[0]
        self.press(wall, box, offsets="rigid", fluid_side="outside")
        self.assert_warns_of("source-axes", "same axes")
        self.report = rbfmap.Mapping(box.mesh(), wall.points, offsets="rigid").report
        self.assert_warns_of("source-axes", "same axes")


class Motion(Loads):
    SKIN = wing_skin(100, 120)
    PLATE = block(steps(6, 0.2, 0.6), steps(40, 0, 8)).moved(lambda c, y, _: (0.45 * y + 2 * c, y, 0))

    def test_rigid_motions_arrive_small_or_large(self):
        skin = self.SKIN.points
        for structure in wing_box()[0], self.PLATE:
            for source in structure.mesh(), structure.points:
                mapping = rbfmap.Mapping(source, skin, offsets="rigid")
                self.assertEqual(mapping.report["warnings"], [])
                for size in 1e-6, 5:  # as a mode shape may have
                    spin = size * np.array([0.3, 1, -0.2])
                    self.assert_close(mapping.map(np.cross(spin, structure.points)), np.cross(spin, skin), 1e-9 * size)
                for axis in [0.45, 1, 0], [1, 0, 0], [1, -2, 3]:
                    change = (rotation(axis, 30) - np.eye(3)).T
                    wanted = skin @ change
                    self.assert_close(mapping.map(structure.points @ change), wanted, 1e-3 * abs(wanted).max())

    def test_bending_and_twist_leave_the_skin_smooth(self):
        def motion(points):
            x, y, z = points.T
            return np.column_stack([0.004 * y * z, -0.012 * y * z, 0.006 * y**2 - 0.004 * y * (x - 1)])

        def normals(move):
            areas = Grid(self.SKIN.points + move, self.SKIN.cells).areas()
            return areas / np.linalg.norm(areas, axis=1)[:, None]

        for box, _ in wing_box(), wing_box(24, 160):
            for source in box.mesh(), box.points:
                for options in {}, {"offsets": "rigid"}:
                    result = rbfmap.Mapping(source, self.SKIN.mesh(), **options).map(motion(box.points))
                    turned = np.linalg.norm(normals(result) - normals(motion(self.SKIN.points)), axis=1)
                    self.assertLess(np.degrees(turned.max()), 2, (len(box.points), type(source), options))


class BarePoints(Loads):
    def test_they_load_every_face_that_they_surround_and_no_other(self):
        slab, cloud = block(steps(17), steps(13), steps(2, 0, 0.08)), block(steps(12), steps(12), [0, 0.08]).points
        turn = any_turn(5)
        for target in slab, slab.skin():
            forces = self.press(cloud @ turn.T, target.turned(turn)) @ turn
            self.assert_close(forces.sum(axis=0), np.zeros(3))
            self.assertAlmostEqual(forces[target.points[:, 0] == 0, 0].sum(), 0.08)
            self.assert_close(abs(self.press(cloud[cloud[:, 2] > 0], target)).sum(axis=0), [0, 0, 1])

    def test_a_spot_that_they_resolve_keeps_its_load(self):
        plate, solid = block(steps(5), steps(4)), block(steps(2), steps(3), steps(2))
        for target, dimensions, count, width in (
            (plate, 2, 200, 0.015),
            (plate.triangles(), 2, 200, 0.015),
            (solid, 3, 40, 0.07),
        ):
            cloud = block(*[steps(count)] * dimensions).points
            spot = np.exp(-((cloud[:, :dimensions] - 0.43) ** 2).sum(axis=1) / (2 * width**2))
            loads = rbfmap.Mapping(cloud, target.mesh(), constraint="nodal-loads").map(spot)
            self.assertAlmostEqual(loads.sum() / (2 * np.pi * width**2) ** (dimensions / 2), 1, delta=0.01)
            self.assert_close((loads @ target.points)[:dimensions] / loads.sum(), np.full(dimensions, 0.43), 1e-3)

    def test_those_inside_a_thin_plate_load_its_volume(self):
        cloud, plate = block(steps(15), steps(15), steps(4, 0, 0.01)).points, block(steps(9), steps(9), [0, 0.01])
        loads = rbfmap.Mapping(cloud, plate.mesh(), constraint="nodal-loads").map(np.ones(len(cloud)))
        self.assertAlmostEqual(loads.sum(), 0.01)


if __name__ == "__main__":
    main()
