"""The command `python -m lip`."""

import argparse
import functools
import operator
import sys
from pathlib import Path

from ._errors import Error
from ._lip import Schema, python_classes


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lip")
    summary = "Write typed classes for a game's types, for editors and mypy."
    classes = parser.add_subparsers(dest="command", required=True).add_parser(
        "classes", help=summary, description=summary
    )
    classes.add_argument("files", nargs="*", help="schema files, units, folders or archives")
    classes.add_argument("--assets", action="store_true", help="add the types of lip-assets")
    classes.add_argument("-o", "--output", type=Path, help="the module to write, such as game.py")
    arguments = parser.parse_args()
    if not arguments.files and not arguments.assets:
        classes.error("name a schema file, or give --assets")
    if arguments.output and arguments.output.suffix != ".py":
        classes.error("the output's name must end in .py")

    try:
        schemas = [Schema.open(file) for file in arguments.files]
        if arguments.assets:
            schemas.append(Schema.assets())
        source = python_classes(functools.reduce(operator.or_, schemas)).encode()
        if arguments.output:
            arguments.output.parent.mkdir(parents=True, exist_ok=True)
            arguments.output.write_bytes(source)
        else:
            sys.stdout.buffer.write(source)
    except (Error, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
