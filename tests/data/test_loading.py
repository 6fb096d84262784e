"""Forms as people save them, and what a form may read."""

import gc
import socket

import pytest
from helpers.support import build, button, source, values
from lxml import etree

import xminesweeper
from xminesweeper import FormError
from xminesweeper.xpath import expression

CLEAN = source(
    "<a>é</a><b/>",
    '<bind ref="b" calculate="concat(../a, \'!\')"/>',
    '<output ref="b" label="B\xa0é"/>',
).decode()
DOCTYPE = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "http://www.w3.org/TR/xhtml1/DTD/xhtml1-strict.dtd">'
ENTITIES = CLEAN.replace("\xa0", "&nbsp;").replace("é", "&eacute;")
VARIANTS = {
    "latin-1": ('<?xml version="1.0" encoding="ISO-8859-1"?>' + CLEAN).encode("latin-1"),
    "windows": ('<?xml version="1.0" encoding="windows-1252"?>' + CLEAN)
    .replace("\n", "\r\n")
    .encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "mark": CLEAN.encode("utf-8-sig"),
    "doctype": (DOCTYPE + ENTITIES).encode(),
    "html doctype": ("<!DOCTYPE html>" + ENTITIES).encode(),
    "entity": ('<!DOCTYPE html [<!ENTITY e "é">]>' + CLEAN.replace("é", "&e;")).encode(),
    "stylesheet": ('<?xml-stylesheet href="xsltforms.xsl" type="text/xsl"?>' + CLEAN).encode(),
    "comments": CLEAN.replace("<a>é", "<a><!-- c -->é<?p?>")
    .replace("<b/>", "<b><!-- c --></b>")
    .encode(),
    "cdata": CLEAN.replace("<a>é", "<a><![CDATA[é]]>").encode(),
    "indented": CLEAN.replace("<a>", "\n  <a>").replace("<b/>", "\n  <b/>\n").encode(),
    "host": CLEAN.replace(
        "<head>", '<head><script>if (a) {b}</script><link rel="stylesheet" href="no.css"/>'
    ).encode(),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_saved_gives_the_clean_result(name):
    form, clean = xminesweeper.load(VARIANTS[name]), xminesweeper.load(CLEAN.encode())
    assert values(form, "*") == ["é", "é!"]
    assert (form.text(), form.html()) == (clean.text(), clean.html())


def test_the_state_keeps_what_it_was_given():
    data = b'<p:d xmlns:p="urn:p" xmlns="urn:q" p:k="1">a<!--c--><e xmlns="">b<?t v?></e>c<f xml:lang="en"/></p:d>'
    assert etree.tostring(build(instance=data).instance()) == data
    assert etree.tostring(build(instance=etree.fromstring(data)).instance()) == data


def test_a_write_keeps_a_comment():
    form = build("<a>1<!--c-->2</a>")
    form.set("a", "x")
    assert b"<a><!--c-->x</a>" in etree.tostring(form.instance())


def test_values_apply_before_ready():
    form = build(
        "<n>1</n><a/>",
        '<insert ev:event="xforms-ready" ref="a" while="n > count(a)"/>',
        values={"n": 3},
    )
    assert form.evaluate("count(a)") == 3


def test_an_error_names_the_line_where_the_tag_begins():
    with pytest.raises(FormError) as caught:
        build("<a/>", '<bind\nref="a"\ncalculate="1 +"/>')
    assert (caught.value.file, caught.value.line) == ("<form>", 5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("minesweper", "did you mean 'minesweeper'"),
        ("no/such.xhtml", "cannot read no/such.xhtml: No such file"),
        ("<html/>", "give XML itself as bytes"),
        (b"", "not well-formed XML"),
        (b"<a>\n<b></a>", "<form>:2: not well-formed XML"),
        (b"<html/>", "this is not a form"),
    ],
)
def test_what_is_no_form_is_refused(given, message):
    with pytest.raises(FormError, match=message):
        xminesweeper.load(given)


@pytest.mark.parametrize(
    ("xpath", "message"),
    [
        ("n", "selects 2 nodes"),
        ("m", "has no 'm'"),
        ("totl", "did you mean 'total'"),
        ("total", "read-only"),
        (".", "child elements"),
    ],
)
def test_set_takes_one_writable_node(xpath, message):
    with pytest.raises(FormError, match=message):
        build("<n/><n/><total/>", '<bind ref="total" calculate="1"/>').set(xpath, "x")


def test_loading_leaves_the_collector_as_it_was():
    build()
    assert gc.isenabled()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "secret.xml").write_text("<secret>hidden</secret>")
    (tmp_path / "secret.css").write_text("p { content: 'hidden' }")
    (folder := tmp_path / "form").mkdir()
    (folder / "my data.xml").write_text("<d>local</d>")
    (folder / "link.xml").symlink_to(tmp_path / "secret.xml")
    return folder


def load_in(folder, data):
    (folder / "form.xhtml").write_bytes(data)
    return xminesweeper.load(folder / "form.xhtml")


def test_an_instance_from_a_local_file(folder):
    form = load_in(
        folder,
        source(
            model='<instance id="x" src="my%20data.xml"/><instance id="y" resource="my data.xml"/>'
        ),
    )
    assert values(form, "instance('x') | instance('y')") == ["local", "local"]


@pytest.mark.parametrize(
    "address",
    ["../secret.xml", "link.xml", "{}/secret.xml", "file://{}/secret.xml", "%2e%2e/secret.xml"],
)
def test_a_form_reads_nothing_outside_its_folder(folder, address):
    with pytest.raises(FormError, match="only files in or below its own folder") as caught:
        load_in(folder, source(model=f'<instance src="{address.format(folder.parent)}"/>'))
    assert caught.value.event == "xforms-link-exception"


def test_nor_does_it_through_entities_labels_or_styles(folder):
    with pytest.raises(FormError, match="not well-formed"):
        load_in(
            folder,
            f'<!DOCTYPE html [<!ENTITY e SYSTEM "{folder.parent}/secret.xml">]>'.encode()
            + source("<a>&e;</a>"),
        )
    view = """<trigger><label src="../secret.xml">shown</label></trigger>
      <h:link rel="stylesheet" href="../secret.css"/><h:style>@import "../secret.css";</h:style>"""
    page = load_in(folder, source(view=view)).html()
    assert "shown" in page
    assert "hidden<" not in page
    assert "content:" not in page.partition("</style>")[2]


def test_a_form_opens_no_connection(folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        load_in(
            folder,
            f'<!DOCTYPE html SYSTEM "{address}">'.encode()
            + source(view=f'<h:link rel="stylesheet" href="{address}"/>'),
        ).html()
        load_in(
            folder,
            source(
                model=f'<xs:schema><xs:import namespace="urn:x" schemaLocation="{address}"/></xs:schema>'
            ),
        )
        with pytest.raises(FormError, match="may not connect"):
            load_in(folder, source(model=f'<instance src="{address}"/>'))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_bind_inside_host_markup_is_not_ignored():
    with pytest.raises(FormError, match="<bind> belongs directly inside <bind> or <model>"):
        build("<a/>", '<h:div><bind ref="a" calculate="1"/></h:div>')


def test_a_submission_in_a_form_with_no_model():
    form = xminesweeper.load(
        b'<form xmlns="http://www.w3.org/2002/xforms"><submission id="s"/></form>'
    )
    form.dispatch("xforms-submit", "s")
    assert form.notices == ["the submission 's' failed (resource-error): it has no address"]


def test_a_bind_is_compiled_when_it_first_has_a_node(monkeypatch):
    compiled, generate = [], expression._generate
    monkeypatch.setattr(
        expression, "_generate", lambda text, *more: compiled.append(text) or generate(text, *more)
    )
    add = button("""<insert context="." origin="element('n')"/>""")
    form = build("<k>a</k>", """<bind ref="n" calculate="../k = 'a'"/>""", add)
    assert "../k = 'a'" not in compiled
    form.control("Go").activate()
    assert form.string("n") == "true"
    form.set("k", "b")
    assert form.string("n") == "false"


def test_names_may_hold_combining_marks():
    name = "\u0928\u093e\u092e"  # the second is a vowel sign
    function = f'<function signature="{name}(${name})"><result value="${name} * 2"/></function>'
    form = build(f"<{name}>4</{name}>", function)
    assert form.evaluate(f"{name}({name})") == 8
