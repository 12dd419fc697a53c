"""`lev init`"""

from pathlib import Path
from typing import Annotated

import typer

from lev.cli import output


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The project's folder.")] = Path(),
) -> None:
    """Write a lev.yaml that suits the project. It never overwrites."""
    from lev.blueprint.starter import starter_blueprint
    from lev.model.errors import LevError, UsageError

    if not folder.is_dir():
        raise UsageError(f"`{folder}` is not a folder")
    if (other := folder / "lev.yml").exists():
        raise LevError(f"{other} already exists", "edit it, or move it away first")
    output.create(folder / "lev.yaml", starter_blueprint(folder))
    there = "" if folder == Path() else f" in {folder}"
    output.tell("next", f'run lev seed --task "what you want to ask"{there}')
