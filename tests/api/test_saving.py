import random
import tempfile
import time
from pathlib import Path

import pytest
from helpers.stateful import DATA, MODEL, VIEW, play
from helpers.support import build, button, source, values
from lxml import etree

import xminesweeper
from xminesweeper import FormError
from xminesweeper.api.saving import sign


def state(form):
    focused = [control.focused for control in form.controls()]
    return (
        etree.tostring(form.instance()),
        form.html(),
        form.messages,
        form.next_event,
        focused,
        form.seed,
    )


@pytest.mark.parametrize("seed", range(25))
def test_a_resumed_game_goes_on_as_the_unbroken_one(seed, tmp_path):
    unbroken = build(DATA, MODEL, VIEW, seed=seed)
    play(unbroken, random.Random(seed), 12)
    unbroken.save(tmp_path / "game.xml")
    resumed = xminesweeper.resume(tmp_path / "game.xml")
    for round in range(6):
        assert state(resumed) == state(unbroken)
        for form in unbroken, resumed:
            play(form, random.Random(round), 3)


@pytest.mark.parametrize("seed", range(15))
def test_undo_and_redo_pass_through_the_same_states(seed):
    form, rng = build(DATA, MODEL, VIEW, seed=seed), random.Random(seed)
    states = [state(form)]
    while len(states) < 15:
        control, steps = rng.choice(form.controls()), len(form._session.done)
        control.select(rng.choice(control.items)) if control.items else control.activate()
        if len(form._session.done) > steps:
            states.append(state(form))
    for wanted in states[-2::-1]:
        form.undo()
        assert state(form) == wanted
    with pytest.raises(FormError, match="nothing to undo"):
        form.undo()
    for wanted in states[1:]:
        form.redo()
        assert state(form) == wanted


def test_a_game_saved_in_format_1_opens():
    form = xminesweeper.resume(Path(__file__).parents[1] / "saved" / "format-1.xml")
    assert [control.label for control in form.controls()][:6] == [
        "a",
        "roll",
        "b",
        "roll",
        "b",
        "roll",
    ]
    assert (form.control("Pick").selected, form.control("Pick").focused) == (["Elm"], True)
    assert (form.seed, form.next_event, values(form, "pick")) == (16, 150, ["A"])
    form.wait(300)
    form.control("roll").activate()
    assert form.messages == ["late 59", "late 1"]
    assert values(form, "*") == ["96", "61", "59", "E", "96:0.4341103591139216", "10", "1"]
    form.control("reset").activate()
    assert values(form, "n") == ["1", "2"]


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "form.xhtml").write_bytes(source("<n>1</n>"))
    xminesweeper.load(tmp_path / "form.xhtml").save(tmp_path / "game.xml")
    return tmp_path / "game.xml"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-30], "a damaged one"),
        (lambda data: data.replace(b"<n>1", b"<n>2"), "checksum does not match"),
        (lambda data: data.replace(b'format="1"', b'format="4"'), "by a newer xminesweeper"),
        (lambda data: source(), "not a saved game"),
    ],
)
def test_a_spoilt_file_is_refused(saved, spoil, message):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(FormError, match=message):
        xminesweeper.resume(saved)


def test_a_changed_or_missing_form_is_named(saved):
    saved.with_name("form.xhtml").write_bytes(source("<n>2</n>"))
    with pytest.raises(FormError, match=r"form\.xhtml, has changed since"):
        xminesweeper.resume(saved)
    saved.with_name("form.xhtml").unlink()
    with pytest.raises(FormError, match="no longer there"):
        xminesweeper.resume(saved)


def test_a_game_survives_a_move_and_new_line_endings(saved, tmp_path):
    (moved := tmp_path / "moved").mkdir()
    for name in "form.xhtml", "game.xml":
        (moved / name).write_bytes((tmp_path / name).read_bytes().replace(b"\n", b"\r\n"))
        (tmp_path / name).unlink()
    assert values(xminesweeper.resume(moved / "game.xml"), "n") == ["1"]


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(FormError, match="No space left"):
        build().save(saved)
    assert saved.read_bytes() == before
    assert len(list(saved.parent.iterdir())) == 2


def test_a_path_that_xml_cannot_hold_is_refused(tmp_path):
    (path := tmp_path / "caf\udce9.xml").write_bytes(source())
    with pytest.raises(FormError, match="XML cannot hold the form's path"):
        xminesweeper.load(path).save(tmp_path / "game.xml")


def test_a_seed_that_is_a_bool_is_saved_as_its_number(tmp_path):
    build(seed=True).save(tmp_path / "game.xml")
    assert xminesweeper.resume(tmp_path / "game.xml").seed == 1


def test_a_property_that_draws_through_a_variable_resumes_the_same(tmp_path):
    model = '<var name="v" value="random()"/><bind ref="o" relevant="$v > 0.5"/>'
    form = build("<o/>" * 12, model, '<repeat ref="o"><output ref="."/></repeat>')
    form.save(tmp_path / "game.xml")
    resumed = xminesweeper.resume(tmp_path / "game.xml")
    assert [c.path for c in resumed.controls()] == [c.path for c in form.controls()]


FORM_2 = """<dialog id="ask" label="Ask"><output value="'sure?'"/></dialog>
<repeat ref="('a', 'a', element('e', 'x'), n[1], n[1])"><switch>
  <case><trigger label="shut"><toggle ev:event="DOMActivate" case="open"/></trigger></case>
  <case id="open"><trigger label="open"/></case>
</switch></repeat>
<trigger label="Go"><action ev:event="DOMActivate">
  <dispatch name="late" targetid="m" delay="5">
    <property name="values" value="(2, '2', true(), 1 div 0, 0 div 0, '')"/>
    <property name="none" value="()"/>
    <property name="nodes" value="(n[1], n[2]/@k, n[2], n[1]/@k, n[1]/namespace::xs, element('e', attribute('k', 5))/@k)"/>
  </dispatch>
  <delete ref="n[2] | n[1]/@k"/><show dialog="ask"/>
</action></trigger>"""
LATE = """<action ev:event="late"><setvalue ref="event('nodes')[1]">written</setvalue>
<message value="string-join((event('values'), count(event('none')), n[event('values')[1]],
  event('nodes') ! name(), event('nodes')[position() != 5], event('nodes')[2]/.. is event('nodes')[3]), ',')"/></action>"""


def game_of_format_2():
    form = build('<n k="3">1</n><n k="4">2</n>', LATE, FORM_2)
    for at in 1, 2, 4, 5:
        form.controls()[at].activate()
    return form


@pytest.mark.parametrize("way", ["unbroken", "saved now", "saved before"])
def test_what_format_2_holds(way, tmp_path):
    form = game_of_format_2()
    form.save(tmp_path / "game.xml")
    assert b'<saved-game format="2"' in (tmp_path / "game.xml").read_bytes()
    if way != "unbroken":
        fixture = Path(__file__).parents[1] / "saved" / "format-2.xml"
        form = xminesweeper.resume(tmp_path / "game.xml" if way == "saved now" else fixture)
    assert [control.label or control.value for control in form.controls()] == (
        "sure? shut open open shut open Go".split()
    )
    form.wait(5)
    assert form.messages == ["2,2,true,Infinity,NaN,,0,n,k,n,k,xs,k,written,4,2,3,5,true"]
    assert values(form, "n") == ["written"]


def test_a_game_with_nothing_new_is_saved_for_older_releases_too(saved):
    assert b'<saved-game format="1"' in saved.read_bytes()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b">true<", b">{}<"),
        (b">true<", b">tr<"),
        (b"<node>1", b"<node>9"),
        (b'"attribute"', b'"x"'),
    ],
)
def test_a_damaged_property_is_refused(old, new, tmp_path):
    game_of_format_2().save(file := tmp_path / "game.xml")
    assert old in file.read_bytes()
    file.write_bytes(sign(etree.fromstring(file.read_bytes().replace(old, new))))
    with pytest.raises(FormError, match="damaged"):
        xminesweeper.resume(file)


# Copies, and games as bytes

WAYS = {
    "copy": lambda form: form.copy(),
    "bytes": lambda form: xminesweeper.resume(form.saved_game()),
}
each_way = pytest.mark.parametrize("again", WAYS.values(), ids=WAYS)
SEND = '<submission id="s" method="form-data-post" resource="http://desk.invalid/" replace="none"/>'


def with_upload(type="base64Binary", name="résumé 1.txt"):
    view = '<repeat ref="f"><upload ref="." label="File"/></repeat>'
    form = build("<f/><f/>", f'<bind ref="f" type="xs:{type}"/>{SEND}', view)
    form.controls()[1].upload(b"raw \0 bytes", name, "text/plain")
    return form


def sent(form):
    form.dispatch("xforms-submit", "s")
    return form.requests[-1].body


@each_way
@pytest.mark.parametrize("type", ["base64Binary", "hexBinary", "anyURI"])
@pytest.mark.parametrize("name", ["a.txt", "", "odd \x01\n%41.txt"])
def test_an_upload_is_kept(again, type, name):
    form = with_upload(type, name)
    body = sent(again(form))
    assert body == sent(form)
    assert b"Content-Type: text/plain\r\n" in body and b"\r\n\r\nraw \0 bytes\r\n" in body


@each_way
def test_a_file_that_was_removed_is_not_saved_but_is_known_again(again):
    form = with_upload()
    text = form.string("f[2]")
    form.set("f[2]", "")
    assert text.encode() not in form.saved_game()
    twin = again(form)
    assert b"1.txt" not in sent(twin)
    twin.set("f[2]", text)
    assert b"1.txt" in sent(twin)


@each_way
def test_a_page_still_names_the_file(again):
    form = again(with_upload(name="<b>\udce9.txt"))
    assert "&lt;b&gt;\ufffd.txt, 11 bytes" in form.html()
    form.set("f[2]", "QUJD")
    assert "A file, 3 bytes" in form.html()


def test_a_game_saved_in_format_3_opens():
    assert b'<saved-game format="3"' in with_upload().saved_game()
    form = xminesweeper.resume(Path(__file__).parents[1] / "saved" / "format-3.xml")
    part = 'filename="résumé 1.txt"\r\nContent-Type: text/plain\r\n\r\nraw \0 bytes\r\n'
    assert part.encode() in sent(form)


@each_way
def test_no_file_is_written(again, monkeypatch):
    form = build("<n>1</n>")
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    monkeypatch.setattr("builtins.open", None)
    twin = again(form)
    twin.set("n", 2)
    assert (values(form, "n"), values(twin, "n")) == (["1"], ["2"])


def test_bytes_name_the_file_of_their_form(saved):
    game = xminesweeper.resume(saved).saved_game()
    assert values(xminesweeper.resume(game), "n") == ["1"]
    saved.with_name("form.xhtml").write_bytes(source("<n>2</n>"))
    with pytest.raises(FormError, match="has changed since"):
        xminesweeper.resume(game)
    with pytest.raises(FormError, match="no saved game"):
        xminesweeper.resume(game[:-9])


@each_way
def test_messages_keep_their_levels(again):
    form = build(model='<message ev:event="xforms-ready" level="ephemeral">Hello</message>')
    assert [(text, text.level) for text in again(form).messages] == [("Hello", "ephemeral")]


@each_way
def test_the_time_of_day_does_not_go_back(again):
    form = build(view='<output value="now()"/>')
    form.wait(86_400_000)
    assert again(again(form)).test(f"seconds-from-dateTime(now()) > {time.time() + 86_000}")


def waiting_for_recalculation(more=""):
    model = """<bind ref="door" relevant="../key = 1"/>
      <action ev:event="xforms-recalculate" ev:defaultAction="cancel"/>"""
    view = button('<setvalue ref="key" value="1 - ."/>', "Turn") + button("<recalculate/>", "Go")
    view += '<trigger ref="door" label="Door"><setvalue ev:event="DOMActivate" ref=".">in</setvalue></trigger>'
    return build("<key>0</key><door/><sum>0</sum>", model + more, view)


@each_way
def test_what_a_cancelled_recalculation_left_is_kept(again):
    form = waiting_for_recalculation('<bind ref="sum" calculate=". + ../key"/>')
    form.control("Turn").activate()
    for each in again(form), form:
        each.internals.session.invariant()
        assert "Door" not in each.text() and values(each, "sum") == ["0"]
        each.control("Go").activate()
        assert "Door" in each.text() and values(each, "sum") == ["1"]


def test_a_search_tells_apart_what_cancelled_recalculations_left():
    found = xminesweeper.explore(waiting_for_recalculation(), goal="door = 'in' and key = 0")
    assert len(found.steps) == 4
    # The door is shown only after Go, so it is not the data that makes this a new state.
    assert found.steps[:2] == ["press Turn", "press Go"]


def test_a_search_tells_apart_which_node_has_the_upload():
    swap = button('<insert ref="f[2]" origin="f[2]"/><delete ref="f[2]"/>')
    form = build("<f/><f/>", view=f'<upload ref="f[2]" label="File"/>{swap}')
    assert xminesweeper.explore(form).states == 1
    form.control("File").upload(b"bytes")
    assert xminesweeper.explore(form).states == 2


@each_way
def test_a_made_node_that_was_read_only_stays_so(again):
    late = """<action ev:event="late"><setvalue ref="event('n')">new</setvalue>
      <message value="event('n')"/></action>"""
    go = """<dispatch ev:event="DOMActivate" name="late" targetid="m" delay="5">
      <property name="n" value="."/></dispatch>"""
    form = build(
        "", late, f"""<repeat ref="element('e', 'old')"><trigger>{go}</trigger></repeat>"""
    )
    form.controls()[0].activate()
    for each in again(form), form:
        each.wait(5)
        assert each.messages == ["old"]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda file: file.write_text("changed")])
def test_a_copy_has_the_files_that_its_form_has_read(spoil, tmp_path):
    view = """<input ref="n"><label src="label.txt"/></input>
      <output label="Words" value="unparsed-text('words.txt')"/>"""
    files = {
        "form.xhtml": source("<n>x</n>", '<bind ref="n" type="digits"/>', view)
        .decode()
        .replace('id="m"', 'id="m" schema="types.xsd"'),
        "types.xsd": """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:t"
          targetNamespace="urn:t"><xs:simpleType name="digits"><xs:restriction base="xs:integer"/>
          </xs:simpleType></xs:schema>""",
        "label.txt": "Count",
        "words.txt": "one two",
    }
    files["form.xhtml"] = files["form.xhtml"].replace('"digits"', '"t:digits" xmlns:t="urn:t"')
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    form = xminesweeper.load(tmp_path / "form.xhtml")
    form.text()
    for name in files:
        spoil(tmp_path / name)
    shown = [(control.label, control.value, control.valid) for control in form.copy().controls()]
    assert shown == [("Count", "x", False), ("Words", "one two", True)]
