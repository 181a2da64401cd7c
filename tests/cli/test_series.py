"""Time series, parts, load cards, a mapping for each field, and what is said of a file."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

from harness import SITES, CommandTest

SAMPLES = Path(__file__).parents[1] / "meshes" / "samples"


class Series(CommandTest):
    def write_series(self, origins):
        """Step k has T = k + x + 2 y on a square, whose corner is at (origin, 0)."""
        grid, entries = (SAMPLES / "grid.vti").read_text(), ""
        for k, x in enumerate(origins):
            values = " ".join(str(k + x + i) for i in range(4))
            self.write(f"s_{k}.vti", grid.replace("1 2 4 3", values).replace('Origin="0', f'Origin="{x}'))
            entries += f'<DataSet timestep="{k / 4}" file="s_{k}.vti"/>'
        self.write("s.pvd", f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')

    def test_sets_up_only_when_the_mesh_moves(self):
        for origins, setups in ([0, 0, 0], 1), ([0, 0.125, 0.125], 2):
            self.write_series(origins)
            self.map("--report", "r.json", source="s.pvd", output="out.pvd")
            self.assertEqual(json.loads(self.read("r.json"))["series"]["setups"], setups)
            steps = [*ElementTree.fromstring(self.read("out.pvd")).iter("DataSet")]
            self.assertEqual([float(step.get("timestep")) for step in steps], [0, 0.25, 0.5])
            for k, step in enumerate(steps):
                self.convert(step.get("file"), "step.csv")
                self.assert_close(self.read_table("step.csv")["T"], [k + x + 2 * y for x, y in SITES])

    def test_one_file_takes_one_step(self):
        self.write_series([0, 0])
        self.assertIn("--step", self.map(source="s.pvd", status=2).stderr)
        self.map("--step", "1", source="s.pvd")
        self.assert_close(self.read_table("out.csv")["T"], [1 + x + 2 * y for x, y in SITES])

    def test_a_broken_step_leaves_no_output(self):
        self.write_series([0, 0])
        self.write("s_1.vti", "<VTKFile")
        self.assertIn("s_1.vti", self.map(source="s.pvd", output="out.pvd", status=1).stderr)
        self.assertEqual([*self.folder.glob("*out*")], [])


class Decks(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copy(SAMPLES / "block.inp", self.folder)
        self.write_table("wall.csv", "x,y,z,p", [(1, y / 2, z / 2, 8) for y in range(3) for z in range(3)])

    def test_info(self):
        text = self.rbfmap("info", "block.inp").stdout
        for pattern in r"points: +9", r"cells: +2", r"z: +0 to 2", "Right", "node_id":
            self.assertRegex(text, pattern)

    def test_a_pressure_becomes_cards(self):
        arguments = "--target-part", "Right", "--constraint", "pressure-loads"
        self.map(*arguments, source="wall.csv", target="block.inp", output="loads.inp")
        rows = [line.split(",") for line in self.read("loads.inp").splitlines() if line[0] != "*"]
        loads = {(int(node), int(axis)): float(value) for node, axis, value in rows if abs(float(value)) > 1e-12}
        self.assertEqual(set(loads), {(12, 1), (13, 1), (16, 1), (17, 1)})
        self.assert_close(list(loads.values()), [-2] * 4)

    def test_cards_never_replace_the_deck(self):
        deck = self.read("block.inp")
        self.map(source="wall.csv", target="block.inp", output="block.inp", status=2)
        self.assertEqual(self.read("block.inp"), deck)

    def test_cards_need_labels(self):
        self.assertIn("labels", self.map("--field", "f", output="loads.inp", status=1).stderr)

    def test_each_field_has_its_mapping(self):
        self.map("--field", "v", "--field-mapping", "f=conservative")
        table = self.read_table("out.csv")
        self.assert_close([sum(table["f"])], [sum(self.read_table("source.csv")["f"])])
        self.assert_close(table["v_y"], [3 * y for _, y in SITES])
