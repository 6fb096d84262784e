import random

import pytest
from helpers.support import build, source, values

import xminesweeper
from xminesweeper import FormError

T = 'xmlns:t="urn:t" xmlns:xf="http://www.w3.org/2002/xforms"'
FILE = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" {}>{}</xs:schema>'.format
BIND = f'<bind {T} ref="a" type="t:x"/>'
PAIR = """<xs:complexType name="pair"><xs:sequence><xs:element name="n" type="xs:int"
  maxOccurs="2"/></xs:sequence></xs:complexType>"""


def schema(inside, namespace="urn:t"):
    return f'<xs:schema {T} targetNamespace="{namespace}">{inside}</xs:schema>'


def simple(inside, name="x"):
    return f'<xs:simpleType name="{name}">{inside}</xs:simpleType>'


@pytest.mark.parametrize(
    ("definition", "family", "good", "bad"),
    [
        ('<xs:union memberTypes="xs:double xs:token"/>', "string", ["1e", "size"], []),
        ('<xs:union memberTypes="xs:int xs:date"/>', "string", ["1", " 2020-01-01 "], ["x"]),
        ('<xs:union memberTypes="xs:int xs:decimal"/>', "decimal", ["1.5"], ["x"]),
        ('<xs:union memberTypes="xs:int xs:QName"/>', "string", ["xs:a"], ["no:a"]),
        ('<xs:list itemType="xs:boolean"/>', "string", ["0 true"], ["0 2"]),
        (
            '<xs:restriction base="xf:listItems"><xs:length value="2"/></xs:restriction>',
            "string",
            ["one two"],
            ["ab"],
        ),
    ],
)
def test_unions_and_lists(definition, family, good, bad):
    form = build("<a/>", schema(simple(definition)) + BIND, '<input ref="a" label="A"/>')
    field = form.control("A")
    assert [text for text in good + bad if field.set(text) or field.valid] == good
    assert field.family == family


@pytest.mark.parametrize(
    ("data", "valid"),
    [
        ('xsi:type="t:pair"><n>1</n>', True),
        ('xsi:type="t:pair"><n>x</n>', False),
        ('xsi:type="t:pair">', False),
        ('xsi:type="t:nothing">', False),
        ('xsi:type="nowhere:int">1', False),
        ('xsi:type="xs:int"><n>1</n>', False),
        ('xsi:type="xs:anyType"><n>1</n>', True),
        ('xsi:type="integer">1', True),
        ('t:size="1">', True),
        ('t:size="x">', False),
    ],
)
def test_xsi_type_and_global_attributes(data, valid):
    model = schema(PAIR + '<xs:attribute name="size" type="xs:int"/>')
    assert build(f"<a {T} {data}</a>", model).test("valid(a)") is valid


def test_validity_follows_a_change_of_xsi_type():
    form = build(
        f'<a {T} xsi:type="t:none"/><ok/>',
        schema(PAIR) + '<bind ref="ok" calculate="valid(../a)"/>',
    )
    seen = [form.string("ok")]
    for name in "xs:string", "t:pair":
        form.set("a/@xsi:type", name)
        seen.append(form.string("ok"))
    assert seen == ["false", "true", "false"]


def test_schemas_share_a_namespace_and_import_each_other():
    model = (
        schema(
            '<xs:import namespace="urn:u"/>'
            + simple('<xs:restriction xmlns:u="urn:u" base="u:y"/>')
        )
        + schema(
            '<xs:import namespace="urn:t"/>' + simple('<xs:restriction base="t:z"/>', "y"), "urn:u"
        )
        + schema(simple('<xs:restriction base="xs:byte"/>', "z") + '<xs:element name="probe"/>')
    )
    form = build("<a>1</a><a>300</a>", model + BIND)
    assert (form.test("valid(a[1])"), form.test("valid(a[2])")) == (True, False)


def test_an_included_schema_takes_the_namespace(tmp_path):
    types = simple('<xs:restriction base="y"/>') + simple(
        '<xs:restriction base="xs:boolean"/>', "y"
    )
    (tmp_path / "types.xsd").write_text(FILE("", types))
    model = schema('<xs:include schemaLocation="types.xsd"/>') + BIND
    (tmp_path / "f.xhtml").write_bytes(source("<a>false</a>", model))
    assert xminesweeper.load(tmp_path / "f.xhtml").test("valid(a) and not(a)")


@pytest.mark.parametrize("location", ["", 'schemaLocation="http://www.w3.org/2001/xml.xsd"'])
def test_xml_lang(location):
    model = schema(
        f'<xs:import namespace="http://www.w3.org/XML/1998/namespace" {location}/>'
        '<xs:element name="a"><xs:complexType><xs:attribute ref="xml:lang"/></xs:complexType></xs:element>'
    )
    form = build(f'<t:a {T} xml:lang="en-GB"/><t:a {T} xml:lang="e n"/>', model)
    assert (form.test("valid(*[1])"), form.test("valid(*[2])")) == (True, False)


def test_a_fault_has_its_file_and_line(tmp_path):
    faulty = '\n<xs:element\nname="a"/>\n<xs:element name="b" type="xs:nothing"/>'
    with pytest.raises(FormError, match="nothing") as caught:
        build("", schema(faulty))
    assert caught.value.line == source("", schema(faulty)).partition(b"nothing")[0].count(b"\n") + 1
    (tmp_path / "s.xsd").write_text("<!-- -->\n" + FILE("", faulty))
    (tmp_path / "f.xhtml").write_bytes(source().replace(b'id="m"', b'schema="s.xsd"'))
    with pytest.raises(FormError) as caught:
        xminesweeper.load(tmp_path / "f.xhtml")
    assert (caught.value.file, caught.value.line) == ("s.xsd", 5)


@pytest.mark.parametrize("seed", range(10))
def test_the_invalid_values_are_found_among_siblings_of_any_names(seed):
    long = "n" * 120
    rows = "".join(f'<xs:element name="{name}" type="xs:int"/>' for name in ("a", "b", long))
    model = schema(rows) + schema(
        '<xs:element name="g"><xs:complexType><xs:sequence><xs:any processContents="lax"'
        ' minOccurs="0" maxOccurs="unbounded"/></xs:sequence></xs:complexType></xs:element>',
        "urn:g",
    )
    rng, texts = random.Random(seed), []

    def part(depth):
        if depth and rng.random() < 0.4:
            tag = rng.choice(["g:g", "free"])
            return f"<{tag}>{''.join(part(depth - 1) for _ in range(rng.randrange(5)))}</{tag}>"
        texts.append(rng.choice(["", "x"]) + str(len(texts)))
        tag = rng.choice(["t:a", "t:b", "u:a", "a", "b", "t:" + long])
        default = ' xmlns="urn:t"' * (":" not in tag)
        return f"<{tag}{default}>{texts[-1]}</{tag}>" + "<!-- --><?a?>" * rng.randrange(2)

    inside = "".join(part(3) for _ in range(12))
    form = build(f'<g:g xmlns:g="urn:g" xmlns:u="urn:t" {T}>{inside}</g:g>', model)
    assert values(form, "//*[not(*) and not(valid(.))]") == [t for t in texts if "x" in t]
