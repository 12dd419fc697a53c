import os
import subprocess
from pathlib import Path

import pytest

from lev.host import history
from lev.host.history import Commit, recent_commits


def git(repository: Path, *args: str) -> None:
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *identity, *args], cwd=repository, env=env, check=True, capture_output=True)


def commit(repository: Path, message: str, *paths: str) -> None:
    for path in paths:
        file = repository / path
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a") as stream:
            stream.write("one more line\n")
    git(repository, "add", "--all")
    git(repository, "commit", "--allow-empty", "--allow-empty-message", "--message", message)


@pytest.fixture
def repository(tmp_path: Path) -> Path:
    git(tmp_path, "init", "--initial-branch=main")
    return tmp_path


def test_commits_come_newest_first_with_whole_messages(repository: Path) -> None:
    commit(repository, "Start", "a.py", "src/b.py")
    commit(repository, "Retry twice\n\nOnce was too few.", "src/b.py")
    assert recent_commits(repository) == [
        Commit("Retry twice\n\nOnce was too few.", ("src/b.py",)),
        Commit("Start", ("a.py", "src/b.py")),
    ]


def test_a_subfolder_sees_only_its_own_files_by_relative_paths(repository: Path) -> None:
    commit(repository, "Both", "a.py", "src/b.py")
    commit(repository, "Outside", "a.py", "src2/c.py")
    assert recent_commits(repository / "src") == [Commit("Both", ("b.py",))]


def test_nothing_after_the_revision_is_seen(repository: Path) -> None:
    commit(repository, "Before", "a.py")
    commit(repository, "After", "a.py")
    assert recent_commits(repository, "HEAD~1") == [Commit("Before", ("a.py",))]


def test_odd_names_and_messages_survive(repository: Path) -> None:
    names = ("\nleading newline", 'a "quoted" name', "commit 1", "设计.md")
    commit(repository, "修复 café", *names)
    commit(repository, "No files")
    commit(repository, "", "a.py")
    assert recent_commits(repository) == [Commit("", ("a.py",)), Commit("修复 café", names)]


def test_merges_are_left_out_and_a_rename_lists_both_names(repository: Path) -> None:
    commit(repository, "Start", "old.py")
    git(repository, "switch", "--create", "side")
    git(repository, "mv", "old.py", "new.py")
    commit(repository, "Rename")
    git(repository, "switch", "main")
    git(repository, "merge", "--no-ff", "--message", "Merge", "side")
    assert sorted(recent_commits(repository)) == [
        Commit("Rename", ("new.py", "old.py")),
        Commit("Start", ("old.py",)),
    ]


def test_only_the_latest_commits_are_read(repository: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(history, "MAX_COMMITS", 2)
    for message in "one", "two", "three":
        commit(repository, message, "a.py")
    assert [found.message for found in recent_commits(repository)] == ["three", "two"]


def test_no_repository_means_no_commits(tmp_path: Path) -> None:
    assert recent_commits(tmp_path) == []


def test_a_new_repository_has_no_commits(repository: Path) -> None:
    assert recent_commits(repository) == []


def test_no_git_program_means_no_commits(repository: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    commit(repository, "Start", "a.py")
    monkeypatch.setenv("PATH", str(repository))
    assert recent_commits(repository) == []


@pytest.mark.parametrize("revision", ["no-such-branch", "--all"])
def test_an_unknown_revision_has_no_commits(repository: Path, revision: str) -> None:
    commit(repository, "Start", "a.py")
    assert recent_commits(repository, revision) == []
