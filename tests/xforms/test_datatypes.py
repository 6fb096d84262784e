import pytest
from helpers.support import build, source

import xminesweeper
from xminesweeper import FormError

INPUT = '<input ref="a" label="A"/>'


def valid(form, text):
    form.control("A").set(text)
    return form.control("A").valid


@pytest.mark.parametrize(
    ("type", "good", "bad"),
    [
        ("xs:integer", [" 12 ", "-0"], ["", "1.5"]),
        ("integer", ["", "12"], ["x"]),
        ("xs:date", ["2024-02-29"], ["2023-02-29"]),
        ("boolean", ["true", "0", ""], ["yes"]),
        ("xs:NMTOKENS", ["a b"], ["", "a,b"]),
        ("xs:QName", ["xs:a", "a"], ["nowhere:a"]),
        ("email", ["a+{b}@example.com"], ["a@", "mailto:a@b"]),
        ("card-number", ["0123"], ["1 2"]),
        ("dayTimeDuration", ["P1DT2M"], ["P1M"]),
        ("yearMonthDuration", ["-P1Y2M"], ["P1D"]),
        ("float", ["1e3", "INF"], ["1e"]),
        ("listItem", ["a"], ["a b"]),
    ],
)
def test_built_in_types(type, good, bad):
    form = build("<a/>", f'<bind ref="a" type="{type}"/>', INPUT)
    assert [text for text in good + bad if valid(form, text)] == good
    name = type if ":" in type else "xf:" + type
    for text in good + bad:
        form.set("a", text)
        assert form.test(f"a castable as {name}") == (text in good)


@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("sum(n[. castable as xs:decimal])", 6.5),
        ("sum(n[string() castable as xs:integer]/xs:integer(.))", 4),
        ("n castable as xs:string, () castable as xs:date, () castable as xs:date ?", [0, 0, 1]),
        ("(3.5, '3.5', true(), 1 div 0, 128) ! (. castable as xs:byte)", [1, 0, 1, 0, 0]),
        ("7 castable as xs:boolean, '7' castable as xs:boolean, 7 castable as xs:date", [1, 0, 0]),
        ("-1 castable as xs:positiveInteger or 'a' => upper-case() castable as xs:NCName", True),
        ("count(castable) + 1 castable as xs:int", 1),
        ("'\x01' castable as xs:string", False),
    ],
)
def test_castable(xpath, expected):
    assert build("<n>2.5</n><n/><n>n/a</n><n>4</n>").evaluate(xpath) == expected


@pytest.mark.parametrize("type", ["integer", "decimal", "double", "boolean"])
def test_what_is_castable_can_be_cast(type):
    form = build()
    for text in [
        "",
        " 1 ",
        "+1",
        "1.",
        ".5",
        ".",
        "-",
        "1e",
        "1e3",
        "-INF",
        "NaN",
        "9" * 40,
        "true",
    ]:
        if form.test(f"'{text}' castable as xs:{type}"):
            form.evaluate(f"xs:{type}('{text}')")
        else:
            with pytest.raises(FormError, match="is not an"):
                form.evaluate(f"xs:{type}('{text}')")


@pytest.mark.parametrize(
    ("xpath", "hint"),
    [
        ("1 castable as decimal", "did you mean 'xs:decimal'"),
        ("1 castable as xs:email", "did you mean 'xf:email'"),
        ("1 castable xs:int", "looks like"),
    ],
)
def test_castable_needs_a_type(xpath, hint):
    with pytest.raises(FormError, match=hint):
        build().evaluate(xpath)


def test_base64():
    form = build("<a>QQ==</a><a>!!!!</a>", '<bind ref="a" type="xs:base64Binary"/>')
    assert (form.evaluate("valid(a[1])"), form.evaluate("valid(a[2])")) == (True, False)


def test_a_change_of_xsi_type_changes_what_a_node_counts_as():
    form = build('<a xsi:type="xs:boolean">0</a><b/>', '<bind ref="b" calculate="not(../a)"/>')
    form.set("a/@xsi:type", "xs:integer")
    assert form.string("b") == "false"
    form.undo()
    assert form.string("b") == "true"


def test_xsi_type():
    form = build('<a xsi:type="xs:byte"/><b xsi:type="xs:boolean">false</b>', view=INPUT)
    assert (valid(form, "127"), valid(form, "128"), form.evaluate("boolean(b)")) == (
        True,
        False,
        False,
    )


DIGIT = """<xs:simpleType name="digit"><xs:restriction base="xs:integer">
  <xs:maxInclusive value="9"/></xs:restriction></xs:simpleType>"""


def test_an_inline_schema_gives_types():
    model = f'<xs:schema targetNamespace="urn:t">{DIGIT}</xs:schema><bind xmlns:t="urn:t" ref="a" type="t:digit"/>'
    form = build("<a/>", model, INPUT)
    assert (valid(form, "9"), valid(form, "10"), form.control("A").family) == (
        True,
        False,
        "decimal",
    )


def write_form(folder, included):
    schema = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{}</xs:schema>'.format
    declared = """<xs:element name="d"><xs:complexType><xs:sequence><xs:element name="a" type="digit"/>
      </xs:sequence></xs:complexType></xs:element>"""
    folder.mkdir()
    (folder / "main.xsd").write_text(schema(f'<xs:include schemaLocation="{included}"/>{declared}'))
    (folder / included).write_text(schema(DIGIT))
    (folder / "form.xhtml").write_bytes(
        source("<a>1</a>", view=INPUT).replace(b'id="m"', b'schema="main.xsd"')
    )
    return folder / "form.xhtml"


def test_local_schemas_validate_the_instance(tmp_path):
    form = xminesweeper.load(write_form(tmp_path / "a folder", "types.xsd"))
    assert (valid(form, "10"), valid(form, "9")) == (False, True)
    assert form.control("A").family == "decimal"


def test_a_schema_cannot_include_from_outside_the_folder(tmp_path):
    with pytest.raises(FormError, match="only files in or below its own folder") as caught:
        xminesweeper.load(write_form(tmp_path / "form", "../types.xsd"))
    assert caught.value.event == "xforms-link-exception"


def test_a_bad_schema_is_a_link_exception():
    with pytest.raises(FormError, match="a schema is not valid") as caught:
        build("<a/>", '<xs:schema><xs:element name="a" type="xs:nothing"/></xs:schema>')
    assert caught.value.event == "xforms-link-exception"
