import pytest

from tests.formats.stand_in import StandIn


@pytest.fixture
def stand_in(project, monkeypatch):
    """Points every SDK at a loopback server, in a project with the files that it asks for."""
    project.write("README.md", "A small app.\n" * 20)
    project.write("src/app.py", "print('héllo')\n")
    with StandIn() as server:
        for name in ("ANTHROPIC", "OPENAI", "GOOGLE_GEMINI"):
            monkeypatch.setenv(f"{name}_BASE_URL", server.url)
        for name in ("ANTHROPIC", "OPENAI", "GOOGLE"):
            monkeypatch.setenv(f"{name}_API_KEY", "placeholder")
        monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "false")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()
