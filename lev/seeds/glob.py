"""A glob's matches. They are read when needed, so that a large repository is never all in memory."""

import os
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

from lev.host import paths
from lev.host.listing import Selector
from lev.model.errors import LevError, PathOutsideError, SeedError
from lev.model.findings import listing
from lev.model.seeds import Glob
from lev.seeds.material import Material, Piece, distinct, foreign_piece
from lev.setting import Setting
from lev.text import well_formed


class _File(NamedTuple):
    path: str
    size: int


class Candidate(NamedTuple):
    name: str
    size: int
    reason: str
    is_named: bool = False


class Matches:
    def __init__(self, material: Material, files: dict[str, _File], setting: Setting, query: str) -> None:
        self._query = query
        # The material holds these matches, and a cycle would keep their text in memory.
        self._material = weakref.proxy(material)
        self._files = files
        self._setting = setting
        self._mask = setting.masks(material.region)
        self._kept: dict[str, Piece] = {}
        self._order: list[Candidate] | None = None
        self.size = sum(file.size for file in files.values())

    def __len__(self) -> int:
        return len(self._files)

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def in_path_order(self) -> Iterator[Piece]:
        """Pieces that are read this way are kept, so take only as many as a budget holds."""
        for done, name in enumerate(list(self._files)):
            self._setting.progress(f"reading {self._material.region}", done, len(self._files))
            if piece := self.piece(name):
                self._kept[name] = piece
                yield piece

    def piece(self, name: str) -> Piece | None:
        if name in self._kept:
            return self._kept[name]
        text = self._read(name)
        return None if text is None else foreign_piece(name, text, self._mask)

    def best_first(self) -> list[Candidate]:
        if self._order is None:
            by_path = (Candidate(name, file.size, "by path order") for name, file in self._files.items())
            self._order = self._ranked() if self._query.strip() else list(by_path)
        return [candidate for candidate in self._order if candidate.name in self._files]

    def _ranked(self) -> list[Candidate]:
        from lev.host.history import recent_commits
        from lev.seeds.ranking import Ranker
        from lev.seeds.ranking.reasons import NAMED

        ranker = Ranker(self._query)
        with ThreadPoolExecutor(1) as background:
            history = background.submit(recent_commits, self._setting.roots.workdir.path)
            for done, name in enumerate(list(self._files)):
                self._setting.progress(f"ranking {self._material.region}", done, len(self._files))
                if (text := self._read(name)) is not None:
                    ranker.observe(name, text)
        return [
            Candidate(file.path, self._files[file.path].size, file.reason, file.reason == NAMED)
            for file in ranker.ranked(history.result())
        ]

    def _read(self, name: str) -> str | None:
        try:
            return paths.read_text(*self._files[name])[0] if name in self._files else None
        except paths.Skipped as error:
            del self._files[name]
            self._material.skip(name, error.code, error.message)
            return None


def from_glob(region: str, seed: Glob, setting: Setting, selector: Selector) -> Material:
    setting.progress(f"listing {region}", 0, 0)
    try:
        selected = selector.select(seed, setting.roots)
    except LevError as error:
        raise SeedError(error.message, error.help) from None
    if not selected:
        raise SeedError(f"no file matches {listing(seed.patterns, 3)}", "globs skip what git ignores")
    material, files, names = Material(region), {}, set[str]()
    resolve_folder = cache(paths.Root.resolve)
    for root, relative in selected:
        name = distinct(well_formed(relative), names)
        folder, _, file_name = relative.rpartition("/")
        try:
            path = f"{resolve_folder(root, folder)}{os.sep}{file_name}"
            path = str(root.resolve(relative)) if os.path.islink(path) else path
            files[name] = _File(path, _admissible_size(relative, path))
        except PathOutsideError:
            material.skip(name, "outside-link", f"a link that leaves {root.label}")
        except paths.Skipped as error:
            material.skip(name, error.code, error.message)
    query = "\n".join(setting.inputs.get(name, "") for name in seed.rank_by)
    material.matches = Matches(material, files, setting, query)
    return material


def _admissible_size(relative: str, path: str) -> int:
    if paths.is_credential(relative) or paths.is_credential(path.replace(os.sep, "/")):
        raise paths.Skipped("credential-file", "it may hold credentials")
    size = paths.regular_size(path)
    if size > paths.FILE_LIMIT:
        raise paths.Skipped("large-file", f"{size / (1 << 20):,.0f} MiB, over the limit of 10 MiB")
    if paths.is_own_output(path):
        raise paths.Skipped("output-file", "lev's own output is going to it")
    return size
