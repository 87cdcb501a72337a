"""Python writes the bytes that Rust writes."""

import pytest

import lip
from samples import COMPRESSIONS, TARGETS, add_castle, kinds

pytestmark = pytest.mark.parametrize("target", TARGETS)


def test_a_value_that_is_spelled_out(corpus, write, target):
    assert write("Kinds", kinds(), target) == (corpus / target / "kinds.lip").read_bytes()


@pytest.mark.parametrize("source", ["le64", "le32-align4", "be32"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("kinds.lip", {}),
        ("random.lip", {}),
        ("interned.lip", {"intern_strings": True, "block_size": 2500, "threads": 2}),
        ("stripped.lip", {"strip": True}),
    ],
)
def test_values_that_were_read_from_any_target(corpus, schema, source, target, name, options):
    unit = lip.UnitWriter(schema, target, **options)
    for item in lip.open(corpus / source / name, schema=schema).items():
        unit.add(item.name, item.type, item.value)
    assert unit.to_bytes() == (corpus / target / name).read_bytes()


def assert_same_files(folder, expected, stem):
    names = [f"{stem}.en.lip", f"{stem}.fr.lip", f"{stem}.lip"]
    assert sorted(path.name for path in folder.iterdir()) == names
    for name in names:
        assert (folder / name).read_bytes() == (expected / name).read_bytes()


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_languages_classes_and_compression(corpus, schema, tmp_path, target, compression):
    path = tmp_path / f"castle-{compression}.lip"
    unit = lip.UnitWriter(schema, target, compression=compression, spool_beside=path)
    add_castle(unit).save(path)
    del unit
    assert_same_files(tmp_path, corpus / target, path.stem)


@pytest.mark.parametrize("looks_at_values", [False, True])
def test_copies_keep_their_options(corpus, schema, tmp_path, target, looks_at_values):
    unit = lip.UnitWriter(schema, target)
    for item in lip.open(corpus / "be32/castle-lz4.lip").items():
        if looks_at_values:
            assert item.value
        unit.copy(item)
    unit.save(tmp_path / "castle-balanced.lip")
    assert_same_files(tmp_path, corpus / target, "castle-balanced")
