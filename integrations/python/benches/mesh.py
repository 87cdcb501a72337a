"""Writes a mesh of a million vertices from Python, from Rust, and with the FlatBuffers package.

Each figure is the median of runs that take turns, from arrays in memory to the file's bytes in
memory. The exit code is 1 if Python takes more than 1.5 times as long as Rust.
"""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

import flatbuffers
import numpy as np

import lip

RUNS = 15
MOST_TIMES_RUST = 1.5
CASES: list[tuple[str, Literal["none", "fastest", "balanced"]]] = [
    ("host", "none"),
    ("host", "fastest"),
    ("host", "balanced"),
    ("ps3", "none"),
    ("ps3", "balanced"),
]


def terrain(side: int) -> dict[str, Any]:
    """Hills on a grid, with positions, normals, texture coordinates and two triangles a cell."""
    z, x = np.mgrid[:side, :side].astype(np.float32)
    height = 20 * np.sin(x / 37) * np.cos(z / 53) + 3 * np.sin(x / 5 + z / 7)
    slope_z, slope_x = np.gradient(height)
    normals = np.dstack([-slope_x, np.ones_like(height), -slope_z])
    corners = np.arange(side * side, dtype=np.uint32).reshape(side, side)[:-1, :-1, None]
    return {
        "title": "Terrain",
        "positions": np.dstack([x, height, z]),
        "normals": normals / np.linalg.norm(normals, axis=2, keepdims=True),
        "uvs": np.dstack([x, z]) / np.float32(side),
        "indices": corners + np.array([0, side, 1, 1, side, side + 1], np.uint32),
        "material": "materials/stone",
    }


def with_lip(schema: lip.Schema, mesh: dict[str, Any], target: str, compression: Any) -> bytes:
    unit = lip.UnitWriter(schema, target, compression=compression)
    unit.add("terrain", "Mesh", mesh)
    return unit.to_bytes()


def with_flatbuffers(mesh: dict[str, Any]) -> object:
    """The package's fastest way: whole arrays as vectors of numbers, into a buffer that fits."""
    arrays = [mesh[name].ravel() for name in ("positions", "normals", "uvs", "indices")]
    builder = flatbuffers.Builder(sum(array.nbytes for array in arrays) + 1024)
    members = [builder.CreateString(mesh[name]) for name in ("title", "material")]
    members += [builder.CreateNumpyVector(array) for array in arrays]
    builder.StartObject(len(members))
    for slot, member in enumerate(members):
        builder.PrependUOffsetTRelativeSlot(slot, member, 0)
    builder.Finish(builder.EndObject())
    return builder.Output()


def seconds(write: Callable[[], object]) -> float:
    start = time.perf_counter()
    written = write()
    elapsed = time.perf_counter() - start
    del written
    return elapsed


def run(game: Path, vertex_count: int, folder: Path) -> bool:
    subprocess.run([game, "corpus", folder], check=True)
    schema, mesh = lip.Schema.open(folder / "types.schema"), terrain(math.isqrt(vertex_count))
    unit = folder / "terrain.lip"
    unit.write_bytes(with_lip(schema, mesh, "host", "none"))
    pipe, meets_target = subprocess.PIPE, True
    with subprocess.Popen([game, "time"], stdin=pipe, stdout=pipe, text=True) as rust:

        def ask_rust(line: str) -> float:
            assert rust.stdin and rust.stdout
            print(line, file=rust.stdin, flush=True)
            return float(rust.stdout.readline())

        ask_rust(f"{unit}\nhost none {unit}")
        print("| Target | Compression | MB | Python, ms | Times Rust's | Times FlatBuffers' |")
        print("| --- | --- | ---: | ---: | ---: | ---: |")
        for target, compression in CASES:
            write = partial(with_lip, schema, mesh, target, compression)
            size = unit.write_bytes(write())
            runs = [
                (
                    seconds(write),
                    ask_rust(f"{target} {compression} {unit}"),
                    seconds(partial(with_flatbuffers, mesh)),
                )
                for _ in range(RUNS)
            ]
            python, native, peer = map(statistics.median, zip(*runs, strict=True))
            print(
                f"| `{target}` | `{compression}` | {size / 1e6:.1f} | {python * 1e3:.0f}"
                f" | {python / native:.2f} | {python / peer:.2f} |"
            )
            meets_target &= python <= MOST_TIMES_RUST * native
    return meets_target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", type=Path, help="a release build of the program in `game`")
    parser.add_argument("--vertices", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if run(arguments.game, arguments.vertices, Path(folder)) else 1)


if __name__ == "__main__":
    main()
