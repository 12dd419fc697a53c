import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lev
from lev.blueprint.yaml import parse_yaml
from tests.project import LEV

SMALL = "# résumé\nregions:\n  rules:\n    seed:\n      literal: |\n        Café\n        two\n"


def data(text):
    return parse_yaml(text, "test.yaml").data


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("no", "no"),
        ("on", "on"),
        ("2024-01-02", "2024-01-02"),
        ("12:30", "12:30"),
        ("010", 10),
        ("0o10", 8),
        ("0x10", 16),
        ("1e3", 1000.0),
        ("true", True),
        ("'true'", "true"),
        ("!!str 5", "5"),
        ("~", None),
        (".nan", ".nan"),
        ("9" * 5000, "9" * 5000),
        ("[qwen:7b]", ["qwen:7b"]),
        ('"\\ud83d\\ude00 \\ud800"', "😀 \ufffd"),
        ("{1: a, null: b}", {"1": "a", "null": "b"}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_scalars_follow_yaml_1_2(written, value):
    assert data(f"key: {written}") == {"key": value}


def test_merge_keys_yield_to_own_keys_and_to_earlier_merges():
    merged = data("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}")
    assert merged["c"] == {"x": 3, "y": 1, "z": 2}


def test_an_anchor_may_be_redefined():
    assert data("- &a 1\n- *a\n- &a 2\n- *a") == [1, 1, 2, 2]


def test_json_with_tabs_is_a_blueprint(project):
    path = project.write("b.json", json.dumps({"regions": {"a": {"budget": 5}}}, indent="\t").encode())
    assert lev.load(path).regions["a"].budget == 5


def test_a_mistake_in_an_anchor_is_one_finding_at_the_anchor(project):
    path = project.blueprint("x-base: &base\n  budgt: 5\nregions:\n  a: {<<: *base}\n  b: *base\n")
    assert [(found.code, found.line, found.column) for found in lev.validate(path)] == [("unknown-key", 2, 3)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_saved_forms_read_alike(project, encoding, line_end):
    path = project.blueprint(SMALL.replace("\n", line_end).encode(encoding))
    assert lev.load(path).regions["rules"].seed == lev.Literal("Café\ntwo\n")


def test_a_legacy_encoding_is_named_with_its_line(project):
    (finding,) = lev.validate(project.blueprint(SMALL.removeprefix("# résumé\n").encode("cp1252")))
    assert (finding.code, finding.line, finding.help) == ("yaml-syntax", 5, "save the file as UTF-8")


BOMB = "x-0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
PAST_LIMITS = {
    "flow nesting": "[" * 200_000,
    "block nesting": "- " * 200_000 + "x",
    "nesting that only the Python parser reads": "x-a: [a:b]\nx-b: " + "[" * 200_000,
    "nesting through aliases": "x-0: &a0 []\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99)),
    "aliases": BOMB,
    "aliased text": f"x-a: &a {'x' * 500_000}\nx-b: [{'*a, ' * 10_000}]",
    "cycle": "regions: &a {a: *a}",
    "size": "#" * (1 << 20) + "\n",
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused_under_a_memory_cap(project, name):
    project.blueprint(PAST_LIMITS[name].encode())
    capped = ["sh", "-c", 'ulimit -v 500000 && exec "$@"', "sh", *LEV, "validate", "--format", "json"]
    result = subprocess.run(capped, capture_output=True, timeout=60)
    assert result.returncode == 1
    assert [finding["code"] for finding in json.loads(result.stdout)["findings"]] == ["too-large"]


@pytest.mark.parametrize(
    ("region", "code"),
    [
        (f"{{kind: custom, script: {'a/' * 3000}a}}", "script-missing"),
        ("{seed: {command: ls, ok_exit: [1e99]}}", "invalid-value"),
        ('{seed: {files: ["a\\0"]}}', "path-outside"),
    ],
    ids=["long path", "huge number", "NUL"],
)
def test_values_that_the_system_rejects_are_findings(project, region, code):
    findings = lev.validate(project.blueprint(f"regions: {{a: {region}}}"))
    assert [finding.code for finding in findings if finding.severity == "error"] == [code]


PIECES = [
    *"{}[]:,-?&*!|>'\"#%@`\\\t\n \0\x85\u2028é😀",
    *["\n  ", "\n    ", ": ", "&a ", "*a", "<<: ", "---\n", "...\n", "!!str ", "%YAML 1.1\n"],
    *["\\ud800", "\\U99999999"],
    *["regions", "seed", "glob", "files", "kind", "custom", "stages", "budget", "5%", "7", "tools", "null"],
]  # fmt: skip
START = (
    "model: {name: m}\nregions:\n  a:\n    seed: {files: [x]}\n    budget: 5%\nstages:\n  s: {hide: [a]}\n"
)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, len(START)), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4)
)
def test_any_damage_gives_findings_that_point_into_the_file(tmp_path_factory, edits):
    text = START
    for position, removed, piece in edits:
        text = text[:position] + piece + text[position + removed :]
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_bytes(text.encode())
    for finding in lev.validate(path, workdir=path.parent):
        assert 1 <= finding.line <= text.count("\n") + 1
        assert finding.column >= 1
        assert finding.message
        assert finding.help
