"""The latest commits of a repository, as evidence of which files change and why."""

from pathlib import Path
from typing import NamedTuple

from lev.host.git import run_git
from lev.model.errors import LevError

MAX_COMMITS = 2000


class Commit(NamedTuple):
    message: str
    paths: tuple[str, ...]


def recent_commits(workdir: Path, revision: str = "HEAD") -> list[Commit]:
    """Newest first, with paths relative to `workdir`. Empty without git or without history."""
    try:
        log = run_git(
            workdir,
            "log",
            f"--max-count={MAX_COMMITS}",
            "--no-merges",
            "--no-renames",
            "--no-show-signature",
            "--encoding=UTF-8",
            "--relative",
            "--name-only",
            "-z",
            "--format=%x00%x00%B",
            "--end-of-options",
            revision,
            "--",
        )
    except LevError:
        return []
    commits = []
    for record in log.decode(errors="surrogateescape").split("\0\0\0"):
        message, _, paths = record.lstrip("\0").partition("\0\n")
        if paths:
            commits.append(Commit(message.strip(), tuple(paths.rstrip("\0").split("\0"))))
    return commits
