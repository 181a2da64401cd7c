"""Holds the sources to the table of layers in docs/internals/architecture.md, which is the only copy of those rules."""

import re
import unittest
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
HEAVY = re.compile(r"(Eigen|eigen3|boost|fmt|yaml-cpp)/")


def read_layers():
    """For each folder of the table, the folders that it may include: itself, the public headers and earlier rows."""
    page = (ROOT / "docs/internals/architecture.md").read_text(encoding="utf-8")
    section = page.split("\n## Layers\n")[1].split("\n## ")[0]
    layers = {}
    for folders, uses in re.findall(r"^\| (`[^|]+`) \|.*\|(.*)\|$", section, re.MULTILINE):
        earlier = {folder.split("/")[-1]: folder for folder in layers}
        for folder in re.findall(r"`([^`]+)`", folders):
            layers[folder] = {folder, "include"} | {earlier[name] for name in re.findall(r"\w+", uses)}
    return layers


def sources(*folders):
    return sorted(path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in SUFFIXES)


LAYERS = read_layers()


def layer_of(path):
    return next((folder for folder in LAYERS if path.is_relative_to(ROOT / folder)), None)


@cache
def includes(path):
    """Each name that a file includes, with the project's file of that name or None."""
    adapters = sorted((ROOT / "adapters").iterdir())
    folders = [
        path.parent,
        ROOT / "include",
        ROOT / "lib",
        ROOT / "adapters",
        *(adapter / "include" for adapter in adapters),
    ]
    return [
        (name, next(((folder / name).resolve() for folder in folders if (folder / name).is_file()), None))
        for name in INCLUDE.findall(path.read_text(encoding="utf-8"))
    ]


def heavy_includes(paths):
    """Where these files, or any that they include, take in a heavy library."""
    found, seen, pending = [], set(), list(paths)
    while pending:
        if (path := pending.pop()) not in seen:
            seen.add(path)
            pending += [header for _, header in includes(path) if header]
            found += [f"{path.relative_to(ROOT)}: {name}" for name, _ in includes(path) if HEAVY.match(name)]
    return found


class LayersTest(unittest.TestCase):
    maxDiff = None

    def test_the_table_lists_exactly_the_folders_with_sources(self):
        files = sources("include", "lib", "adapters")
        self.assertEqual([path for path in files if layer_of(path) is None], [])
        self.assertEqual([folder for folder in LAYERS if not (ROOT / folder).is_dir()], [])

    def test_of_lib_the_adapters_may_use_only_text(self):
        for folder, allowed in LAYERS.items():
            if not folder.startswith("lib/"):
                self.assertLessEqual({name for name in allowed if name.startswith("lib/")}, {"lib/text"})

    def test_includes_follow_the_table(self):
        wrong = [
            f"{path.relative_to(ROOT)}: {name}"
            for folder, allowed in LAYERS.items()
            for path in sources(folder)
            for name, header in includes(path)
            if header and layer_of(header) not in allowed
        ]
        self.assertEqual(wrong, [])

    def test_nvcc_and_users_see_no_heavy_library(self):
        kernels = sorted(ROOT.glob("lib/**/*_kernels.cpp"))
        self.assertTrue(kernels)
        self.assertEqual(heavy_includes(kernels + sources("lib/executors/cuda", "include")), [])

    def test_only_the_executors_name_cuda(self):
        allowed = ("lib/executors", "lib/instructions", "lib/api/executors.cpp", "lib/options/kinds.hpp")
        paths = [path for path in sources("lib") if not str(path.relative_to(ROOT)).startswith(allowed)]
        names = re.compile(r"__CUDA|is_cuda|::Cuda")
        self.assertEqual([path for path in paths if names.search(path.read_text(encoding="utf-8"))], [])

    def test_a_heavy_library_is_found_through_another_header(self):
        self.assertIn("lib/base/failure.hpp: fmt/format.h", heavy_includes(sources("lib/mapping")))

    def test_cub_stays_in_one_file(self):
        users = {path for path in sources("include", "lib") for name, _ in includes(path) if name.startswith("cub/")}
        self.assertEqual(users, {ROOT / "lib/executors/cuda/sort.cu"})


if __name__ == "__main__":
    unittest.main(verbosity=2)
