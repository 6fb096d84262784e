"""An id inside a repeat, and what refers to it."""

from helpers.support import build
from lxml import html

ROWS = "<r><c/><c/></r>" * 3
VIEW = """<h:h2 id="top">T</h:h2><h:a class="outside" href="#row">first</h:a>
<repeat ref="r"><h:p id="row" aria-labelledby="top name"><h:label for="bar">L</h:label>
  <h:progress id="bar"/><h:a href="#row">here</h:a><h:a href="#cell">in</h:a>
  <input id="field" ref="c[1]"><label id="name">N <h:b id="bold">B</h:b></label></input>
  <svg xmlns="http://www.w3.org/2000/svg"><linearGradient id="g"/><rect fill="url(#g)"/></svg></h:p>
  <h:ul id="list" repeat-ref="c"><h:li id="cell" aria-describedby="row"/></h:ul>
</repeat>"""


def test_each_item_has_ids_of_its_own_and_refers_to_those():
    page = html.fromstring(build(ROWS, view=VIEW).html())
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert page.xpath("//p/@id") == ["row", "row~2", "row~3"]
    assert page.xpath("//a[@class = 'outside']/@href") == ["#row"]
    for row in page.xpath("//p"):
        text, items = row.xpath, row.xpath("following-sibling::ul/li")
        assert text("string(@aria-labelledby)") == "top " + text(".//label/@id")[0]
        assert text("label/@for") == text("progress/@id")
        assert text("a/@href") == ["#" + row.get("id"), "#" + items[0].get("id")]
        assert text(".//rect/@fill") == [f'url("#{id}")' for id in text("svg/*/@id")]
        assert [item.get("aria-describedby") for item in items] == [row.get("id")] * 2


def test_a_required_group_of_checkboxes_says_so():
    view = '<select ref="a" label="Trees"><item label="Ash" value="a"/></select>'
    form = build("<a/><on/>", '<bind ref="a" required="../on = 1"/>', view)
    for on, name in ("0", "Trees"), ("1", "Trees, required"):
        form.set("on", on)
        (group,) = html.fromstring(form.html()).find_class("xforms-items")
        assert (group.get("aria-label"), group.get("aria-required")) == (name, None)
