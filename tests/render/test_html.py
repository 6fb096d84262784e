import random

import pytest
import tinycss2
from helpers.nested import LIVE
from helpers.support import build, button, source
from lxml import html

import xminesweeper
from xminesweeper.live.page import Page

HOSTILE = "\"'></style></textarea><script>x()</script><img src=x onerror=x()>;position:fixed"


def tree(form):
    return html.fromstring(form.html())


def own_style(form):
    return "".join(tree(form).xpath("//style[position() > 1]/text()"))


def test_host_markup_and_classes():
    view = """<h:p class="a {n}">Hello <h:b>you</h:b></h:p>
      <input ref="n" class="mine" label="N"><alert>Wrong</alert></input>"""
    page = tree(build("<n>x</n>", '<bind ref="n" type="integer" required="true()"/>', view))
    assert page.xpath("string(//p[@class='a x']/b)") == "you"
    (control,) = page.find_class("xforms-input")
    assert {"xforms-control", "xforms-invalid", "xforms-required", "mine"} <= set(control.classes)
    assert control.xpath("label/@for") == control.xpath(".//input/@id")
    assert control.find_class("xforms-alert")[0].text == "Wrong"


def test_a_group_shows_its_hint_and_a_control_can_be_hidden():
    view = (
        '<group hint="in full"><repeat ref="n"><input ref="." hidden="{. = 1}"/></repeat></group>'
    )
    form = build("<n>1</n><n>2</n>", view=view)
    assert [hint.text for hint in tree(form).find_class("xforms-hint")] == ["in full"]
    assert tree(form).xpath("//*[@hidden]//input/@value") == ["1"]
    assert "1" not in form.text()


def test_instance_text_stays_text():
    view = """<h:a href="{s}" title="{n}" style="color: {n}">a</h:a><h:img src="{s}"/><output ref="n" mediatype="text/html"/>
      <textarea ref="n" label="{n}"/><input ref="n" class="{n}"/><trigger><label ref="n"/></trigger>
      <select1 ref="n"><itemset ref="../n"><label ref="."/><value ref="."/></itemset></select1>"""
    form = build("<n/><s> jaVa&#9;script:x()</s>", view=view)
    form.set("n", HOSTILE)
    page = tree(form)
    assert page.xpath("//script | //@onerror | //@href | //@src") == []
    assert page.xpath("//a/@title | //input/@value") == [HOSTILE] * 2
    assert [d.name for d in tinycss2.parse_blocks_contents(page.xpath("//a/@style")[0])] == [
        "color"
    ]
    assert page.find_class("xforms-output")[0].text_content() == HOSTILE


def test_nothing_of_the_form_runs_or_is_fetched():
    view = """<h:script>x()</h:script><h:p onclick="if (a) {b}" style="background: url(//example.com/a.png)">p</h:p>
      <h:iframe src="a"/><h:meta http-equiv="refresh" content="0"/><h:form action="/x"><h:img src="http://example.com/a.png"/></h:form>
      <h:style>@import url(http://example.com/a.css); p { content: "&lt;/style>&lt;script>"; background: image-set("http://example.com/b.png" 1x) }</h:style>
      <svg xmlns="http://www.w3.org/2000/svg"><script>x()</script><a href="javascript:x()"><set attributeName="href"/></a></svg>"""
    form = build(view=view)
    assert (
        tree(form).xpath(
            "//script | //iframe | //body//meta | //form | //set | //@onclick | //@href"
        )
        == []
    )
    assert "example.com" not in form.html()


def test_a_secret_and_a_triggers_node_stay_out():
    form = build("<a>hush</a>", view='<secret ref="a"/><trigger ref="a" label="T"/>')
    assert "hush" not in form.html()


@pytest.mark.parametrize(
    ("selector", "wanted"),
    [
        ("f|input > f|label", ".xforms-input > .xforms-label"),
        ("f|input:invalid::value", ".xforms-input.xforms-invalid .xforms-value"),
        ("f|trigger[appearance='minimal']", ".xforms-trigger.xforms-appearance-minimal"),
        ("f|repeat::repeat-index", ".xforms-repeat .xforms-repeat-item-selected"),
        ("x|p, button:disabled, *:read-only", "p, button:disabled, *.xforms-readonly"),
        (
            "repeat repeat, .group, :not(f|case)",
            ".xforms-repeat .xforms-repeat, .group, :not(.xforms-case)",
        ),
    ],
)
def test_selectors(selector, wanted):
    css = f"@namespace f url(http://www.w3.org/2002/xforms); @media print {{ {selector}{{color:red}} }}"
    assert wanted + "{color:red;}" in own_style(build(view=f"<h:style>{css}</h:style>"))


def test_local_stylesheets_and_images_go_inside(tmp_path):
    (tmp_path / "css").mkdir()
    (tmp_path / "css/a.css").write_text('@import "b.css"; .a { color: red }')
    (tmp_path / "css/b.css").write_text('@import "a.css"; .b { background: url(../dot.png) }')
    (tmp_path / "dot.png").write_bytes(b"\x89PNG")
    (tmp_path / "form.xhtml").write_bytes(b'<?xml-stylesheet href="css/a.css"?>' + source())
    css = own_style(xminesweeper.load(tmp_path / "form.xhtml"))
    assert css.index('url("data:image/png;base64,iVBORw==")') < css.index("red")


def test_a_repeat_in_a_table_has_no_wrapper():
    view = '<h:table><h:tbody><repeat ref="n"><h:tr><h:td><output ref="."/></h:td></h:tr></repeat></h:tbody></h:table>'
    page = tree(build("<n>1</n><n>2</n>", view=view))
    assert [row.get("class") for row in page.xpath("//tbody/*")] == ["xforms-repeat-item"] * 2


def test_svg_as_the_host():
    form = xminesweeper.load(b"""<svg xmlns="http://www.w3.org/2000/svg" xmlns:f="http://www.w3.org/2002/xforms" viewBox="0 0 9 9">
      <f:model><f:instance><d xmlns=""><r>1</r><r>2</r></d></f:instance></f:model>
      <f:repeat ref="r"><circle r="{. * 2}"/><text><f:output ref="."/></text></f:repeat></svg>""")
    page = tree(form)
    assert page.xpath("//svg/g/g/circle/@r") == ["2", "4"]
    assert page.xpath("//text/tspan/text()") == ["1", "2"]


@pytest.mark.parametrize("seed", range(5))
def test_patches_give_the_page_that_a_new_rendering_would(seed):
    rng, form = (
        random.Random(seed),
        build("<n>1</n><n>2</n>", '<bind ref="n" relevant=". != 3 or position() = 1"/>', LIVE),
    )
    page = Page(form)
    shown, patched = html.fromstring(page.document()), 0
    for _ in range(25):
        control = rng.choice([c for c in form.controls() if c.kind != "output"])
        control.set(rng.randint(0, 3)) if control.kind == "input" else control.activate()
        if rng.random() < 0.2 and form.trace.changes:
            form.undo()
        for serial, text in page.patches().items():
            (old,) = shown.xpath(f"//*[@data-xf = {serial}]")
            new = html.fragment_fromstring(text)
            new.tail, patched = old.tail, patched + 1
            old.getparent().replace(old, new)
        if rng.random() < 0.3:
            assert html.tostring(shown) == html.tostring(html.fromstring(page.document()))
    assert patched


def test_the_title_never_comes_from_the_data():
    form = build("<title>hush</title><style>p { color: hush }</style>")
    assert "hush" not in form.html()
    drawing = '<svg xmlns="http://www.w3.org/2000/svg"><title>A tooltip</title></svg>'
    assert tree(build(view=drawing)).findtext("head/title") != "A tooltip"


@pytest.mark.parametrize("tag", ["p", "h2", "span", "b"])
def test_a_repeat_runs_on_with_the_text_around_it(tag):
    view = f'<h:{tag} id="t">Buy <repeat ref="n"><output ref="."/>, </repeat>now</h:{tag}>'
    line = tree(build("<n>a</n><n>b</n>", view=view)).get_element_by_id("t")
    assert (line.text_content(), line.xpath(".//div")) == ("Buy a, b, now", [])


def test_a_label_is_the_child_of_its_control():
    view = '<input ref="n" label="A"/><input ref="n"><label class="b">B</label></input>'
    labels = tree(build("<n/>", view=view)).xpath("//*[contains(@class, 'xforms-input')]/*[@for]")
    assert [label.get("class") for label in labels] == ["xforms-label", "xforms-label b"]


@pytest.mark.parametrize("value", ["true", "false", ""])
def test_a_template_hides_as_it_does_in_text(value):
    form = build(f"<n>{value}</n>", view='<h:p hidden="{n}">x</h:p>')
    assert bool(tree(form).xpath("//p[@hidden]")) == (form.text() == "") == (value == "true")


@pytest.mark.parametrize("value", ["hidden", "false", ""])
@pytest.mark.parametrize("element", ['<h:p hidden="{}">x</h:p>', '<output hidden="{}" value="1"/>'])
def test_a_written_hidden_hides_in_both_whatever_it_says(element, value):
    form = build(view=element.format(value))
    assert tree(form).xpath("//*[@hidden]") and form.text() == ""


def test_text_in_a_drawings_attributes_is_not_css():
    view = """<svg xmlns="http://www.w3.org/2000/svg" aria-label="{n}" fill="url(//a.test/b)"/>"""
    form = build("<n>Ann's (new</n>", view=view)
    assert tree(form).xpath("//svg/@aria-label") == ["Ann's (new"]
    assert "a.test" not in form.html()


@pytest.mark.parametrize(
    "view",
    [
        '<h:img src="dot.png"/>',
        '<h:p style="background: url(dot.png)"/>',
        '<output value="\'dot.png\'" mediatype="image/png"/>',
    ],
)
def test_one_image_many_times_is_within_the_limit(view, tmp_path):
    (tmp_path / "dot.png").write_bytes(b"\x89PNG" * 1000)
    (tmp_path / "f.xhtml").write_bytes(source("<n/>" * 9, view=f'<repeat ref="n">{view}</repeat>'))
    assert xminesweeper.load(tmp_path / "f.xhtml").html().count("data:image/png") == 9
    with pytest.raises(xminesweeper.FormError, match="file_bytes"):
        xminesweeper.load(tmp_path / "f.xhtml", limits=xminesweeper.Limits(file_bytes=9000)).html()


@pytest.mark.parametrize("update", ["patches", "document"])
def test_a_live_page_forgets_what_has_gone(update):
    renew = button('<insert ref="n"/><delete ref="n[1]"/>')
    form = build("<n/>", view=f'{renew}<repeat ref="n"><input ref="."/></repeat>')
    page = Page(form)
    page.document()
    for _ in range(300):
        form.control("Go").activate()
        getattr(page, update)()
    assert max(len(page._renderer.keys), len(page._renderer._shown)) < 150
    field = html.fromstring(page.document()).xpath("//input/@name")[0]
    page.control(field.removeprefix("field-")).set("x")
    assert form.string("n") == "x"
