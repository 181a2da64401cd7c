"""Runs a script so that a failure on one rank ends all ranks, or skips it if mpi4py is missing."""

import runpy

from harness import require

require("mpi4py")
runpy.run_module("mpi4py", run_name="__main__")
