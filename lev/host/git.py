"""Running git so that a repository's own config cannot start a program."""

import os
from pathlib import Path

from lev.host import process
from lev.model.errors import LevError
from lev.model.rights import DEFAULT_TIMEOUT

_LISTING_LIMIT = 1 << 30
_SETTINGS = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "color.ui": "false",
    "color.diff": "false",
    "color.status": "false",
    "diff.autoRefreshIndex": "false",
    "log.showSignature": "false",
    "safe.bareRepository": "explicit",
}
# The rest of GIT_* is dropped: inside a git hook it points at the repository that runs the hook.
_KEPT_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")


def repository_root(folder: Path) -> Path | None:
    return next((path for path in (folder, *folder.parents) if os.path.lexists(path / ".git")), None)


def run_git(workdir: Path, *args: str) -> bytes:
    """The output of a git command that reads no file's content from the work tree."""
    return _run(workdir, args, _SETTINGS, DEFAULT_TIMEOUT, _LISTING_LIMIT)


def inspect_work_tree(workdir: Path, *args: str, timeout: float) -> bytes:
    """The output of a git command that may read files, for which git would run the configured filters."""
    listed = _run(workdir, ("config", "--list", "--name-only", "-z"), _SETTINGS, timeout, _LISTING_LIMIT)
    keys = os.fsdecode(listed).split("\0")
    drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in driver for driver in drivers):
        raise LevError("git's config has a filter with `=` in its name, which lev cannot switch off")
    off = {"clean": "", "smudge": "", "process": "", "required": "false"}
    unfiltered = {f"{driver}.{key}": value for driver in drivers for key, value in off.items()}
    return _run(workdir, args, _SETTINGS | unfiltered, timeout, process.OUTPUT_LIMIT + 1)


def _run(workdir: Path, args: tuple[str, ...], settings: dict[str, str], timeout: float, limit: int) -> bytes:
    root = repository_root(workdir.resolve())
    if root is None:
        raise LevError("the workdir is not in a git repository")
    env = {name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _KEPT_VARIABLES}
    env |= {
        "GIT_WORK_TREE": str(root),
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "LC_ALL": "C",
        # A relative entry would find a `git` that the repository brought along.
        "PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path())),
    }
    # git before 2.31 would silently ignore settings given as GIT_CONFIG_KEY_n.
    options = [arg for key, value in settings.items() for arg in ("-c", f"{key}={value}")]
    command = ["git", "--no-pager", *options, *args]
    outcome = process.run(command, workdir, env, timeout, combine=False, limit=limit)
    if outcome.stopped == "time":
        raise LevError(f"git {args[0]} took more than {timeout:g} s")
    if outcome.exit_code and not outcome.stopped:
        reason = outcome.errors.decode(errors="replace").strip().partition("\n")[0]
        raise LevError(f"git {args[0]} failed: {reason}")
    return outcome.output
