"""Runs tests that were written for one process on several ranks, by handing each rank a part of their meshes."""

import os
import unittest
import warnings
import zlib
from dataclasses import replace

import numpy as np
from mpi4py import MPI

import rbfmap

WORLD = MPI.COMM_WORLD
WholeMapping = rbfmap.Mapping
POLYHEDRON = 42
CUTS = ("slabs", "scattered", "slabs, but none on the first rank")
GIVES_IDS = "GIVE_VERTEX_IDS" in os.environ


def deal(places, cut, random):
    """A rank for each place."""
    first = int(cut.endswith("first rank"))
    keys = random.random(len(places)) if cut == "scattered" else places @ random.standard_normal(places.shape[1])
    return first + np.argsort(np.argsort(keys)) * (WORLD.size - first) // max(len(places), 1)


class Part:
    """This rank's cells with their vertices, and its loose vertices. `rows` are the whole mesh's for its values."""

    def __init__(self, whole, gives_ids=GIVES_IDS):
        whole = whole if isinstance(whole, rbfmap.Mesh) else rbfmap.Mesh(whole)
        points = np.asarray(whole.coordinates)
        random = np.random.default_rng(zlib.crc32(np.ascontiguousarray(points)))  # so a mesh is always cut alike
        self.cut = cut = random.choice(CUTS)
        is_own = deal(points, cut, random) == WORLD.rank
        keywords, cells = {}, []
        if whole.cells is not None:
            flat = np.ravel(whole.cells)
            offsets = whole.cell_offsets
            offsets = np.arange(0, len(flat) + 1, np.shape(whole.cells)[1]) if offsets is None else np.asarray(offsets)
            types = np.broadcast_to(whole.cell_types, len(offsets) - 1)
            is_node = np.ones(len(flat), bool)
            for cell in np.flatnonzero(types == POLYHEDRON):  # the number of faces, and then each one's size and nodes
                place = offsets[cell] + 1
                is_node[offsets[cell]] = False
                while place < offsets[cell + 1]:
                    is_node[place] = False
                    place += flat[place] + 1
            corners = np.maximum.reduceat(np.where(is_node[:, None], points[flat * is_node], -np.inf), offsets[:-1])
            # Cells are dealt by their numbers if there are IDs. That also parts those which lie at one place.
            is_chosen = deal(np.arange(len(types))[:, None] if gives_ids else corners, cut, random) == WORLD.rank
            cells, entries = np.flatnonzero(is_chosen), np.repeat(is_chosen, np.diff(offsets))
            is_own[flat[is_node]] = False
            is_own[flat[entries & is_node]] = True
            keywords = {
                "cells": np.where(is_node, (np.cumsum(is_own) - 1)[flat * is_node], flat)[entries],
                "cell_offsets": np.concatenate([[0], np.cumsum(np.diff(offsets)[cells])]),
                "cell_types": types[cells],
            }
        subset = None if whole.subset is None else np.asarray(whole.subset)[is_own]
        ids = np.flatnonzero(is_own) if gives_ids else None
        self.mesh = replace(whole, coordinates=points[is_own], subset=subset, vertex_ids=ids, **keywords)
        self.rows = cells if whole.on_cells else np.flatnonzero(is_own)
        self.size = len(types) if whole.on_cells else len(points)
        self.copies = WORLD.allreduce(np.bincount(self.rows, minlength=self.size))

    def take(self, field, are_loads):
        own = np.asarray(field, float)[self.rows]
        return (own.T / self.copies[self.rows]).T if are_loads else own

    def assemble(self, own, are_loads):
        """All copies of a vertex must have got the same."""
        whole = np.zeros((self.size, *own.shape[1:]))
        whole[self.rows] = own
        sums = WORLD.allreduce(whole)
        means = (sums.T / self.copies).T
        if not are_loads:
            np.testing.assert_allclose(own, means[self.rows], rtol=0, atol=1e-11 * np.nanmax(abs(means), initial=0))
        return sums if are_loads else means


class SpreadMapping:
    """Takes whole meshes and fields. What it decides must be what one process decides."""

    DECISIONS = ("method", "fluid_side", "cell_dimension", "source_left_out", "target_left_out")

    def __init__(self, source, target, **options):
        self.source, self.target = Part(source), Part(target)
        cut = self.source.cut, self.target.cut
        constraint = options.get("constraint", "consistent")
        self.takes_loads, self.gives_loads = (
            constraint == "conservative",
            constraint.endswith(("conservative", "loads")),
        )
        self.own = WholeMapping(self.source.mesh, self.target.mesh, comm=WORLD, **options)
        self.whole = None
        if WORLD.rank == 0:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.whole = WholeMapping(source, target, **options)
        wanted = WORLD.bcast(self.whole and self.whole.report)
        assert [self.report.get(key) for key in self.DECISIONS] == [wanted.get(key) for key in self.DECISIONS], cut
        for key in "source_coverage", "target_coverage":
            assert abs(self.report.get(key, 0) - wanted.get(key, 0)) < 1e-6, (cut, key, self.report[key], wanted[key])

    @property
    def report(self):
        return self.own.report

    def map(self, field):
        result = self.target.assemble(self.own.map(self.source.take(field, self.takes_loads)), self.gives_loads)
        if self.report["method"] == "overlaps":
            wanted = WORLD.bcast(self.whole and self.whole.map(np.asarray(field, float)))
            np.testing.assert_allclose(result, wanted, rtol=0, atol=1e-8 * abs(wanted).max())
        return result

    def map_transposed(self, field):
        own = self.own.map_transposed(self.target.take(field, not self.gives_loads))
        return self.source.assemble(own, not self.takes_loads)


def main():
    rbfmap.Mapping = SpreadMapping
    unittest.main(failfast=True, verbosity=2 if WORLD.rank == 0 else 0)
