"""The real CalculiX takes our cards, and we read its results."""

import shutil
import subprocess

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
            "*MATERIAL, NAME=STEEL\n*ELASTIC\n1000, 0.3\n*CONDUCTIVITY\n2\n*EXPANSION\n0.001",
            "*SOLID SECTION, ELSET=BODY, MATERIAL=STEEL\n*INITIAL CONDITIONS, TYPE=TEMPERATURE\nALL, 0\n",
        ]
    )


def static(loads, request="*NODE FILE"):
    return f"*STEP\n*STATIC\n*BOUNDARY\nBASE, 1, 3\n{loads}\n{request}\nU, NT\n*END STEP\n"


class Solver(MeshCase):
    def solve(self, deck):
        self.save("job.inp", deck)
        run = subprocess.run(["ccx", "job"], cwd=self.folder, capture_output=True, text=True)
        self.assertNotIn("*ERROR", run.stdout)
        return list(rbfmap.read_series(self.folder / "job.frd"))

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
        step = "*STEP\n*HEAT TRANSFER, STEADY STATE\n*BOUNDARY\nBASE, 11, 11\n*INCLUDE, INPUT=loads.inp\n"
        (result,) = self.solve(model("C3D20") + step + "*NODE FILE\nNT\n*END STEP\n")
        self.assert_close(result.point_fields["NDTEMP"], 5 * result.points[:, 2], 1e-4)

        rbfmap.write_cards(self.folder / "loads.inp", result, temperatures=result.point_fields["NDTEMP"])
        (heated,) = self.solve(model("C3D20") + static("*INCLUDE, INPUT=loads.inp"))
        self.assert_close(heated.point_fields["NDTEMP"], 5 * result.points[:, 2], 1e-4)


if __name__ == "__main__":
    if shutil.which("ccx") is None:
        skip("CalculiX is not installed")
    main()
