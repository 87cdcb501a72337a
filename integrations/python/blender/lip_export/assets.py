"""Turns Blender's objects into the types of `lip-assets`.

Those have glTF's axes, so Blender's (x, y, z) becomes (x, z, -y).
"""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

import lip

SCHEMA = lip.Schema.assets()

# Blender can make a mesh of these.
_SHAPES = {"MESH", "CURVE", "SURFACE", "FONT"}
_OTHER_SHAPES = {"META", "VOLUME", "POINTCLOUD", "CURVES", "GPENCIL", "GREASEPENCIL"}


@dataclass(frozen=True, eq=False)
class Asset:
    """Items of one name that must reach the game together."""

    name: str
    values_by_type: dict[str, Any]
    bulk_size: int = 0

    def add_to(self, unit: lip.UnitWriter) -> None:
        for type_name, value in self.values_by_type.items():
            unit.add(self.name, type_name, value)


class SceneConverter:
    """Converts one scene again and again, and reuses the meshes that have not changed."""

    def __init__(self, model_name: str) -> None:
        self.model_name = model_name
        # A shape without faces has no asset.
        self._meshes: dict[tuple[str, str], Asset | None] = {}

    def convert(self, depsgraph: Any, reshaped: Collection[str] = ()) -> list[Asset]:
        """Every mesh, and then the model. The objects named in `reshaped` have a new geometry."""
        objects = sorted(_visible(depsgraph), key=lambda it: it.name_full)
        numbers = {it.name_full: number for number, it in enumerate(objects)}
        stale = {_source_of_mesh(it) for it in objects if it.name_full in reshaped}
        item_names = _ItemNames(self.model_name)
        meshes: dict[tuple[str, str], Asset | None] = {}
        nodes: list[dict[str, Any]] = [{"name": it.name, "children": []} for it in objects]
        roots: list[int] = []

        for number, (node, it) in enumerate(zip(nodes, objects, strict=True)):
            local = _local_matrix(it, numbers)
            if local is None:
                roots.append(number)
            else:
                nodes[numbers[it.parent.name_full]]["children"].append(number)
            node["transform"] = _transform(it.matrix_world if local is None else local)

            if source := _source_of_mesh(it):
                if source not in meshes:
                    name, old = item_names.claim(*source), self._meshes.get(source)
                    is_current = old and old.name == name and source not in stale
                    meshes[source] = old if is_current else _mesh(name, it)
                mesh = meshes[source]
                node["mesh"] = mesh.name if mesh else None

        self._meshes = meshes
        assets = [mesh for mesh in meshes.values() if mesh]
        model = {
            "default_scene": 0,
            "scenes": [{"name": depsgraph.scene.name, "roots": roots}],
            "nodes": nodes,
            "meshes": [mesh.name for mesh in assets],
        }
        return [*assets, Asset(self.model_name, {"LipModel": model})]


def warnings(depsgraph: Any) -> list[str]:
    """A line for each way in which the export differs from the scene, with the objects' names."""
    visible = {it.name_full: it for it in _visible(depsgraph)}
    names_by_fault = {
        "Hidden, and left out": {
            it.name
            for it in depsgraph.scene.objects
            if it.type in _SHAPES and it.name_full not in visible
        },
        "No mesh, and left out": {it.name for it in visible.values() if it.type in _OTHER_SHAPES},
        "Instances left out": {
            instance.parent.name
            for instance in depsgraph.object_instances
            if instance.is_instance and not _is_mesh_of_curve(instance)
        },
        "Shear left out": {
            it.name
            for it in visible.values()
            if _local_matrix(it, visible) is None
            and not _are_close(_without_shear(it.matrix_world), it.matrix_world)
        },
    }
    return [f"{fault}: {', '.join(sorted(it))}" for fault, it in names_by_fault.items() if it]


def _visible(depsgraph: Any) -> list[Any]:
    view_layer = depsgraph.view_layer
    return [it for it in depsgraph.objects if it.original.visible_get(view_layer=view_layer)]


def _is_mesh_of_curve(instance: Any) -> bool:
    """A curve or a text shows its own mesh as an instance."""
    parent = instance.parent.original
    has_nodes = any(modifier.type == "NODES" for modifier in parent.modifiers)
    return parent.type != "MESH" and instance.object.original == parent and not has_nodes


def _without_shear(matrix: Any) -> Any:
    return Matrix.LocRotScale(*matrix.decompose())


def _are_close(first: Any, second: Any) -> bool:
    """Whether each axis and the place agree, to a thousandth of their length."""
    return all(
        (one - other).length <= 1e-3 * other.length + 1e-6
        for one, other in zip(first.col, second.col, strict=True)
    )


def _local_matrix(evaluated: Any, exported: Collection[str]) -> Any:
    """The matrix from the object's space to its parent's, or `None` if it has to be a root.

    A node has no shear, which a child may need to undo the scale of its parent.
    """
    parent, world = evaluated.parent, evaluated.matrix_world
    if not parent or parent.name_full not in exported:
        return None
    local = parent.matrix_world.inverted_safe() @ world
    return local if _are_close(parent.matrix_world @ _without_shear(local), world) else None


class _ItemNames:
    """Blender tells `Rock` from `rock`, and LIP does not. The second of them gets a `+`."""

    def __init__(self, model_name: str) -> None:
        self._model_name = model_name
        self._taken: set[str] = set()

    def claim(self, folder: str, blender_name: str) -> str:
        name = unicodedata.normalize("NFC", f"{folder}/{blender_name}").replace("\\", "/")
        while name.casefold() in self._taken:
            name += "+"
        self._taken.add(name.casefold())
        return f"{self._model_name}/{name}"


def _source_of_mesh(evaluated: Any) -> tuple[str, str] | None:
    """What the object's mesh is named for. Objects without modifiers share that of their data."""
    original = evaluated.original
    if original.type not in _SHAPES:
        return None
    if original.type == "MESH" and not original.modifiers and not original.data.shape_keys:
        return "meshes", original.data.name_full
    return "objects", original.name_full


def _transform(matrix: Any) -> dict[str, tuple[float, ...]]:
    place, turn, scale = matrix.decompose()
    return {
        "translation": (place.x, place.z, -place.y),
        "rotation": (turn.x, turn.z, -turn.y, turn.w),
        "scale": (scale.x, scale.z, scale.y),
    }


def _column(collection: Any, attribute: str, width: int, dtype: type = np.float32) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(collection) * width, dtype)
    collection.foreach_get(attribute, values)
    return values.reshape(-1, width)


def _y_up(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([vectors[:, 0], vectors[:, 2], -vectors[:, 1]])


def _corners(mesh: "bpy.types.Mesh") -> list[tuple[object, NDArray[Any]]]:
    """The semantic of each attribute, with its value at each corner of each face."""
    vertex_of_corner = _column(mesh.loops, "vertex_index", 1, np.int32).ravel()
    attributes: list[tuple[object, NDArray[Any]]] = [
        ("Position", _y_up(_column(mesh.vertices, "co", 3))[vertex_of_corner]),
        ("Normal", _y_up(_column(mesh.corner_normals, "vector", 3))),
    ]
    for number, layer in enumerate(mesh.uv_layers):
        uvs = _column(layer.uv, "vector", 2)
        uvs[:, 1] = 1 - uvs[:, 1]
        attributes.append(({"TexCoord": number}, uvs))
    return attributes


def _mesh(name: str, evaluated: Any) -> Asset | None:
    mesh = evaluated.to_mesh()
    try:
        if not mesh or not mesh.polygons:
            return None
        corners = _corners(mesh)
        triangles = _column(mesh.loop_triangles, "loops", 3, np.int32)
    finally:
        evaluated.to_mesh_clear()

    # Corners with equal values become one vertex. Adding 0 makes -0.0 equal to 0.0.
    rows = np.ascontiguousarray(np.hstack([values for _, values in corners]) + 0)
    as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()
    _, kept, vertex_of_corner = np.unique(as_bytes, return_index=True, return_inverse=True)
    index_type, dtype = ("U16", np.uint16) if len(kept) < 0xFFFF else ("U32", np.uint32)
    indices = vertex_of_corner[triangles].astype(dtype)

    geometry = {
        "attributes": [
            {
                "semantic": semantic,
                "stream": {"components": {"F32": values[kept]}, "width": values.shape[1]},
            }
            for semantic, values in corners
        ],
        "indices": {index_type: indices},
    }
    positions = corners[0][1]
    primitive = {
        "geometry": name,
        "material": None,
        "topology": "Triangles",
        "bounds": {"min": positions.min(axis=0), "max": positions.max(axis=0)},
        "lods": [{"first": 0, "count": indices.size, "error": 0.0}],
    }
    values_by_type = {
        "LipGeometry": geometry,
        "LipMesh": {"name": evaluated.original.data.name, "primitives": [primitive]},
    }
    return Asset(name, values_by_type, len(kept) * rows[0].nbytes + indices.nbytes)
