"""The report, its figures, the CSV file and the tutorial."""

import base64
import csv
import os
import re
import struct
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

from studies import NEAREST, StudyTest

TUTORIAL = Path(__file__).parents[2] / "tutorials/study/run.sh"


class Report(StudyTest):
    def figures(self, kind=""):
        """The text of each, which must be well-formed."""
        paths = sorted((self.folder / "out/plots").glob(f"*{kind}.svg"))
        return ["|".join(ElementTree.parse(path).getroot().itertext()) for path in paths]

    def tutorial(self, *meshes):
        run = subprocess.run([TUTORIAL, "out", *meshes], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        return self.results()

    def test_tutorial(self):
        runs = self.tutorial()
        self.assertEqual({run["status"] for run in runs}, {"ok"})
        finest = {run["mapping"]: run for run in runs if run["function"] == "franke" and run["level"] == 3}
        self.assertAlmostEqual(finest["nearest"]["series_order"], 1, delta=0.1)
        self.assertLess(finest["default"]["rms_error"], 1e-6)
        self.assertEqual([len(self.figures(kind)) for kind in ("spacing", "time", "sweep", "error")], [2, 2, 2, 2])
        self.assertIn("|nearest, order 1.1|", self.figures("spacing")[0])
        html = self.read("out/report.html")
        self.assertEqual(html.count("<svg "), 8)
        self.assertEqual(set(re.findall(r'(?:src|href)="(\w+)', html)), {"data"})
        self.assertIn("Hardware: ", html)

    def test_tutorial_on_files(self):
        (self.folder / "source.csv").rename(self.folder / "it's a & b, c.csv")
        runs = self.tutorial("it's a & b, c.csv", "square.vtk")
        self.assertEqual({(run["source_vertices"], run["target_vertices"]) for run in runs}, {(25, 4), (4, 25)})

    def test_legends_name_only_what_varies_and_old_figures_go(self):
        meshes = "meshes: {generate: square, vertices: [50, 200]}\n"
        self.study(meshes + "mappings: {mine: {method: rbf-local, neighbors: [8, 16]}}")
        self.assertRegex(self.figures("spacing")[0], r"\|neighbors: 8, order [\d.]+\|neighbors: 16, order [\d.]+$")
        self.assertRegex(self.figures("sweep")[0], r"\|50 → 50 vertices\|200 → 200 vertices$")
        self.study(meshes)
        self.assertEqual(self.figures("sweep"), [])

    def test_names_stay_text(self):
        name = b'=1+1,"<script>&\xff\x01'
        study = b"title: &n '%s'\nmeshes: {name: *n, generate: grid, vertices: [16, 64]}\n" % name
        study += b"functions: {name: *n, formula: exp(x)}\nmappings: {*n : {}, b: {}}"
        (self.folder / "study.yaml").write_bytes(study)
        self.rbfmap("study", "study.yaml", "-o", "out")
        clean = '=1+1,"<script>&\ufffd '
        self.assertNotIn("<script", self.read("out/report.html"))
        self.assertIn(f"|{clean}, order", self.figures("spacing")[0])
        row = next(csv.DictReader(self.read("out/results.csv").splitlines()))
        self.assertEqual([row[column] for column in ("mesh", "function", "mapping")], 3 * ["'" + clean])
        self.assertEqual(float(row["rms_error"]), self.results()[0]["rms_error"])

    def test_the_picture_is_a_valid_image_that_does_not_grow_with_the_mesh(self):
        self.study("meshes: {generate: square, vertices: 200000}\n" + NEAREST)
        self.assertLess(os.path.getsize(self.folder / "out/report.html"), 300_000)
        png = base64.b64decode(re.search(r'base64,([^"]+)', self.read("out/report.html"))[1], validate=True)
        width, height = struct.unpack(">II", png[16:24])
        starts = [found.end() for found in re.finditer(b"IDAT", png)]
        pixels = zlib.decompress(b"".join(png[i : i + int.from_bytes(png[i - 8 : i - 4], "big")] for i in starts))
        self.assertEqual(len(pixels), (width + 1) * height)
        self.assertEqual(max(pixels), 24)
