"""A real folder to run lev in."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import lev

ROOT = Path(__file__).parent.parent
LEV = [sys.executable, "-m", "lev"]


class Project:
    def __init__(self, path, config=None):
        self.path = path
        self._config = config

    def write(self, name, content):
        """Bytes are written as they are, text dedented, and anything else as JSON."""
        if not isinstance(content, bytes):
            content = (
                dedent(content).lstrip("\n") if isinstance(content, str) else json.dumps(content)
            ).encode()
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def blueprint(self, content):
        return self.write("lev.yaml", content)

    def config(self, content):
        return self.write(self._config, content)

    def seed(self, blueprint, **options):
        return lev.seed(lev.load(self.blueprint(blueprint)), **{"workdir": self.path, **options})

    def run(self, *args, stdin="", **options):
        """The command line, with no controlling terminal."""
        result = subprocess.run(
            [*LEV, *map(str, args)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            start_new_session=True,
            timeout=120,
            **{"cwd": self.path, **options},
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def json(self, *args, **options):
        result = self.run(*args, "--format", "json", **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.run(
            ["git", *identity, *args], cwd=self.path, check=True, capture_output=True, encoding="utf-8"
        ).stdout

    def commit(self, message="change"):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)


def region(context, name):
    return next(each for each in context.report().regions if each.name == name)


def statuses(context, name):
    return {source.name: source.status for source in region(context, name).sources}


def codes(context):
    return [event.code for event in context.events]
