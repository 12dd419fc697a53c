"""The bubblewrap sandbox. Nothing is visible in it unless it is listed here."""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

from lev.host.git import repository_root
from lev.model.errors import LevError
from lev.model.rights import Sandbox

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/nix/store", "/gnu/store")
# What a toolchain keeps beside its `bin` or `shims`. Its other files may be credentials, as in ~/.cargo.
_TOOLCHAIN_PARTS = (
    *("bin", "shims", "lib", "lib64", "libexec", "include", "pyvenv.cfg"),
    *("versions", "version", "plugins", "pyenv.d", "rbenv.d", "installs", "share"),
)
_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


def find_bubblewrap(workdir: Path) -> str | None:
    """bubblewrap, if it is installed and works. Some systems forbid the namespaces that it needs."""
    folders = (
        folder for folder in _search_path() if not folder.is_relative_to(workdir) or _is_system(folder)
    )
    program = shutil.which("bwrap", path=os.pathsep.join(map(str, folders)))
    if program is None:
        return None
    probe = [
        program,
        *_ISOLATION,
        "--ro-bind",
        "/",
        "/",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "/bin/sh",
        "-c",
        ":",
    ]
    try:
        works = (
            subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, timeout=10).returncode == 0
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return program if works else None


def sandbox_prefix(program: str, rights: Sandbox, workdir: Path) -> list[str]:
    """The arguments that run a shell line, given after them, in the sandbox."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if home.is_relative_to(workdir):
        message = "the workdir holds your home folder, which the sandbox must hide"
        raise LevError(message, "use --workdir with a project's folder, or pass --trust")
    repository = repository_root(workdir)
    project = repository if repository and not home.is_relative_to(repository) else workdir
    readable = [*_SYSTEM, *_toolchains(project, home), *_git_folders(project), project]
    if rights.network:
        readable.append(os.path.realpath("/etc/resolv.conf"))
    args = [program, *_ISOLATION, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    args += ["--tmpfs", str(home)] if home.parent != home else []
    for path in dict.fromkeys(map(str, readable)):
        args += ["--ro-bind-try", path, path]
    if _is_system(home):
        args += ["--tmpfs", str(home)]
    for secret in _private_files(Path("/etc"), depth=2):
        args += ["--tmpfs", str(secret)] if secret.is_dir() else ["--ro-bind", "/dev/null", str(secret)]
    args += ["--bind" if rights.write else "--ro-bind", str(workdir), str(workdir), "--chdir", str(workdir)]
    args += ["--share-net"] if rights.network else []
    return [*args, "--remount-ro", "/", "--setenv", "TMPDIR", "/tmp", "/bin/sh", "-c"]


def _search_path() -> list[Path]:
    return [Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]


def _is_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in _SYSTEM)


def _toolchains(project: Path, home: Path) -> Iterator[Path]:
    for folder in dict.fromkeys(_program_folders()):
        if folder.is_relative_to(project) or home.is_relative_to(os.path.realpath(folder)):
            continue
        yield folder
        prefix = folder.parent
        if (
            folder.name not in ("bin", "shims")
            or home.is_relative_to(prefix)
            or project.is_relative_to(prefix)
        ):
            continue
        # ~/.local/share holds every application's data.
        parts = ("lib",) if prefix.name == ".local" else _TOOLCHAIN_PARTS
        yield from (prefix / part for part in parts if os.path.exists(prefix / part))
        if os.path.exists(prefix / "go.env"):
            yield prefix
        if prefix.name == ".cargo":
            yield prefix.with_name(".rustup")


def _program_folders() -> Iterator[Path]:
    """The folders on PATH, and those that their links lead to, as a virtual environment's `python` does."""
    for folder in _search_path():
        if _is_system(folder) or not os.access(folder, os.R_OK | os.X_OK) or not folder.is_dir():
            continue
        yield folder
        for item in os.scandir(folder):
            target = Path(os.path.realpath(item)) if item.is_symlink() else None
            if (
                target
                and target.parent.name == "bin"
                and os.access(target, os.X_OK)
                and not _is_system(target)
            ):
                yield target.parent
                # The first hop may be a link too, which must exist in the sandbox to be followed.
                hop = Path(os.path.normpath(folder / os.readlink(item))).parent
                if hop.name == "bin" and not _is_system(hop):
                    yield hop


def _git_folders(project: Path) -> Iterator[Path]:
    """Where a worktree's or a submodule's history is. A `.git` file counts only if the other side agrees."""
    try:
        pointer = (project / ".git").read_text() if (project / ".git").is_file() else ""
        folder = Path(os.path.realpath(project / pointer.removeprefix("gitdir:").strip()))
        outer = repository_root(project.parent)
        if pointer and outer and folder.is_relative_to(outer / ".git" / "modules"):
            yield folder
        elif pointer and folder.parent.name == "worktrees":
            back = os.path.realpath(folder / (folder / "gitdir").read_text().strip())
            yield from [folder.parent.parent] if Path(back) == project / ".git" else []
    except (OSError, ValueError):
        return


def _private_files(folder: Path, depth: int) -> Iterator[Path]:
    """What not everyone may read. root keeps its ownership in the sandbox, and so could."""
    if os.geteuid() != 0:
        return
    for item in os.scandir(folder):
        if item.is_symlink():
            continue
        if not item.stat().st_mode & stat.S_IROTH:
            yield Path(item)
        elif depth and item.is_dir():
            yield from _private_files(Path(item), depth - 1)
