"""Installs the build that the environment names into a temporary folder, and acts as a user of it."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["RBFMAP_BUILD"])
LIBDIR = os.environ["RBFMAP_LIBDIR"]
VERSION = os.environ["RBFMAP_VERSION"]
CMAKE = os.environ["CMAKE"]
HAS_MPI = os.environ["RBFMAP_HAS_MPI"] == "1"
USERS = Path(__file__).parent / "users"
CHECKOUT = Path(__file__).parents[2]


def require(*programs):
    """Ends a suite with the status that ctest shows as skipped."""
    for program in programs:
        if not shutil.which(program):
            print(f"Skipped: {program or 'a Fortran compiler'} is missing.")
            sys.exit(77)


class InstalledTest(unittest.TestCase):
    """`prefix` is a tree that was installed elsewhere and then moved."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name).resolve()
        # Installing rewrites the list by which a real installation is removed.
        manifest = BUILD / "install_manifest.txt"
        if manifest.exists():
            cls.addClassCleanup(manifest.write_bytes, manifest.read_bytes())
        else:
            cls.addClassCleanup(manifest.unlink, missing_ok=True)
        cls.prefix = cls.install().rename(cls.folder / "moved")

    @classmethod
    def install(cls):
        cls.call(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first")
        return cls.folder / "first"

    @classmethod
    def call(cls, *command, status=0, **environment):
        inherited = {key: value for key, value in os.environ.items() if key != "DESTDIR"}
        run = subprocess.run(
            command, cwd=cls.folder, env=inherited | environment, capture_output=True, text=True, timeout=600
        )
        assert run.returncode == status, f"{command}\n{run.stdout}\n{run.stderr}"
        return run.stderr if status else run.stdout

    def configure(self, user, *arguments, status=0):
        source = shutil.copytree(USERS / user, self.folder / user, dirs_exist_ok=True)
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        return self.call(CMAKE, "-S", source, "-B", source / "build", prefix, *arguments, status=status)

    def build_with_cmake(self, user):
        self.configure(user)
        self.call(CMAKE, "--build", self.folder / user / "build")
        return self.folder / user / "build"

    def pkg_config(self, *arguments):
        return shlex.split(self.call("pkg-config", *arguments, PKG_CONFIG_PATH=str(self.prefix / LIBDIR / "pkgconfig")))

    def build_with_pkg_config(self, compiler, package, *sources):
        (libdir,) = self.pkg_config("--variable=libdir", package)
        flags = [*self.pkg_config("--cflags", "--libs", package), *shlex.split(os.environ["LDFLAGS"])]
        self.call(os.environ[compiler], *sources, *flags, f"-Wl,-rpath,{libdir}", "-o", "program")
        return self.folder / "program"

    def assert_uses_the_tree(self, program):
        (line,) = (line for line in self.call("ldd", program).splitlines() if "librbfmap.so" in line)
        self.assertTrue(Path(line.split()[2]).resolve().is_relative_to(self.prefix), line)

    def assert_maps(self, program):
        """Each user maps 1 + 2x + 4y from the unit square's corners to (0.25, 0.5), and prints the result."""
        self.assertAlmostEqual(float(self.call(program)), 3.5, delta=1e-9)
        self.assert_uses_the_tree(program)

    def assert_command_maps(self, *config):
        command = self.prefix / "bin/rbfmap"
        (self.folder / "source.csv").write_text("x,y,f\n0,0,1\n1,0,3\n0,1,5\n1,1,7\n")
        (self.folder / "target.csv").write_text("x,y\n0.25,0.5\n")
        config = config or ["--config", self.prefix / "share/rbfmap/example.yaml", "--mapping", "temperature"]
        self.call(command, "map", "source.csv", "target.csv", "-o", "out.csv", *config)
        self.assertAlmostEqual(float((self.folder / "out.csv").read_text().split(",")[-1]), 3.5, delta=1e-9)
        self.assert_uses_the_tree(command)

    def assert_mpi_module_beside_library(self):
        (library,) = self.prefix.rglob("librbfmap.so")
        module = library.with_name("librbfmap_mpi.so")
        self.assertEqual(module.exists(), HAS_MPI)
        if HAS_MPI:
            found = self.call("ldd", module)
            self.assertIn(f"{library}.", found)
            self.assertNotIn("not found", found)

    def assert_cuda_module_beside_library(self):
        module = "librbfmap_cuda.so"
        self.assertEqual((self.prefix / LIBDIR / module).exists(), (BUILD / "lib" / module).exists())
