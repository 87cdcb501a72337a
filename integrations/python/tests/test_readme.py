"""The README's examples run as they stand, one after the other."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import lip

README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")


def test_the_examples_run(corpus, schema, start_game, tmp_path):
    shutil.copy(corpus / "types.schema", tmp_path)
    unit = lip.UnitWriter(schema)
    unit.add("castle", "LipModel", {"materials": ["materials/stone"]})
    unit.add("materials/stone", "LipMaterial", {})
    unit.save(tmp_path / "model.lip")
    game = start_game(tmp_path, "castle")

    [command] = re.findall(r"^python (-m lip .*)", README, re.MULTILINE)
    subprocess.run([sys.executable, *command.split()], cwd=tmp_path, check=True)
    script = "".join(re.findall(r"```python\n(.*?)```", README, re.DOTALL))
    script = script.replace("127.0.0.1:7879", game.address)
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.startswith("meshes/tower Mesh {'title': 'Tower', 'positions': <lip.Buffer of 2")
