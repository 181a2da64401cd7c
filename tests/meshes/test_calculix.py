"""The real CalculiX takes our cards, and we read its results."""

import shutil
import subprocess
import sys
from itertools import product

import numpy as np
from harness import main, skip
from mesh_case import MeshCase, areas, shapes

import rbfmap

CORNERS = {
    "C3D10": ([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], "01 12 20 03 13 23", 4),
    "C3D15": ([[x, y, z] for z in (0, 1) for x, y in ((0, 0), (1, 0), (0, 1))], "01 12 20 34 45 53 03 14 25", 5),
    "C3D20": (
        [[x, y, z] for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))],
        "01 12 23 30 45 56 67 74 04 15 26 37",
        6,
    ),
}
STEEL = "*MATERIAL, NAME=STEEL\n*ELASTIC\n1000, 0.3\n*CONDUCTIVITY\n2\n*EXPANSION\n0.001"

# The elements of a square, by their count of nodes, in halves of its edge. The first one's edges 2 and 3, or the
# edge 2 of each triangle, are the square's right and top.
SQUARES = {
    "3": ["00 20 22", "00 22 02"],
    "4": ["00 20 22 02"],
    "6": ["00 20 22 10 21 11", "00 22 02 11 12 01"],
    "8": ["00 20 22 02 10 21 12 01"],
}


def section(elements, thickness="", parameters=""):
    return f"*SOLID SECTION, ELSET={elements}, MATERIAL=STEEL{parameters}\n{thickness}\n"


def patch(inner, outer=None, bulge=0.0):
    """Three by two sheared squares from the origin on, held at their foot. The first column is INNER, and the others
    are OUTER. WALL is the top and the right. Returns the deck without sections, and the wall's elements and edges."""
    nodes, elements, wall = {}, [], []
    for i, j in product(range(3), range(2)):
        kind = inner if i == 0 else outer or inner
        first = len(elements) + 1
        for shape in SQUARES[kind[3]]:
            places = [(2 * i + int(a), 2 * j + int(b)) for a, b in shape.split()]
            labels = ", ".join(str(nodes.setdefault(place, len(nodes) + 1)) for place in places)
            elements.append(f"*ELEMENT, TYPE={kind}, ELSET={'OUTER' if i else 'INNER'}\n{len(elements) + 1}, {labels}")
        wall += [(first, 2)] * (i == 2) + [(first, 3) if first == len(elements) else (first + 1, 2)] * (j == 1)
    lines = ["*NODE, NSET=ALL"]
    for (a, b), label in nodes.items():
        lines.append(f"{label}, {0.5 * a + 0.1 * b:.12f}, {0.4 * b - 0.05 * a + bulge * b * a * (6 - a):.12f}, 0")
    lines += [*elements, "*NSET, NSET=BASE", *(str(label) for (_, b), label in nodes.items() if b == 0)]
    lines += ["*ELSET, ELSET=BODY\nINNER, OUTER", "*SURFACE, NAME=WALL", *(f"{e}, S{edge}" for e, edge in wall)]
    lines += [STEEL, "*INITIAL CONDITIONS, TYPE=TEMPERATURE\nALL, 0\n"]
    return "\n".join(lines), wall


def plane_models(rings):
    """Each with its tolerance. CalculiX takes a flat wedge of 2 degrees for a ring, which is 1.5e-4 short."""
    tapered = "*NODAL THICKNESS\nALL, 0.01\nBASE, 0.03\n" + "".join(f"{n}, {0.01 + n / 1e3}\n" for n in range(3, 12))
    for count in SQUARES:
        yield f"thin CPS{count}", patch(f"CPS{count}"), section("BODY", 0.01), 2e-5
        yield f"stepped CPE{count}", patch(f"CPE{count}"), section("INNER", 0.2) + section("OUTER", 0.01), 2e-5
    for kind in rings:
        yield kind, patch(kind), section("BODY"), 3e-4
    yield "tapered", patch("CPS4"), section("BODY", 1, ", NODAL THICKNESS") + tapered, 2e-5
    yield "no thickness", patch("CPE4"), section("BODY") + tapered, 2e-5
    yield "disc and blades", patch("CAX8", "CPS8"), section("INNER") + section("OUTER", 2.5), 3e-4


def model(kind):
    """One quadratic element, held at z = 0."""
    corners, edges, faces = CORNERS[kind]
    nodes = [*corners, *(np.add(corners[int(a)], corners[int(b)]) / 2 for a, b in edges.split())]
    labels = [str(7 * i + 100) for i in range(len(nodes))]
    return "\n".join(
        [
            "*NODE, NSET=ALL",
            *(f"{label}, {x}, {y}, {z}" for label, (x, y, z) in zip(labels, nodes, strict=True)),
            f"*ELEMENT, TYPE={kind}, ELSET=BODY\n5, {', '.join(labels[:8])},\n{', '.join(labels[8:])}",
            *(f"*SURFACE, NAME=F{face}\n5, S{face}" for face in range(1, faces + 1)),
            "*NSET, NSET=BASE",
            *(label for label, node in zip(labels, nodes, strict=True) if node[2] == 0),
            STEEL,
            "*SOLID SECTION, ELSET=BODY, MATERIAL=STEEL\n*INITIAL CONDITIONS, TYPE=TEMPERATURE\nALL, 0\n",
        ]
    )


def static(loads, request="*NODE FILE", held=3):
    return f"*STEP\n*STATIC\n*BOUNDARY\nBASE, 1, {held}\n{loads}\n{request}\nU, NT\n*END STEP\n"


def in_plane(loads):
    return static(loads, held=2)


def heat(loads):
    return f"*STEP\n*HEAT TRANSFER, STEADY STATE\n*BOUNDARY\nBASE, 11, 11\n{loads}\n*NODE FILE\nNT\n*END STEP\n"


class Solver(MeshCase):
    def solve(self, deck):
        self.save("job.inp", deck)
        run = subprocess.run(["ccx", "job"], cwd=self.folder, capture_output=True, text=True)
        self.assertNotIn("*ERROR", run.stdout)
        return list(rbfmap.read_series(self.folder / "job.frd"))

    def cards(self, deck, source, constraint, *arguments):
        """Those that the command line writes."""
        rbfmap.write(self.folder / "source.vtu", source)
        self.save("model.inp", deck)
        command = [sys.executable, "-m", "rbfmap", "map", "source.vtu", "model.inp", "-o", "loads.inp", "--constraint"]
        run = subprocess.run([*command, constraint, *arguments], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertNotIn("warning", run.stderr)
        return (self.folder / "loads.inp").read_text().strip()

    def assert_same(self, ours, its, tolerance=2e-5, field="DISP"):
        ours, its = (self.solve(deck)[-1].point_fields[field] for deck in (ours, its))
        self.assertGreater(abs(its).max(), 0)
        self.assert_close(ours, its, tolerance * abs(its).max())

    def on_cells(self, deck, part, value):
        """A part as a source, with a value for each cell from its element's label."""
        source = self.read("model.inp", deck, parts=part)
        source.point_fields, source.cell_fields = {}, {"q": value(source.cell_fields["element_id"])}
        return source

    def test_results_have_the_decks_cells_in_text_and_binary(self):
        for kind in CORNERS:
            results = []
            for request in "*NODE FILE", "*NODE OUTPUT":
                steps = self.solve(model(kind) + "".join(static(f"*DLOAD\n5, P2, {p}", request) for p in (1, 2)))
                self.assertEqual([step.time for step in steps], [1, 2])
                self.assertEqual(shapes(steps[1]), shapes(rbfmap.read(self.folder / "job.inp")))
                results.append(steps[1].point_fields["DISP"])
                self.assert_close(results[-1], 2 * steps[0].point_fields["DISP"], 1e-4 * abs(results[-1]).max())
            self.assert_close(*results, 1e-5 * abs(results[0]).max())

    def test_cards_on_each_surface_act_as_calculixs_own_pressure(self):
        for kind, (_, _, faces) in CORNERS.items():
            for face in range(2, faces + 1):
                with self.subTest((kind, face)):
                    wall = self.read("model.inp", model(kind), parts=f"F{face}")
                    self.assertEqual(len(areas(wall)), 1)
                    mapping = rbfmap.Mapping(wall.mesh(), wall.mesh(), constraint="pressure-loads")
                    forces = mapping.map(np.full(len(wall.points), 3.0))
                    rbfmap.write_cards(self.folder / "loads.inp", wall, forces=forces)
                    ours, its = (
                        self.solve(model(kind) + static(loads))[0].point_fields["DISP"]
                        for loads in ("*INCLUDE, INPUT=loads.inp", f"*DLOAD\n5, P{face}, 3")
                    )
                    self.assert_close(ours, its, 2e-5 * abs(its).max())

    def test_heat_cards(self):
        top = self.read("model.inp", model("C3D20"), parts="F2")
        fluxes = rbfmap.Mapping(top.mesh(), top.mesh(), constraint="nodal-loads").map(np.full(8, 10.0))
        rbfmap.write_cards(self.folder / "loads.inp", top, fluxes=fluxes)
        (result,) = self.solve(model("C3D20") + heat("*INCLUDE, INPUT=loads.inp"))
        self.assert_close(result.point_fields["NDTEMP"], 5 * result.points[:, 2], 1e-4)

        rbfmap.write_cards(self.folder / "loads.inp", result, temperatures=result.point_fields["NDTEMP"])
        (heated,) = self.solve(model("C3D20") + static("*INCLUDE, INPUT=loads.inp"))
        self.assert_close(heated.point_fields["NDTEMP"], 5 * result.points[:, 2], 1e-4)

    def test_pressures_and_fluxes_on_the_edges_of_plane_and_axisymmetric_elements(self):
        kinds = ("pressure-loads", in_plane, "*DLOAD", "P", "DISP"), ("nodal-loads", heat, "*DFLUX", "S", "NDTEMP")
        for (name, (mesh, wall), sections, tolerance), kind in product(plane_models(["CAX4", "CAX6", "CAX8"]), kinds):
            constraint, step, keyword, face, field = kind
            deck = mesh + sections
            source = self.on_cells(deck, "WALL", lambda labels: 1.0 + labels)
            own = "\n".join([keyword, *(f"{element}, {face}{edge}, {1 + element}" for element, edge in wall)])
            for part in ("--target-part", "WALL"), ():
                with self.subTest((name, constraint, part)):
                    ours = self.cards(deck, source, constraint, *part)
                    self.assert_same(deck + step(ours), deck + step(own), tolerance, field)

    def test_heat_within_plane_and_axisymmetric_elements(self):
        for name, (mesh, _), sections, tolerance in plane_models(["CAX4", "CAX8"]):
            deck = mesh + sections
            cells = self.on_cells(deck, "BODY", lambda labels: 1.0 + labels)
            each = "".join(f"\n{label}, BF, {1 + label}" for label in range(1, len(cells.cell_types) + 1))
            grid = np.mgrid[0:1:12j, 0:1:12j].reshape(2, -1).T
            places = grid @ [[3, -0.3], [0.4, 1.6]]
            points = rbfmap.MeshFile(places, point_fields={"q": np.full(len(places), 3.0)})
            for source, own in (cells, each), (points, "\nBODY, BF, 3"):
                with self.subTest((name, source is cells)):
                    ours = self.cards(deck, source, "nodal-loads")
                    self.assert_same(deck + heat(ours), deck + heat("*DFLUX" + own), tolerance, "NDTEMP")

    def test_triangular_rings_get_the_exact_integrals(self):
        """CalculiX integrates these with too few points to be the measure. Their loads give any function's integral
        that the elements can hold."""
        (abscissae, weights) = np.polynomial.legendre.leggauss(3)
        radii = 1.7 + np.add.outer(1.5 * abscissae, 0.2 * abscissae)
        area = np.outer(weights, weights) * (3 * 1.6 + 0.3 * 0.4) / 4
        for kind, power in ("CAX3", 1), ("CAX6", 2):
            deck = patch(kind)[0]
            source = self.on_cells(deck, "BODY", np.ones_like)
            fluxes = np.loadtxt(self.cards(deck, source, "nodal-loads").splitlines()[2:], delimiter=",")[:, 2]
            self.assert_close(fluxes @ source.points[:, 0] ** power, np.sum(2 * np.pi * radii ** (power + 1) * area))

    def test_bare_points_on_the_curved_edges_of_a_ring(self):
        """The top turns by 35 degrees within an element, so the loads are right to only three digits."""
        mesh, wall = patch("CAX8", bulge=0.02)
        deck = mesh + section("BODY")
        places = self.read("model.inp", deck, parts="WALL").points
        source = rbfmap.MeshFile(places, point_fields={"p": np.full(len(places), 3.0)})
        ours = self.cards(deck, source, "pressure-loads", "--target-part", "WALL")
        own = "*DLOAD" + "".join(f"\n{element}, P{edge}, 3" for element, edge in wall)
        self.assert_same(deck + in_plane(ours), deck + in_plane(own), 2e-3)

    def test_forces_follow_a_transform_wherever_its_set_is_defined(self):
        oblique, on_axis = "\n1, 2, 3, -1, 1, 0.5\n", ", TYPE=C\n0, 0, 1, 1, 1, 1\n"
        cylinders = (
            ", TYPE=C\n3, 1, 0, 4, 3, 2\n",
            on_axis,
            ", TYPE=C\n0, 0, 1, 0, 1, 1\n",
            ", TYPE=C\n0, 0, 0, 0, 0, 1\n",
        )
        decks = [f"*TRANSFORM, NSET=TURNED{axes}*NSET, NSET=TURNED\nALL\n" for axes in (oblique, *cylinders)]
        decks.append(f"*TRANSFORM, NSET=ALL{oblique}*TRANSFORM, NSET=SOME{on_axis}*NSET, NSET=SOME\n128, 135\n")
        source = self.on_cells(model("C3D20"), "F2", lambda labels: 0.6 * labels)
        for transforms in decks:
            with self.subTest(transforms):
                deck = model("C3D20") + transforms
                ours = self.cards(deck, source, "pressure-loads")
                self.assert_same(deck + static(ours), model("C3D20") + static("*DLOAD\n5, P2, 3"))

    def test_a_set_may_grow_within_a_step(self):
        deck = model("C3D20") + "*NSET, NSET=TURNED\n128\n*TRANSFORM, NSET=TURNED\n0, 0, 1, 1, 0, 0\n"
        more = "*NSET, NSET=TURNED\nALL\n"
        source = self.on_cells(deck, "F2", lambda labels: 0.6 * labels)
        ours = self.cards(deck + static(more + "*INCLUDE, INPUT=absent.inp"), source, "pressure-loads")
        self.assert_same(deck + static(more + ours), model("C3D20") + static("*DLOAD\n5, P2, 3"))

    def test_a_transform_on_plane_elements(self):
        mesh, wall = patch("CPS8")
        deck = mesh + section("BODY", 0.01)
        turned = deck + "*TRANSFORM, NSET=ALL, TYPE=C\n-1, -2, 0, -1, -2, 1\n"
        ours = self.cards(turned, self.on_cells(deck, "WALL", np.ones_like), "pressure-loads", "--target-part", "WALL")
        own = "*DLOAD" + "".join(f"\n{element}, P{edge}, 1" for element, edge in wall)
        self.assert_same(turned + in_plane(ours), deck + in_plane(own))

    def test_a_later_step_replaces_the_loads_of_an_earlier_one(self):
        kinds = ("pressure-loads", static, "*DLOAD\n5, P", "DISP"), ("nodal-loads", heat, "*DFLUX\n5, S", "NDTEMP")
        for constraint, step, own, field in kinds:
            with self.subTest(constraint):
                deck = model("C3D20") + "*TRANSFORM, NSET=ALL\n0, 0, 1, 1, 0, 0\n" * (step is static)
                sources = (self.on_cells(deck, face, np.ones_like) for face in ("F2", "F4"))
                ours = "".join(step(self.cards(deck, source, constraint)) for source in sources)
                self.assert_same(deck + ours, deck + step(own + "4, 1"), field=field)

    def test_heat_is_refused_where_a_transform_would_drop_it(self):
        deck = model("C3D20") + "*TRANSFORM, NSET=ALL\n0, 0, 1, 1, 0, 0\n"
        (result,) = self.solve(deck + heat("*CFLUX\n128, 11, 1"))
        self.assert_close(result.point_fields["NDTEMP"], np.zeros(20))
        with self.assertRaisesRegex(rbfmap.FileError, "TRANSFORM.*CFLUX"):
            rbfmap.write_cards(self.folder / "loads.inp", self.read("model.inp", deck), fluxes=np.ones(20))

    def test_a_node_that_is_left_out_keeps_its_temperature(self):
        deck = model("C3D20").replace("ALL, 0\n", "ALL, 20\n")
        top = self.read("model.inp", deck, parts="F2")
        source = rbfmap.MeshFile(top.points, point_fields={"T": np.full(8, 300.0)})
        ours = self.cards(deck, source, "consistent", "--set", "max-distance=0.1")
        own = "*TEMPERATURE" + "".join(f"\n{label}, 300" for label in top.point_fields["node_id"])
        self.assert_same(deck + static(ours), deck + static(own))

    def test_the_moment_of_a_plane_frame_turns_it_about_z(self):
        deck = "*NODE, NSET=ALL\n1, 0, 0\n2, 1, 0\n3, 2, 0\n*ELEMENT, TYPE=B21, ELSET=BODY\n1, 1, 2\n2, 2, 3\n"
        deck += "*NSET, NSET=FREE\n2, 3\n"
        deck += f"*NSET, NSET=BASE\n1\n{STEEL}\n*BEAM SECTION, ELSET=BODY, MATERIAL=STEEL, SECTION=RECT\n0.2, 0.2\n"
        source = rbfmap.MeshFile(np.array([[2, 0.5]]), point_fields={"F": np.array([[0.01, 0.002]])})
        ours = self.cards(
            deck, source, "conservative", "--set", "offsets=rigid-with-rotations", "--target-part", "FREE"
        )
        own = "*CLOAD\n3, 1, 0.01\n3, 2, 0.002\n3, 6, -0.005"
        self.assert_same(deck + static(ours, held=6), deck + static(own, held=6))


if __name__ == "__main__":
    if shutil.which("ccx") is None:
        skip("CalculiX is not installed")
    main()
