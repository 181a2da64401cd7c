"""Runs studies with the command line's harness."""

import json

from harness import CommandTest

SPHERE = "meshes: {generate: sphere, vertices: 100}\n"
FILES = "meshes: {source: source.csv, target: target.csv}\n"
NEAREST = "mappings: {nearest: {method: nearest-neighbor}}\n"


class StudyTest(CommandTest):
    def study(self, text, status=0):
        """Returns what the command printed."""
        self.write("study.yaml", text)
        return self.rbfmap("study", "study.yaml", "-o", "out", status=status).stderr

    def results(self):
        return json.loads(self.read("out/results.json"))["runs"]

    def runs(self, text):
        self.study(text)
        return self.results()
