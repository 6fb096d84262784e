"""Reading and writing grids in each style."""

import io
import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from xminesweeper import FormError, grids
from xminesweeper.grids import lines

# One board in every text style, with its answer.
SAMPLES = {
    "weekly": ("x * * *\n* x * *\n", "x 2 1 0\n2 x 1 0\n"),
    "kdb": ('"x   "\n" x  "\n', '"x210"\n"2x10"\n'),
    "kdb, bare": ("x   \n x  \n", "x210\n2x10\n"),
    "exercism": ("*   \n *  \n", "*21 \n2*1 \n"),
    "kata": ("2 4\n*...\n.*..\n0 0\n", "Field #1:\n*210\n2*10\n"),
    "kata, bare": ("*...\n.*..\n", "*210\n2*10\n"),
}
SAVED = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "blank lines": lambda text: f"\n\n{text}\n\n",
    "no last newline": lambda text: text[:-1],
    "upper case": str.upper,
}


def written(sheet, solved=False):
    file = io.BytesIO()
    grids.write(sheet, file, solved=solved)
    return file.getvalue()


def answer(text, style=None, to=None):
    sheet = grids.read(text if isinstance(text, bytes) else text.encode(), style)
    return written(replace(sheet, style=to or sheet.style), solved=True).decode()


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("sample", SAMPLES)
def test_the_answer_is_clean_and_in_the_style_of_the_input(sample, saved):
    text, expected = SAMPLES[sample]
    assert answer(SAVED[saved](text)) == expected


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_clean_file_is_written_back_unchanged(sample):
    data = SAMPLES[sample][0].encode()
    assert written(grids.read(data)) == data


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\t*\n*\t*\n", "x 1\n1 1\n"),
        (" \n    x  * \n\t*  *\n\t\n", "x 1\n1 1\n"),
        ("x*\n**\n", "x 1\n1 1\n"),
        ("*\t*\n", "0 0\n"),
        ("* .\n.\t.\n", "*1\n11\n"),
        ('  "x "  \n  ""\n', '"x1"\n"11"\n'),
        ("*\n\n  *\n", "*1 \n121\n 1*\n"),
        ("x\n  x\n x\n", "x21\n23x\n1x2\n"),
        ("   \n * \n   \n", "111\n1*1\n111\n"),
        ("**\n**\n", "**\n**\n"),
        ("x\nx\n", "x\nx\n"),
        ("..\n", "00\n"),
        ("", ""),
        ("\n", "\n"),
        ("1 2\n*.\n\n 2\t1\n.\n.\n", "Field #1:\n*1\n\nField #2:\n0\n0\n"),
        ("0 0\n", ""),
        ("1 1\nx *\n", "1 1\nx 1\n"),
        ("* 1 0\n1 1 0\n", "*10\n110\n"),
        ("*1\n11\n\n11\n*1\n", "*1\n11\n  \n11\n*1\n"),
    ],
)
def test_spacing_padding_and_framing(text, expected):
    assert answer(text) == expected


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("* * *\n", "weekly", "exercism"),
        ("*   *\n", "weekly", "exercism"),
        ("*\n", "weekly", "exercism"),
        ("x x\nx x\n", "weekly", "kdb"),
        ("  \n  \n", "kdb", "exercism"),
    ],
)
def test_an_ambiguous_grid_needs_its_style(text, one, other):
    with pytest.raises(FormError, match=f"--style {one} or --style {other}") as caught:
        answer("\n" + text)
    assert caught.value.line == 2
    assert answer(text, one) != answer(text, other)


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_answer_can_be_in_another_style(sample):
    assert answer(SAMPLES[sample][0], to="weekly") == SAMPLES["weekly"][1]
    assert answer(SAMPLES[sample][0], to="exercism") == SAMPLES["exercism"][1]


def test_several_fields_stay_apart_and_do_not_fit_one_instance():
    text = "1 1\n*\n1 2\n*.\n0 0\n"
    assert answer(text, to="kdb") == '"x"\n\n"x1"\n'
    with pytest.raises(FormError, match="holds one grid, and there are 2"):
        answer(text, to="xml")


def test_xml():
    text = '\n<?xml version="1.0"?>\n<game><!-- a --><row><c mine=" 1"/><c mine="0"/></row></game>'
    assert answer(text) == (
        '<game rows="1" cols="2" mines="1" state="" count="">\n'
        "  <row>\n"
        '    <c mine="true" flagged="false" clicked="" revealed="">0</c>\n'
        '    <c mine="false" flagged="false" clicked="" revealed="">1</c>\n'
        "  </row>\n"
        "</game>\n"
    )
    with pytest.raises(FormError, match="an empty grid cannot be written as xml"):
        answer("", to="xml")


@given(
    arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=4)),
    st.sampled_from(grids.STYLES),
    st.booleans(),
)
def test_what_is_written_is_read_back_and_never_misread(mines, style, framed):
    data = written(grids.Sheet([mines], style, quoted=framed, numbered=framed))
    assert np.array_equal(grids.read(data, style).grids, [mines])
    try:
        detected = grids.read(data)
    except FormError as error:
        assert "ambiguous" in error.message
    else:
        assert np.array_equal(detected.grids, [mines])


BOARDS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=4))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("sample", SAMPLES)
def test_an_answer_is_its_own_answer(sample, saved):
    solved = SAMPLES[sample][1]
    assert answer(SAVED[saved](solved)) == solved


@given(st.lists(BOARDS, min_size=1, max_size=3), st.sampled_from(grids.STYLES), st.booleans())
def test_clues_are_read_back_and_a_wrong_one_is_found(boards, style, framed):
    several = framed and style != "xml" and all(b.any() and not b.all() for b in boards)
    boards = boards if several else boards[:1]
    text = written(grids.Sheet(boards, style, quoted=framed, numbered=framed), True).decode()
    clues = [*re.finditer(r"(?<![\"#])\d|\d(?![\":])" if style != "xml" else r"\d(?=<)", text)]
    if not clues or text == "0 0\n":  # which is a kata file with no fields
        return
    for given_style in style, None:
        again = answer(text, given_style)
        assert [*map(str.rstrip, again.split("\n"))] == [*map(str.rstrip, text.split("\n"))]
        assert several or np.array_equal(grids.read(text.encode(), given_style).grids, boards)
    if style != "xml" and len(text) > 4:
        at = clues[-1].start()
        with pytest.raises(FormError, match=r"wrong number: .* is 9, but") as caught:
            answer(f"{text[:at]}9{text[at + 1 :]}")
        assert caught.value.line == text.count("\n", 0, at) + 1


@pytest.mark.parametrize(
    "text", ["abc", "#..\n...", "x o o\no o o", "* - *", "x..\n...", '"x","*"', "example\n*  *"]
)
def test_an_error_names_no_style_that_is_only_a_guess(text):
    with pytest.raises(FormError, match="unknown symbol") as caught:
        answer(text)
    assert not any(style in caught.value.message for style in grids.STYLES)
    with pytest.raises(FormError, match="in the weekly style"):
        answer(text, "weekly")


def test_a_grid_of_several_bands_is_written_whole():
    mines = grids.generate(900, 700, density=0.3, seed=2).T
    expected = np.where(mines, "x", grids.clues(mines).astype("U1")).tolist()
    text = written(grids.Sheet([mines], "weekly"), solved=True).decode()
    assert [line.split(" ") for line in text.splitlines()] == expected


ROW = '<row><c mine="true"/></row>'


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("\nx * *\n* *\n", 3, "ragged grid: this row has 2 cells, and the first row has 3"),
        ("*.\n*..\n", 2, "ragged grid: this row has 3 cells"),
        ("x *\n\n* x\n", 2, "a blank line inside the grid"),
        ('"x"\n\n"x"\n', 2, "a blank line inside the grid"),
        ("x *\n*  o\n", 2, "unknown symbol 'o' in column 4; in the weekly style"),
        ("x x\n* .\n", 2, "unknown symbol '.' in column 3"),
        ("*..\n..x\n", 2, "unknown symbol 'x' in column 3; in the kata style"),
        ('"x "\n "x💣"\n', 2, "unknown symbol '💣' in column 4"),
        ("**\t\n", 1, r"unknown symbol '\\t'"),
        ("x 1\n1 2\n", 2, "wrong number: cell 2 of this row is 2, but it has 1 neighbouring mine$"),
        ("*1\n1\n", 2, "cell 2 of this row is blank, but it has 1"),
        ("0 1 0\n1 0 0\n", 1, "cell 2 of this row is 1, but the grid has no mines"),
        ("Field #1:\n*1\n\nField #2:\n*0\n", 5, "wrong number"),
        (f'<game>{ROW}\n<row><c mine="0">2</c></row></game>', 2, "cell 1 of this row is 2"),
        ('"x "\n"x\n', 2, "a quote at each end"),
        ("x *\n".encode("utf-16"), 1, "not UTF-8"),
        ("1 1\n*\n2 2\n*.\n0 0\n", 3, "rows is given as 2, but it has 1"),
        ("1 2\n*.\n..\n", 1, "rows is given as 1, but it has 2"),
        ("1 2\n*\n", 2, "this row has 1 cell, and the size line says 2"),
        ("1 1\n*\n0 0\n*\n", 4, "more after the closing '0 0'"),
        ("30000 30000\n", 1, "limit of 400,000,000 cells"),
        pytest.param("*" * 10**6 + "\n*" * 400, 401, "limit of 400,000,000 cells", id="padded"),
        pytest.param("*\n" + "*" * 1_000_001 + "\n*", 2, "limit of 1,000,000 a side", id="wide"),
        ("\n<game>\n<row></game>", 3, "not well-formed XML"),
        ("<html/>", 1, "expected <game>, not <html>"),
        ("<game>\n<line/></game>", 2, "expected <row>, not <line>"),
        ("<game><row>\n<d/></row></game>", 2, "expected <c>, not <d>"),
        ('\n<game><row>\n<c mine="yes"/></row></game>', 3, "'true' or 'false', not 'yes'"),
        pytest.param("<game><row>" + "\n" * 70_000 + "<c/></row></game>", 70_001, "mine", id="far"),
        ('<game xmlns="urn:a"/>', 1, "expected <game>, not <{urn:a}game>"),
        ('<!DOCTYPE game [\n<!ENTITY a "b">]><game/>', 2, "cannot declare entities"),
        ("<game/>", 1, "there is no grid"),
        (f"<game>{ROW}\n<row/></game>", 2, "ragged grid"),
        (f'<game rows="9">{ROW}</game>', 1, "rows is given as '9', but the grid has 1"),
    ],
)
def test_an_error_names_its_cause_and_line(text, line, message):
    with pytest.raises(FormError, match=message) as caught:
        answer(text)
    assert str(caught.value).startswith(f"<grid>:{line}: ")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("style", ["weekly", "kdb", "kata", "xml"])
def test_only_exercism_has_an_empty_grid(style):
    with pytest.raises(FormError, match="there is no grid"):
        answer("\n", style)


@pytest.mark.parametrize(
    ("limit", "unit", "text"),
    [
        ("MAX_CHARACTERS", "characters", "x\nx\nx\n"),
        ("MAX_LINES", "lines", "x\nx\nx\n"),
        ("MAX_XML_CHARACTERS", "characters", f"<game>\n{ROW}\n</game>\n"),
    ],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, unit, text):
    monkeypatch.setattr(lines, limit, 2)
    with pytest.raises(FormError, match=f"past the limit of 2 {unit}"):
        answer(text)


def test_xml_is_read_with_no_object_for_each_cell():
    data = written(grids.Sheet([np.ones((100, 200), bool)], "xml"))
    tracemalloc.start()
    try:
        assert grids.read(data).grids[0].all()
        assert tracemalloc.get_traced_memory()[1] < 4 * len(data)
    finally:
        tracemalloc.stop()


def test_an_unknown_style_is_refused():
    for options in ({"style": "csv"}, {"to": "csv"}):
        with pytest.raises(FormError, match="there is no style 'csv'"):
            answer("x *\n", **options)


def test_reading_leaves_the_file_open():
    file = io.BytesIO(b"x *\n")
    grids.read(file)
    assert not file.closed
