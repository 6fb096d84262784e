"""The live page follows repeats over values, which have no nodes to tell their items apart."""

from helpers.browsing import named, press, shows
from helpers.support import button, source
from playwright.sync_api import expect


def test_a_repeat_over_values_grows_shrinks_and_reorders(page, visit):
    take = button("""<setvalue ref="instance()/got" value="concat(., $v, $at)"/>""", "{.}")
    view = f"""<input ref="words" label="Words" incremental="true"/><output id="out" ref="got"/>
      <repeat id="r" ref="tokenize(words)"><var name="v" value="."/>
      <var name="at" value="position()"/>{take}</repeat><output value="index('r')"/>"""
    visit(source("<words>a b</words><got/>", view=view))
    got = ""
    for words in "a b c", "c a", "a a b a", "b":
        page.get_by_label("Words").fill(words)
        expect(page.locator(".xforms-repeat button")).to_have_text(labels := words.split())
        press(named(page, labels[-1]).last)
        shows(page, got := f"{got}{labels[-1]}{len(labels)}")
        expect(page.locator(".xforms-repeat-item:last-child")).to_contain_class(
            "xforms-repeat-item-selected"
        )


def test_a_board_of_ranges(page, visit):
    cell = button('<setvalue ref="instance()/n" value="$y + $x"/>', "{$y},{$x}")
    view = f"""<repeat ref="1 to xs:integer(n)"><var name="y" value="."/>
      <repeat ref="1 to xs:integer(instance()/n)"><var name="x" value="."/>{cell}</repeat></repeat>"""
    visit(source("<n>2</n>", view=view))
    for label, size in ("2,2", 4), ("1,2", 3), ("1,1", 2):
        press(named(page, label))
        expect(page.locator(".xforms-repeat button")).to_have_count(size * size)
        expect(named(page, label)).to_be_focused()
