"""Cases for the solvers beside this file, run natively or through `rbfmap precice`, over loopback sockets."""

import math
import os
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

# Both programs solve this system exactly, so they agree to round-off.
SPLINES = ("rbf-global-direct", 'polynomial="on"', "<basis-function:thin-plate-splines/>")
CLUSTERS = ("rbf", "", '<basis-function:compact-polynomial-c6 support-radius="1/2"/>')


def curve(count):
    return [(i / (count - 1), 0.2 * math.sin(3 * i / (count - 1))) for i in range(count)]


def sheet(count):
    return [(x, y, z) for x, z in curve(count) for y, _ in curve(count)]


def cells_of(vertices):
    """Edges of a curve, or quadrilaterals of a sheet with their corners in no cyclic order."""
    if vertices and len(vertices[0]) == 2:
        return [i + k for i in range(len(vertices) - 1) for k in (0, 1)]
    n = math.isqrt(len(vertices))
    return [i * n + j + k for i in range(n - 1) for j in range(n - 1) for k in (0, 1, n, n + 1)]


def mapping(direction, source, target, constraint, method=SPLINES):
    kind, attributes, function = method
    ends = f'direction="{direction}" from="{source}" to="{target}" constraint="{constraint}"'
    return f"<mapping:{kind} {ends} {attributes}>{function}</mapping:{kind}>"


def fluid_mappings(method=SPLINES, read="consistent", write="conservative", solid="S", fluid="F"):
    return mapping("read", solid, fluid, read, method) + mapping("write", fluid, solid, write, method)


def scheme(kind, exchanges, pair=("Fluid", "Solid"), attributes="", mesh="S"):
    """Each exchange is (data, mesh, from, to)."""
    tags = "".join(f'<exchange data="{d}" mesh="{m}" from="{a}" to="{b}" {attributes}/>' for d, m, a, b in exchanges)
    if kind.endswith("implicit"):
        both = f'<data name="Force" mesh="{mesh}"/>' if kind.startswith("parallel") else ""
        tags += f"""<max-iterations value="30"/><relative-convergence-measure data="Shift" mesh="S" limit="1e-7"/>
            <acceleration:IQN-ILS><data name="Shift" mesh="S"/>{both}<initial-relaxation value="0.5"/>
            <max-used-iterations value="30"/><time-windows-reused value="2"/><filter type="QR2" limit="1e-3"/>
            </acceleration:IQN-ILS>"""
    return f"""<coupling-scheme:{kind}><participants first="{pair[0]}" second="{pair[1]}"/>
        <max-time-windows value="4"/><time-window-size value="0.25"/>{tags}</coupling-scheme:{kind}>"""


def two_solvers(kind="serial-explicit", fluid=None, solid="", dimensions=2, attributes="", root=""):
    """Solid writes Shift on S, and Fluid Force on F. If Solid maps too, each reads from the other's mesh."""
    forces = "F" if "mapping" in solid else "S"
    uses = '<use-data name="Shift"/><use-data name="Force"/>'
    exchanges = [("Force", forces, "Fluid", "Solid"), ("Shift", "S", "Solid", "Fluid")]
    return f"""<?xml version="1.0" encoding="UTF-8"?>
      <precice-configuration {root}>
        <log><sink filter="%Severity% &gt; info or %Severity% > info" format="seen: %Message%"/></log>
        <data:vector name="Shift"/><data:vector name="Force"/>
        <mesh name="F" dimensions="{dimensions}">{uses}</mesh><mesh name="S" dimensions="{dimensions}">{uses}</mesh>
        <participant name="Fluid">
          <provide-mesh name="F"/><receive-mesh name="S" from="Solid"/>
          <read-data name="Shift" mesh="F"/><write-data name="Force" mesh="F"/>
          {fluid_mappings() if fluid is None else fluid}
        </participant>
        <participant name="Solid">
          <provide-mesh name="S"/>{'<receive-mesh name="F" from="Fluid"/>' if forces == "F" else ""}
          <read-data name="Force" mesh="S"/><write-data name="Shift" mesh="S"/>{solid}
        </participant>
        <m2n:sockets acceptor="Fluid" connector="Solid"/>
        {scheme(kind, exchanges, attributes=attributes, mesh=forces)}
      </precice-configuration>"""


def wait_until(condition):
    """Returns the condition's value once that is true."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)
    return value


def open_if_read(pipe):
    with suppress(OSError):
        return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
    return None


@dataclass
class Case:
    config: str
    meshes: dict = field(default_factory=lambda: {"F": [curve(23)], "S": [curve(17)]})  # each with a part per rank
    solvers: dict = field(default_factory=lambda: {"Fluid": "1 F Shift Force", "Solid": "1 S Force Shift"})
    programs: dict = field(default_factory=dict)  # other than solver.cpp
    options: str | None = None
    flags: dict = field(default_factory=dict)  # by solver: more arguments of rbfmap
    cells: dict = field(default_factory=dict)  # by mesh: their corners and each rank's IDs, given even unasked


NEAREST = ("nearest-neighbor", "", "")
PROJECTION = ("nearest-projection", "", "")
ALL = dict.fromkeys(("Fluid", "Solid", "Third"), ("--all",))
IMPLICIT = two_solvers("parallel-implicit", attributes='initialize="true"')
BOTH_READ = {"fluid": mapping("read", "S", "F", "consistent"), "solid": mapping("read", "F", "S", "consistent")}


def first_field(vertices):
    """What solver.cpp writes as initial data."""
    return [2 + math.sin(2 * p[0] - p[1] + c) for p in vertices for c in range(len(p))]


def initial(fluid, solid="", dimensions=2):
    """A case whose first readings are the initial data."""
    return two_solvers("parallel-explicit", fluid, solid, dimensions, 'initialize="true"')


def three_solvers(acceptor="Third", connector="Fluid", fluid=None, solid=""):
    uses = '<use-data name="Shift"/><use-data name="Force"/>'
    third = f"""<mesh name="G" dimensions="2">{uses}</mesh><mesh name="T" dimensions="2">{uses}</mesh>
        <participant name="Third"><provide-mesh name="T"/><read-data name="Force" mesh="T"/>
        <write-data name="Shift" mesh="T"/></participant>"""
    second = f"""<provide-mesh name="G"/><receive-mesh name="T" from="Third"/><read-data name="Shift" mesh="G"/>
        <write-data name="Force" mesh="G"/>{fluid_mappings(solid="T", fluid="G")}"""
    exchanges = [("Force", "T", "Fluid", "Third"), ("Shift", "T", "Third", "Fluid")]
    link = f'<m2n:sockets acceptor="{acceptor}" connector="{connector}"/>' + scheme(
        "parallel-explicit", exchanges, ("Fluid", "Third")
    )
    config = two_solvers("parallel-implicit", (fluid or fluid_mappings()) + second, solid)
    config = config.replace('<participant name="Fluid">', third + '<participant name="Fluid">')
    case = Case(config.replace("</precice-configuration>", link + "</precice-configuration>"))
    case.meshes |= {"G": [curve(12)], "T": [curve(9)]}
    case.solvers |= {"Fluid": "1 F Shift Force G Shift Force", "Third": "1 T Force Shift"}
    return case


@dataclass
class Run:
    folder: Path
    statuses: dict

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def readings(self):
        """By mesh and data, a list per step with one rank after the other."""
        result = {}
        for path in sorted([*self.folder.glob("*.?.Shift"), *self.folder.glob("*.?.Force")]):
            lines = [[float(word) for word in line.split()] for line in path.read_text().splitlines()]
            earlier = result.get(key := tuple(path.name.split(".")[::2]), [[]] * len(lines))
            result[key] = [a + b for a, b in zip(earlier, lines, strict=True)]
        return result


class CaseTest(unittest.TestCase):
    def prepare(self, case):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        folder = Path(directory.name)
        (folder / "precice-config.xml").write_text(case.config)
        if case.options is not None:
            (folder / "options.yaml").write_text(case.options)
        for mesh, parts in case.meshes.items():
            for rank, part in enumerate(parts):
                (folder / f"{mesh}.{rank}.vertices").write_text(" ".join(repr(x) for vertex in part for x in vertex))
                (folder / f"{mesh}.{rank}.cells").write_text(" ".join(map(str, cells_of(part))))
        for mesh, (corners, *parts) in case.cells.items():
            for rank, ids in enumerate(parts):
                (folder / f"{mesh}.{rank}.cells").write_text(" ".join(map(str, ids)))
                (folder / f"{mesh}.{rank}.corners").write_text(str(corners))
        return folder

    def launch(self, case, through, folder=None, grace=20):
        """`through` names the solvers that rbfmap starts. One that outlives a failure by `grace` gets None."""
        folder = folder or self.prepare(case)
        options = [] if case.options is None else ["--config", "options.yaml"]
        processes = {}
        try:
            for name, arguments in case.solvers.items():
                command = [*case.programs.get(name, [os.environ["SOLVER_CPP"]]), name, *arguments.split()]
                if name in through:
                    command = [os.environ["RBFMAP"], "precice", *options, *case.flags.get(name, []), "--", *command]
                if (ranks := len(case.meshes[arguments.split()[1]])) > 1:
                    command = [os.environ["RBFMAP_MPIEXEC"], "-n", str(ranks), *command, "mpi"]
                with open(folder / f"{name}.log", "w") as log:
                    processes[name] = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            deadline = time.monotonic() + 120
            while True:
                statuses = {name: process.poll() for name, process in processes.items()}
                deadline = min(deadline, time.monotonic() + grace) if any(statuses.values()) else deadline
                if None not in statuses.values() or time.monotonic() >= deadline:
                    return Run(folder, statuses)
                time.sleep(0.01)
        finally:
            for process in processes.values():
                process.terminate()
                process.wait()

    def complete(self, case, through=None, folder=None):
        run = self.launch(case, case.solvers if through is None else through, folder)
        self.assertEqual(run.statuses, dict.fromkeys(case.solvers, 0), "".join(map(run.log, case.solvers)))
        self.assertEqual((run.folder / "precice-config.xml").read_text(), case.config)
        self.assertEqual(list(run.folder.rglob("*rbfmap*")), [])
        return run

    @contextmanager
    def holding_fluid_back(self, case):
        """Runs a case. The block begins when Solid has posted its mesh, and Fluid's first rank has not initialised yet.
        It gets the folder and the file of the mesh's summaries."""
        folder = self.prepare(case)
        os.mkfifo(gate := folder / "F.0.corners")
        with ThreadPoolExecutor() as pool:
            run = pool.submit(self.complete, case, folder=folder)
            try:
                yield folder, wait_until(lambda: next(folder.glob("precice-run/rbfmap*.all"), None))
            finally:
                os.close(wait_until(lambda: open_if_read(gate)))
            run.result()

    def assert_close(self, actual, expected, tolerance):
        error = max(abs(a - e) for a, e in zip(actual, expected, strict=True))
        self.assertLessEqual(error, tolerance * max(map(abs, expected)))

    def assert_same_readings(self, run, other, tolerance, is_accelerated):
        """Quasi-Newton steps magnify round-off, so only the first steps and the converged ones can be equal."""
        ours = run.readings()
        for key, steps in other.readings().items():
            self.assertAlmostEqual(len(ours[key]), len(steps), delta=len(steps) / 10 if is_accelerated else 0)
            chosen = [0, 1, 2, -1] if is_accelerated else range(len(steps))
            self.assert_close(*([x for k in chosen for x in all[k]] for all in (ours[key], steps)), tolerance)

    def compare(self, case, tolerance=1e-7):
        ours, native = self.complete(case), self.complete(case, through=())
        self.assertRegex("".join(map(ours.log, case.solvers)), r"rbfmap: \w+ to \w+: rbf")
        self.assert_same_readings(ours, native, tolerance, "IQN" in case.config)
        return ours, native
