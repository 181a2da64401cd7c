"""What a study's folder keeps, and what it must not reuse."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from studies import FILES, NEAREST, SPHERE, StudyTest

FORMAT_1 = Path(__file__).parent / "format-1"


class Resume(StudyTest):
    def test_only_changed_runs_are_repeated(self):
        text = FILES + "functions: {name: f, formula: x*x}\nmappings: {m: {method: rbf-local, neighbors: [8, 12]}}"
        self.assertIn("2 new, 0 stored", self.study(text))
        before = self.read("out/results.csv")
        self.assertIn("0 new, 2 stored", self.study(text))
        self.assertEqual(self.read("out/results.csv"), before)
        self.assertIn("1 new, 1 stored", self.study(text.replace("12", "13")))
        self.assertIn("2 new, 0 stored", self.study(text.replace("x*x", "x*y")))
        self.write("target.csv", self.read("target.csv").replace("0.75", "0.76"))
        self.assertIn("2 new, 0 stored", self.study(text))

    def test_damaged_and_foreign_runs_are_repeated(self):
        (run,) = self.runs(SPHERE)
        (stored,) = (self.folder / "out/runs").iterdir()
        for path, damage in (
            (stored, lambda data: data[:100]),
            (stored, lambda data: 100000 * b"["),
            (stored, lambda data: data.replace(b'"version": "', b'"version": "0.')),
            (self.folder / "out" / run["error_field"], lambda data: data[:100]),
        ):
            path.write_bytes(damage(path.read_bytes()))
            self.assertIn("1 new, 0 stored", self.study(SPHERE))
            self.assertEqual(self.results()[0]["rms_error"], run["rms_error"])

    def test_a_kill_loses_no_finished_run(self):
        text = f"meshes: {{generate: sphere, vertices: {list(range(2000, 2020))}}}\n{NEAREST}"
        self.write("study.yaml", text)
        command = [os.environ["RBFMAP"], "study", "study.yaml", "-o", "out"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE) as process:
            for _ in range(3):
                process.stderr.readline()
            process.kill()
        self.write("out/runs/.rbfmap-0123456789abcdef", '{"half')
        self.assertGreaterEqual(self.study(text).count("(stored)"), 3)
        self.assertEqual([run["status"] for run in self.results()], 20 * ["ok"])
        self.assertEqual(list(self.folder.rglob(".rbfmap-*")), [])

    def test_a_run_that_is_killed_becomes_a_failed_row(self):
        self.write(
            "study.yaml", "meshes: {generate: sphere, vertices: [100, 300000, 200]}\nmappings: {m: {n-threads: 1}}"
        )
        command = [os.environ["RBFMAP"], "study", "study.yaml", "-o", "out"]
        environment = os.environ | {"RBFMAP_EXECUTOR": "cpu"}
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, env=environment) as process:
            printed = b""
            while not (b"[2/3]" in printed and printed.endswith(b"... ")):
                printed += os.read(process.stderr.fileno(), 4096) or self.fail(printed)
            time.sleep(0.1)
            (worker,) = subprocess.check_output(["pgrep", "-P", str(process.pid)]).split()
            os.kill(int(worker), signal.SIGKILL)
            printed += process.stderr.read()
        self.assertEqual([run["status"] for run in self.results()], ["ok", "failed", "ok"])
        self.assertIn("signal 9", self.results()[1]["failure"])
        self.assertRegex(printed, rb"^\[1/3\].*RMS.*\n\[2/3\].* \.\.\. failed: .*\n\[3/3\].*RMS.*\n.*\(2 new, 0 stored")

    def test_another_studys_report_is_kept(self):
        self.study(SPHERE)
        self.assertNotIn("earlier", self.study(SPHERE.replace("100", "[100, 200]")))
        report = self.read("out/report.html")
        self.assertIn("earlier-1", self.study(FILES))
        self.assertEqual(self.read("out/earlier-1/report.html"), report)
        self.assertIn("earlier-2", self.study("title: Another\n" + FILES))

    def test_other_folders_are_left_alone(self):
        (self.folder / "out").mkdir()
        self.write("out/report.html", "mine")
        self.assertIn("no study's folder", self.study(SPHERE, status=1))
        self.assertEqual(os.listdir(self.folder / "out"), ["report.html"])
        for marker, message in (('{"format": 2}', "Update rbfmap"), ("[1]", "damaged")):
            self.write("out/rbfmap-study.json", marker)
            self.assertIn(message, self.study(SPHERE, status=1))
        self.assertEqual(self.read("out/report.html"), "mine")

    def test_a_folder_serves_one_study_at_a_time(self):
        self.study(SPHERE)
        descriptor = os.open(self.folder / "out", os.O_RDONLY)
        self.addCleanup(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        self.assertIn("another study", self.study(SPHERE, status=1))

    def test_format_1_resumes(self):
        """Never rewrite format-1. Its runs get today's version here, since another release's are not reused."""
        shutil.copytree(FORMAT_1 / "out", self.folder / "out")
        version = self.rbfmap("--version").stdout.split()[1]
        times = set()
        for path in (self.folder / "out/runs").iterdir():
            run = json.loads(path.read_text())
            times.add(run["numbers"]["setup_seconds"])
            path.write_text(json.dumps(run | {"version": version}))
        printed = self.rbfmap("study", FORMAT_1 / "study.yaml", "-o", "out").stderr
        self.assertIn("1 new, 2 stored", printed)
        self.assertLess(times, {run["setup_seconds"] for run in self.results()})

    def test_the_runs_and_fields_of_another_release_are_kept(self):
        shutil.copytree(FORMAT_1 / "out", self.folder / "out")
        self.assertIn("3 new, 0 stored", self.rbfmap("study", FORMAT_1 / "study.yaml", "-o", "out").stderr)
        stored = list((FORMAT_1 / "out").glob("*/*"))
        self.assertEqual(len(stored), 4)
        for path in stored:
            kept = self.folder / "out/rbfmap-0.2.0" / path.relative_to(FORMAT_1 / "out")
            self.assertEqual(kept.read_bytes(), path.read_bytes())
