"""The forms that values may have, and the errors for those that they may not."""

import collections
import copy
import dataclasses
import enum
import fractions
import math
import pickle
import threading
import types

import numpy as np
import pytest

import lip
from samples import ID, kinds, mesh


@dataclasses.dataclass
class Move:
    speed: int
    to: tuple


@dataclasses.dataclass
class Material:
    roughness: float = lip.DEFAULT


class Side(enum.StrEnum):
    Left = "l"
    Right = "r"


class Surface(enum.Flag):
    WET = enum.auto()
    SOLID = enum.auto()


class QuaternionWithWFirst(tuple):
    w, x, y, z = (property(lambda self, index=index: self[index]) for index in range(4))


Backwards = collections.namedtuple("Backwards", "w z y x")


def test_reading_gives_dicts_lists_and_names(corpus):
    assert lip.open(corpus / "be32/kinds.lip").item("kinds").value == kinds()


@pytest.mark.parametrize(
    "change",
    [
        {"count": np.int64(-3)},
        {"count": -3.0},
        {"half": fractions.Fraction(3, 2)},
        {"switches": np.array([True, False])},
        {"surface": "SOLID"},
        {"surface": {"SOLID"}},
        {"surface": 1},
        {"surface": Surface.SOLID},
        {"id": str(ID)},
        {"id": ID.bytes},
        {"gold": {"0": 7}},
        {"pair": {"0": -1, "1": 2}},
        {"pair": collections.namedtuple("Pair", "a b")(-1, 2)},
        {"rotation": (0, 0.5, 0.25, 1)},
        {"rotation": np.array([0, 0.5, 0.25, 1])},
        {"rotation": Backwards(1, 0.25, 0.5, 0)},
        {"rotation": QuaternionWithWFirst((1, 0, 0.5, 0.25))},
        {"rotation": types.MappingProxyType(kinds()["rotation"])},
        {"matrix": np.array([[1, 2], [3, 4]])},
        {"matrix": np.array([[1, 3], [2, 4]], ">f4").T},
        {"maybe": [None, {"Some": None}, 4]},
        {"commands": [*kinds()["commands"][:2], Move(3, (0.1, -0.0)), kinds()["commands"][3]]},
        {"by_side": {Side.Right: "starboard", Side.Left: "port"}},
        {"by_cell": [(np.array([2, 0], "i1"), "Left"), {"key": [-1, 5], "value": "None"}]},
        {"bytes": [0, 1, 255]},
        {"bytes": bytearray([0, 1, 255])},
        {"absent": lip.DEFAULT},
    ],
    ids=repr,
)
def test_other_forms_give_the_same_bytes(write, change):
    assert write("Kinds", kinds(**change), "ps3") == write("Kinds", kinds(), "ps3")


def test_a_member_has_its_default_and_its_alias(read_back):
    assert read_back("Material", {}) == read_back("Material", Material()) == {"roughness": 0.5}
    assert read_back(Material, [lip.DEFAULT]) == {"roughness": 0.5}
    assert read_back("Material", {"gloss": 0.25}) == {"roughness": 0.25}


def test_a_variant_within_a_newtype_is_not_taken_for_the_newtype(read_back):
    @dataclasses.dataclass
    class Say:
        value: str = dataclasses.field(metadata={"lip": "0"})

    assert read_back("Script", Say("Wait")) == {"Say": "Wait"}


def test_a_value_that_was_read_can_be_copied_and_pickled(read_back):
    value = read_back("Kinds", kinds())
    assert copy.deepcopy(value) == pickle.loads(pickle.dumps(value)) == kinds()


def test_references_to_one_item_share_its_name(read_back):
    first, second = read_back("Kinds", kinds(maybe_items=["a name"] * 2))["maybe_items"]
    assert first is second


def test_a_dataclass_names_its_own_type(schema, write):
    unit = lip.UnitWriter(schema)
    assert unit.add("kinds", Material(0.25)) == "kinds"
    assert unit.to_bytes() == write("Material", {"roughness": 0.25})
    with pytest.raises(lip.Error, match="expected a type's name before the value"):
        unit.add("other", {"roughness": 0.25})


@pytest.mark.parametrize(
    ("change", "path", "message"),
    [
        ({"count": 128}, "count", "an integer from -128 to 127, found 128"),
        ({"count": 0}, "count", "other than 0"),
        ({"count": 1.5}, "count", "found 1.5"),
        ({"count": "1"}, "count", "found '1'"),
        ({"greatest": 2**64}, "greatest", "an integer from 0 to"),
        ({"least": -(2**63) - 1}, "least", "an integer from"),
        ({"least": 10**9999}, "least", "an integer from"),
        ({"least": math.nan}, "least", "found nan"),
        ({"half": 1e6}, "half", "fits an `f16`, found 1000000.0"),
        ({"infinite": 1e39}, "infinite", "fits an `f32`"),
        ({"infinite": None}, "infinite", "found None"),
        ({"letter": "ab"}, "letter", "one character"),
        ({"switches": [True, 1]}, "switches[1]", "a bool"),
        ({"switches": {True}}, "switches", "a sequence, found a value of the type `set`"),
        ({"switches": iter([])}, "switches", "a sequence"),
        ({"surface": ["SOLD"]}, "surface", 'is it "SOLID"'),
        ({"surface": ["WET", "DRY"]}, "surface", "at most one flag"),
        ({"surface": {"SOLID": False}}, "surface", "a list or set of flags"),
        ({"id": "x"}, "id", "a UUID"),
        ({"pair": [1]}, "pair", "a sequence of 2 members, found a sequence of 1"),
        ({"pair": b"ab"}, "pair", "a dict or a dataclass"),
        ({"matrix": [[1, 2], [3]]}, "matrix[1]", "2 elements, found 1"),
        ({"matrix": [b"ab", b"cd"]}, "matrix[0]", "a buffer of f32, found one of u8"),
        ({"rotation": {"x": 0}}, "rotation", "`y` is missing"),
        ({"rotation": {1: 0}}, "rotation", "a member's name, found 1"),
        ({"lest": 1}, "", 'is it "least"'),
        ({"commands": ["Wiat"]}, "commands[0]", "a variant of `Command`"),
        ({"commands": ["Say"]}, "commands[0]", '{"Say": value}'),
        ({"commands": "Wait"}, "commands", "a sequence, found 'Wait'"),
        ({"commands": [{"Say": "\ud800"}]}, "commands[0].Say.0", "UnicodeEncodeError"),
        ({"colliders": [{"Mesh": {}}]}, "colliders[0]", "a type for a `Poly<dyn Collider>`"),
        ({"by_gold": [(1, True), (1, False)]}, "by_gold", "each key once"),
        ({"by_gold": {1: 2}}, "by_gold[0].value", "a bool"),
        ({"second_vertex": "vertices[3]"}, "second_vertex", "vertices[3]"),
        ({"later": 5}, "later", "an item's name"),
        ({"from": lip.DEFAULT}, "", "`from` is missing"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_an_error_names_the_member_and_the_cause(write, change, path, message):
    with pytest.raises(lip.Error) as caught:
        write("Kinds", kinds(**change))
    assert (caught.value.item, caught.value.path) == ("kinds", path)
    assert str(caught.value).startswith(f'item "kinds": Kinds{"." if path else ""}{path}: ')
    assert message in str(caught.value)


def test_an_error_can_go_to_another_process(write):
    with pytest.raises(lip.Error) as caught:
        write("Material", {"roughness": 2}, check_ranges=True)
    again = pickle.loads(pickle.dumps(caught.value))
    assert (str(again), again.path) == (str(caught.value), "roughness")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "ps9"}, "ps9"),
        ({"compression": "smalest"}, 'is it "smallest"'),
        ({"memory_class": "vram"}, "main, auxiliary, gpu"),
        ({"chunk_sizes": {"main": 16}}, "chunk"),
        ({"name": "#null"}, "an item's name"),
    ],
)
def test_a_wrong_option_is_refused(write, options, message):
    with pytest.raises(lip.Error, match=message):
        write("Mesh", mesh(), **options)


def test_a_failed_add_leaves_the_unit_as_it_was(schema, write):
    unit = lip.UnitWriter(schema)
    unit.add("kinds", "Material", {})
    for name, type_name, value in [
        ("Kinds", "Material", {}),
        ("other", "Materiel", {}),
        ("other", "Mesh", mesh(material="lost", indices=[-1])),
    ]:
        with pytest.raises(lip.Error):
            unit.add(name, type_name, value, language="fr")
    assert unit.to_bytes() == write("Material", {})


class Failing:
    def __init__(self, error):
        self.error = error

    def __len__(self):
        return 2

    def __getitem__(self, index):
        raise self.error


def test_an_exception_of_the_value_is_the_cause(write):
    with pytest.raises(lip.Error, match=r"Mesh.positions\[0\]: OSError: gone") as caught:
        write("Mesh", mesh(positions=Failing(OSError("gone"))))
    assert isinstance(caught.value.__cause__, OSError)
    with pytest.raises(KeyboardInterrupt):
        write("Mesh", mesh(positions=Failing(KeyboardInterrupt())))


def test_a_list_that_shrinks_on_the_way_is_refused(write):
    class Clearing:
        def __index__(self):
            indices.clear()
            return 0

    indices = [Clearing(), 1]
    with pytest.raises(lip.Error, match=r"indices\[1\]: IndexError"):
        write("Mesh", mesh(indices=indices))


def test_a_cycle_and_a_huge_value_are_refused(write):
    cycle = {}
    cycle["next"] = cycle
    with pytest.raises(lip.Error, match="1024"):
        write("Chain", cycle)
    for huge in range(10**12), np.broadcast_to(np.uint32(1), 10**12):
        with pytest.raises(lip.Error, match=r"Mesh.indices: the item passes the limit"):
            write("Mesh", mesh(indices=huge))


def test_a_huge_length_reserves_no_memory(schema, write):
    with pytest.raises(lip.Error, match=r"Kinds.by_gold: the item passes the limit"):
        write("Kinds", kinds(by_gold=range(10**12)))
    with pytest.raises(TypeError):
        lip.UnitWriter(schema).add("name", "Material", {}, former_names=range(2**40))


def test_the_deepest_value_needs_no_deep_stack(read_back):
    chain, depths = {}, []
    for _ in range(1024):
        chain = {"next": chain}

    def measure():
        link, depth = read_back("Chain", chain), 0
        while link := link["next"]:
            depth += 1
        depths.append(depth)

    usual = threading.stack_size(256 << 10)
    thread = threading.Thread(target=measure)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert depths == [1024]


def test_threads_may_share_a_writer(schema, tmp_path):
    unit = lip.UnitWriter(schema)

    def add(first):
        for number in range(first, first + 50):
            unit.add(str(number), "Mesh", mesh(indices=np.full(5000, number, "u4")))

    threads = [threading.Thread(target=add, args=[first]) for first in range(0, 200, 50)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    unit.save(tmp_path / "all.lip")
    found = {item.name: item.value["indices"][-1] for item in lip.open(tmp_path).items()}
    assert found == {str(number): number for number in range(200)}
