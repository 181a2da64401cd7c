"""The version, the command, the types and what importing costs."""

import ast
import re
import subprocess
import sys
from pathlib import Path

from harness import Case, main

import rbfmap

PACKAGE = Path(rbfmap.__file__).parent


def python(*arguments):
    return subprocess.run([sys.executable, "-B", *arguments], capture_output=True, text=True, check=False)


def public(names):
    return {name for name in names if name and not name.startswith("_")}


def declared(node):
    return public(
        child.target.id if isinstance(child, ast.AnnAssign) else getattr(child, "name", None) for child in node.body
    )


class Package(Case):
    def test_the_version_is_that_of_the_project(self):
        project = (Path(__file__).parents[2] / "CMakeLists.txt").read_text()
        self.assertEqual(rbfmap.__version__, re.search(r"project\(rbfmap VERSION (\S+)", project)[1])

    def test_the_command_and_its_exit_status(self):
        self.assertIn(rbfmap.__version__, python("-m", "rbfmap", "info").stdout)
        self.assertEqual(python("-m", "rbfmap", "no-such-command").returncode, 2)

    def test_the_stub_declares_what_the_module_has(self):
        self.assertTrue((PACKAGE / "py.typed").exists())
        stub = ast.parse((PACKAGE / "_core.pyi").read_text())
        self.assertEqual(declared(stub), public(dir(rbfmap._core)))
        for node in stub.body:
            if isinstance(node, ast.ClassDef):
                self.assertEqual(declared(node), public(dir(getattr(rbfmap._core, node.name))))

    def test_importing_loads_no_optional_library(self):
        result = python("-c", "import sys, rbfmap; print(*sys.modules)")
        self.assertEqual({"rbfmap", "scipy", "cupy", "torch"} & set(result.stdout.split()), {"rbfmap"})

    def test_executor_status(self):
        self.assertTrue(rbfmap.executor_status("cpu").available)
        self.assertRaises(rbfmap.InvalidOptionError, rbfmap.executor_status, "gpu0")


if __name__ == "__main__":
    main()
