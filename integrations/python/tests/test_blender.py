"""The add-on in real Blender, as the package `bpy`. `.ci/python blender` runs these."""

import importlib
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import lip

pytestmark = pytest.mark.blender


@pytest.fixture(scope="module")
def bpy():
    return importlib.import_module("bpy") if "CI" in os.environ else pytest.importorskip("bpy")


@pytest.fixture
def add_on(bpy, monkeypatch):
    """Blender's first scene, which has a cube, a light and a camera."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "blender")
    bpy.ops.wm.read_factory_settings()
    module = importlib.import_module("lip_export")
    module.register()
    yield module
    module.unregister()
    del sys.modules["lip_export"]


@pytest.fixture
def export(bpy, add_on, tmp_path):
    def export():
        assert bpy.ops.export_scene.lip(filepath=str(tmp_path / "scene.lip")) == {"FINISHED"}
        return lip.open(tmp_path)

    return export


@pytest.fixture
def game(bpy, export, start_game, tmp_path):
    export()
    game = start_game(tmp_path, "scene")
    bpy.context.window_manager.lip_address = game.address
    bpy.context.window_manager.lip_live = True
    return game


def wait_for_status(add_on, text):
    deadline = time.monotonic() + 60
    while text not in add_on.status():
        assert time.monotonic() < deadline, add_on.status()
        time.sleep(0.01)


def test_the_export_has_shared_meshes_and_the_hierarchy_with_y_up(bpy, export):
    cube = bpy.data.objects["Cube"]
    cube.location, cube.scale, cube.rotation_euler = (1, 2, 3), (1, 2, 4), (0, 0, np.pi / 2)
    child = bpy.data.objects.new("Child", cube.data)
    child.parent, child.location = cube, (0, 0, 5)
    bpy.context.collection.objects.link(child)
    build = export()

    model = build.item("scene").value
    nodes = {node["name"]: node for node in model["nodes"]}
    assert list(nodes) == ["Camera", "Child", "Cube", "Light"]
    assert (list(model["scenes"][0]["roots"]), list(nodes["Cube"]["children"])) == ([0, 2, 3], [1])
    assert nodes["Cube"]["transform"] == {
        "translation": [1, 3, -2],
        "rotation": pytest.approx([0, 0.5**0.5, 0, 0.5**0.5]),
        "scale": pytest.approx([1, 4, 2]),
    }
    assert nodes["Child"]["transform"]["translation"] == pytest.approx([0, 5, 0], abs=1e-6)
    assert [nodes["Cube"]["mesh"]] == [nodes["Child"]["mesh"]] == model["meshes"]

    geometry = build.item("LipGeometry:scene/meshes/Cube").value
    positions, normals, uvs = (
        np.reshape(it["stream"]["components"]["F32"], (24, -1)) for it in geometry["attributes"]
    )
    triangles = np.reshape(geometry["indices"]["U16"], (12, 3))
    first, second, third = positions[triangles.T]
    assert (np.cross(second - first, third - first) / 4 == normals[triangles[:, 0]]).all()
    assert uvs.shape == (24, 2)


def test_text_is_a_mesh_and_names_may_differ_in_case_alone(bpy, add_on, export):
    bpy.ops.object.text_add()
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.data.name = "cube"
    bpy.ops.object.metaball_add()
    meshes = export().item("scene").value["meshes"]
    assert meshes == ["scene/meshes/Cube", "scene/meshes/cube+", "scene/objects/Text"]
    assert add_on.warnings(bpy.context.evaluated_depsgraph_get()) == [
        "No mesh, and left out: Mball"
    ]


def test_what_is_left_out_gets_a_warning_and_a_child_keeps_its_shape(bpy, add_on, export):
    def add(name, data=None, **properties):
        new = bpy.data.objects.new(name, data)
        bpy.context.collection.objects.link(new)
        for key, value in properties.items():
            setattr(new, key, value)
        return new

    cube, wide = bpy.data.objects["Cube"], add("Wide", scale=(3, 1, 1))
    add("Hidden", cube.data).hide_set(True)
    add("Sheared", cube.data, parent=wide).matrix_parent_inverse[0][1] = 0.5
    kept = add("Kept", cube.data, parent=wide, rotation_euler=(0, 0, 0.7))
    kept.matrix_parent_inverse[0][0] = 1 / 3
    props = bpy.data.collections.new("Props")
    props.objects.link(bpy.data.objects.new("Prop", cube.data))
    add("Fence", instance_type="COLLECTION", instance_collection=props)

    nodes = {node["name"]: node for node in export().item("scene").value["nodes"]}
    assert nodes["Kept"]["transform"]["scale"] == pytest.approx([1, 1, 1])
    assert (len(nodes["Wide"]["children"]), "Hidden" in nodes) == (0, False)
    assert add_on.warnings(bpy.context.evaluated_depsgraph_get()) == [
        "Hidden, and left out: Hidden",
        "Instances left out: Fence",
        "Shear left out: Sheared",
    ]


def test_another_frame_shows_in_the_game(bpy, game):
    twice = bpy.context.object.modifiers.new("Twice", "ARRAY")
    for frame, count in [(10, 3), (1, 2)]:
        twice.count = count
        twice.keyframe_insert("count", frame=frame)
    bpy.context.view_layer.update()
    game.sees(lambda nodes: nodes["Cube"]["vertex_count"] == 48)
    bpy.context.scene.frame_set(10)
    game.sees(lambda nodes: nodes["Cube"]["vertex_count"] == 72)


def test_a_game_that_has_reverted_gets_the_meshes_that_it_lacks(bpy, add_on, game):
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.view_layer.update()
    game.sees(lambda nodes: "Plane" in nodes)
    lip.Client(game.address).revert()
    game.sees(lambda nodes: "Plane" not in nodes)
    bpy.context.object.location.x = 4
    bpy.context.view_layer.update()
    assert game.sees(lambda nodes: "Plane" in nodes)["Plane"]["vertex_count"] == 4


def test_the_status_tells_of_a_model_that_the_game_has_not_loaded(bpy, add_on, game):
    bpy.context.scene.lip_model = "typo"
    wait_for_status(add_on, 'has not loaded "typo"')


def test_a_moved_object_shows_in_the_game(bpy, game):
    game.sees(lambda nodes: nodes["Cube"]["translation"] == [0, 0, 0])
    bpy.ops.transform.translate(value=(1, 2, 3))
    bpy.context.view_layer.update()
    game.sees(lambda nodes: nodes["Cube"]["translation"] == [1, 3, -2])


def test_edited_new_and_deleted_objects_show_in_the_game(bpy, game):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.resize(value=(2, 3, 4))
    bpy.context.view_layer.update()
    game.sees(lambda nodes: nodes["Cube"]["max"] == [2, 4, 3])
    bpy.ops.object.mode_set(mode="OBJECT")

    bpy.context.object.modifiers.new("Twice", "ARRAY")
    bpy.context.view_layer.update()
    game.sees(lambda nodes: nodes["Cube"]["vertex_count"] == 48)

    bpy.ops.object.delete()
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.view_layer.update()
    nodes = game.sees(lambda nodes: "Plane" in nodes)
    assert (nodes["Plane"]["vertex_count"], "Cube" in nodes) == (4, False)


def test_a_game_that_starts_again_gets_all_edits(bpy, add_on, game, start_game, tmp_path):
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.view_layer.update()
    game.sees(lambda nodes: "Plane" in nodes)
    game.stop()
    wait_for_status(add_on, "has failed")
    again = start_game(tmp_path, "scene", game.address)
    assert again.sees(lambda nodes: "Plane" in nodes)["Plane"]["vertex_count"] == 4
    wait_for_status(add_on, "up to date")


INSTALL_AND_EXPORT = """
import sys
# Only the wheel in the zip file may give `lip`, and not the package that is being developed.
sys.path = [path for path in sys.path if not path.endswith("python")]
import bpy
bpy.ops.extensions.package_install_files(
    filepath=sys.argv[1], repo="user_default", enable_on_install=True
)
bpy.ops.export_scene.lip(filepath=sys.argv[2])
print(sys.modules["lip"].__file__)
"""


def test_blender_installs_the_zip_file_with_its_wheel(bpy, tmp_path):
    if "LIP_WHEEL" not in os.environ and "CI" not in os.environ:
        pytest.skip("LIP_WHEEL does not name a wheel of the package")
    add_on, unit = tmp_path / "add_on.zip", tmp_path / "scene.lip"
    build = Path(__file__).parents[1] / "blender/build.py"
    subprocess.run([sys.executable, build, os.environ["LIP_WHEEL"], "-o", add_on], check=True)
    printed = subprocess.check_output(
        [sys.executable, "-c", INSTALL_AND_EXPORT, add_on, unit],
        env={**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)},
        text=True,
    )
    assert f"{tmp_path}/extensions" in printed
    assert lip.open(unit).item("scene").value["meshes"] == ["scene/meshes/Cube"]
