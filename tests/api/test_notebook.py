"""`Form.do`, and how things show in a real notebook."""

import sys

import nbclient
import nbformat
import pytest
from helpers.support import build, button

import xminesweeper

UP = button('<setvalue ref="n" value=". + 1"/>', "Up")


def test_do_takes_steps_and_scripts_and_prints_what_is_asked_for(capsys):
    form = build("<n>0</n>", view=UP)
    assert form.do("press Up", "# twice more\npress Up\r\n  press Up\n", "undo", "print n") is form
    assert capsys.readouterr().out == "2\n"


def test_do_takes_no_step_if_one_is_misspelt_and_names_one_that_fails():
    form = build("<n>0</n>", view=UP)
    with pytest.raises(xminesweeper.FormError, match="did you mean 'press'"):
        form.do("press Up", "pres Up")
    with pytest.raises(xminesweeper.FormError, match="in the step: expect n = 2"):
        form.do("press Up", "expect n = 2", "press Up")
    assert form.string("n") == "1"


def test_a_notebook_shows_each_thing_readably(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    cells = [
        f"import sys; sys.path[:0] = {sys.path!r}; import xminesweeper",
        'form = xminesweeper.load("noughts-and-crosses")\nform.do("click 2,2")',
        "form.trace",
        """xminesweeper.explore(form, goal="//c[1] = 'O'", moves=["click //c"])""",
        "form.rules()",
        'form.do("clack 1,1")',
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    client = nbclient.NotebookClient(notebook, kernel_name="python3", allow_errors=True)
    board, trace, found, rules, error = (cell.outputs[0] for cell in client.execute().cells[1:])
    assert "<iframe" in board.data["text/html"] and "Row 2, column 2: X" in board.data["text/html"]
    assert "/row[2]/c[2]: &#x27;&#x27; → &#x27;X&#x27;\n" in trace.data["text/html"]
    assert "the goal is reached in 1 step\n" in found.data["text/plain"]
    assert rules.data["text/markdown"].startswith("```mermaid\nflowchart LR\n")
    assert rules.data["text/plain"].startswith("flowchart LR\n")
    shown = "\n".join(error.traceback)
    assert shown.endswith("FormError: there is no step 'clack'; did you mean 'click'?")
    assert 'form.do("clack 1,1")' in shown and "steps.py" not in shown and "form.py" not in shown
