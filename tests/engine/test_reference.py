"""The engine against a reference that shares nothing with it, on random programs and steps."""

import signal
import sys

import pytest
from helpers.programs import HOUR, Author, programs, source
from helpers.reference import string
from helpers.support import ROUNDS, share_sooner
from hypothesis import Phase, given, note, settings

import xminesweeper
from xminesweeper import FormError, limits
from xminesweeper.engine import Engine

PHASES = [Phase.generate, Phase.shrink]


class Clock:
    """The budget's clock. It stands still, but for one look at it that brings some trouble."""

    def __init__(self):
        self.now, self.trouble, self.left = 0.0, None, 0

    def __call__(self):
        self.left -= 1
        if self.left == 0 and self.trouble == "time-out":
            self.now += 1e6
        elif self.left == 0:
            signal.raise_signal(signal.SIGINT)
        return self.now

    def disturb(self, step, trouble, look):
        """Take a step with trouble at some look at the clock, and say whether that stopped it."""
        self.trouble, self.left = trouble, look
        profile = sys.getprofile()
        try:
            if step.__name__ in ("undo", "redo"):  # these need no clock, so every call is a look
                sys.setprofile(lambda _frame, event, _arg: event == "call" and self())
            step()
        except KeyboardInterrupt:
            if trouble != "interrupt" or self.left > 0:
                raise
            return True
        except FormError as error:
            if trouble != "time-out" or self.left > 0 or "'seconds'" not in error.message:
                raise
            return True
        finally:
            sys.setprofile(profile)
            struck, self.left = self.left <= 0, 0
        assert not (struck and trouble == "interrupt"), "Ctrl-C was swallowed"
        return False


class Run:
    """A form and the reference, taken through the same steps."""

    def __init__(self, program, clock, file):
        self.program, self.clock, self.file = program, clock, file
        note(text := source(program))
        self.form = xminesweeper.load(text.encode(), seed=1)
        self.sheets = [sheet.copy() for sheet in program.sheets]
        self.past, self.future = [], []
        self.recalculate()
        self.initial = [sheet.copy() for sheet in self.sheets]
        self.check()

    def tables(self):
        rows = [instance.findall("r") for instance in self.form.instances()]
        return [{c: [row.get(c) for row in some] for c in some[0].attrib} for some in rows]

    def state(self):
        """All that a step can be seen to change. It is also kept as `last`."""
        self.form._session.invariant()
        inputs = [{e.tag: e.text for e in d if e.tag != "r"} for d in self.form.instances()]
        shown = [control.value for control in self.form.controls()]
        self.last = self.tables(), inputs, shown, self.form.next_event, list(self.form.messages)
        return self.last

    def check(self):
        tables, inputs, shown, *_ = self.state()
        expected = []
        for sheet, table, given_inputs in zip(self.sheets, tables, inputs, strict=True):
            assert table == sheet.table()
            assert sheet.inputs.items() <= given_inputs.items()
            for term in self.program.outputs:
                expected += [string(sheet.value(term, at)) for at in range(len(sheet.rows))]
        assert shown == expected

    def recalculate(self):
        for sheet, table in zip(self.sheets, self.tables(), strict=True):
            sheet.recalculate(self.program.layers, table)

    def take(self, n, step, trouble):
        note(f"step {n}: {step}, {trouble}")
        form, first, before = self.form, self.sheets[0], self.last
        match step:
            case ("resume",):
                form.save(self.file)
                self.form, self.past, self.future = xminesweeper.resume(self.file), [], []
                assert self.state() == before
            case ("fail", model, _):
                with pytest.raises(FormError, match="nowhere"):
                    form.dispatch(f"step{n}", f"m{model}")
                assert self.state() == before
            case ("undo" | "redo" as way,):
                back, forth = (self.past, self.future)[:: 1 if way == "undo" else -1]
                if back and trouble and trouble[0] == "time-out":
                    assert not self.clock.disturb(getattr(form, way), *trouble[:2])
                elif not (back and self.attempt(getattr(form, way), trouble, before)):
                    return
                forth.append((self.sheets, before))
                self.sheets, earlier = back.pop()
                assert self.state() == earlier
            case ("set", row, column, text):
                at = row % len(first.rows)
                if first.rows[at][column] != text:
                    edits = [("write", row, column, text)]
                    self.forward(
                        lambda: form.set(f"r[{at + 1}]/@{column}", text), trouble, 0, edits
                    )
            case ("wait",):
                self.forward(lambda: form.wait(HOUR), trouble, 0, [])
            case ("act", model, edits):
                self.forward(lambda: form.dispatch(f"step{n}", f"m{model}"), trouble, model, edits)

    def attempt(self, step, trouble, before):
        """Try a step, with its trouble later each time, and say whether it was taken in the end."""
        if not trouble:
            step()
            return True
        kind, look, tries = trouble
        for _ in range(tries):
            if not self.clock.disturb(step, kind, look) or self.state() != before:
                return True
            look += 1 + look // 2
        return False

    def forward(self, step, trouble, model, edits):
        before = self.last
        if self.attempt(step, trouble, before):
            self.past.append(([sheet.copy() for sheet in self.sheets], before))
            self.future.clear()
            messages = self.form.messages[len(before[-1]) :]
            for edit in edits:
                self.edit(model, edit, messages)
            assert not messages
            self.recalculate()
            self.check()

    def edit(self, model, edit, messages):
        sheet = self.sheets[model]
        size = len(sheet.rows)
        match edit:
            case ("write", row, column, text):
                sheet.write(row % size, column, text)
            case ("flip", name):
                sheet.inputs[name] = str(1 - int(sheet.inputs[name]))
            case ("fill", column, text):
                for at in range(size):
                    sheet.write(at, column, text)
            case ("insert", row, side, original):
                sheet.insert(row % size + (side == "after"), original % size)
            case ("delete", row) if size > 2:
                del sheet.rows[row % size]
            case ("say", row, term):
                assert messages.pop(0) == string(sheet.value(term, row % size))
            case ("recalculate" | "reset" as name,):
                if name == "reset":
                    sheet = self.sheets[model] = self.initial[model].copy()
                    sheet.settled.clear()
                columns = (column.split(",") for column in messages.pop(0).split(";"))
                seen = dict(zip(sheet.rows[0], columns, strict=True))
                sheet.recalculate(self.program.layers, seen)
                assert seen == sheet.table()


@pytest.fixture
def agree(monkeypatch, tmp_path):
    """Checks some programs of a family, at some numbers of rows."""
    monkeypatch.setattr(limits, "monotonic", clock := Clock())

    def check(family, sizes, count):
        @settings(max_examples=count * ROUNDS, report_multiple_bugs=False, phases=PHASES)
        @given(programs(family, sizes))
        def run(program):
            both = Run(program, clock, tmp_path / "saved.xml")
            for n, (step, trouble) in enumerate(program.steps, 1):
                both.take(n, step, trouble)

        run()

    # A shell starts a background job with SIGINT ignored.
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield check
    assert signal.signal(signal.SIGINT, former) is signal.default_int_handler


@pytest.fixture(params=["as shipped", "no shortcuts", "low thresholds"])
def _mode(request, monkeypatch):
    if request.param == "no shortcuts":
        monkeypatch.setattr(Engine, "shortcuts", False)
    elif request.param == "low thresholds":
        share_sooner(monkeypatch)


@pytest.mark.usefixtures("_mode")
def test_graphs_with_a_bind_for_each_node(agree):
    agree(Author.graph, [3, 5, 8, 12], 80)


@pytest.mark.usefixtures("_mode")
def test_short_tables(agree):
    agree(Author.tables, [3, 5, 8], 100)


@pytest.mark.parametrize(("rows", "count"), [(50, 25), (300, 6)])
def test_long_tables(agree, rows, count):
    agree(Author.tables, [rows], count)
