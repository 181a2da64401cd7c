"""Which GPUs a build compiles for, and what it does with an old nvcc. It configures, and builds nothing."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import require

require("nvcc")
COMPILERS = Path(__file__).parents[2] / "config/cmake/Compilers.cmake"
QUICKSTART = ["-DRBFMAP_CUDA=AUTO", "-DRBFMAP_QUICKSTART=ON"]


class Configure(unittest.TestCase):
    def configure(self, *arguments, release=None, gpus=None, again=None):
        with tempfile.TemporaryDirectory() as name:
            folder, nvcc = Path(name), shutil.which("nvcc")
            (folder / "CMakeLists.txt").write_text(
                f"cmake_minimum_required(VERSION 3.25)\nproject(a CXX)\ninclude({COMPILERS})\n"
                'message(STATUS "GPUs: ${CMAKE_CUDA_ARCHITECTURES}")\n'
            )
            if release:
                (folder / "nvcc").write_text(f"#!/bin/sh\necho 'Cuda compilation tools, release {release}'\n")
                (folder / "nvcc").chmod(0o755)
                nvcc = folder / "nvcc"
            listing = "exit 9" if gpus is None else f"printf '%s\\n' {gpus}"
            (folder / "nvidia-smi").write_text(f"#!/bin/sh\n{listing}\n")
            (folder / "nvidia-smi").chmod(0o755)
            environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
            command = [os.environ["CMAKE"], "-B", "build", f"-DCMAKE_CUDA_COMPILER={nvcc}", *arguments]
            if again:
                command = ["sh", "-c", f"{shlex.join(command)} && {shlex.join([*command, again])}"]
            return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    def test_the_quickstart_leaves_the_module_out_without_a_gpu(self):
        self.assertIn("CUDA module OFF", self.configure(*QUICKSTART).stdout)

    def test_the_quickstart_compiles_for_the_gpus_that_are_there_and_a_later_build_for_all(self):
        # No nvcc knows the last GPU, so its driver gets PTX.
        run = self.configure(*QUICKSTART, gpus="8.6 8.6 99.9", again="-DRBFMAP_QUICKSTART=OFF")
        self.assertEqual(re.findall("GPUs: (.*)", run.stdout), ["86-real;75-virtual", "75-virtual;90-real"])

    def test_a_package_has_code_for_each_generation(self):
        run = self.configure("-DRBFMAP_CUDA=ON", "-DRBFMAP_ALL_GPUS=ON")
        self.assertIn("GPUs: 75-virtual;90-real;80-real", run.stdout)
        codes = subprocess.check_output(["nvcc", "--list-gpu-code"], text=True).split()
        self.assertEqual("100-real;120-real" in run.stdout, "sm_120" in codes)

    def test_an_old_nvcc_leaves_the_module_out_unless_it_is_demanded(self):
        run = self.configure("-DRBFMAP_CUDA=AUTO", release="11.8")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertIn("CUDA module OFF", run.stdout)
        self.assertIn("nvcc 12 or later", self.configure("-DRBFMAP_CUDA=ON", release="11.8").stderr)
