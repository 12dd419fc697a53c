import pytest

PROJECTS = {
    "empty": {},
    "prose": {"notes/a.md": "wanted"},
    "mixed": {
        "README.md": "wanted too",
        "CONTRIBUTING.md": "long " * 50_000,
        "src/[id]/a.ts": "wanted",
        "b.py": "wanted",
        "node_modules/x/c.js": "foreign",
        "d.min.js": "foreign",
        "src/build/page.ts": "wanted",
        "web/package.json": "{}",
        "web/build/e.ts": "foreign",
        "app/static/vendor/g.js": "foreign",
        "env/pyvenv.cfg": "",
        "env/lib/f.py": "foreign",
    },
}


@pytest.mark.parametrize("name", PROJECTS)
@pytest.mark.parametrize("git", ["none", "no commits", "commits"])
def test_the_starter_is_strictly_valid_and_renders_the_sources(project, name, git):
    for path, content in PROJECTS[name].items():
        project.write(path, content)
    if git != "none":
        project.commit("first commit") if git == "commits" else project.git("init", "-q")
    assert project.run("init").returncode == 0
    assert project.run("validate", "--strict").returncode == 0
    result = project.run("render", "--strict", "--task", "Why?")
    assert result.returncode == 0
    assert result.stdout.count("wanted") == sum("wanted" in text for text in PROJECTS[name].values())
    assert "foreign" not in result.stdout
    assert ("first commit" in result.stdout) == (git == "commits")


@pytest.mark.parametrize("name", ["lev.yaml", "lev.yml"])
def test_it_never_overwrites(project, name):
    path = project.write(f"app/{name}", "mine")
    result = project.run("init", "app")
    assert (result.returncode, "already exists" in result.stderr) == (1, True)
    assert [file.read_text() for file in path.parent.iterdir()] == ["mine"]
