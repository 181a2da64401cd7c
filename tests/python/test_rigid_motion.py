"""After both meshes have moved as one body, a mapping solves nothing, and gives what a new one would."""

import copy
from dataclasses import replace

import numpy as np
from harness import Case, cloud, main
from structures import any_turn, block, steps, wing_box, wing_skin

import rbfmap

SIZE = {"keep_clusters": True}  # small meshes are set up anew otherwise
SHIFT = np.array([3.0, -20, 0.5])


def moved(mesh, turn, shift=SHIFT):
    if isinstance(mesh, rbfmap.Mesh):
        return replace(mesh, coordinates=moved(mesh.coordinates, turn, shift))
    return mesh @ turn.T + shift[: mesh.shape[1]]


def dome(count, seed):
    points = cloud(count, seed, 2)
    return np.column_stack([points, 0.3 * np.sin(points @ [2, 1])])


def wave(points):
    return np.sin(points @ np.array([[2.0, 1, 0], [1, -1, 2], [0.5, 2, 1]])[: points.shape[1]])


class RigidMotionTest(Case):
    def create(self, *meshes, **options):
        self.messages = []
        return rbfmap.Mapping(*meshes, log=lambda event: self.messages.append(event.message), **options)

    def update(self, mapping, *meshes, is_rigid=True, **keywords):
        self.messages.clear()
        mapping.update(*meshes, **keywords)
        self.assertEqual(any("one rigid body" in message for message in self.messages), is_rigid)

    def test_the_weights_are_kept(self):
        flat = np.array([[0.6, -0.8], [0.8, 0.6]])
        line = np.outer(steps(300), [1, 2, 3])
        plate = block(steps(20), steps(15)).mesh(), block(steps(13), steps(24)).mesh()
        for source, target, turn in (
            (dome(900, 1), dome(500, 2), any_turn(1)),
            (cloud(600, 1, 2), cloud(400, 2, 2), flat),
            (line, line[::3] * 0.99, any_turn(2)),
            (line + 1e-7 * cloud(len(line), 3), line[::3], any_turn(3)),
            (*plate, any_turn(4)),
            (rbfmap.Mesh(dome(900, 1), subset=np.arange(100, 900)), dome(500, 2), any_turn(5)),
        ):
            mapping = self.create(source, target, **SIZE)
            field = cloud(len(getattr(source, "coordinates", source)), 7)
            expected = mapping.map(field)
            for _ in range(30):
                source, target = moved(source, turn, SHIFT / 10), moved(target, turn, SHIFT / 10)
                self.update(mapping, source, target)
            np.testing.assert_array_equal(mapping.map(field), expected)
            self.assertEqual(mapping.report["kept_clusters"], mapping.report["clusters"])

    def test_every_method_keeps_them_unless_told_otherwise(self):
        plates = block(steps(20), steps(15)).mesh(), block(steps(13), steps(24)).mesh()
        turned, field = [moved(mesh, any_turn(1)) for mesh in plates], wave(plates[0].coordinates)
        for method in "nearest-neighbor", "shape-functions", "rbf-local", "rbf-global-direct", "rbf-global-iterative":
            for keeps in True, False:
                mapping = self.create(*plates, method=method, keep_clusters=keeps)
                expected = (mapping if keeps else rbfmap.Mapping(*turned, method=method)).map(field)
                self.update(mapping, *turned, is_rigid=keeps)
                np.testing.assert_array_equal(mapping.map(field), expected)

    def test_any_other_change_is_set_up(self):
        source, target, turn = dome(900, 1), dome(500, 2), any_turn(1)
        nudged = moved(source, turn)
        nudged[17, 2] += 1e-9
        for meshes in (
            (nudged, moved(target, turn)),
            (moved(source, turn), moved(target, turn, SHIFT + 1e-9)),
            (moved(source, -turn), moved(target, -turn)),
            (1.000001 * source, 1.000001 * target),
            (rbfmap.Mesh(source, subset=np.arange(800)), target),
        ):
            self.update(self.create(source, target, **SIZE), *meshes, is_rigid=False)
        for options in {"keep_clusters": False}, {"z_dead": True, **SIZE}, {}:
            self.update(self.create(source, target, **options), source + 1, target + 1, is_rigid=False)
        plate = block(steps(20), steps(15)).mesh()
        other = replace(plate, cells=np.asarray(plate.cells)[::-1])
        self.update(self.create(plate, plate, **SIZE), other, plate, is_rigid=False)
        nudged[5, 0] = np.nan
        self.assert_invalid("Vertex 5", rbfmap.Mapping(source, target, **SIZE).update, nudged, moved(target, turn))

    def test_all_that_follows_knows_the_new_place(self):
        source, target, turn = dome(2000, 1), 0.1 + 0.8 * dome(500, 2), any_turn(1)
        field = wave(source)
        mapping = self.create(source, target, **SIZE)
        values, slopes, at_points = (
            mapping.map(field),
            mapping.gradient(field),
            mapping.evaluate(field, source[:50] * 0.99),
        )
        self.update(mapping, moved(source, turn), moved(target, turn))
        self.assert_close(mapping.gradient(field), slopes @ turn.T)
        self.assert_close(mapping.evaluate(field, moved(source[:50] * 0.99, turn)), at_points)
        others = moved(dome(300, 4), turn)
        self.assert_close(copy.deepcopy(mapping).evaluate(moved(source, turn), others), others, 1e-7)
        self.assert_close(copy.deepcopy(mapping).map(field), values, 1e-3)
        self.update(mapping, target=others, is_rigid=False)
        self.assert_close(mapping.map(moved(source, turn)), others, 1e-7)

    def test_forces_and_motions_turn_with_the_meshes(self):
        skin, box, turn = wing_skin(40, 15).mesh(), wing_box(4, 16)[0].mesh(), any_turn(6)
        large = block(steps(230), steps(230)).mesh(), block(steps(250), steps(200)).mesh()
        for meshes, inputs, options in (
            (large, 1, {"constraint": "pressure-loads"}),
            (large, 3, {"constraint": "nodal-loads"}),
            (large, 1, {"constraint": "integral-preserving"}),
            (
                (skin, box),
                3,
                {"constraint": "conservative", "offsets": "rigid-with-rotations", "max_distance": 9, **SIZE},
            ),
            ((box, skin), 6, {"offsets": "rigid-with-rotations", **SIZE}),
            ((box, skin), 3, {"offsets": "rigid", **SIZE}),
        ):
            with self.subTest(**options):
                self.check_turning(meshes, inputs, options, turn)

    def check_turning(self, meshes, inputs, options, turn):
        def turned(field):
            return (field.reshape(-1, 3) @ turn.T).reshape(field.shape) if np.ndim(field) > 1 else field

        field = 0.01 * np.tile(wave(meshes[0].coordinates), 2)[:, :inputs].squeeze()
        mapping = self.create(*meshes, **options)
        expected = mapping.map(field)
        slopes = mapping.gradient(field) if "constraint" not in options else None
        meshes = [moved(mesh, turn) for mesh in meshes]
        self.update(mapping, *meshes)
        result = mapping.map(turned(field))
        self.assert_close(result, turned(expected), 1e-12)
        if slopes is not None:
            self.assert_close(mapping.gradient(turned(field)), turn @ slopes @ turn.T)
        else:
            fresh = rbfmap.Mapping(*meshes, **options)
            fresh.map(turned(field))
            # The nodal moments, in the last three places of a total, depend on the weights.
            for key in "source_total", "target_total", "lost_total", "source_moment", "target_moment":
                self.assert_close(mapping.report.get(key, [])[:3], fresh.report.get(key, [])[:3], 1e-8)
            if result.ndim == 2:
                self.assert_close(mapping.report["target_total"], result.sum(axis=0), 1e-10)
            left, right = mapping.matrix_factors()
            flat = turned(field).reshape(mapping.matrix().shape[1], -1)
            self.assert_close((mapping.matrix() @ flat + left @ (right @ flat)).reshape(result.shape), result)
            back = np.random.default_rng(1).random(result.shape)
            self.assertAlmostEqual(np.vdot(back, result), np.vdot(mapping.map_transposed(back), turned(field)))


if __name__ == "__main__":
    main()
