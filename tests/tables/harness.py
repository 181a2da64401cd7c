"""Runs the converter that the environment variable CONVERT names."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class TableTest(unittest.TestCase):
    environment = {"LC_ALL": "C"}

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_converter(self, content, source, target, status):
        (self.folder / source).write_bytes(content.encode() if isinstance(content, str) else content)
        run = subprocess.run(
            [os.environ["CONVERT"], source, target],
            cwd=self.folder,
            env=os.environ | self.environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
        )
        self.assertEqual(run.returncode, status, run.stderr)
        return run

    def convert(self, content, source, target, warning=None):
        """The bytes of the target. There must be the given warning, or none."""
        messages = self.run_converter(content, source, target, 0).stderr
        if warning:
            self.assertIn(warning, messages)
        else:
            self.assertEqual(messages, "")
        return (self.folder / target).read_bytes()

    def assert_refused(self, content, source, *parts):
        message = self.run_converter(content, source, "out.csv", 1).stderr
        for part in parts:
            self.assertIn(part, message)
