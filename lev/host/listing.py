"""Which files a glob selects: those that git would list, filtered by the patterns."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from lev.host.paths import Root, Roots
from lev.model.errors import LevError
from lev.model.seeds import Glob

# Matching backtracks, so its cost is a power of the number of wildcards.
_MOST_WILDCARDS = 4
_LONGEST_PATTERN = 4096
_WILDCARD = re.compile(r"[*?\[{]")


def list_files(folder: Path) -> list[str]:
    """What `git ls-files -co --exclude-standard` prints. Outside a repository, ignore files still count."""
    from lev.host.git import run_git

    with contextlib.suppress(LevError):
        listed = os.fsdecode(run_git(folder, "ls-files", "-z", "-co", "--exclude-standard"))
        return sorted({name.rstrip("/") for name in listed.split("\0") if name})
    return sorted(_walk(folder))


def _walk(folder: Path) -> Iterable[str]:
    import rignore

    walker = rignore.walk(
        folder,
        ignore_hidden=False,
        read_ignore_files=False,
        read_parents_ignores=False,
        require_git=False,
        should_exclude_entry=lambda path: path.name == ".git",
    )
    try:
        paths = [path for path in walker if os.path.islink(path) or not os.path.isdir(path)]
    except OSError as error:
        raise LevError(f"cannot list the files: {error}") from None
    return (path.relative_to(folder).as_posix() for path in paths)


def split_pattern(pattern: str, roots: Roots) -> tuple[Root, str]:
    """A pattern's root and its plain form. Raises if it leaves the root or is too costly to match."""
    root, relative = roots.split(pattern.removeprefix("!"))
    if len(relative) > _LONGEST_PATTERN:
        raise LevError(f"a pattern is longer than {_LONGEST_PATTERN:,} characters", "use several patterns")
    segments = PurePosixPath(relative).parts
    fixed = next((index for index, part in enumerate(segments) if _WILDCARD.search(part)), len(segments))
    is_suspect = ".." in segments or os.path.isabs(relative)
    root.resolve(relative if is_suspect else str(PurePosixPath(*segments[:fixed])))
    stars = [segments.count("**"), *(len(re.findall(r"\*+", part)) for part in re.split("[/,]", relative))]
    if max(stars) > _MOST_WILDCARDS:
        raise LevError(
            f"`{pattern}` has more than {_MOST_WILDCARDS} wildcards in a row", "use several patterns"
        )
    return root, os.path.normpath(relative).replace(os.sep, "/")


class Selector:
    """Matches globs, listing each folder once."""

    def __init__(self) -> None:
        self._listings: dict[Path, tuple[list[str], set[str]]] = {}
        self._matches: dict[tuple[Path, tuple[str, ...], tuple[str, ...]], list[str]] = {}

    def select(self, seed: Glob, roots: Roots) -> list[tuple[Root, str]]:
        wanted = [split_pattern(pattern, roots) for pattern in seed.patterns if pattern[0] != "!"]
        unwanted = [*seed.exclude, *(pattern for pattern in seed.patterns if pattern[0] == "!")]
        excluded = [split_pattern(pattern, roots)[1] for pattern in unwanted]
        exclude = (*excluded, *(f"{pattern}/**" for pattern in excluded))
        return [
            (root, name)
            for root in dict.fromkeys(root for root, _ in wanted)
            for name in self._match(root.path, tuple(plain for of, plain in wanted if of == root), exclude)
        ]

    def _match(self, folder: Path, include: tuple[str, ...], exclude: tuple[str, ...]) -> list[str]:
        if folder not in self._listings:
            names = list_files(folder)
            self._listings[folder] = names, set("/".join(names).split("/"))
        if (folder, include, exclude) not in self._matches:
            names, segments = self._listings[folder]
            included = filter(_matcher(include, segments), names)
            excluded = _matcher(exclude, segments)
            self._matches[folder, include, exclude] = [name for name in included if not excluded(name)]
        return self._matches[folder, include, exclude]


def _matcher(patterns: tuple[str, ...], existing: set[str]) -> Callable[[str], bool]:
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    def as_written(segment: str) -> str:
        return glob.escape(segment, unix=True) if segment in existing and "*" not in segment else segment

    spelled = ["/".join(map(as_written, pattern.split("/"))) for pattern in patterns]
    try:
        return glob.compile(spelled, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX).match
    except PatternLimitException:
        raise LevError("with braces expanded, there are more than 1,000 patterns", "use a wildcard") from None
