"""Seed paths, held against a workdir."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from lev.blueprint.subject import Subject
from lev.host.listing import Selector, no_match_help, split_pattern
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
        self._problems: dict[tuple[Files | Glob, Roots, bool], list[_Problem]] = {}

    def findings(self, subject: Subject, roots: Roots) -> Iterator[Finding]:
        for name, region in subject.blueprint.regions.items():
            if not isinstance(seed := region.seed, (Files, Glob)):
                continue
            if (key := (seed, roots, region.required)) not in self._problems:
                self._problems[key] = [*_confinement(seed, roots)] or [*self._matches(*key)]
            for code, path, message, help in self._problems[key]:
                if code != "no-match" or subject.intact("regions", name):
                    yield subject.finding(code, ("regions", name, "seed", *path), message, help)

    def _matches(self, seed: Files | Glob, roots: Roots, required: bool) -> Iterator[_Problem]:
        if self._selector is None:
            return
        if isinstance(seed, Files):
            yield from _missing_files(seed, roots, required)
            return
        try:
            if not self._selector.select(seed, roots):
                help = no_match_help(seed.patterns[0], roots, is_glob=True)
                yield _Problem("no-match", ("glob",), f"no file matches {listing(seed.patterns, 3)}", help)
        except LevError as error:
            yield _Problem("invalid-value", ("glob",), error.message, error.help or "check the pattern")


def _missing_files(seed: Files, roots: Roots, required: bool) -> Iterator[_Problem]:
    """One file of several may be optional, unless the region is required or it is meant as a pattern."""
    missing = {
        index: file for index, file in enumerate(seed.paths) if not os.path.isfile(roots.resolve(file))
    }
    if len(missing) == len(seed.paths):
        telling = next((file for file in seed.paths if "*" in file), seed.paths[0])
        help = no_match_help(telling, roots, is_glob=False)
        yield _Problem("no-match", ("files",), f"found none of {listing(seed.paths, 3)}", help)
        return
    for index, file in missing.items():
        if required or "*" in file:
            message = f"there is no file `{file}`" + (", and the region is required" if required else "")
            yield _Problem("no-match", ("files", index), message, no_match_help(file, roots, is_glob=False))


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
