"""Actions and controls that are aimed at values, or at nodes that functions made."""

import pytest
from helpers.support import after, build, button, python_calls, source, values

from xminesweeper import FormError, Limits, Response
from xminesweeper.check import check
from xminesweeper.errors import LimitError

MADE = "element('e', (attribute('k', 1), element('c', 5)))"


@pytest.mark.parametrize("container", ["group", "repeat"])
@pytest.mark.parametrize(
    "action",
    [
        '<setvalue ref="$e/@k" value="2"/>',
        '<setvalue ref="$e/c" value="6"/>',
        '<insert context="$e" origin="$a"/>',
        '<delete ref="$e/c"/>',
    ],
)
def test_a_made_node_in_the_view_is_not_edited(container, action):
    """A saved game could not keep the edit."""
    inside = '<var name="e" value="."/><output value="serialize(.)"/>'
    inside += f'<group ref="$a">{button(action)}</group>'
    view = f'<var name="a" value="a"/><{container} ref="{MADE}">{inside}</{container}>'
    form = build("<a/>", view=view)
    before = form.text()
    form.control("Go").activate()
    assert form.text() == form.copy().text() == before


def test_an_action_can_build_on_a_node_that_it_made():
    actions = f'<var name="e" value="{MADE}"/><setvalue ref="$e/@k" value="2"/><delete ref="$e/c"/>'
    actions += '<insert context="$e" origin="element(\'b\')"/><insert context="." origin="$e"/>'
    assert after("", actions).string("serialize(e)") == '<e k="2"><b/></e>'


def test_nodes_put_into_a_made_tree_do_not_fill_the_instances():
    actions = (
        f'<var name="e" value="{MADE}"/><insert iterate="1 to 30" context="$e" origin="$e/c[1]"/>'
    )
    form = build(view=button(actions), limits=Limits(nodes=100))
    for _ in range(5):
        form.control("Go").activate()


@pytest.mark.parametrize("items", ["/d/a/text()", "/d/a/@k", "/"])
def test_a_select_copies_only_elements(items):
    itemset = f'<itemset ref="{items}" label="x"><copy ref="."/></itemset>'
    form = build('<a k="1">x</a><s>y</s>', view=f'<select ref="s" label="S">{itemset}</select>')
    with pytest.raises(FormError, match="<copy> must select an element"):
        form.control("S").choose(0)


def test_a_namespace_node_is_not_written():
    form = after("", '<setvalue ref="namespace::h" value="1"/>')
    assert form.string("namespace::h") == "http://www.w3.org/1999/xhtml"


def test_iterate_visits_a_node_as_often_as_it_comes():
    assert after("<a>0</a>", '<setvalue iterate="a, a" ref="." value=". + 1"/>').string("a") == "2"


def test_check_follows_the_first_of_a_sequence_through_a_variable():
    actions = '<var name="v" value="(row/c[@k], row/c)[1]"/>'
    actions += '<setvalue ref="a" value="$v ! count(preceding-sibling::c)"/>'
    assert check(source('<a/><row><c k=""/><c/></row>', view=button(actions))) == []


def test_values_in_an_origin_become_one_text():
    form = after("<a>x</a>", '<insert context="a" origin="(1 to 3, element(\'b\'), 4, 5)"/>')
    assert values(form, "a/node()") == ["123", "", "45x"]
    with pytest.raises(LimitError, match="value_chars"):
        after("", '<insert context="." origin="1 to 900"/>', limits=Limits(value_chars=1000))


def test_an_origin_that_is_too_large_is_refused_before_it_is_copied():
    def refuse():
        with pytest.raises(LimitError, match="too many nodes are inserted"):
            form.control("Go").activate()

    action = '<insert context="." origin="(1 to 1000) ! /d"/>'
    form = build("<c/>" * 500, view=button(action), limits=Limits(nodes=2000))
    assert python_calls(refuse) < 500 * 1000


SUBMISSION = (
    '<submission resource="http://example.test/" method="post" replace="none">{}</submission>'
)
DELAYED = (
    '<dispatch name="e" targetid="m" delay="1"><property name="p" value="1 to 500"/></dispatch>'
)
SELECT = '<select1 ref="a"><itemset ref="1 to /d/a" value="." label="x"/></select1>'


@pytest.mark.parametrize(
    ("model", "view", "action", "size", "cause"),
    [
        ("", "", f'<action iterate="1 to 30">{DELAYED}</action>', 0, "carry too many"),
        ("", SELECT * 3, '<setvalue ref="a" value="500"/>', 0, "items in selects"),
        ("", '<repeat ref="1 to a"/>' * 3, '<setvalue ref="a" value="500"/>', 0, "repeat items"),
        ("", "", '<message iterate="1 to 600"/>' * 2, 0, "too many messages"),
        ("", "", '<setvalue while="element(\'e\')" ref="a"/>', 0, "new nodes"),
        ("", "", '<dispatch while="a" name="e" targetid="m"/>', 0, "events and edits"),
        (SUBMISSION.format(""), "", "<send/>", 99_000, "texts together"),
        (SUBMISSION.format(""), "", '<send while="a"/>', 0, "new nodes"),
    ],
)
def test_what_a_step_keeps_in_memory_is_limited(model, view, action, size, cause):
    with pytest.raises(LimitError, match=cause):
        after(
            "<a/>",
            action,
            model,
            view,
            limits=Limits(nodes=1000, value_chars=1000),
            transport=lambda request: Response(200, {}, b" " * size),
        )
