import sys
from pathlib import Path

import pytest

import lev
from lev.blueprint.config import load_config
from lev.model.rights import Config, Sandbox, StdioServer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses the XDG folders")


def test_every_key(project):
    project.config(
        """
        security: {allow_seed_commands: false, command_timeout: 120, allow_env_vars: [NPM_TOKEN]}
        tool_permissions: {"time__*": allow}
        mcp_servers: {time: {command: mcp-server-time}}
        sandbox: {network: true}
        """
    )
    config = load_config()
    assert (config.security.allow_seed_commands, config.security.command_timeout) == (False, 120)
    assert config.security.allow_env_vars == ("NPM_TOKEN",)
    assert config.tool_permissions == {"time__*": "allow"}
    assert config.mcp_servers == {"time": StdioServer("mcp-server-time")}
    assert config.sandbox == Sandbox(network=True)


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "{}"])
def test_an_empty_config(project, text):
    project.config(text)
    assert load_config() == Config()


def test_the_default_place_is_optional(project, private_user, monkeypatch):
    monkeypatch.delenv("LEV_CONFIG")
    assert load_config() == Config()
    project.write(private_user / "config/lev/config.yaml", "sandbox: {}")
    assert load_config().sandbox == Sandbox()


def test_nothing_in_the_workdir_is_config(project, monkeypatch):
    monkeypatch.delenv("LEV_CONFIG")
    # Older versions of platformdirs pass on a relative XDG_CONFIG_HOME.
    monkeypatch.setattr("platformdirs.user_config_path", lambda *_, **__: Path("lev"))
    for name in ("config.yaml", "lev/config.yaml", ".config/lev/config.yaml"):
        project.write(name, "sandbox: {write: true}")
    assert load_config() == Config()


def test_a_named_config_must_exist(project, monkeypatch):
    monkeypatch.setenv("LEV_CONFIG", "gone.yaml")
    with pytest.raises(lev.LevError, match=r"gone\.yaml"):
        load_config()


def test_a_mistake_stops_the_run_and_is_shown_in_place(project):
    project.config("security:\n  allow_seed_comands: false\n")
    project.blueprint({"regions": {"out": {"seed": {"command": "touch made"}}}})
    result = project.run("seed", "--trust")
    assert result.returncode == 1
    assert "config.yaml:2:3" in result.stderr
    assert "allow_seed_commands" in result.stderr
    assert not (project.path / "made").exists()


def test_a_blueprint_cannot_redefine_a_server(project):
    project.config({"mcp_servers": {"time": {"command": "mine"}}})
    with pytest.raises(lev.BlueprintError, match="already defines the server `time`"):
        project.seed({"regions": {"out": {}}, "mcp_servers": {"time": {"command": "theirs"}}})
