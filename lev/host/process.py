"""Running a program within a time and an output limit, leaving no process behind."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Literal, NamedTuple

from lev.model.errors import LevError

OUTPUT_LIMIT = 8 << 20
_MARKER = "LEV_PROCESS"
_running: dict[threading.Event, object] = {}


class Outcome(NamedTuple):
    exit_code: int
    output: bytes
    errors: bytes
    stopped: Literal["time", "output"] | None


def run(
    command: str | Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    *,
    stdin: IO[bytes] | None = None,
    combine: bool = True,
    limit: int = OUTPUT_LIMIT,
    owner: object = None,
) -> Outcome:
    """Run `command`: a line for the platform's shell, or a program and its arguments."""
    # A shell line may start a daemon that leaves the process group. The marker finds it again.
    marker = {_MARKER: os.urandom(8).hex()} if isinstance(command, str) else {}
    try:
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env={**env, **marker},
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if combine else subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise LevError(f"cannot start it: {error}") from None
    over = threading.Event()
    output, errors = bytearray(), bytearray()
    readers = [
        threading.Thread(target=_collect, args=(pipe, buffer, limit, over), daemon=True)
        for pipe, buffer in ((process.stdout, output), (process.stderr, errors))
        if pipe
    ]
    _running[over] = owner
    try:
        for thread in (*readers, threading.Thread(target=_await_exit, args=(process, over), daemon=True)):
            thread.start()
        in_time = over.wait(timeout)
    finally:
        del _running[over]
        _kill_tree(process, marker.get(_MARKER))
    for reader in readers:
        reader.join(1)
    stopped: Literal["time", "output"] | None = (
        "output" if len(output) > limit else None if in_time else "time"
    )
    return Outcome(process.wait(), bytes(output[:limit]), bytes(errors), stopped)


def interrupt(owner: object) -> None:
    """Stop what other threads are running for `owner`."""
    for over, started_for in list(_running.items()):
        if started_for is owner:
            over.set()


def _collect(pipe: IO[bytes], buffer: bytearray, limit: int, over: threading.Event) -> None:
    with pipe:
        while chunk := pipe.read(1 << 16):
            buffer += chunk
            if len(buffer) > limit:
                over.set()
                return


def _await_exit(process: subprocess.Popen[bytes], over: threading.Event) -> None:
    process.wait()
    over.set()


def _kill_tree(process: subprocess.Popen[bytes], marker: str | None) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    if marker and sys.platform == "linux":
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError), open(f"/proc/{pid}/environ", "rb") as environment:
                if f"{_MARKER}={marker}".encode() in environment.read():
                    os.kill(int(pid), signal.SIGKILL)
