"""The time of a coupling step, natively and through rbfmap: coupling.py RBFMAP LIBPRECICE [VERTICES]"""

import ctypes
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from peers import franke, sphere

CONFIGURATION = """<precice-configuration><log enabled="false"/><profiling mode="off"/>
  <data:vector name="Shift"/><data:vector name="Force"/>
  <mesh name="Fluid" dimensions="3"><use-data name="Shift"/><use-data name="Force"/></mesh>
  <mesh name="Solid" dimensions="3"><use-data name="Shift"/><use-data name="Force"/></mesh>
  <participant name="Fluid"><provide-mesh name="Fluid"/><receive-mesh name="Solid" from="Solid"/>
    <read-data name="Shift" mesh="Fluid"/><write-data name="Force" mesh="Fluid"/>
    <mapping:rbf-pum-direct direction="read" from="Solid" to="Fluid" constraint="consistent">
      {0}</mapping:rbf-pum-direct>
    <mapping:rbf-pum-direct direction="write" from="Fluid" to="Solid" constraint="conservative">
      {0}</mapping:rbf-pum-direct>
  </participant>
  <participant name="Solid"><provide-mesh name="Solid"/>
    <read-data name="Force" mesh="Solid"/><write-data name="Shift" mesh="Solid"/></participant>
  <m2n:sockets acceptor="Fluid" connector="Solid"/>
  <coupling-scheme:serial-explicit><participants first="Solid" second="Fluid"/>
    <max-time-windows value="12"/><time-window-size value="1"/>
    <exchange data="Shift" mesh="Solid" from="Solid" to="Fluid"/>
    <exchange data="Force" mesh="Solid" from="Fluid" to="Solid"/>
  </coupling-scheme:serial-explicit>
</precice-configuration>""".format('<basis-function:compact-polynomial-c6 support-radius="0.5"/>')


def take_part(name: str, library: str, count: int) -> None:
    """A solver that takes no time, on preCICE's C bindings."""
    points = np.roll(sphere(count), name == "Fluid", axis=1)
    field = np.repeat(franke(points)[:, None], 3, axis=1)
    values, ids = np.empty_like(field), np.empty(count, np.intc)
    mesh, step = name.encode(), ctypes.c_double(1)
    read, write = (b"Shift", b"Force") if name == "Fluid" else (b"Force", b"Shift")
    precice = ctypes.CDLL(library)
    precice.precicec_createParticipant(mesh, b"precice-config.xml", 0, 1)
    precice.precicec_setMeshVertices(mesh, count, points.ctypes, ids.ctypes)
    times = [time.perf_counter()]
    precice.precicec_initialize()
    while precice.precicec_isCouplingOngoing():
        precice.precicec_readData(mesh, read, count, ids.ctypes, step, values.ctypes)
        precice.precicec_writeData(mesh, write, count, ids.ctypes, field.ctypes)
        precice.precicec_advance(step)
        times.append(time.perf_counter())
    precice.precicec_finalize()
    if name == "Fluid":
        steps, error = np.diff(times), np.sqrt(np.mean((values - field) ** 2))
        print(f"start and first step {steps[0]:.2f} s, step {1e3 * statistics.median(steps):.0f} ms, error {error:.1e}")


def main() -> None:
    through = [str(Path(sys.argv[1]).resolve()), "precice"]
    count = sys.argv[3] if len(sys.argv) > 3 else "100000"
    ways = {"preCICE": [], "rbfmap": [*through, "--"], "rbfmap's defaults": [*through, "--config", "/dev/null", "--"]}
    for way, launcher in ways.items():
        print(f"{way}:", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "precice-config.xml").write_text(CONFIGURATION)
            command = [*launcher, sys.executable, str(Path(__file__).resolve())]
            for solver in [
                subprocess.Popen([*command, name, sys.argv[2], count], cwd=folder) for name in ("Fluid", "Solid")
            ]:
                solver.wait()


if __name__ == "__main__":
    take_part(sys.argv[1], sys.argv[2], int(sys.argv[3])) if sys.argv[1] in ("Fluid", "Solid") else main()
