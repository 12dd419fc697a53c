"""Each folder of tests/cases holds inputs for one code, and the report that they must give.

UPDATE_SNAPSHOTS=1 rewrites the reports.
"""

import os
import re
import typing

import pytest

from lev.model.codes import CODES
from lev.model.findings import Code
from tests.project import ROOT, Project

CASES = ROOT / "tests" / "cases"


def test_every_code_has_an_explanation_and_a_case():
    assert set(typing.get_args(Code)) == set(CODES) == {case.name for case in CASES.iterdir()}


@pytest.mark.parametrize("code", CODES)
def test_report(code):
    folder = CASES / code
    files = sorted(file.name for file in folder.glob("*.yaml")) + ["absent.yaml"] * (code == "unreadable")
    result = Project(folder).run("validate", *files)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (folder / "report.txt").write_text(result.stdout, encoding="utf-8")
    assert result.stdout == (folder / "report.txt").read_text(encoding="utf-8")
    assert set(re.findall(r"^\w+\[([\w-]+)\]", result.stdout, re.MULTILINE)) - {"calls-tools"} <= {code}
    assert f"{CODES[code].severity}[{code}]" in result.stdout
    assert result.returncode == (CODES[code].severity == "error")
