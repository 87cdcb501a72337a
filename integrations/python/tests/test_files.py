"""Opening and packing units, folders and archives."""

import json
import random
import shutil
from pathlib import Path

import pytest

import lip
from samples import add_castle, mesh


@pytest.fixture
def assets(schema, tmp_path):
    folder = tmp_path / "assets"
    (folder / "music").mkdir(parents=True)
    (folder / "music/title.ogg").write_bytes(b"OggS")
    add_castle(lip.UnitWriter(schema)).save(folder / "castle.lip")
    return folder


def save(schema, path, name, type_name, value):
    unit = lip.UnitWriter(schema)
    unit.add(name, type_name, value)
    unit.save(path)


@pytest.mark.parametrize("kind", ["assets/castle.lip", "assets", "game.lipa"])
def test_a_unit_a_folder_and_an_archive_have_the_same_items(assets, tmp_path, kind):
    lip.pack(assets, tmp_path / "game.lipa")
    build = lip.open(tmp_path / kind)
    assert {
        (it.name, it.type, it.language, it.memory_class, it.transient, *it.former_names)
        for it in build.items()
    } == {
        ("materials/stone", "Material", None, "auxiliary", False, "materials/rock"),
        ("meshes/tower", "Mesh", None, "gpu", True),
        ("sign", "Text", "en", "main", False, "board"),
        ("sign", "Text", "fr", "main", False, "board"),
    }
    assert (build.languages, build.schema.types) == (["en", "fr"], ["Material", "Mesh", "Text"])
    assert build.item("sign", "fr").value == "Château"
    assert build.item("Mesh:Meshes\\Tower", "fr").value["material"] == "materials/stone"


def test_raw_files_are_read(assets, tmp_path):
    lip.pack(assets, tmp_path / "game.lipa")
    build = lip.open(tmp_path / "game.lipa")
    assert (build.files(), build.read_file("Music/Title.ogg")) == (["music/title.ogg"], b"OggS")


def test_a_patch_and_a_mod_lie_over_their_game(schema, assets, tmp_path):
    game, patch, mod = (tmp_path / f"{name}.lipa" for name in ["game", "patch", "mod"])
    lip.pack(assets, game)
    stone = lip.open(game).item("materials/stone")
    stone.value["roughness"] = 0.75
    unit = lip.UnitWriter(schema)
    unit.copy(stone)
    unit.save(tmp_path / "fix/stone.lip")
    lip.pack(tmp_path / "fix", patch, base=game, keep_missing=True)
    assert lip.open(game, patch).item("materials/stone").value == {"roughness": 0.75}

    save(schema, tmp_path / "mod/hut.lip", "hut", "Mesh", mesh(material="materials/stone"))
    with pytest.raises(lip.Error, match=r"(?s)materials/stone.*`dlc_of`"):
        lip.pack(tmp_path / "mod", mod)
    with pytest.warns(lip.PackWarning, match="materials/stone"):
        lip.pack(tmp_path / "mod", mod, allow_dangling=True)
    lip.pack(tmp_path / "mod", mod, dlc_of=[game, patch])
    assert len(list(lip.open(game, patch, mod).items())) == 5


def test_a_value_can_be_replaced_as_a_whole(schema, assets):
    sign, unit = lip.open(assets).item("sign", "fr"), lip.UnitWriter(schema)
    sign.value = "Porte"
    unit.copy(sign)
    unit.save(assets / "castle.lip")
    assert [(it.language, it.value) for it in lip.open(assets).items()] == [("fr", "Porte")]


def test_packing_converts_strips_and_warns(schema, assets, tmp_path):
    (assets / ".hidden").touch()
    archive = tmp_path / "ps3.lipa"
    with pytest.warns(lip.PackWarning, match=".hidden is left out"):
        lip.pack(assets, archive, target="ps3", compression="smallest", strip=True, exclude="*.ogg")
    build = lip.open(archive, schema=schema)
    tower = build.item("meshes/tower")
    assert (build.target, build.files(), tower.name[0]) == ("be32", [], "#")
    assert build.item("materials/stone").name == tower.value["material"]
    with pytest.raises(lip.Error, match="schema"):
        print([item.value for item in lip.open(archive).items()])


def test_a_planned_archive_keeps_its_budget_and_its_layout(assets, tmp_path):
    regions, first, second = tmp_path / "regions.json", tmp_path / "1.lipa", tmp_path / "2.lipa"
    regions.write_text(json.dumps({"regions": [{"name": "keep", "roots": ["meshes/tower"]}]}))
    with pytest.raises(lip.Error, match="budget"):
        lip.pack(assets, first, regions=regions, budget=100)
    lip.pack(assets, first, regions=regions, stable=True, segment_size=1 << 20)
    lip.pack(assets, second, regions=regions, previous=first)
    assert Path(f"{first}.1").read_bytes() == Path(f"{second}.1").read_bytes()
    assert lip.open(second).item("sign", "en").value == "Castle"


@pytest.mark.parametrize("options", [{"keep_missing": True}, {"budget": 1}])
def test_an_option_without_effect_is_refused(assets, tmp_path, options):
    with pytest.raises(lip.Error, match=f"`{next(iter(options))}` needs"):
        lip.pack(assets, tmp_path / "game.lipa", **options)


def test_what_is_missing_is_not_found(assets):
    build = lip.open(assets)
    for missing, message in [
        (lambda: lip.open(assets / "none.lip"), "none.lip"),
        (lambda: lip.Schema.open(assets / "none.schema"), "none.schema"),
        (lambda: build.item("meshes/towr"), 'nearest name is "meshes/tower"'),
        (lambda: build.item("sign"), r"sign \(en\), sign \(fr\)"),
        (lambda: build.read_file("music/end.ogg"), "end.ogg"),
    ]:
        with pytest.raises(lip.NotFoundError, match=message):
            missing()


def test_any_damage_is_an_error_that_names_the_file(corpus, tmp_path):
    intact, path = (corpus / "le64/kinds.lip").read_bytes(), tmp_path / "kinds.lip"
    generator = random.Random(1)
    for _ in range(300):
        damaged = bytearray(intact)
        damaged[generator.randrange(16, len(intact))] ^= 1 << generator.randrange(8)
        path.write_bytes(damaged if generator.random() < 0.8 else intact[: generator.randrange(99)])
        with pytest.raises(lip.DamagedError) as caught:
            print([item.value for item in lip.open(path).items()])
        assert caught.value.file == str(path)


def test_the_first_releases_units_are_read_and_written_again(tmp_path):
    units = sorted((Path(__file__).parents[3] / "tests/golden/v1").glob("*.lip"))
    count = 0
    for path in units:
        build = lip.open(path)
        unit = lip.UnitWriter(build.schema, build.target)
        for item in build.items():
            unit.add(item.name, item.type, item.value, language=item.language)
        shutil.rmtree(tmp_path)
        tmp_path.mkdir()
        unit.save(tmp_path / "again.lip")
        before, after = (
            {(it.name, it.type, it.language): repr(it.value) for it in files.items()}
            for files in (build, lip.open(tmp_path / "again.lip"))
        )
        assert before == after
        count += len(after)
    assert count > len(units) > 5


def test_saving_removes_the_file_of_a_dropped_language(schema, tmp_path):
    (tmp_path / "sign.de.lip").write_text("never part of the unit")
    for languages in (["en", "fr"], ["en"]):
        unit = lip.UnitWriter(schema)
        for language in languages:
            unit.add("sign", "Text", "Gate", language=language)
        unit.save(tmp_path / "sign.lip")
    names = sorted(file.name for file in tmp_path.iterdir())
    assert names == ["sign.de.lip", "sign.en.lip", "sign.lip"]


def test_a_patch_reports_what_it_deletes(schema, tmp_path):
    unit = lip.UnitWriter(schema)
    for number in range(30):
        unit.add(f"signs/{number}", "Text", "Gate")
    unit.save(tmp_path / "all/signs.lip")
    game = lip.pack(tmp_path / "all", tmp_path / "game.lipa")
    assert (game.size, game.item_count) == ((tmp_path / "game.lipa").stat().st_size, 30)

    save(schema, tmp_path / "changes/signs.lip", "signs/0", "Text", "Moat")
    arguments = (tmp_path / "changes", tmp_path / "patch.lipa")
    with pytest.warns(lip.PackWarning, match="deletes most"):
        assert lip.pack(*arguments, base=tmp_path / "game.lipa").deleted_count == 29
    assert lip.pack(*arguments, base=tmp_path / "game.lipa", keep_missing=True).deleted_count == 0


def test_an_error_of_packing_names_its_file(assets, tmp_path):
    with pytest.raises(lip.Error, match="an archive is needed") as raised:
        lip.pack(assets, tmp_path / "patch.lipa", base=assets)
    assert raised.value.file == str(assets)
    with pytest.raises(lip.NotFoundError) as raised:
        lip.pack(tmp_path / "absent", tmp_path / "game.lipa")
    assert raised.value.file == str(tmp_path / "absent")


def test_a_reference_to_an_item_of_another_type_is_explained(schema, tmp_path):
    unit = lip.UnitWriter(schema)
    unit.add("hut", "Mesh", {"title": "", "positions": [], "material": unit.add("a", "Text", "")})
    unit.save(tmp_path / "assets/hut.lip")
    with pytest.raises(lip.Error, match="the asset of that name has another type"):
        lip.pack(tmp_path / "assets", tmp_path / "game.lipa")


def test_a_copy_can_be_renamed_and_renamed_back(schema, tmp_path):
    path = tmp_path / "sign.lip"
    save(schema, path, "gate", "Text", "Gate")
    for name, former_names in [("door", ["gate"]), ("gate", ["door"])]:
        unit = lip.UnitWriter(schema)
        unit.copy(lip.open(path).item("gate"), name=name)
        unit.save(path)
        [item] = lip.open(path).items()
        assert (item.name, item.former_names, item.value) == (name, former_names, "Gate")


def test_a_unit_that_would_be_packed_as_a_raw_file_gets_a_warning(schema, tmp_path):
    with pytest.warns(lip.PackWarning, match=r"does not end in \.lip"):
        save(schema, tmp_path / "sign.unit", "gate", "Text", "Gate")


def test_a_mistyped_raw_file_gets_a_suggestion(assets):
    with pytest.raises(lip.NotFoundError, match=r'no raw file .* is "music/title\.ogg"'):
        lip.open(assets).read_file("music/titel.ogg")
