"""Controls, containers, indexes, focus and notification events."""

import pytest
from helpers.support import ITEMS, THREE, after, build, button, say, source, values

import xminesweeper
from xminesweeper import FormError
from xminesweeper.xpath import Expression


def shown(form):
    return [control.value for control in form.controls() if control.kind == "output"]


@pytest.mark.parametrize("kind", ["input", "secret", "textarea", "range", "upload"])
def test_a_control_reads_and_writes_its_node(kind):
    texts = '<label>L <output ref="../b"/></label><hint ref="../b"/><help>h</help><alert value="1 + 1"/>'
    form = build("<a>1</a><b>x</b>", view=f'<{kind} ref="a">{texts}</{kind}>')
    (control,) = form.controls()
    assert (control.kind, control.label, control.hint, control.help, control.alert) == (
        kind,
        "L x",
        "x",
        "h",
        "2",
    )
    control.set("7")
    assert (control.value, values(form, "a"), control.focused) == ("7", ["7"], True)


def test_properties_reach_controls():
    model = """<bind ref="g" relevant="../on = 1" readonly="../on = 1 and a = 9"/>
      <bind ref="g/a" required="true()" constraint=". != 5" type="integer"/>"""
    form = build("<on>1</on><g><a/></g>", model, '<input ref="g/a" label="A"/>')
    control = form.control("A")
    assert (control.required, control.valid) == (True, False)
    for text, valid in ("4", True), ("5", False), ("x", False), ("9", True):
        control.set(text)
        assert control.valid is valid
    with pytest.raises(FormError, match="'A' is read-only"):
        control.set("1")
    form.set("on", 0)
    assert form.controls() == []
    with pytest.raises(FormError, match="no longer shown"):
        control.focus()


def test_valid_looks_at_all_that_is_relevant():
    model = """<bind ref="g/a" required="true()" relevant="../../on = 1"/><bind ref="g/@k" type="integer"/>
      <bind ref="ok" calculate="valid(../g)"/>"""
    form = build('<on>1</on><g k="1"><a/></g><ok/>', model)
    for xpath, text, wanted in ("on", 1, "false"), ("on", 0, "true"), ("g/@k", "x", "false"):
        form.set(xpath, text)
        assert values(form, "ok") == [wanted]


def test_select_keeps_what_no_item_stands_for():
    form = build(
        "<a>B ?</a>",
        view=f'<select ref="a" label="S"><choices label="Trees">{ITEMS}</choices></select>',
    )
    control = form.control("S")
    assert (control.items, control.selected) == (["Ash", "Box", "Elm"], ["Box"])
    control.select("Elm", "Ash")
    assert values(form, "a") == ["? A E"]
    with pytest.raises(FormError, match="no item 'Elk'; did you mean 'Elm'"):
        control.select("Elk")
    with pytest.raises(FormError, match="only its own items"):
        control.set("x")


def test_an_open_selection_takes_any_text():
    form = build("<a/>", view=f'<select1 ref="a" label="S" selection="open">{ITEMS}</select1>')
    form.control("S").set("Oak")
    assert (values(form, "a"), form.control("S").selected) == (["Oak"], [])


def test_a_selection_that_is_not_incremental_waits_for_the_focus_to_leave():
    events = say("xforms-select") + say("xforms-deselect") + say("xforms-value-changed")
    form = build(
        "<a>A</a>",
        view=f'<select1 ref="a" label="S" incremental="false">{ITEMS}{events}</select1>'
        + button(""),
    )
    form.control("S").select("Box")
    assert (values(form, "a"), form.control("S").selected) == (["A"], ["Box"])
    form.control("Go").focus()
    assert values(form, "a") == ["B"]
    assert form.messages == ["xforms-deselect", "xforms-select", "xforms-value-changed"]


def test_an_itemset_follows_its_data_and_copies():
    heard = say("xforms-select", '<output ref="."/>')
    view = f'<select ref="chosen" label="S"><itemset ref="../n"><label ref="."/><copy ref="."/>{heard}</itemset></select>'
    form = build(THREE + "<chosen/>", view=view)
    form.set("n[3]", "9")
    form.control("S").select("1", "9")
    form.control("S").select("9")
    assert (values(form, "chosen/n"), form.messages) == (["9"], ["1", "9"])


def test_upload_encodes_by_type():
    view = '<upload ref="f" label="U"><filename ref="@name"/><mediatype ref="@type"/></upload>'
    form = build('<f name="" type=""/>', '<bind ref="f" type="hexBinary"/>', view)
    form.control("U").upload(b"\x01\xff", "a.bin", "x/y")
    assert values(form, "f | f/@*") == ["01ff", "a.bin", "x/y"]


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ('<input ref="."/>', "has child elements"),
        ('<range ref="s"/>', "is of type string"),
        ('<input bind="nothing"/>', "no bind with the id 'nothing'"),
        ('<output model="mm" ref="s"/>', "did you mean 'm'"),
    ],
)
def test_binding_exceptions(view, message):
    with pytest.raises(FormError, match=message) as caught:
        build("<s/>", '<bind ref="s" type="string"/>', view)
    assert (caught.value.event, caught.value.line) == ("xforms-binding-exception", 7)


def test_each_repeat_item_has_its_own_switch():
    cases = f"""<case id="off">{button('<toggle case="on"/>')}{say("xforms-deselect")}</case>
      <case id="on"><output ref="."/>{say("xforms-select")}</case>"""
    form = build(THREE, view=f'<repeat ref="n"><switch>{cases}</switch></repeat>')
    form.click("n[2]")
    assert [control.kind for control in form.controls()] == ["trigger", "output", "trigger"]
    assert form.messages == ["xforms-deselect", "xforms-select"]
    form.undo()
    assert shown(form) == []


REPEAT = f"""<repeat id="r" ref="n" startindex="2"><var name="at" value="concat(position(), ' of ', last())"/><input ref="." label="{{$at}}"/>
  </repeat>{say("xforms-scroll-first")}{say("xforms-scroll-last")}"""


@pytest.mark.parametrize(
    ("actions", "index", "messages"),
    [
        ("", 2, []),
        ('<setindex repeat="r" index="9"/>', 3, ["xforms-scroll-last"]),
        ('<setindex repeat="r" index="0"/>', 1, ["xforms-scroll-first"]),
        ('<insert ref="n"/>', 4, []),
        ('<insert ref="n" at="1" position="before"/>', 1, []),
        ('<delete ref="n[1]"/>', 1, []),
        ('<delete ref="n[2]"/>', 2, []),
        ('<delete ref="n[. > 1]"/>', 1, []),
        ('<delete ref="n"/>', 0, []),
    ],
)
def test_the_index_moves_and_a_bind_follows(actions, index, messages):
    form = after(THREE + "<at/>", actions, '<bind ref="at" calculate="index(\'r\')"/>', REPEAT)
    assert (values(form, "at"), form.messages) == ([str(index)], messages)
    form.undo()
    assert values(form, "at") == ["2"]


def test_focus_moves_the_index():
    form = build(THREE, view=REPEAT + say("DOMFocusIn") + say("DOMFocusOut"))
    form.control("3 of 3").focus()
    form.control("1 of 3").focus()
    assert form.evaluate("index('r')") == 1
    assert form.messages == ["DOMFocusIn", "DOMFocusOut", "DOMFocusIn"]


def test_setfocus_enters_the_current_item_and_next_moves_on():
    form = after(THREE, '<setfocus control="r"/>', view=REPEAT.replace("<input", '<input id="f"'))
    assert form.control("2 of 3").focused
    form.dispatch("xforms-next", "f")
    assert form.control("3 of 3").focused


def test_repeat_attributes_on_a_host_element():
    view = '<h:ul xmlns:f="http://www.w3.org/2002/xforms" f:repeat-nodeset="n"><h:li><output ref="."/></h:li></h:ul>'
    form = build(THREE, view=view)
    assert shown(form) == ["1", "2", "3"]
    assert (form.html().count("<ul"), form.html().count("<li")) == (1, 3)


def test_notifications():
    events = "value-changed valid invalid enabled disabled readonly out-of-range".split()
    handlers = "".join(say(f"xforms-{event}", event) for event in events)
    model = '<bind ref="n" type="integer" constraint=". != 7" relevant="../on = 1"/>'
    form = build(
        "<on>1</on><n>1</n>",
        model,
        f'<repeat ref="."><range ref="n" end="8">{handlers}</range></repeat>',
    )

    def heard(xpath, text):
        before = len(form.messages)
        form.set(xpath, text)
        return form.messages[before:]

    assert form.messages == []
    assert heard("n", 7) == ["value-changed", "invalid", "enabled"]
    assert heard("n", 7) == []
    assert heard("n", 9) == ["value-changed", "valid", "enabled", "out-of-range"]
    assert heard("on", 0) == ["disabled"]
    assert heard("n", 2) == []
    assert heard("on", 1) == ["enabled", "value-changed", "valid"]


def test_an_output_that_cannot_be_shown_says_so():
    view = f'<output ref="p" mediatype="image/*">{say("xforms-output-error")}</output>'
    form = build("<p>R0lGODlh</p>", '<bind ref="p" type="base64Binary"/>', view)
    assert form.messages == []
    assert 'src="data:image/gif;base64,R0lGODlh"' in form.html()
    form.set("p", "!")
    assert form.messages == ["xforms-output-error"]


def test_a_fault_outside_repeats_fails_the_step_that_causes_it():
    form = build("<p>version</p>", view='<output value="property(p)"/>')
    with pytest.raises(FormError, match="no property 'x'"):
        form.set("p", "x")
    assert shown(form) == ["1.1"]


def test_a_step_builds_only_the_repeat_items_that_it_needs():
    row = button('<setvalue ref=".">x</setvalue>')
    form = build("<n/>" * 1000, view=f'<repeat ref="n">{row}</repeat>')
    form.click("n[5]")
    (repeat,) = form._processor.view.root.built()
    assert len(repeat.built()) == 1


def test_a_model_without_an_instance_makes_one():
    form = xminesweeper.load(
        b'<form xmlns="http://www.w3.org/2002/xforms"><model/><input ref="name" label="N"/></form>'
    )
    form.control("N").set("Ada")
    assert values(form, "/instanceData/name") == ["Ada"]


def test_several_models():
    form = xminesweeper.load(b"""<form xmlns="http://www.w3.org/2002/xforms">
      <model><instance><a xmlns="">1</a></instance></model>
      <model id="two"><instance><b xmlns=""><c/><d/></b></instance><bind id="d" ref="d" calculate="../c * 2"/></model>
      <input model="two" ref="c" label="C"/><output bind="d"/><output ref="."/></form>""")
    form.control("C").set(4)
    assert shown(form) == ["8", "1"]


def test_a_selection_that_the_data_changes_tells_its_items():
    items = ITEMS.replace(
        "</item>", say("xforms-select", "on") + say("xforms-deselect", "off") + "</item>"
    )
    form = build("<a>A</a>", view=f'<select1 ref="a" label="S">{items}</select1>')
    form.set("a", "B")
    assert form.messages == ["off", "on"]
    form.control("S").select("Elm")
    assert form.messages == ["off", "on"] * 2


def test_navindex_counts_within_each_container():
    field = '<input id="{0}" ref="n" label="{0}" navindex="{1}"/>'.format
    view = f'{field("c", 3)}<group navindex="2">{field("b", 9)}</group>{field("a", 1)}'
    form = build("<n/>", view=view)
    for here, next in "ab", "bc", "ca":
        form.dispatch("xforms-next", here)
        assert form.control(next).focused


def test_a_label_that_stands_alone_and_a_title_with_an_output():
    page = source("<n>1</n>", view='<h:p><label>Alone <output ref="n"/></label></h:p>')
    title = b'<title>T <output xmlns="http://www.w3.org/2002/xforms" ref="n"/></title></head>'
    form = xminesweeper.load(page.replace(b"</head>", title))
    assert (form.controls(), form.text()) == ([], "Alone 1")
    assert "<title>T 1</title>" in form.html()
    assert form.html().count("Alone") == 1


def test_an_image_in_a_label():
    view = '<trigger><label><output ref="p" mediatype="image/*"/></label></trigger>'
    form = build("<p>R0lGODlh</p>", '<bind ref="p" type="base64Binary"/>', view)
    assert 'src="data:image/gif;base64,R0lGODlh"' in form.html()


def test_models_must_agree_on_a_version():
    with pytest.raises(FormError) as caught:
        xminesweeper.load(
            b'<form xmlns="http://www.w3.org/2002/xforms"><model version="1.0"/><model version="1.1"/></form>'
        )
    assert caught.value.event == "xforms-version-exception"


def test_a_bind_in_another_model_follows_an_index():
    form = xminesweeper.load(b"""<form xmlns="http://www.w3.org/2002/xforms">
      <model><instance><d xmlns=""><n/></d></instance></model>
      <model id="two"><instance><at xmlns=""/></instance><bind ref="." calculate="index('r')"/></model>
      <repeat id="r" ref="n"/><output model="two" ref="."/>
      <trigger label="Add"><insert event="DOMActivate" ref="n"/></trigger></form>""")
    form.control("Add").activate()
    assert shown(form) == ["2"]


def test_a_nested_bind_is_found_in_its_own_item():
    model = '<bind id="rows" ref="r"><bind id="cell" ref="n"/></bind>'
    form = build(
        "<r><n>1</n></r><r><n>2</n></r>",
        model,
        '<repeat bind="rows"><output bind="cell"/></repeat>',
    )
    assert shown(form) == ["1", "2"]


@pytest.mark.parametrize("binding", ['bind="list"', 'model="other" ref="list"'])
def test_repeat_attributes_stand_inside_a_groups_own_binding(binding):
    model = """</model><model id="other" xmlns="http://www.w3.org/2002/xforms">
      <instance><e xmlns=""><list><n>1</n><n>2</n></list></e></instance><bind id="list" ref="list"/>"""
    form = build("<n>9</n>", model, f'<group {binding} repeat-ref="n"><output ref="."/></group>')
    assert [control.value for control in form.controls()] == ["1", "2"]


def test_asking_for_an_inner_index_silences_no_listener():
    heard = '<output ref="@n"><message ev:event="xforms-value-changed">heard</message></output>'
    view = (
        f"""<output value="index('q')"/><repeat ref="g"><repeat id="q" ref="r"/>{heard}</repeat>"""
    )
    form = build('<g n="1"><r/></g>', view=view)
    form.set("g/@n", 2)
    assert form.messages == ["heard"]


def test_a_delete_under_several_parents_keeps_each_inner_index_on_its_item():
    to = '<setindex repeat="{}" index="{}"/>'.format
    actions = to("p", 2) + to("q", 2) + to("p", 1) + '<delete ref="g/r[@k]"/>' + to("p", 2)
    view = '<repeat id="p" ref="g"><repeat id="q" ref="r"/></repeat>'
    form = after('<g><r k="1">a</r><r>b</r><r>c</r></g>' * 2, actions, view=view)
    assert values(form, "g[2]/r[index('q')]") == ["b"]


FAULTY = """<repeat ref="g"><repeat id="q" ref="r[matches(., /d/find)]"/><output value="index('q')"/></repeat>"""


def test_a_look_at_an_index_makes_no_later_step_fail():
    form = build("<find>a</find><g><r>a</r></g>", view=FAULTY)
    assert shown(form) == ["1"]
    form.set("find", "(")
    with pytest.raises(FormError, match="regular expression"):
        form.text()
    form.set("find", "b")
    assert shown(form) == ["0"]
    form.undo()
    form.undo()
    assert shown(form) == ["1"]


def test_a_fault_in_a_repeat_whose_index_a_bind_reads_fails_the_step():
    model = """<bind ref="at" calculate="index('q')"/>"""
    form = build("<find>a</find><g><r>a</r></g><at/>", model, FAULTY)
    with pytest.raises(FormError, match="regular expression"):
        form.set("find", "(")
    form.set("find", "b")
    assert values(form, "at") == ["0"]


def test_what_is_drawn_by_place_follows_the_place():
    view = '<repeat ref="r"><output value="concat(position(), random())"/></repeat>'
    model = """<insert ev:event="e" ref="r" at="1" position="before"/>
      <bind ref="r" relevant="random() > 0.5"/>"""
    form = build("<r/>" * 8, model, view)
    assert shown(form)
    form.dispatch("e", "m")
    assert shown(form) == shown(build("<r/>" * 9, model, view))


@pytest.mark.parametrize(("deleted", "stored"), [(1, "b"), (2, "c")])
def test_a_waiting_choice_stays_with_its_item(deleted, stored):
    view = """<select1 ref="s" label="S" incremental="false">
      <itemset ref="../o"><label ref="."/><value ref="."/></itemset></select1>"""
    model = f'<delete ev:event="e" ref="o[{deleted}]"/>'
    form = build("<s>c</s><o>a</o><o>b</o><o>c</o><o>d</o>", model, view + button(""))
    form.control("S").select("b")
    form.dispatch("e", "m")
    assert form.control("S").selected == [stored]
    form.control("Go").activate()
    assert values(form, "s") == [stored]


def test_validity_follows_a_type_that_comes():
    model = '<bind ref="n[../k = 1]" type="integer"/><bind ref="ok" calculate="valid(../n)"/>'
    form = build("<k>0</k><n>x</n><ok/>", model)
    form.set("k", 1)
    assert values(form, "ok") == ["false"]


def test_a_type_applies_once_the_last_child_has_gone():
    view = '<group ref="n"><message ev:event="xforms-invalid">heard</message></group>'
    form = after("<n><c/></n>", '<delete ref="n/c"/>', '<bind ref="n" type="xs:integer"/>', view)
    assert form.messages == ["heard"]


OPTIONS = "<o>a</o><o>b</o><o>c</o>"
SHOW_AND_HIDE = '<toggle ev:event="show" case="on"/><toggle ev:event="hide" case="off"/>'


def chooser(inside="", attributes=""):
    """A select1 of `s` among the `o`, in a case that can be hidden, and a trigger after it."""
    return f"""<switch><case id="on"><select1 ref="s" label="S" {attributes}>
      <itemset ref="../o"><label ref="."/><value ref="."/></itemset>{inside}</select1></case>
      <case id="off"/></switch>{button("")}"""


@pytest.mark.parametrize(
    "handler",
    [
        '<toggle ev:event="xforms-select" case="off"/>',
        '<delete ev:event="xforms-select" ref="../o[. = \'a\']"/>',
        '<delete ev:event="DOMFocusIn" ref="../o[1]"/>',
    ],
)
def test_the_chosen_item_is_stored_whatever_its_handlers_do(handler):
    form = build("<s/>" + OPTIONS, view=chooser(handler))
    form.control("S").select("b")
    assert values(form, "s") == ["b"]


def test_an_item_that_the_focus_takes_away_cannot_be_chosen():
    form = build("<s/>" + OPTIONS, view=chooser('<delete ev:event="DOMFocusIn" ref="../o[2]"/>'))
    with pytest.raises(FormError, match="'S' no longer has that item"):
        form.control("S").select("b")


def test_a_waiting_choice_goes_when_its_control_is_hidden(tmp_path):
    form = build("<s>a</s>" + OPTIONS, SHOW_AND_HIDE, chooser(attributes='incremental="false"'))
    form.control("S").select("b")
    form.dispatch("hide", "m")
    form.save(tmp_path / "game.xml")
    for each in form, xminesweeper.resume(tmp_path / "game.xml"):
        each.dispatch("show", "m")
        each.control("Go").focus()
        assert (values(each, "s"), each.control("S").selected) == (["a"], ["a"])


def test_a_waiting_choice_whose_item_has_gone_stores_nothing():
    model = '<delete ev:event="e" ref="o[2]"/>'
    form = build("<s>other</s>" + OPTIONS, model, chooser(attributes='incremental="false"'))
    form.control("S").select("b")
    form.dispatch("e", "m")
    form.control("Go").focus()
    assert values(form, "s") == ["other"]


def test_typing_takes_the_place_of_a_waiting_choice():
    form = build("<s/>" + OPTIONS, view=chooser(attributes='incremental="false" selection="open"'))
    form.control("S").select("b")
    form.control("S").set("mine")
    form.control("Go").focus()
    assert values(form, "s") == ["mine"]


@pytest.mark.parametrize(
    "inside",
    [
        '<var name="v" value="roll()"/><output value="$v"/>',
        '<trigger><var name="v" value="random()"/><label value="$v"/></trigger>',
        '<output bind="some"/>',
        """<output value="count(bind('some'))"/>""",
    ],
)
def test_a_look_draws_nothing_through_a_variable_or_a_bind(inside):
    model = '<function signature="roll()"><result value="random()"/></function>'
    model += '<bind id="some" ref="o[random() > 0.5]"/>' * ("some" in inside)
    view = button('<setvalue ref="s" value="random()"/>') + f'<repeat ref="o">{inside}</repeat>'
    seen, unseen = (build("<s/>" + OPTIONS, model, view) for _ in range(2))
    seen.text()
    for form in seen, unseen:
        form.control("Go").activate()
    assert values(seen, "s") == values(unseen, "s")


@pytest.mark.parametrize("stores", ['<value value="$v"/>', '<copy ref="$v"/>'])
def test_a_variable_inside_an_itemset(stores):
    view = f"""<select1 ref="s" label="S"><itemset ref="../o">
      <var name="v" value="."/><label value="upper-case($v)"/>{stores}</itemset></select1>"""
    form = build("<s/>" + OPTIONS, view=view)
    form.control("S").select("B")
    assert values(form, "s") == ["b"]


def test_a_variable_inside_a_dispatch():
    actions = """<dispatch targetid="m"><var name="v" value="'e'"/>
      <name value="$v"/><property name="p" value="$v"/></dispatch>"""
    assert after("", actions, """<message ev:event="e" value="event('p')"/>""").messages == ["e"]


def test_a_variable_inside_an_upload():
    view = '<upload ref="f" label="U"><var name="v" value="@name"/><filename ref="$v"/></upload>'
    form = build('<f name=""/>', view=view)
    form.control("U").upload(b"", "a.bin")
    assert values(form, "f/@name") == ["a.bin"]


@pytest.mark.parametrize("to", ["a", "c"])
def test_a_handler_of_the_focus_leaving_may_move_it(to):
    field = '<input id="{0}" ref="n" label="{0}">{1}</input>'.format
    view = field("a", f'<setfocus ev:event="DOMFocusOut" control="{to}"/>')
    form = build("<n/>", view=view + field("b", "") + field("c", ""))
    form.control("a").focus()
    form.control("b").focus()
    assert [control.label for control in form.controls() if control.focused] == [to]


@pytest.mark.parametrize("then", ['<delete ref="junk"/>', '<dispatch name="e" targetid="q"/>'])
def test_the_index_of_a_detail_repeat_follows_an_insert(then):
    view = """<repeat id="p" ref="g"/><repeat id="q" ref="g[index('p')]/r[. != 'x']"/>"""
    form = after("<g><r>1</r><r>2</r></g><junk/>", '<insert ref="g/r"/>' + then, view=view)
    assert form.evaluate("index('q')") == 3


def test_an_item_with_no_value_clears_the_selection():
    none = f"<item><label>None</label><value/>{say('xforms-deselect')}</item>"
    form = build("<s>a</s>" + OPTIONS, view=chooser(none))
    form.control("S").select("None")
    assert (values(form, "s"), form.control("S").selected, form.messages) == ([""], [], [])


def test_a_select_that_is_shown_again_is_as_quiet_as_in_a_resumed_game(tmp_path):
    form = build("<s>a</s>" + OPTIONS, SHOW_AND_HIDE, chooser(say("xforms-select")))
    form.dispatch("hide", "m")
    form.set("s", "b")
    form.save(tmp_path / "game.xml")
    for each in form, xminesweeper.resume(tmp_path / "game.xml"):
        each.dispatch("show", "m")
        assert each.messages == []


def test_letting_go_of_a_repeat_that_was_looked_at_wakes_no_bind():
    model = """<bind ref="x" calculate="index('p') + random()"/>"""
    view = FAULTY + '<repeat id="p" ref="g"/>'
    form = build("<find>a</find><g><r>a</r></g><x/>", model, view)
    before = values(form, "x")
    form.text()
    form.set("find", "(")
    assert values(form, "x") == before


def test_a_waiting_copy_respects_a_node_that_has_become_read_only():
    view = chooser(attributes='incremental="false"').replace("<value", "<copy")
    form = build("<s/><lock/>" + OPTIONS, '<bind ref="s" readonly="../lock = 1"/>', view)
    form.control("S").select("b")
    form.set("lock", 1)
    form.control("Go").focus()
    assert values(form, "s/*") == []


def test_a_value_in_a_list_may_hold_a_no_break_space():
    form = build("<s/><o>a&#160;b</o>", view=chooser().replace("select1", "select"))
    form.control("S").choose(0)
    assert form.control("S").selected == form.control("S").items
    form.control("S").choose()
    assert values(form, "s") == [""]


def test_a_bind_follows_an_index_inside_a_repeat_that_was_empty():
    view = '<repeat ref="a"><repeat ref="b[/d/on = 1]"><repeat id="r" ref="c"/></repeat></repeat>'
    model = """<bind ref="at" calculate="index('r')"/>"""
    form = build("<on/><at/><a><b><c/></b></a>", model, view)
    form.set("on", 1)
    assert values(form, "at") == ["1"]


def calls(monkeypatch, text):
    """A list that grows each time that an expression is evaluated."""
    seen, evaluate = [], Expression.__call__

    def counted(self, *args):
        seen.extend([1] * (self.text == text))
        return evaluate(self, *args)

    monkeypatch.setattr(Expression, "__call__", counted)
    return seen


@pytest.mark.parametrize("show", ["text", "html"])
def test_a_rendering_evaluates_an_outer_variable_once(monkeypatch, show):
    view = """<var name="rate" value="k * 2"/>
      <repeat ref="n"><var name="cost" value=". * $rate"/>
        <output value="concat('[', $cost, ']')"/></repeat>"""
    form = build("<k>1</k>" + "<n>3</n>" * 50, view=view)
    seen = calls(monkeypatch, "k * 2")
    assert getattr(form, show)().count("[6]") == 50
    form.set("k", 2)  # every item has still read it
    assert getattr(form, show)().count("[12]") == 50
    assert len(seen) == 2


@pytest.mark.parametrize("value", ["random()", "index('r')", "case('s')"])
def test_a_rendering_shows_what_each_control_would_by_itself(value):
    view = f"""<var name="v" value="{value}"/><var name="w" value="$v"/>
      <repeat id="r" ref="n"><output value="$w"/></repeat>
      <switch id="s"><case id="one"/></switch>"""
    rendered, asked = (build("<n/>" * 5, view=view) for _ in range(2))
    rendered.html()
    assert shown(rendered) == shown(asked)


def test_a_rendering_does_not_share_the_nodes_that_a_variable_makes():
    view = """<var name="made" value="element('e')"/>
      <repeat ref="n"><group ref="$made"><output value=". is $made"/></group></repeat>"""
    rendered, asked = (build("<n/>" * 2, view=view) for _ in range(2))
    rendered.html()
    assert shown(rendered) == shown(asked)


def test_a_repeat_may_read_its_own_index():
    move = """<setindex repeat="p" index="index('p') + {}"/>"""
    view = """<repeat id="p" ref="r[position() &lt;= index('p') + 2]"><output ref="."/></repeat>"""
    view += button(move.format(2), "On") + button(move.format(-1), "Back")
    form = build("".join(f"<r>{n}</r>" for n in range(1, 10)), view=view)

    def shown(form):
        return "".join(c for c in form.text() if c.isdigit())

    assert shown(form) == "123"
    for label, rows in ("On", "12345"), ("On", "1234567"), ("Back", "123456"):
        form.control(label).activate()
        assert shown(form) == shown(form.copy()) == rows
    form.undo()
    assert shown(form) == "1234567"


def test_a_repeat_may_not_read_the_index_of_one_inside_it():
    view = """<repeat ref="g[position() &lt;= index('p') + 1]"><repeat id="p" ref="r"/></repeat>"""
    with pytest.raises(FormError, match="cannot depend on a <repeat> inside them"):
        build("<g><r/></g><g><r/></g>", view=view).text()
