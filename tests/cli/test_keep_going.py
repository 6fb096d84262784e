"""`run --keep-going`, with which one script marks many forms."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("folder")


def test_every_failed_expect_is_reported_and_counted(cli):
    lines = "expect a = 2", "enter A := 3", "expect double = 6", "expect cont(a)", "expect a = 4"
    Path("marks.steps").write_text("\n".join(lines))
    result = cli("run sum.xhtml --script marks.steps --keep-going")
    assert result.status == 1 and result.out.endswith("\n1 of 4 expectations hold\n")
    assert "Double: 6" in result.out
    assert [line[:14] for line in result.err.splitlines() if line[0] != " "] == [
        f"marks.steps:{number}:" for number in (1, 4, 5)
    ]


def test_if_all_hold_it_succeeds_and_leaves_markup_alone(cli):
    result = cli("run sum.xhtml --do 'expect a = 1' --keep-going --format xml")
    assert result.status == 0 and result.err.endswith("1 of 1 expectations hold\n")
    assert result.out.endswith("</d>\n")


@pytest.mark.parametrize(("form", "held"), [("sum.xhtml", 1), ("missing.xhtml", 0)])
def test_a_form_that_cannot_take_a_step_stops_with_its_count(cli, form, held):
    steps = "--do 'expect a = 1' --do 'press Nothing' --do 'expect a = 1'"
    result = cli(f"run {form} {steps} --keep-going")
    assert result.status == 2 and result.out.endswith(f"{held} of 2 expectations hold\n")
