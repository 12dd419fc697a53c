"""Running one of lev's generator functions in another process, to use a second core."""

import contextlib
import pickle
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from typing import Any

_PROGRAM = """
import gc, pickle, sys
gc.disable()
sys.path[:] = pickle.load(sys.stdin.buffer)
function, args = pickle.load(sys.stdin.buffer)
for item in function(*args):
    pickle.dump(item, sys.stdout.buffer)
sys.stdout.flush()
"""


class Aside:
    """Starts at once. If the process fails, its items end early, so it suits only work that can be redone."""

    def __init__(self, function: Callable[..., Iterator[Any]], *args: Any) -> None:
        with tempfile.TemporaryFile() as job:
            pickle.dump(sys.path, job)
            pickle.dump((function, args), job)
            job.seek(0)
            command = [sys.executable, "-I", "-S", "-c", _PROGRAM]
            self._process = subprocess.Popen(
                command, stdin=job, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        weakref.finalize(self, _stop, self._process)

    def __iter__(self) -> Iterator[Any]:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while self._process.stdout:
                yield pickle.load(self._process.stdout)


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()
