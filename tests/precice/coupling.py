"""Couples two runs of participant.cpp over loopback sockets. Solid writes states, and Fluid writes loads."""

import json
import math
import os
import subprocess
import time

STATES = ("Temperature", "Displacement")
LOADS = ("Heat", "Force")


def surface(dimensions, count, extent=1.0):
    """Vertices on a wavy line or surface, over [0, extent] along each parameter."""
    steps = [extent * i / (count - 1) for i in range(count)]
    if dimensions == 2:
        return [(u, 0.2 * math.sin(3 * u)) for u in steps]
    return [(u, v, 0.2 * math.sin(3 * u) * math.cos(2 * v)) for u in steps for v in steps]


def field(data, vertices):
    """A smooth field of about size 1, different for each name and component."""
    phase = (*STATES, *LOADS).index(data)
    components = len(vertices[0]) if vertices and data in ("Displacement", "Force") else 1
    return [1 + math.sin(2 * p[0] - p[1] + p[-1] / 2 + phase + c / 3) for p in vertices for c in range(components)]


def tags(tag, names, attributes=""):
    return "".join(f'<{tag}="{name}" {attributes}/>' for name in names)


def configuration(dimensions, scheme="serial-explicit", mappings=None, root="", loads=LOADS):
    """With `mappings`, preCICE maps. Without, Fluid has direct access to Solid-Mesh."""
    own = "Fluid-Mesh" if mappings else "Solid-Mesh"
    uses = tags("use-data name", STATES + loads)
    meshes = "".join(f'<mesh name="{m}" dimensions="{dimensions}">{uses}</mesh>' for m in sorted({own, "Solid-Mesh"}))
    access = f'/><provide-mesh name="{own}"/>{mappings}' if mappings else 'api-access="true"/>'
    # The written values grow with each iteration, so every window takes all three.
    iterations = """<max-iterations value="3"/>
        <absolute-convergence-measure data="Force" mesh="Solid-Mesh" limit="1e-9"/>"""
    return f"""<precice-configuration {root}>
      <log><sink filter="%Severity% > info"/></log>
      <data:scalar name="Temperature"/><data:vector name="Displacement"/>
      <data:scalar name="Heat"/><data:vector name="Force"/>
      {meshes}
      <participant name="Fluid">
        <receive-mesh name="Solid-Mesh" from="Solid" {access}
        {tags("read-data name", STATES, f'mesh="{own}"')}{tags("write-data name", loads, f'mesh="{own}"')}
      </participant>
      <participant name="Solid">
        <provide-mesh name="Solid-Mesh"/>
        {tags("write-data name", STATES, 'mesh="Solid-Mesh"')}{tags("read-data name", loads, 'mesh="Solid-Mesh"')}
      </participant>
      <m2n:sockets acceptor="Solid" connector="Fluid"/>
      <coupling-scheme:{scheme}>
        <participants first="Solid" second="Fluid"/>
        <max-time-windows value="4"/><time-window-size value="1"/>
        {tags("exchange data", STATES, 'mesh="Solid-Mesh" from="Solid" to="Fluid"')}
        {tags("exchange data", loads, 'mesh="Solid-Mesh" from="Fluid" to="Solid"')}
        {iterations if scheme.endswith("implicit") else ""}
      </coupling-scheme:{scheme}>
    </precice-configuration>"""


class Coupling:
    def __init__(self, folder, config, solid, fluid):
        self.folder = folder
        self.ranks = {}
        (folder / "precice-config.xml").write_text(config)
        self.give("Solid", solid)
        self.give("Fluid", fluid)

    def give(self, name, vertices, suffix=""):
        self.write(f"{name}.mesh{suffix}", [x for vertex in vertices for x in vertex])
        for data in LOADS if name.startswith("Fluid") else STATES:
            self.write(f"{name}.{data}{suffix}", field(data, vertices))

    def split(self, name, parts):
        """Makes the participant parallel, with these vertices on its ranks."""
        self.ranks[name] = len(parts)
        for rank, part in enumerate(parts):
            self.give(f"{name}{rank}", part)

    def write(self, name, numbers):
        (self.folder / name).write_text(" ".join(map(repr, numbers)))

    def run(self, *fluid_arguments, grace=0, limit=60):
        """Returns the exit statuses by name, with None for one that was killed: after `limit` seconds, or `grace`
        seconds after the other one failed."""
        processes = {}
        try:
            for name, arguments in {"Solid": ["plain"], "Fluid": fluid_arguments}.items():
                with open(self.folder / f"{name}.log", "w") as log:
                    command = [os.environ["RBFMAP_PARTICIPANT"], name, *arguments]
                    if name in self.ranks:
                        command = [os.environ["RBFMAP_MPIEXEC"], "-n", str(self.ranks[name]), *command, "mpi"]
                    processes[name] = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
            deadline = time.monotonic() + limit
            while True:
                statuses = {name: process.poll() for name, process in processes.items()}
                if any(statuses.values()):
                    deadline = min(deadline, time.monotonic() + grace)
                if None not in statuses.values() or time.monotonic() >= deadline:
                    return statuses
                time.sleep(0.01)
        finally:
            for process in processes.values():
                process.terminate()  # mpiexec passes this on to its ranks
                process.wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def report(self, direction):
        return json.loads((self.folder / f"Fluid.{direction}.json").read_text())

    def received(self, data):
        """What the reader of `data` got, a list per iteration, with one rank after the other."""
        name = "Fluid" if data in STATES else "Solid"
        if name not in self.ranks:
            return self.output(f"{name}.{data}")
        parts = [self.output(f"{name}{rank}.{data}") for rank in range(self.ranks[name])]
        return [[value for line in lines for value in line] for lines in zip(*parts, strict=True)]

    def output(self, name):
        lines = (self.folder / f"{name}.out").read_text().splitlines()
        return [[float(word) for word in line.split()] for line in lines]
