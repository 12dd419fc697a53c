"""Seed paths, held against a workdir."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from lev.blueprint.subject import Subject
from lev.host.listing import Selector, split_pattern
from lev.host.paths import Roots
from lev.model.errors import LevError, PathOutsideError
from lev.model.findings import Code, Finding, listing
from lev.model.seeds import Files, Glob
from lev.model.values import KeyPath


class _Problem(NamedTuple):
    code: Code
    path: KeyPath
    message: str
    help: str


class PathRules:
    """Looks at each distinct seed once, however many blueprints have it."""

    def __init__(self, look_for_matches: bool) -> None:
        self._selector = Selector() if look_for_matches else None
        self._problems: dict[tuple[Files | Glob, Roots], list[_Problem]] = {}

    def findings(self, subject: Subject, roots: Roots) -> Iterator[Finding]:
        for name, region in subject.blueprint.regions.items():
            if not isinstance(seed := region.seed, (Files, Glob)):
                continue
            if (seed, roots) not in self._problems:
                self._problems[seed, roots] = [*_confinement(seed, roots)] or [*self._matches(seed, roots)]
            for code, path, message, help in self._problems[seed, roots]:
                if code != "no-match" or subject.intact("regions", name):
                    yield subject.finding(code, ("regions", name, "seed", *path), message, help)

    def _matches(self, seed: Files | Glob, roots: Roots) -> Iterator[_Problem]:
        if self._selector is None:
            return
        if isinstance(seed, Files):
            if not any(os.path.isfile(roots.resolve(file)) for file in seed.paths):
                is_pattern = any("*" in file for file in seed.paths)
                help = "`files` takes no patterns: use `glob`" if is_pattern else _where(seed.paths[0], roots)
                yield _Problem("no-match", ("files",), f"found none of {listing(seed.paths, 3)}", help)
            return
        try:
            if not self._selector.select(seed, roots):
                help = _where(seed.patterns[0], roots, ", and globs skip what git ignores")
                yield _Problem("no-match", ("glob",), f"no file matches {listing(seed.patterns, 3)}", help)
        except LevError as error:
            yield _Problem("invalid-value", ("glob",), error.message, error.help or "check the pattern")


def _confinement(seed: Files | Glob, roots: Roots) -> Iterator[_Problem]:
    written = (
        {"files": seed.paths} if isinstance(seed, Files) else {"glob": seed.patterns, "exclude": seed.exclude}
    )
    for key, paths in written.items():
        for index, path in enumerate(paths):
            try:
                roots.resolve(path) if key == "files" else split_pattern(path, roots)
            except LevError as error:
                code: Code = "path-outside" if isinstance(error, PathOutsideError) else "invalid-value"
                yield _Problem(code, (key, index), error.message, error.help or "")


def _where(path: str, roots: Roots, remark: str = "") -> str:
    root, relative = roots.split(path)
    if os.path.isdir(root.path / relative):
        return f'that is a folder: use `glob: "{path.rstrip("/")}/**"`'
    return f"paths are relative to {root.label}{remark}"
