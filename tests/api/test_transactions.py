"""Going back gives exactly the earlier state, and the process is left as it was found."""

import gc
import itertools
import signal
import sys
import threading

import pytest
from helpers.support import after, build, button, source, values, work
from lxml import etree

import xminesweeper
from xminesweeper import FormError, limits
from xminesweeper.cli import execute


def state(form):
    form._session.invariant()
    return [etree.tostring(instance) for instance in form.instances()], form.text()


def resumed(form, folder):
    form.save(folder / "game.xml")
    return xminesweeper.resume(folder / "game.xml")


def game():
    form = xminesweeper.load("minesweeper", seed=1, values={"@rows": 5, "@cols": 5, "@mines": 2})
    form.click("row[3]/c[3]")
    return form


def test_undo_and_redo_evaluate_nothing_and_check_no_limit(monkeypatch):
    form = game()
    played = state(form)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "monotonic", itertools.count(0, 100).__next__)
        assert work(form, form.undo) == work(form, form.redo) == 0
    assert state(form) == played


def test_ctrl_c_at_any_line_leaves_a_step_whole_or_not_taken():
    def interrupted(step, line):
        lines = itertools.count()

        def trace(frame, event, arg):
            if next(lines) == line:
                signal.raise_signal(signal.SIGINT)
            return trace

        sys.settrace(trace)
        try:
            step()
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(None)
        return False

    for step in lambda f: f.undo(), lambda f: f.control("New game").activate():
        before = state(whole := game())
        step(whole)
        for line in itertools.count(0, 997):
            form = game()
            if not interrupted(lambda: step(form), line):  # noqa: B023
                break
            if state(form) == before:
                step(form)
            assert state(form) == state(whole)
        assert line > 1000
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler and gc.isenabled()


def test_ctrl_c_stops_a_long_step(monkeypatch):
    form = build("<a>0</a>", view=button('<setvalue ref="a" value=". + 1" while="true()"/>'))
    checks = itertools.count()

    def clock():
        if next(checks) == 100:
            signal.raise_signal(signal.SIGINT)
        return 0.0

    monkeypatch.setattr(limits, "monotonic", clock)
    with pytest.raises(KeyboardInterrupt):
        form.control("Go").activate()
    assert next(checks) < 110 and values(form, "a") == ["0"]


def test_threads_leave_the_process_as_found():
    found, failures = sys.getrecursionlimit(), []

    def ring():
        form = build(model='<dispatch ev:event="ring" name="ring" targetid="m"/>')
        for _ in range(20):
            try:
                form.dispatch("ring", "m")
            except FormError as error:
                failures.append(error.message.partition(":")[0])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        threads = [threading.Thread(target=ring) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert failures == ["events are nested too deeply"] * 80
    assert gc.isenabled() and sys.getrecursionlimit() == found


LATCH = """<bind ref="q" type="boolean" calculate="not(../reset = 1 or ../p)"/>
  <bind ref="p" type="boolean" calculate="not(../set = 1 or ../q)"/>"""


@pytest.mark.parametrize("pulse", ["set", "reset"])
def test_a_cycle_with_two_solutions_keeps_its_own(pulse, tmp_path):
    form = build("<set/><reset/><q/><p/><other/>", LATCH)
    form.set(pulse, 1)
    form.set(pulse, 0)
    wanted = ["true", "false"] if pulse == "set" else ["false", "true"]
    form.set("set" if pulse == "reset" else "reset", 1)
    form.undo()
    for each in form, resumed(form, tmp_path):
        each.set("other", 1)
        assert state(each) and values(each, "q | p") == wanted


def test_a_resumed_cycle_still_lets_go(tmp_path):
    model = '<bind ref="a" type="boolean" calculate="../b or ../on = 1"/><bind ref="b" type="boolean" calculate="../a"/>'
    form = resumed(build("<on>1</on><a/><b/>", model), tmp_path)
    form.set("on", 0)
    assert values(form, "a | b") == ["false", "false"]


def test_a_failed_step_leaves_no_counter_due():
    model = """<bind ref="a" type="boolean" calculate="../b or ../x + ../y > 0"/>
      <bind ref="b" type="boolean" calculate="../a"/><bind ref="n" calculate=". + ../z * number(../a = 'true')"/>"""
    fail = """<setvalue ref="z">2</setvalue><insert ref="z" position="{'neither'}"/>"""
    form = build("<x>1</x><y>1</y><z>1</z><a/><b/><n>0</n>", model, button(fail))
    with pytest.raises(FormError):
        form.control("Go").activate()
    form.set("x", 0)
    assert values(form, "a | n") == ["true", "1"]


def test_a_bind_follows_an_inner_index_after_undo():
    view = """<repeat id="outer" ref="g"><repeat id="inner" ref="r[. != 'x']" startindex="3"/></repeat>"""
    model = """<bind ref="at" calculate="index('inner')"/>"""
    form = after("<g><r/><r/><r/></g><at/>", '<delete ref="g"/>', model, view)
    assert values(form, "at") == ["0"]
    form.undo()
    assert values(form, "at") == ["3"]
    form.set("g/r[1]", "x")
    assert values(form, "at") == ["2"]


def test_undo_brings_back_an_index_that_was_let_go():
    data = "<q>0</q><hits/>" + "".join(f'<r id="{i}"/>' for i in range(30))
    form = build(data, '<bind ref="hits" calculate="count(../r[@id = current()/../q])"/>')
    for key in range(1, 1000):
        form.set("q", key)
    rules = form._processor.model.caches.values()
    assert sum(len(cache.answers) for rule in rules for cache in rule.caches.values()) < 500
    for _ in range(999):
        form.undo()
    form.set("r[5]/@id", 0)
    assert state(form) and values(form, "hits") == ["2"]


def test_resume_keeps_the_time_to_the_next_event(tmp_path):
    actions = '<dispatch name="later" targetid="in" delay="50"/><delete ref="r"/>'
    form = after("<r/>", actions, view='<repeat ref="r"><input id="in" ref="."/></repeat>')
    assert form.next_event is resumed(form, tmp_path).next_event is None
    form.undo()
    assert form.next_event is None


UNSHOWABLE = '<repeat ref="a"><group ref=".."><repeat ref="a[. = 1]"><input ref=".."/></repeat></group></repeat>'


def test_a_step_after_which_the_view_cannot_be_shown_can_be_refused():
    form = build("<a>0</a>", view=UNSHOWABLE)
    form.check_view()
    form.set("a", 2)
    for _ in range(2):
        with pytest.raises(FormError, match="<input> cannot be bound"):
            form.set("a", 1)
    assert state(form) and values(form, "a") == ["2"]


def test_run_saves_no_game_that_cannot_be_shown(tmp_path, capsys):
    (file := tmp_path / "form.xhtml").write_bytes(source("<a>0</a>", view=UNSHOWABLE))
    with pytest.raises(SystemExit, match="2"):
        execute(["run", str(file), "--do", "set a := 1", "--save", str(tmp_path / "game.xml")])
    assert "--do #1" in capsys.readouterr().err
    assert not (tmp_path / "game.xml").exists()
