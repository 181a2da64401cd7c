"""No output replaces a file that the run reads, or that belongs to one; a run may replace its own earlier output."""

import os
import signal
import subprocess
from pathlib import Path

import vtu
from harness import NEAREST, CommandTest

SAMPLES = Path(__file__).parents[1] / "meshes" / "samples"


class Replacing(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_table("wall.csv", "x,y,z,T,F_x,F_y,F_z", [(1, k % 2, k // 2, 8, 1, 2, 3) for k in range(4)])
        self.write("config.yaml", NEAREST)

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def run_map(self, call, status=0):
        return self.rbfmap("map", *call.split(), "--config", "config.yaml", status=status)

    def refuse(self, call, name, status=2):
        with self.subTest(call):
            before = self.contents()
            self.assertIn(name, self.run_map(call, status).stderr)
            self.assertEqual(self.contents(), before)

    def write_list(self, name, files):
        entries = "".join(f'<DataSet timestep="{k}" file="{file}"/>' for k, file in enumerate(files))
        self.write(name, f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>')

    def write_step(self, name, value=1):
        self.write(name, vtu.grid(vtu.piece([(0, 0, 0), (1, 0, 0)], point_data=vtu.array("f", [value] * 2))))


class Decks(Replacing):
    def setUp(self):
        super().setUp()
        self.write("mesh.inp", (SAMPLES / "block.inp").read_text().split("*STEP")[0])
        self.write("mesh.bdf", "GRID,1,,1.,0.,0.\nGRID,2,,1.,1.,0.\n")

    def test_what_a_deck_includes_stays(self):
        (self.folder / "more").mkdir()
        self.write("steel.inp", "*MATERIAL, NAME=STEEL\n")
        self.write("more/step.txt", '*AMPLITUDE, NAME=A,\n input = "the curve.csv"\n*INCLUDE, INPUT=more\\fixed.inp\n')
        self.write("more/the curve.csv", "0,0,1,1\n")
        (self.folder / "curve.csv").symlink_to("more/the curve.csv")
        self.write("more/fixed.inp", "*CLOAD\n11,1,5\n")
        includes = "*INCLUDE, INPUT=mesh.inp\n*INCLUDE, INPUT=steel.inp\n*STEP\n*INCLUDE, INPUT=more/step.txt\n"
        self.write("main.inp", includes)
        for name in "mesh.inp", "steel.inp", "more/fixed.inp", "curve.csv":
            self.refuse(f"wall.csv main.inp --field T -o {name}", "a part of main.inp")
        self.refuse("wall.csv main.inp -o out.csv --report more/step.txt", "step.txt")
        self.write("steel.txt", "MAT1,1,2.+11,,.3\n")
        self.write("main.bdf", "CEND\nBEGIN BULK\nINCLUDE 'mesh.bdf'\nINCLUDE 'ste\n  el.txt'\nENDDATA\n")
        self.refuse("wall.csv main.bdf -o out.csv --matrix steel.txt", "steel.txt")

    def test_a_deck_that_includes_the_target_stays(self):
        self.write("main.inp", "*INCLUDE, INPUT=mesh.inp\n")
        self.write("main.bdf", "BEGIN BULK\nINCLUDE 'mesh.bdf'\nENDDATA\n")
        for kind in "inp", "bdf":
            self.refuse(f"wall.csv mesh.{kind} --field T -o main.{kind}", f"main.{kind}", 1)
            self.refuse(f"wall.csv mesh.{kind} -o out.csv --report main.{kind}", f"main.{kind}", 1)

    def test_included_cards_are_replaced_until_a_user_adds_to_them(self):
        for kind, deck, comment, addition in (
            ("inp", "*INCLUDE, INPUT=mesh.inp\n*STEP\n*INCLUDE, INPUT=loads.inp\n", "**", "*BOUNDARY\n11,1,3\n"),
            ("bdf", "BEGIN BULK\nINCLUDE 'mesh.bdf'\nINCLUDE 'loads.bdf'\nENDDATA\n", "$", "SPC1,1,123,1\n"),
        ):
            self.write(f"main.{kind}", deck)
            self.write(f"loads.{kind}", f"{comment} the loads go here\n")
            call, cards = f"wall.csv main.{kind} -o loads.{kind} --field", []
            heat = ["T --constraint conservative"] * (kind == "inp")
            for field in "T", "F --constraint conservative", *heat, "T":
                self.assertNotIn("kept as", self.run_map(f"{call} {field}").stderr)
                cards.append(self.read(f"loads.{kind}"))
            self.assertNotEqual(cards[0], cards[1])
            self.assertEqual(cards[0], cards[-1])
            self.write(f"loads.{kind}", cards[0] + addition)
            self.refuse(f"{call} T", f"loads.{kind}")


class Series(Replacing):
    def setUp(self):
        super().setUp()
        for k in range(3):
            self.write_step(f"flow_{k}.vtu", k)
        self.write_list("flow.pvd", [f"flow_{k}.vtu" for k in range(3)])

    def test_every_step_of_an_input_stays(self):
        for name in "flow_0.vtu", "flow_1.vtu":
            for outputs in f"-o {name}", f"-o out.csv --report {name}", f"-o out.csv --matrix {name}":
                self.refuse(f"flow.pvd target.csv --step 1 {outputs}", name)
            self.refuse(f"flow.pvd target.csv --step 1 -o o.csv --matrix m.mtx --matrix-factors l.mtx {name}", name)
            self.refuse(f"flow.pvd {name} --step 1 -o {name}", name)
        self.refuse("flow.pvd target.csv -o flow.pvd", "flow.pvd")

    def test_the_pieces_of_a_step_that_is_not_read_stay(self):
        grid = '<PUnstructuredGrid><Piece Source="flow_0.vtu"/></PUnstructuredGrid>'
        self.write("a.pvtu", f'<VTKFile type="PUnstructuredGrid">{grid}</VTKFile>')
        blocks = '<vtkMultiBlockDataSet><Block><DataSet file="a.pvtu"/></Block></vtkMultiBlockDataSet>'
        self.write("a.vtm", f'<VTKFile type="vtkMultiBlockDataSet">{blocks}</VTKFile>')
        self.write_list("all.pvd", ["a.vtm", "flow_1.vtu", "all.pvd", "missing.pvtu"])
        self.refuse("all.pvd target.csv --step 1 -o flow_0.vtu", "a part of all.pvd")

    def test_a_solvers_series_stays(self):
        self.refuse("flow_1.vtu target.csv -o flow.pvd", "flow_1.vtu")
        self.refuse("source.csv target.csv -o flow.pvd", "flow.pvd", 1)
        (self.folder / "flow.pvd").unlink()
        self.refuse("source.csv target.csv -o flow.pvd", "flow_0.vtu", 1)

    def test_a_run_replaces_its_own_series_unless_it_reads_from_it(self):
        for step, count in ("", 3), ("--step 2", 1), ("", 3):
            self.assertNotIn("kept as", self.run_map(f"flow.pvd target.csv -o out.pvd --report r.json {step}").stderr)
            self.assertEqual(self.read("out.pvd").count("<DataSet"), count)
        self.refuse("out_2.vtu target.csv -o out.pvd", "out_2.vtu")
        self.refuse("flow.pvd target.csv -o new.pvd --report new_1.vtu", "new_1.vtu")

    def test_a_signal_among_the_renames_leaves_one_whole_series(self):
        steps = 500
        self.write_list("long.pvd", ["flow_0.vtu"] * steps)
        call = "long.pvd target.csv -o out.pvd"
        self.run_map(call)
        self.write_step("flow_0.vtu", 7)
        first = self.folder / "out_0.vtu"
        old, old_text = first.stat().st_ino, first.read_text()
        command = [os.environ["RBFMAP"], "map", *call.split(), "--config", "config.yaml"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as process:
            while first.stat().st_ino == old and process.poll() is None:
                pass
            process.terminate()
        self.assertIn(process.returncode, (0, -signal.SIGTERM))
        self.assertNotIn(old_text, {self.read(f"out_{k}.vtu") for k in range(steps)})
        self.assertEqual(list(self.folder.glob(".*")), [])
