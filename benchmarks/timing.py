"""Timing whole processes, for the other benchmarks. Needs Linux or macOS."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
LEV = str(Path(sys.executable).with_name("lev"))


class Job(NamedTuple):
    args: list[str]
    cwd: Path
    exit_code: int = 0


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:.0f} MB"


def run_once(job: Job) -> Cost:
    """Output goes to a pipe. Memory is the peak of the largest process."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        with subprocess.Popen(
            job.args, cwd=job.cwd, env=env, stdout=subprocess.PIPE, stderr=errors
        ) as process:
            assert process.stdout
            while process.stdout.read(1 << 20):
                pass
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - started
        if process.returncode != job.exit_code:
            errors.seek(0)
            sys.exit(f"{job.args[:4]} exited with {process.returncode}:\n{errors.read().decode()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def in_turn(jobs: list[Job], runs: int) -> list[Cost]:
    """Median costs. The jobs take turns, after one round that compiles bytecode and fills the file cache."""
    rounds = [[run_once(job) for job in jobs] for _ in range(runs + 1)][1:]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
