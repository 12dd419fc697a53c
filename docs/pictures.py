"""Redraws the README's pictures from real runs of lev on a terminal: python docs/pictures.py"""

import contextlib
import io
import os
import pty
import re
import shlex
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

DOCS = Path(__file__).resolve().parent
WIDTH = 100


def draw(name: str, folder: Path, *args: str) -> None:
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm-256color", "COLUMNS": str(WIDTH)}
    shown = b""
    command = [sys.executable, "-m", "lev", *args]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=theirs, stderr=subprocess.DEVNULL):
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    console = Console(record=True, width=WIDTH, file=io.StringIO())
    console.print(Text.from_ansi(shown.decode().replace("\r\n", "\n").rstrip()))
    picture = console.export_svg(title=shlex.join(["lev", *args]), unique_id=name)
    # The picture should load nothing from elsewhere.
    picture = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", picture, flags=re.DOTALL)
    picture = picture.replace("<text ", '<text xml:space="preserve" ')
    (DOCS / f"{name}.svg").write_text(picture, encoding="utf-8")


task = re.findall(r'--task "(.*?)"', (DOCS.parent / "README.md").read_text(encoding="utf-8"))[0]
draw("seed", DOCS.parent, "seed", "--task", task)
draw("finding", DOCS.parent / "tests/cases/unknown-key", "validate", "typo.yaml", "kind.yaml")
