"""Makes the add-on's zip file, with wheels of `lip` for Blender to install."""

import argparse
import json
import zipfile
from pathlib import Path

ADD_ON = Path(__file__).with_name("lip_export")
MANIFEST = "blender_manifest.toml"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="+", type=Path, help="one for each platform of Blender")
    parser.add_argument("-o", "--output", type=Path, default=Path("lip_export.zip"))
    arguments = parser.parse_args()

    wheels = {f"./wheels/{wheel.name}": wheel.read_bytes() for wheel in arguments.wheels}
    manifest = f"wheels = {json.dumps(list(wheels))}\n{(ADD_ON / MANIFEST).read_text()}"
    with zipfile.ZipFile(arguments.output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, manifest)
        for module in sorted(ADD_ON.glob("*.py")):
            archive.write(module, module.name)
        for name, content in wheels.items():
            archive.writestr(name.removeprefix("./"), content)


if __name__ == "__main__":
    main()
