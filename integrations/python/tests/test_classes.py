"""`python -m lip classes`, and what mypy makes of its classes."""

import os
import subprocess
import sys

import pytest

EXPORTER = """
import array, math, sys, uuid
import numpy as np
import lip
from game import *

id = uuid.UUID("01234567-89ab-cdef-0011-223344556677")
vertices = [
    Vertex(
        position=Vector(x=index, y=0.5, z=-2),
        time=1 << 40,
        weights=[Weight(share=0.75, joint=index), Weight(share=0.25, joint=9)],
        uv=(0, 1),
        shade=200,
    )
    for index in range(3)
]
kinds = Kinds(
    least=-(2**63), greatest=2**64 - 1, count=-3, half=1.5, brain=[-2.5], infinite=-math.inf,
    letter="\\N{EUROPEAN CASTLE}", switches=[True, False], surface={"SOLID"}, id=id, gold=Gold(7),
    prices=Prices({"0": 1}), pair=Pair_i16(-1, 2), rotation=(0, 0.5, 0.25, 1),
    matrix=array.array("f", [1, 2, 3, 4]), maybe=[None, {"Some": None}, 4],
    maybe_items=[None, "#null", "materials/Stone"],
    commands=[
        "Wait", CommandSay("Halte, ch\\xe2teau!"), CommandMove(speed=3, to=[0.1, -0.0]),
        CommandThen(member_0="Wait"),
    ],
    colliders=[Ball(12)], by_cell={(2, 0): "Left", (-1, 5): "None"},
    by_side={"Left": "port", "Right": "starboard"}, by_gold={9: False, 10: True}, by_id={id: 1},
    bytes=b"\\0\\1\\xff", padded=np.arange(1, 7, dtype="f4"), vertices=vertices,
    second_vertex="vertices[1]", last_commands="commands[2..4]", later="meshes/later",
    music="music/title.ogg", from_=1, str_=2,
)
unit = lip.UnitWriter(lip.Schema.open(sys.argv[1]), "ps3")
unit.add("kinds", kinds)
unit.save("kinds.lip")
"""

MISTAKES = {
    "Material(roughnes=1)": "call-arg",
    "Material(roughness='1')": "arg-type",
    "Mesh(title='', positions=[])": "call-arg",
    "Mesh(title='', positions=[1.0], material=None)": "list-item",
    "CommandThen(member_0='Wiat')": "arg-type",
    "lip.UnitWriter(lip.Schema.assets(), compression='tiny')": "arg-type",
}


def python(folder, *arguments):
    command = [sys.executable, *map(os.fspath, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.fixture
def folder(corpus, tmp_path):
    written = python(tmp_path, "-mlip", "classes", corpus / "types.schema", "--assets", "-ogame.py")
    assert written.stderr == ""
    (tmp_path / "exporter.py").write_text(EXPORTER)
    return tmp_path


def test_the_classes_give_the_bytes_that_rust_writes(corpus, folder):
    assert python(folder, "exporter.py", corpus / "types.schema").stderr == ""
    assert (folder / "kinds.lip").read_bytes() == (corpus / "be32/kinds.lip").read_bytes()


def test_mypy_passes_an_exporter_and_finds_each_mistake(folder):
    (folder / "mistakes.py").write_text("\n".join(["import lip; from game import *", *MISTAKES]))
    report = python(folder, "-mmypy", "--strict", "exporter.py", "mistakes.py").stdout
    errors = [line for line in report.splitlines() if ": error: " in line]
    found = [(line.split(": ")[0], line.rsplit("[")[-1][:-1]) for line in errors]
    assert found == [(f"mistakes.py:{n}", code) for n, code in enumerate(MISTAKES.values(), 2)]


def test_documentation_stays_text(folder):
    printed = python(folder, "-c", "import game; print(game.Material.__doc__)").stdout
    assert printed == 'A surface, with "quotes", a \\ and\na second line in its documentation.\n'


def test_a_missing_schema_is_an_error(tmp_path):
    result = python(tmp_path, "-mlip", "classes", "none.schema", "-o", "game.py")
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert result.stderr.startswith("error: none.schema: ")


def test_the_types_of_an_archive_are_left_out(folder, schema):
    assert "LipContents" not in schema.types
    assert "LipContents" not in (folder / "game.py").read_text(encoding="utf-8")
