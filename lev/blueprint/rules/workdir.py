"""Seed paths, held against a workdir."""

import os
from collections.abc import Iterator

from lev.blueprint.subject import Subject
from lev.host.listing import Selector, split_pattern
from lev.host.paths import Roots
from lev.model.errors import LevError, PathOutsideError
from lev.model.findings import Code, Finding, listing
from lev.model.seeds import Files, Glob, RegionSeed


def confinement(subject: Subject, roots: Roots, name: str, seed: RegionSeed | None) -> Iterator[Finding]:
    written: dict[str, tuple[str, ...]] = {}
    if isinstance(seed, Files):
        written = {"files": seed.paths}
    elif isinstance(seed, Glob):
        written = {"glob": seed.patterns, "exclude": seed.exclude}
    for key, paths in written.items():
        for index, path in enumerate(paths):
            try:
                roots.resolve(path) if key == "files" else split_pattern(path, roots)
            except LevError as error:
                code: Code = "path-outside" if isinstance(error, PathOutsideError) else "invalid-value"
                yield subject.finding(
                    code, ("regions", name, "seed", key, index), error.message, error.help or ""
                )


def matches(
    subject: Subject, roots: Roots, name: str, seed: RegionSeed | None, selector: Selector
) -> Iterator[Finding]:
    if not (isinstance(seed, Files | Glob) and subject.intact("regions", name)):
        return
    path = ("regions", name, "seed", seed.key)
    if isinstance(seed, Files):
        if not any(os.path.isfile(roots.resolve(file)) for file in seed.paths):
            is_pattern = any("*" in file for file in seed.paths)
            help = "`files` takes no patterns: use `glob`" if is_pattern else _where(seed.paths[0], roots)
            yield subject.finding("no-match", path, f"found none of {listing(seed.paths, 3)}", help)
        return
    try:
        if not selector.select(seed, roots):
            help = _where(seed.patterns[0], roots, ", and globs skip what git ignores")
            yield subject.finding("no-match", path, f"no file matches {listing(seed.patterns, 3)}", help)
    except LevError as error:
        yield subject.finding("invalid-value", path, error.message, error.help or "check the pattern")


def _where(path: str, roots: Roots, remark: str = "") -> str:
    root, relative = roots.split(path)
    if os.path.isdir(root.path / relative):
        return f'that is a folder: use `glob: "{path.rstrip("/")}/**"`'
    return f"paths are relative to {root.label}{remark}"
