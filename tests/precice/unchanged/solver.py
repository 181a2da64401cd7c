"""The model of solver.cpp through pyprecice, for one 2D mesh and vectors."""

import sys

import numpy as np
import precice

name, _, mesh, read, write = sys.argv[1:]
points = np.loadtxt(f"{mesh}.0.vertices").reshape(-1, 2)
participant = precice.Participant(name, "precice-config.xml", 0, 1)
ids = participant.set_mesh_vertices(mesh, points)


def respond(time, values):
    participant.write_data(mesh, write, ids, 2 + np.sin((points @ [2, -1])[:, None] + [0, 1] + time) + 0.4 * values)


if participant.requires_initial_data():
    respond(0, 0)
participant.initialize()
time, readings = 0, []
while participant.is_coupling_ongoing():
    if participant.requires_writing_checkpoint():
        saved = time
    step = participant.get_max_time_step_size()
    readings.append(participant.read_data(mesh, read, ids, step))
    respond(time + step, readings[-1])
    participant.advance(step)
    time = saved if participant.requires_reading_checkpoint() else time + step
participant.finalize()
np.savetxt(f"{mesh}.0.{read}", [reading.ravel() for reading in readings])
