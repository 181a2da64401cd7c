"""Mistakes in a study file are refused with their line, before anything is written."""

from studies import SPHERE, StudyTest

TEN = str(list(range(10, 20)))
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 50}]\n" for i in range(9))

MISTAKES = {
    "": ":1: The study has no meshes",
    ",": "stray comma",
    "meshes:\n\tgenerate: cube\n  vertices: 9": ":2: Tabs and spaces are mixed",
    "meshes: [": "not valid YAML",
    SPHERE + "functoins: franke": ':2: "functoins" is no key here. Did you mean "functions"?',
    SPHERE + "MESHES: {}": ':2: "MESHES" is already on line 1',
    SPHERE + "---\ntitle: b": ":3: A second YAML document",
    SPHERE + "functions:\n- franke\n- rosenbrok": 'Did you mean "rosenbrock"?',
    SPHERE + "functions:\n- franke\n- franke": ':4: "franke" occurs twice',
    SPHERE + "functions: {formula: 2x}": ":2: At column 2 of the formula",
    SPHERE + "functions: {formula: '" + 100 * "(" + "'}": "At column",
    SPHERE + "functions: {formula: '0,5*x'}": "column 2 of the formula: a comma",
    SPHERE + "functions: {formula: 'x = 2'}": "column 3 of the formula: this is none of",
    SPHERE + "functions: []": ':2: "functions" is empty',
    SPHERE + "mappings: {method: rbf}": ":2: Options go under a name",
    SPHERE + "mappings:\n  a:\n    neighbours: 3": ':4: "neighbours" is no option. Did you mean "neighbors"?',
    SPHERE + "mappings:\n  a:\n    method:\n    - rbf\n    - rbf-locl": ':6: "rbf-locl" is no value',
    SPHERE + "mappings:\n  a: {degree: 1, Degree: 2}": "already on line 3",
    SPHERE + "mappings:\n  a: {}\n  a: {}": ':4: "a" is already on line 3',
    SPHERE + f"mappings: {{a: {{degree: &t {TEN}, neighbors: *t, smoothing: *t, n-threads: *t, solver-rtol: *t}}}}": (
        "more than 10000 runs"
    ),
    "meshes: {generate: shpere, vertices: 9}": 'Did you mean "sphere"?',
    "meshes: {generate: cube, vertices: 1e12}": "limit of 50000000",
    "meshes: {generate: cube, vertices: 10.5}": "whole number",
    "meshes: {generate: cube}": 'either "generate" and "vertices"',
    "meshes: {source: none.vtk, target: target.csv}": ":1: There is no file none.vtk",
    "meshes: {source: [a, b], target: [a, b, c]}": "2 sources and 3 targets",
    "meshes: " + 50000 * "[": "limit",
    "meshes: &a [*a]": "inside its own anchor",
    ALIASES: "aliases written out",
    1100000 * "#": "1 MiB",
}


class StudyFile(StudyTest):
    def test_mistakes(self):
        for text, message in MISTAKES.items():
            with self.subTest(text[:100]):
                printed = self.study(text, status=1)
                self.assertIn("study.yaml", printed)
                self.assertIn(message, printed)
                self.assertFalse((self.folder / "out").exists())

    def test_lists_are_crossed_in_a_file_with_bom_crlf_and_tabs(self):
        text = (
            "\ufeff" + SPHERE + "Mappings:\n  a:\n    Method: RBF-LOCAL\n    neighbors: [8, 16]\n    degree: [0, 1]\n"
        )
        options = [run["options"] for run in self.runs(text.replace("\n", "\r\n").replace("  ", "\t"))]
        self.assertEqual(
            options, [{"method": "rbf-local", "neighbors": n, "degree": d} for n in ("8", "16") for d in "01"]
        )
