"""Mapping a file changes its fields, and nothing else."""

import json
import os
import signal
import subprocess
import time

import vtu
from harness import NEAREST, SITES, SQUARE_VTK, CommandTest, linear

CONSERVATIVE = NEAREST + "constraint: conservative"
LINE = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0)]


def marked(values, marks):
    return vtu.array("f", values) + vtu.array("vtkGhostType", marks, "UInt8")


class Identifiers(CommandTest):
    def test_the_targets_stay_and_the_sources_are_not_mapped(self):
        names = ("id", "GlobalNodeId", "vtkGhostType", "Node Number", "vtkOriginalPointIds")
        source = "".join(vtu.array(name, [0, 4, 16, 4], "Int32") for name in (*names, "cell_id", "humid"))
        self.write("in.vtu", vtu.grid(vtu.piece(LINE, point_data=source)))
        target = "".join(vtu.array(name, [64, 128], "Int32") for name in names)
        self.write("to.vtu", vtu.grid(vtu.piece([(0.5, 0, 0), (1.5, 0, 0)], point_data=target)))
        self.assertIn("not mapped", self.map(source="in.vtu", target="to.vtu", output="out.vtu").stderr)
        fields = vtu.load(self.folder / "out.vtu")["PointData"]
        self.assertEqual(list(fields), [*names, "humid"])
        self.assertEqual([fields[name] for name in names], len(names) * [[64, 128]])

    def test_one_that_is_named_is_mapped(self):
        self.write_table("source.csv", "x,y,id", [(0, 0, 7), (1, 0, 9)])
        self.map("--field", "id", config=NEAREST)
        self.assertEqual(self.read_table("out.csv")["id"][:2], [7, 9])

    def test_a_current_called_id_is_a_field(self):
        self.write("source.csv", self.read("source.csv").replace(",f,", ",Id,"))
        self.map()
        self.assert_close(self.read_table("out.csv")["Id"], [linear(*site)[0] for site in SITES])

    def test_interpolated_integers_get_a_warning(self):
        self.write("in.vtu", vtu.grid(vtu.piece(LINE, point_data=vtu.array("steel", [1, 1, 2, 2], "Int32"))))
        self.write_table("target.csv", "x,y", [(1.4, 0)])
        self.assertIn('"steel" holds integers', self.map(source="in.vtu").stderr)
        self.assertNotIn("warning", self.map(source="in.vtu", config=NEAREST).stderr)


class Ghosts(CommandTest):
    def test_hidden_values_are_no_data(self):
        self.write("in.vtu", vtu.grid(vtu.piece(LINE, point_data=marked([0, 1, "nan", 3], [0, 0, 2, 0]))))
        self.write_table("target.csv", "x,y", [(2, 0)])
        self.map(source="in.vtu")
        self.assert_close(self.read_table("out.csv")["f"], [2])

    def test_a_ghost_point_carries_and_takes_no_load(self):
        pieces = [vtu.piece(LINE[:3], point_data=marked([1, 2, 4], [0, 0, 1]))]
        pieces += [vtu.piece(LINE[1:], point_data=marked([2, 4, 8], [1, 0, 0]))]
        self.write("in.vtu", vtu.grid(*pieces))
        run = self.map(source="in.vtu", target="in.vtu", output="out.vtu", config=CONSERVATIVE)
        self.assertNotIn("warning", run.stderr)
        self.assertEqual(vtu.load(self.folder / "out.vtu")["PointData"]["f"], [1, 2, 0, 0, 4, 8])

    def test_ghost_and_hidden_cells_carry_no_load(self):
        cells = [(3, [0, 1]), (3, [1, 2]), (3, [2, 3]), (3, [0, 1])]
        self.write("in.vtu", vtu.grid(vtu.piece(LINE, cells, cell_data=marked([1, 2, 1e9, 1], [0, 0, 32, 1]))))
        self.map("--field", "f", source="in.vtu", config=CONSERVATIVE)
        self.assertEqual(sum(self.read_table("out.csv")["f"]), 3)


class Outputs(CommandTest):
    def test_a_replaced_source_is_kept(self):
        for kept in ("source.old.csv", "source.old2.csv"):
            before = self.read("source.csv")
            self.assertIn(kept, self.map(output="source.csv", config=NEAREST).stderr)
            self.assertEqual(self.read(kept), before)
        self.assertEqual(len(self.read_table("source.csv")["f"]), 3)

    def test_a_targets_columns_come_through_as_they_are(self):
        rows = ['0.25,0.5,007,12345678901234567890,"hub, in"', "0.75,0.125,12,5,tip"]
        self.write("target.csv", "\n".join(["x,y,code,serial,zone", *rows]) + "\n")
        self.map("--field", "f", output="target.csv")
        header, *lines = self.read("target.csv").splitlines()
        self.assertEqual(header, "x,y,code,serial,f,zone")
        self.assertRegex(lines[0], r'^0.25,0.5,007,12345678901234567890,[\d.]+,"hub, in"$')
        self.assertEqual(list(self.folder.glob("*.old*")), [])
        self.assertIn("Write a .csv file to keep", self.map(output="out.vtu").stderr)

    def test_a_name_that_vtk_cannot_read_is_refused(self):
        self.write("in.vtk", SQUARE_VTK.replace("SCALARS f", "SCALARS " + 43 * "%C3%A9"))
        self.assertIn("255", self.map(target="in.vtk", output="out.vtk", status=1).stderr)
        self.assertFalse((self.folder / "out.vtk").exists())

    def test_a_dangling_link_is_followed(self):
        (self.folder / "results").mkdir()
        (self.folder / "out.csv").symlink_to("results/new.csv")
        self.map()
        self.assertTrue((self.folder / "out.csv").is_symlink())
        self.assertEqual(len(self.read_table("results/new.csv")["f"]), 3)

    def test_a_name_that_is_no_utf8_leaves_the_report_json(self):
        name = os.fsdecode(b"w\xe4nde.csv")
        self.write(name, "x,y\n50,50\n")
        command = [os.environ["RBFMAP"], "map", "source.csv", name, "-o", "out.csv", "--report", "report.json"]
        subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
        self.assertIn("w\ufffdnde.csv", json.loads(self.read("report.json"))["warnings"][0])

    def test_a_signal_leaves_no_temporary_file(self):
        # The run has written the output's temporary file when it waits for a reader of the report.
        os.mkfifo(self.folder / "report.json")
        command = [os.environ["RBFMAP"], "map", "source.csv", "target.csv", "-o", "out.csv", "--report", "report.json"]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):

            def listen(number=number):
                signal.signal(number, signal.SIG_DFL)

            with subprocess.Popen(command, cwd=self.folder, preexec_fn=listen) as process:
                while not self.has_written_temporary():
                    self.assertIsNone(process.poll())
                    time.sleep(0.01)
                process.send_signal(number)
            self.assertEqual(process.returncode, -number)
            self.assertEqual(list(self.folder.glob(".*")), [])

    def has_written_temporary(self):
        try:
            return any(path.stat().st_size > 0 for path in self.folder.glob(".rbfmap-*"))
        except FileNotFoundError:
            return False
