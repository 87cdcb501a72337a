"""The values that the crate in `game` writes too, spelled out in Python."""

import array
import math
import uuid

TARGETS = ["le64", "le32", "le32-align4", "be64", "be32"]
COMPRESSIONS = ["none", "lz4", "lz4-hc", "zstd", "fastest", "balanced", "smallest"]
ID = uuid.UUID("01234567-89ab-cdef-0011-223344556677")


def vertex(index):
    return {
        "position": {"x": float(index), "y": 0.5, "z": -2.0},
        "time": 1 << 40,
        "weights": [{"share": 0.75, "joint": index}, {"share": 0.25, "joint": 9}],
        "uv": [0.0, 1.0],
        "shade": 200,
    }


def kinds(**changes):
    """`Kinds::sample`, in the forms that reading gives."""
    return {
        "least": -(2**63),
        "greatest": 2**64 - 1,
        "count": -3,
        "half": 1.5,
        "brain": [-2.5],
        "infinite": -math.inf,
        "letter": "🏰",
        "switches": [True, False],
        "surface": ["SOLID"],
        "id": ID,
        "gold": 7,
        "prices": {"0": 1},
        "pair": [-1, 2],
        "rotation": {"x": 0.0, "y": 0.5, "z": 0.25, "w": 1.0},
        "matrix": [[1.0, 2.0], [3.0, 4.0]],
        "maybe": [None, {"Some": None}, {"Some": 4}],
        "maybe_items": [None, {"Some": None}, "materials/Stone"],
        "commands": [
            "Wait",
            {"Say": "Halte, château!"},
            {"Move": {"speed": 3, "to": [0.1, -0.0]}},
            {"Then": ["Wait", None]},
        ],
        "colliders": [{"Ball": 12}],
        "by_cell": {(2, 0): "Left", (-1, 5): "None"},
        "by_side": {"Right": "starboard", "Left": "port"},
        "by_gold": {10: True, 9: False},
        "by_id": {ID: 1},
        "bytes": b"\x00\x01\xff",
        "padded": [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
        "vertices": [vertex(0), vertex(1), vertex(2)],
        "second_vertex": "vertices[1]",
        "last_commands": "commands[2..4]",
        "later": "meshes/later",
        "music": "music/title.ogg",
        "from": 1,
        "str": 2,
        "absent": None,
        **changes,
    }


def mesh(**changes):
    return {"title": "Tower", "positions": [], "material": None, **changes}


def add_castle(unit):
    material = unit.add("materials/stone", "Material", {}, former_names="materials/rock")
    tower = mesh(positions=array.array("f", range(9000)), material=material)
    unit.add("meshes/tower", "Mesh", tower, memory_class="gpu", transient=True)
    for language, text in [("en", "Castle"), ("fr", "Château")]:
        unit.add("sign", "Text", text, language=language, former_names=["board"])
    return unit
