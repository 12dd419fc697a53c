"""Stages, and the order of a request."""

import pytest

import lev
from tests.project import codes
from tests.window.messages import add, assistant, count, held, user

STAGED = """
    regions:
      source: {seed: {literal: Code.}}
      scratch: {kind: temporary}
      status:
        kind: temporary
        seed: {tools: [{name: read_file, args: {path: status.txt}}], refresh: each_stage}
    stages:
      scan: {instructions: Scan.}
      report: {instructions: Report., hide: [source], clear: [scratch], tool_permissions: {list_dir: deny}}
"""


@pytest.fixture
def staged(project):
    project.write("status.txt", "first")
    return project.seed(STAGED)


def test_the_first_stage_or_the_entry_stage_is_entered(project, staged):
    assert staged.stage == "scan"
    assert project.seed(STAGED + "    entry_stage: report").stage == "report"
    assert project.seed(STAGED, stage="report").stage == "report"


def test_what_is_visible_depends_on_the_stage_alone(staged):
    before = staged.render()
    staged.enter_stage("report")
    assert staged.render().startswith("Report.\n\n## status")
    assert held(staged, "source") == "C"
    staged.enter_stage("scan")
    assert staged.render() == before
    assert before.startswith("## source\n\nCode.\n\nScan.")


def test_clearing_is_noted(staged):
    staged.write("scratch", "A thought")
    staged.enter_stage("report")
    assert (staged.entries("scratch"), codes(staged)) == ([], ["cleared"])


def test_permissions_follow_the_stage(staged):
    assert "status.txt" in staged.call_tool("list_dir", {"path": "."})
    staged.enter_stage("report")
    with pytest.raises(lev.ToolError):
        staged.call_tool("list_dir", {"path": "."})


def test_a_refresh_replaces_its_own_entries_and_a_failure_keeps_them(project, staged):
    staged.write("status", "mine")
    path = project.write("status.txt", "second")
    staged.enter_stage("scan")
    refreshed = staged.entries("status")
    assert ("second" in refreshed[0].content, [entry.content for entry in refreshed[1:]]) == (True, ["mine"])
    path.unlink()
    staged.enter_stage("report")
    assert (staged.entries("status"), codes(staged)) == (refreshed, ["seed-failed"])


def test_text_is_one_block_and_an_empty_region_is_nothing(project):
    context = project.seed("""
        regions:
          empty: {}
          blank: {}
          notes: {description: Unsaid.}
          told: {description: Said., describe_in_prompt: true}
    """)
    for name, text in [("notes", "One"), ("blank", " \n"), ("notes", "Two"), ("told", "Three")]:
        context.write(name, text)
    assert context.render() == "## notes\n\nOne\n\nTwo\n\n## told\n\nSaid.\n\nThree"


def test_the_order_of_blocks_and_messages(project):
    project.write(
        "shots.lua", 'function render(ctx) return {messages = {{role = "user", content = "Q"}}} end'
    )
    context = project.seed(
        """
        regions:
          clock: {seed: {literal: x}, place: last}
          conversation: {kind: sliding_window}
          shots: {kind: custom, script: shots.lua}
          changing: {seed: {literal: x}, kind: temporary}
          log: {seed: {literal: x}, volatility: grows}
          second: {seed: {literal: x}}
          brief: {seed: {literal: x}, place: user}
          first: {seed: {literal: x}}
        stages: {only: {instructions: Work.}}
        """,
        task="Do it.",
    )
    add(context, assistant("Yes."), user("Well?"))
    request = context.render("json")
    assert [block["region"] for block in request["system"]] == ["second", "first", None, "log", "changing"]
    assert [block["region"] for block in request["messages"]] == [
        "brief",
        "task",
        "shots",
        "conversation",
        "conversation",
        "clock",
    ]


@pytest.mark.parametrize("tokenizer", ["o200k_base", "cl100k_base"])
@pytest.mark.parametrize("text", ["=" * 33 + "}", "}" * 33, "\n\n/a", "a \t", "'s"])
def test_joining_entries_stays_within_the_budget(project, tokenizer, text):
    context = project.seed(
        {"model": {"tokenizer": tokenizer}, "regions": {"log": {"kind": "temporary", "budget": 200}}}
    )
    for _ in range(200):
        context.write("log", text)
    assert 0 < context.render("json")["tokens"] <= 200


def test_json_counts_are_those_of_the_text(project):
    context = project.seed("regions: {rules: {seed: {literal: Be brief.}}}", task="Go.")
    request = context.render("json")
    blocks = request["system"] + request["messages"]
    assert [block["tokens"] for block in blocks] == [count(block["content"]) for block in blocks]
    assert request["tokens"] == sum(block["tokens"] for block in blocks)
