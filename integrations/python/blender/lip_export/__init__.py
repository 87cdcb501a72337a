"""Exports a scene's meshes and transforms as `lip-assets` types, and sends each edit to a game.

This module has all that Blender calls: the export command, the panel and the handlers.
"""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

import lip

from .assets import SCHEMA, SceneConverter, warnings
from .sender import Sender


class ExportUnit(bpy.types.Operator, ExportHelper):
    """Write the scene's meshes and transforms as a LIP unit"""

    bl_idname = "export_scene.lip"
    bl_label = "Export LIP"
    filename_ext = ".lip"

    def execute(self, context: Any) -> set[str]:
        depsgraph = context.evaluated_depsgraph_get()
        try:
            unit = lip.UnitWriter(SCHEMA, threads=0)
            for asset in SceneConverter(context.scene.lip_model).convert(depsgraph):
                asset.add_to(unit)
            unit.save(bpy.path.abspath(self.filepath))
        except lip.Error as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for line in warnings(depsgraph):
            self.report({"WARNING"}, line)
        return {"FINISHED"}


class LivePanel(bpy.types.Panel):
    bl_idname = "VIEW3D_PT_lip"
    bl_label = "LIP"
    bl_category = "LIP"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Any) -> None:
        self.layout.prop(context.scene, "lip_model")
        self.layout.operator(ExportUnit.bl_idname)
        self.layout.prop(context.window_manager, "lip_address")
        self.layout.prop(context.window_manager, "lip_live")
        for line in status().splitlines():
            self.layout.label(text=line, translate=False)


@dataclass
class _Link:
    scene_id: int
    converter: SceneConverter
    sender: Sender


_link: _Link | None = None


def status() -> str:
    """What the live link last did, or why it failed."""
    return _link.sender.status if _link else ""


def _stop() -> None:
    global _link
    if _link:
        _link.sender.stop()
    _link = None


def _restart(_owner: Any, context: Any) -> None:
    global _link
    _stop()
    if context.window_manager.lip_live:
        converter = SceneConverter(context.scene.lip_model)
        assets = converter.convert(context.evaluated_depsgraph_get())
        sender = Sender(context.window_manager.lip_address, assets)
        _link = _Link(context.scene.session_uid, converter, sender)


@bpy.app.handlers.persistent
def _send_edit(scene: Any, depsgraph: Any) -> None:
    if _link and _link.scene_id == scene.original.session_uid and depsgraph.mode == "VIEWPORT":
        reshaped = {
            update.id.name_full
            for update in depsgraph.updates
            if update.is_updated_geometry and isinstance(update.id, bpy.types.Object)
        }
        _link.sender.update(_link.converter.convert(depsgraph, reshaped))


@bpy.app.handlers.persistent
def _stop_before_loading(*_: object) -> None:
    bpy.context.window_manager.lip_live = False


def _draw_export(menu: Any, _context: Any) -> None:
    menu.layout.operator(ExportUnit.bl_idname, text="LIP unit (.lip)")


def register() -> None:
    bpy.types.Scene.lip_model = StringProperty(
        name="Model",
        description="The name that the game loads the scene by",
        default="scene",
        update=_restart,
    )
    # These two are no part of a .blend file, so opening one never starts a connection.
    bpy.types.WindowManager.lip_address = StringProperty(
        name="Game", default="127.0.0.1:7879", update=_restart
    )
    bpy.types.WindowManager.lip_live = BoolProperty(name="Send edits", update=_restart)
    bpy.utils.register_class(ExportUnit)
    bpy.utils.register_class(LivePanel)
    bpy.types.TOPBAR_MT_file_export.append(_draw_export)
    bpy.app.handlers.depsgraph_update_post.append(_send_edit)
    bpy.app.handlers.frame_change_post.append(_send_edit)
    bpy.app.handlers.load_pre.append(_stop_before_loading)


def unregister() -> None:
    bpy.context.window_manager.lip_live = False
    bpy.app.handlers.load_pre.remove(_stop_before_loading)
    bpy.app.handlers.frame_change_post.remove(_send_edit)
    bpy.app.handlers.depsgraph_update_post.remove(_send_edit)
    bpy.types.TOPBAR_MT_file_export.remove(_draw_export)
    bpy.utils.unregister_class(LivePanel)
    bpy.utils.unregister_class(ExportUnit)
    del bpy.types.WindowManager.lip_live
    del bpy.types.WindowManager.lip_address
    del bpy.types.Scene.lip_model
