"""Arrays that come and go by the buffer protocol."""

import array
import ctypes
import gc
import hashlib
import subprocess
import sys

import numpy as np
import pytest

import lip
from samples import TARGETS, kinds, mesh, vertex

POINTS = np.arange(12, dtype="f4").reshape(4, 3)
WEIGHT = [("share", "f4"), ("joint", "u1")]


def vertices(align, weight=WEIGHT, **changes):
    """The vertices of the samples, with fields in another order than the members have."""
    fields = {
        "shade": ("u1",),
        "uv": ("f2", 2),
        "time": (">u8",),
        "weights": (np.dtype(weight, align=align), 2),
        "position": ("f4", 3),
        **changes,
    }
    dtype = np.dtype([(name, *form) for name, form in fields.items() if form], align=align)
    records = np.full(3 * dtype.itemsize, 0xAA, "u1").view(dtype)
    if not changes and weight is WEIGHT:
        for index in range(3):
            records[index] = (200, (0, 1), 1 << 40, [(0.75, index), (0.25, 9)], (index, 0.5, -2))
    return records


class Vector(ctypes.Structure):
    _fields_ = [("x", ctypes.c_float), ("y", ctypes.c_float), ("z", ctypes.c_float)]


@pytest.mark.parametrize("target", ["le64", "be32"])
@pytest.mark.parametrize(
    "points",
    [
        POINTS,
        POINTS.ravel(),
        POINTS.reshape(2, 2, 3),
        POINTS.astype(">f4"),
        np.asfortranarray(POINTS),
        POINTS[::-1].copy()[::-1],
        np.hstack([POINTS, POINTS])[:, 3:],
        np.frombuffer(b"\0" + POINTS.tobytes(), "f4", offset=1),
        np.rec.fromarrays(POINTS.T[::-1], names="z,y,x"),
        array.array("f", range(12)),
        memoryview(POINTS),
        (ctypes.c_float * 3 * 4).from_buffer(POINTS),
        (Vector * 4).from_buffer(POINTS),
        list(POINTS),
        np.array([dict(zip("xyz", row, strict=True)) for row in POINTS]),
    ],
    ids=lambda _: "",
)
def test_any_order_and_strides_give_the_bytes_of_a_list(write, points, target):
    expected = write("Mesh", mesh(normals=POINTS.tolist()), target)
    assert write("Mesh", mesh(normals=points), target) == expected


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("align", [False, True])
def test_records_go_by_name_and_padding_is_zero(corpus, write, target, align):
    value = kinds(vertices=vertices(align), padded=np.arange(1, 7, dtype="f4"))
    assert write("Kinds", value, target) == (corpus / target / "kinds.lip").read_bytes()
    assert write("Kinds", kinds(vertices=list(vertices(align))), target) == write(
        "Kinds", value, target
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positions": POINTS.astype("f8")}, "a buffer of f32, found one of f64"),
        ({"positions": POINTS.tobytes()}, "a buffer of f32, found one of u8"),
        ({"indices": np.arange(3, dtype="i4")}, "a buffer of u32, found one of i32"),
        ({"positions": POINTS.T}, "the shape (n, 3) or (n * 3,), found the shape (3, 4)"),
        ({"positions": POINTS.ravel()[1:]}, "found the shape (11)"),
        ({"indices": np.uint32(3)}, "found the shape ()"),
        ({"vertices": POINTS}, "a buffer of structs, found one of f32"),
        ({"indices": vertices(True)}, "numbers for a `u32`, found structs"),
        ({"vertices": vertices(True, time=())}, "a field `time`, found none"),
        ({"vertices": vertices(True, tint=("u1",))}, "a member of `Vertex`"),
        ({"vertices": vertices(True, uv=("f4", 2))}, "a field `uv` of f16, found one of f32"),
        ({"vertices": vertices(True, uv=("f2", (1,)))}, "2 values in `uv`, found 1"),
        ({"vertices": vertices(True, shade=("?",))}, "a field `shade` of numbers"),
        ({"vertices": vertices(True, weights=(WEIGHT, (1,)))}, "2 values in `weights`, found 1"),
        ({"vertices": vertices(True, weight=WEIGHT[:1])}, "a field `joint`"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_another_format_or_shape_is_refused(write, change, message):
    with pytest.raises(lip.Error) as caught:
        write("Mesh", mesh(**change))
    assert [caught.value.path] == list(change)
    assert message in str(caught.value)


def test_a_dtype_that_is_larger_than_its_buffer_is_refused(write):
    class Lying(np.ndarray):
        dtype = vertices(True).dtype

    with pytest.raises(lip.Error, match="a `dtype` that describes the buffer"):
        write("Mesh", mesh(vertices=np.zeros(3, WEIGHT).view(Lying)))


def test_a_buffer_of_structs_follows_members_that_have_moved(read_back):
    normals = read_back("Mesh", mesh(normals=POINTS))["normals"]
    assert read_back("Backwards", normals)[1] == {"x": 3, "y": 4, "z": 5}


def test_an_empty_buffer_is_an_empty_array(write, read_back):
    assert write("Mesh", mesh(positions=POINTS[:0])) == write("Mesh", mesh())
    assert np.asarray(read_back("Mesh", mesh())["positions"]).shape == (0, 3)


def test_bulk_data_comes_back_in_this_machines_order_and_outlives_its_file(read_back):
    view = memoryview(read_back("Mesh", mesh(positions=POINTS), "ps3")["positions"])
    gc.collect()
    assert (view.format, view.shape, view.strides, view.readonly) == ("f", (4, 3), (12, 4), True)
    assert view.tolist() == POINTS.tolist()
    assert hashlib.sha1(view.obj).digest() == hashlib.sha1(POINTS).digest()
    with pytest.raises(TypeError):
        ctypes.c_char.from_buffer(view.obj)


def test_structs_come_back_as_records(write, corpus):
    value = lip.open(corpus / "le32-align4/kinds.lip").item("kinds").value
    records = np.asarray(value["vertices"])
    assert records["position"][2].tolist() == [2, 0.5, -2]
    assert records["weights"]["joint"].tolist() == [[0, 9], [1, 9], [2, 9]]
    assert (records["time"][1], records["uv"][1, 1], records["shade"][2]) == (1 << 40, 1, 200)
    for again in records, records.copy(), memoryview(value["vertices"]), list(value["vertices"]):
        assert write("Kinds", kinds(vertices=again), "ps3") == write("Kinds", kinds(), "ps3")


def test_a_buffer_is_a_sequence_whose_elements_cannot_be_edited_in_vain(read_back):
    value = read_back("Mesh", mesh(positions=POINTS, vertices=[vertex(5)]))
    positions = value["positions"]
    assert (len(positions), positions[-1]) == (4, (9, 10, 11))
    assert positions[2:0:-1] == [(6, 7, 8), (3, 4, 5)]
    assert (positions.index((3, 4, 5)), positions.count(()), (0, 1, 2) in positions) == (1, 0, True)
    assert positions == POINTS.tolist() and positions != value["normals"]
    assert value["vertices"].tolist() == [vertex(5)]
    with pytest.raises(IndexError):
        positions[-5]
    with pytest.raises(TypeError):
        value["vertices"][0]["shade"] = 1


def test_numpy_is_not_needed(corpus):
    script = """
import sys
sys.modules["numpy"] = None
import lip
build = lip.open(sys.argv[1])
unit = lip.UnitWriter(build.schema, build.target)
unit.add("kinds", "Kinds", build.item("kinds").value)
assert unit.to_bytes() == open(sys.argv[1], "rb").read()
"""
    subprocess.run([sys.executable, "-c", script, corpus / "be64/kinds.lip"], check=True)
