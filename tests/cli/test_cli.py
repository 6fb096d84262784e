"""The commands, as a person or a script runs them."""

import os
import re
import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from helpers.commands import SUM
from helpers.support import source
from lxml import etree

import xminesweeper

pytestmark = pytest.mark.usefixtures("folder")

COMMAND = [sys.executable, "-m", "xminesweeper"]


def process(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*COMMAND, *shlex.split(line)], **options)


def test_steps_are_taken_in_the_order_given(cli):
    Path("s").write_text("set a := 5\nprint double\n")
    result = cli(
        "run sum.xhtml --do 'print double' --script s --do undo --do 'print double' --do redo"
    )
    assert result.out.splitlines()[:4] == ["message: Hello", "2", "10", "2"]
    assert "Double: 10" in result.out
    assert (result.status, result.err) == (0, "")


def test_a_failed_expect_stops_with_status_1(cli):
    Path("s").write_text("# a test\nexpect double = 2\nexpect double = 3\nprint 'after'\n")
    result = cli("run sum.xhtml --script s -o result.xml")
    assert (result.status, result.err) == (1, "s:3: failed: expect double = 3\n  double is '2'\n")
    assert "after" not in result.out
    assert not Path("result.xml").exists()


def test_trace_and_explain(cli):
    out = cli("run sum.xhtml --trace --do 'enter A := 4' --do 'explain double'").out
    assert "> enter A := 4\n  event " in out
    assert re.search(r"\n  /d/double: '2' \S+ '8'\n", out)
    assert "sum.xhtml:5" in out
    assert "from /d/a = '4'" in out


@pytest.mark.parametrize("format", ["xml", "html"])
def test_talk_stays_out_of_markup(cli, format):
    talk = "--trace --do 'set a := 21' --do 'print a' --do show --do 'explain a'"
    result = cli(f"run sum.xhtml --format {format} {talk}")
    assert result.out == cli(f"run sum.xhtml --format {format} --do 'set a := 21'").out
    assert result.out.startswith("<") and ">42<" in result.out
    assert "message: Hello" in result.err and "\n21\n" in result.err


@pytest.mark.parametrize(
    ("options", "start"),
    [("a.HTML", "<!DOCTYPE"), ("a.htm", "<!DOCTYPE"), ("a.xhtml", "<!DOCTYPE"), ("a.xml", "<d"), ("a.txt", "A:"), ("a", "A:"), ("a.txt --format xml", "<d")],
)  # fmt: skip
def test_an_output_file_implies_its_format(cli, options, start):
    assert cli(f"run sum.xhtml -o {options}").out == "message: Hello\n"
    assert Path(options.split()[0]).read_text().startswith(start)


def test_standard_input(cli):
    assert "Double: 6" in cli("run - --set a 3", SUM).out
    assert "Double: 8" in cli("run sum.xhtml --instance -", b"<d><a>4</a><double/></d>").out
    assert "Double: 10" in cli("run sum.xhtml --script -", b"\xef\xbb\xbfset a := 5\r\n").out
    assert "standard input is too large" in cli("run - --limit file_bytes 99", SUM).err
    assert "<stdin>:2: " in cli("run sum.xhtml --script -", b"\nundo\n").err


def test_a_resumed_game_goes_on_as_the_unbroken_one(cli):
    roll = "--do 'press Roll' --format xml"
    first = cli(f"run sum.xhtml --seed 3 {roll} --save game")
    resumed = cli(f"run --resume game {roll}")
    assert resumed.out == cli(f"run sum.xhtml --seed 3 {roll} {roll}").out != first.out
    assert "Hello" not in resumed.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu", "did you mean 'run'?"),
        ("run minesweper", "did you mean 'minesweeper'?"),
        ("run .", "cannot read ."),
        ("run ''", "cannot read"),
        ("run --seed x", "--seed"),
        ("run --script gone", "cannot read gone"),
        ("run - --instance -", "only one input"),
        ("run --instance - --script -", "only one input"),
        ("run --resume game --seed 0", "--resume cannot go with --seed"),
        ("run sum.xhtml --resume game --set a 1", "cannot go with FORM or --set"),
        ("run --resume sum.xhtml", "sum.xhtml"),
        ("run --do 'click 1,*'", "only a --move of explore may have *"),
        ("run --limit node 5", "did you mean 'nodes'?"),
        ("run --limit nodes 1.5", "must be a positive whole number"),
        ("run --limit seconds nan", "must be a positive number"),
        ("run --limit seconds many", "takes a number"),
        ("run --limit nodes 5", "raise it with --limit nodes"),
        ("run sum.xhtml --limit iterations 9 --do 'press Spin'", "--do #1 'press Spin': sum.xhtml:7: "),
        ("run sum.xhtml --do show --do 'set b := 1'", "--do #2 'set b := 1': b selects no node"),
        ("run sum.xhtml -o gone/a.html", "cannot write gone/a.html"),
        ("run sum.xhtml -o x --save ./x", "the same file"),
        ("run sum.xhtml -o ./sum.xhtml", "is also read"),
        ("run sum.xhtml --save sum.xhtml", "is also read"),
        ("run --script sum.xhtml -o sum.xhtml", "is also read"),
        ("run --resume sum.xhtml -o sum.xhtml", "is also read"),
        ("run --instance sum.xhtml --save sum.xhtml", "is also read"),
        ("run --do '# first\nexpect false()'", "a step is one line"),
        ("run -o /", "-o takes the name of a file"),
        ("run --save -", "--save takes the name of a file"),
        ("play -", "standard input"),
        ("check", "FORM"),
    ],
)  # fmt: skip
def test_bad_input_has_status_2(cli, line, message):
    result = cli(line)
    assert result.status == 2
    assert message in result.err


def test_data_and_saved_games_can_be_updated_in_place(cli):
    cli("run sum.xhtml -o d.xml --save game")
    assert cli("run sum.xhtml --instance d.xml --do 'set a := 4' -o d.xml").status == 0
    assert cli("run --resume game --do 'set a := 5' --save game").status == 0
    assert "Double: 8" in cli("run sum.xhtml --instance d.xml").out
    assert "Double: 10" in cli("run --resume game").out


def test_play_does_not_save_over_its_form(cli):
    result = cli("play sum.xhtml", b"save\tsum.xhtml\nquit now\nprint 'unheard'\n")
    assert "is also read" in result.err and "unheard" not in result.out
    assert Path("sum.xhtml").read_bytes() == SUM


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_play_refuses_steps_that_are_not_utf8(cli, encoding):
    result = cli("play sum.xhtml", "expect a = 'é'\n".encode(encoding))
    assert result.status == 2 and "not UTF-8" in result.err


def test_check_gives_one_line_for_each_fault(cli):
    Path("bad.xhtml").write_bytes(SUM.replace(b"../a *", b"../a * ]").replace(b'"A"', b'"{$x}"'))
    assert cli("check sum.xhtml minesweeper") == (0, "", "")
    result = cli("check bad.xhtml sum.xhtml")
    assert result.status == 1
    assert [line.split()[0] for line in result.out.splitlines()] == ["bad.xhtml:5:", "bad.xhtml:7:"]
    both = cli("check gone.xhtml bad.xhtml")
    assert (both.status, both.out) == (2, result.out)


def test_forms(cli):
    assert re.search(r"^minesweeper +Minesweeper$", cli("forms").out, re.M)
    paths = [line.split(maxsplit=1)[1] for line in cli("forms --paths").out.splitlines()]
    assert paths == list(map(str, xminesweeper.bundled_forms().values()))


@pytest.mark.parametrize(
    "line",
    [
        "run evil.xhtml --trace --do 'set a := x' --do undo --do 'print a' --do 'explain a'",
        "run evil.xhtml --format html",
        "run evil.xhtml --format xml",
        "run evil.xhtml --do 'expect a = 1'",
        "run evil.xhtml --do 'print \x1b[2J'",
        "run evil.xhtml --do 'enter S := x'",
        "run 'gone\x1b[2J'",
        "run evil.xhtml 'extra\x9b2J'",
        "play evil.xhtml",
        "check evil.xhtml",
    ],
)
def test_no_escape_reaches_the_terminal(cli, line):
    evil = "&#x9b;2J&#13;"
    Path("evil.xhtml").write_bytes(
        source(
            f"<a>{evil}</a>",
            f'<message ev:event="xforms-ready">{evil}</message><setvalue ev:event="x" ref="{evil}"/>',
            f'<input ref="a" label="{evil}"/><select1 ref="a" label="S"><item label="{evil}"/></select1>',
        )
    )
    result = cli(line)
    assert re.search("2J|x9b", result.out + result.err)
    assert not re.search("[\x1b\x9b\r]", result.out + result.err)


def test_xml_keeps_control_characters_as_data(cli):
    out = cli("run sum.xhtml --format xml --set a '\x9b'").out
    assert etree.fromstring(out).findtext("a") == "\x9b"


def test_output_is_utf8_in_any_locale():
    env = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    result = process("run sum.xhtml --script -", input="set a := 💣".encode(), env=env)
    assert "💣" in result.stdout.decode()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = process("run sum.xhtml", stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_standard_output_is_one_line_of_error():
    with open("/dev/full", "w") as full:
        result = process("run sum.xhtml", stdout=full)
    assert (result.returncode, result.stderr) == (2, b"xminesweeper: No space left on device\n")


@pytest.mark.parametrize("option", ["-o", "--save"])
def test_a_write_that_fails_half_way_leaves_the_old_file(option):
    Path("old.html").write_text("old")
    result = process(
        f"run sum.xhtml {option} old.html",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert result.returncode == 2 and b"cannot write old.html" in result.stderr
    assert Path("old.html").read_text() == "old"
    assert sorted(os.listdir()) == ["old.html", "sum.xhtml"]


@pytest.mark.parametrize(
    ("option", "number", "status"),
    [("-o", signal.SIGINT, 130), ("--save", signal.SIGTERM, 143), ("-o", signal.SIGKILL, -9)],
)
def test_a_signal_during_a_write_leaves_the_old_file(option, number, status):
    Path("old").write_text("old")
    program = (
        "import os, signal, xminesweeper.cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"os.fsync = lambda file: signal.raise_signal({int(number)});"
        "xminesweeper.cli.main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", program, "run", "sum.xhtml", option, "old"], capture_output=True
    )
    assert (result.returncode, result.stderr) == (status, b"")
    assert Path("old").read_text() == "old"
    assert number == signal.SIGKILL or sorted(os.listdir()) == ["old", "sum.xhtml"]


def on_terminal(line, **env):
    arguments = [*COMMAND[1:], *shlex.split(line)]
    return pexpect.spawn(COMMAND[0], arguments, encoding="utf-8", env={**os.environ, **env})


def test_colour_is_for_terminals_that_want_it(cli):
    line = "run --seed 1 --do 'click 5,5'"
    assert "\x1b[" in on_terminal(line).read()
    assert "\x1b[" not in on_terminal(line, NO_COLOR="1").read()
    assert "\x1b[" not in cli(line).out


def test_long_work_shows_progress_and_ctrl_c_clears_it():
    child = on_terminal("run sum.xhtml --limit iterations 1e12 --do show --do 'press Spin'")
    child.expect(r"step 2 of 2\.\.\. \d+ s")
    child.sendintr()
    assert re.search(r"\r +\r$", child.read())
    assert child.wait() == 130


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("run", "numpy flask prompt_toolkit decimal xminesweeper.check"),
        ("forms", "lark xminesweeper.form"),
    ],
)
def test_a_command_imports_only_what_it_needs(line, unwanted):
    report = process(line, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    imported = {row.rpartition("|")[2].strip() for row in report.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint(unwanted.split())
