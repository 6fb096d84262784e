"""Submission, against a transport that only keeps what it is given."""

import email
import os
import signal
from urllib.parse import parse_qsl

import pytest
from helpers.support import build, button, source, values
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits, Response
from xminesweeper.data.files import Folder
from xminesweeper.xforms.source.document import Document
from xminesweeper.xforms.submission.options import faults

URL = "http://shop.invalid/a"
REPORT = """<message event="xforms-submit-done">done <output value="event('response-status-code')"/></message>
<message event="xforms-submit-error" value="event('error-type')"/>"""


def answer(body=b"", type="application/xml", status=200, **headers):
    return lambda request: Response(status, {"Content-Type": type, **headers}, body)


def unreachable(request):
    raise OSError("no route")


def make(attributes="", data="<a>1</a>", inside="", model="", view="", transport=None, **options):
    given = etree.fromstring(f"<s {attributes}/>").attrib
    for name, value in {"resource": URL, "method": "post", "replace": "none"}.items():
        attributes += "" if name in given else f' {name}="{value}"'
    model += f'<submission id="s" {attributes}>{inside}{REPORT}</submission>'
    view += '<submit submission="s" label="Send"/>'
    return build(data, model, view, transport=transport or answer(), **options)


def sent(*args, **options):
    form = make(*args, **options)
    form.control("Send").activate()
    return form


def request(*args, **options):
    (only,) = sent(*args, **options).requests
    return only


def xml(attributes, data, **options):
    attributes += ' includenamespaceprefixes="" omit-xml-declaration="true"'
    return request(attributes, data, **options).body.decode()


def parts(request):
    head = f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode()
    message = email.message_from_bytes(head + request.body)
    assert not message.defects
    return message.get_payload()


# The request


@pytest.mark.parametrize(
    ("method", "operation", "type"),
    [
        ("post", "POST", "application/xml"),
        ("PUT", "PUT", "application/xml"),
        ("patch", "PATCH", "application/xml"),
        ("urlencoded-post", "POST", "application/x-www-form-urlencoded"),
        ("form-data-post", "POST", "multipart/form-data"),
        ("multipart-post", "POST", "multipart/related"),
        ("get", "GET", ""),
        ("delete", "DELETE", ""),
    ],
)
def test_methods(method, operation, type):
    made = request(f'method="{method}"')
    assert (made.method, made.headers.get("CONTENT-TYPE", "").split(";")[0]) == (operation, type)
    assert (made.url, bool(made.body)) == ((URL, True) if type else (URL + "?a=1", False))


def test_names_and_values_in_an_address():
    data = '<g x="1"><é>a b&amp;c=#\n</é><e/></g>'
    url = request(f'method="get" resource="{URL}?q=1#top"', data).url
    assert url == URL + "?q=1&%C3%A9=a+b%26c%3D%23%0D%0A&e="
    assert parse_qsl(url.partition("?")[2])[1] == ("é", "a b&c=#\r\n")
    assert request('method="get" separator=";"', "<a/><b/>").url == URL + "?a=;b="
    assert request('method="get" serialization="none"').url == URL


def test_the_address_and_method_can_come_from_the_data():
    inside = '<resource value="concat(\'http://shop.invalid/\', a)"/><method value="m"/>'
    made = request("", "<a>x y&#13;\nHost: z</a><m>put</m>", inside)
    assert (made.method, made.url) == ("PUT", "http://shop.invalid/x%20y%0D%0AHost:%20z")
    assert request('resource="b/{a}" xml:base="http://shop.invalid/x/"').url.endswith("d/x/b/1")


def test_the_attribute_action_is_not_the_element():
    submission = (
        f'<submission action="{URL}" method="put"><action event="xforms-submit"/></submission>'
    )
    form = build("", submission + '<send event="xforms-ready"/>', transport=answer())
    assert form.requests[0].url == URL


@pytest.mark.parametrize(
    "attributes", ['method="GET /"', 'method=""', 'resource=""', 'resource="http://["']
)
def test_what_cannot_be_sent(attributes):
    form = sent(attributes)
    assert (form.messages, form.requests, len(form.notices)) == (["resource-error"], [], 1)


def test_pruning():
    data, model = (
        '<a x="1" y="2">one<b><c/></b>two</a>',
        '<bind ref="a/b|a/@x" relevant="false()"/>',
    )
    assert xml("", data, model=model) == '<d><a y="2">onetwo</a></d>'
    assert xml('relevant="false" ref="a"', data, model=model) == data
    for ref in "a/b", "a/b/c", "a/@y", "none":
        assert sent(f'ref="{ref}"', data, model=model).messages == ["no-data"]


def test_validation_covers_just_what_is_sent():
    data, model = '<a n="x"/><b/>', '<bind ref="a/@n" type="integer"/>'
    form = sent("", data, model=model)
    assert (form.messages, form.requests) == (["validation-error"], [])
    assert form.notices == [
        "the submission 's' failed (validation-error): the data is not valid at /d/a/@n"
    ]
    for attributes in 'ref="b"', 'validate="false"', 'serialization="none"':
        assert sent(attributes, data, model=model).messages == ["done 200"]
    assert sent("", data, model=model + '<bind ref="a" relevant="false()"/>').requests


def test_a_submission_with_no_address_only_validates():
    form = build("<a/>", f"<submission>{REPORT}</submission>", '<submit label="Test"/>')
    form.control("Test").activate()
    assert (form.messages, form.notices) == (["resource-error"], [])


def test_the_data_is_recalculated_first():
    view = button('<setvalue ref="a">4</setvalue><send/>')
    form = make('method="get"', "<a/><b/>", model='<bind ref="b" calculate="../a * 2"/>', view=view)
    form.control("Go").activate()
    assert form.requests[0].url == URL + "?a=4&b=8"


def test_xml_options():
    assert (
        xml('indent="true"', " <a>x<b/></a><c> </c>") == "<d>\n  <a>x<b/></a>\n  <c> </c>\n</d>\n"
    )
    body = xml('cdata-section-elements="a"', "<a>&lt;]]&gt;<b>y</b>z</a>")
    assert "<b>y</b><![CDATA[z]]>" in body and etree.fromstring(body)[0].text == "<]]>"
    made = request('encoding="ISO-8859-1" standalone="1" cdata-section-elements="a"', "<a>é€</a>")
    tree = etree.fromstring(made.body).getroottree()
    assert (tree.docinfo.standalone, tree.findtext("a")) == (True, "é€") and b"\xe9" in made.body
    assert made.headers["Content-Type"] == "application/xml; charset=ISO-8859-1"


def test_namespaces():
    def declared(attributes):
        return set(etree.fromstring(request(attributes, '<a h:x="1"/>').body).nsmap)

    assert declared("") == {"ev", "h", "xs", "xsi"}
    assert declared('includenamespaceprefixes="xs"') == {"h", "xs"}


def test_a_handler_can_give_the_body():
    inside = (
        """<setvalue event="xforms-submit-serialize" ref="event('submission-body')" value="'é'"/>"""
    )
    made = request('mediatype="text/plain"', inside=inside)
    assert (made.body, made.headers["Content-Type"]) == ("é".encode(), "text/plain; charset=UTF-8")


def test_headers():
    inside = """<header nodeset="v"><name>X</name><value value="."/></header>
    <header combine="prepend"><name>x</name><value>0</value></header>
    <header name="Y" value="old"/><header combine="replace" name="Y"><value value="t"/></header>
    <header name="content-type" value="text/xml"/><header><name/><value>void</value></header>"""
    headers = request("", "<v>1</v><v>2</v><t>a&#13;\nZ: b</t>", inside).headers
    assert dict(headers) == {"Content-Type": "text/xml", "X": "0, 1, 2", "Y": "a Z: b"}
    form = sent("", "<a>X: 1</a>", '<header><name value="a"/><value/></header>')
    assert (form.messages, form.requests) == (["resource-error"], [])


def test_soap():
    data = '<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"/>'
    soap = 'mediatype="application/soap+xml; action=http://shop.invalid/buy"'
    assert dict(request(f'ref="*" {soap}', data).headers) == {
        "Content-Type": "text/xml; charset=UTF-8",
        "SOAPAction": "http://shop.invalid/buy",
    }
    accept = request(f'method="get" {soap}').headers["Accept"]
    assert accept == "application/soap+xml; charset=UTF-8"


def uploaded(method, type):
    model, view = f'<bind ref="f" type="{type}"/>', '<upload ref="f" label="File"/>'
    form = make(f'method="{method}"', "<a>é</a><f/>", model=model, view=view)
    form.control("File").upload(b"\x00\xff\r\n--", 'a"\r\n.png', "image/png")
    form.control("Send").activate()
    return parts(form.requests[0])


@pytest.mark.parametrize("type", ["anyURI", "base64Binary", "hexBinary"])
def test_an_upload_as_form_data(type):
    text, file = uploaded("form-data-post", type)
    assert text.get_payload(decode=True).decode() == "é"
    assert (file.get_filename(), file.get_content_type()) == ("a%22%0D%0A.png", "image/png")
    assert file.get_payload(decode=True) == b"\x00\xff\r\n--"


def test_an_upload_as_a_related_part():
    root, file = uploaded("multipart-post", "anyURI")
    address = etree.fromstring(root.get_payload(decode=True)).findtext("f")
    assert address == "cid:" + file["Content-ID"].strip("<>")
    assert file.get_payload(decode=True) == b"\x00\xff\r\n--"


# The response


@pytest.mark.parametrize("mode", ["synchronous", "asynchronous"])
def test_replacing_an_instance_and_undoing_it(mode):
    model = '<bind ref="@sum" calculate="sum(../a)"/>'
    view = '<repeat ref="a"><output ref="."/></repeat>'
    transport = answer(b'<d sum=""><a>2</a><a>3</a></d>')
    form = sent(f'replace="instance" mode="{mode}"', model=model, view=view, transport=transport)
    assert (form.string("@sum"), form.text().split()[:2]) == ("5", ["2", "3"])
    form._session.invariant()
    form.undo()
    assert values(form, "a") == ["1"]
    form.redo()
    assert (form.string("@sum"), len(form.requests)) == ("5", 1)
    form._session.invariant()


def test_replacing_a_part():
    model = '<instance id="o"><o xmlns="">x<p/>y</o></instance>'
    attributes = 'replace="instance" instance="o" targetref="p"'
    form = sent(attributes, model=model, transport=answer(b"<q>!</q>"))
    assert form.string("instance('o')") == "x!y"
    form = sent(
        """replace="instance" ref="instance('o')/p" """, model=model, transport=answer(b"<q/>")
    )
    assert [root.tag for root in form.instances()] == ["d", "q"]


def test_what_stands_beside_the_top_element(tmp_path):
    bodies = iter([b"<!--old--><d/>", b"<?a b?><d/><!--new-->", b""])
    form = sent('replace="instance"', transport=lambda request: answer(next(bodies))(request))
    for _ in range(2):
        form.control("Send").activate()
    assert form.requests[-1].body.endswith(b"?>\n<?a b?><d/><!--new-->")
    form.save(tmp_path / "game")
    assert values(xminesweeper.resume(tmp_path / "game"), "/comment()") == ["new"]
    form.undo()
    form.undo()
    assert values(form, "/comment()") == ["old"]


def test_the_charset_of_a_response():
    latin = answer(b'<?xml version="1.0" encoding="UTF-8"?><a>\xe9</a>', "text/xml; charset=latin1")
    assert sent('replace="instance"', transport=latin).string(".") == "é"
    text = answer("é".encode("utf-16"), 'text/plain; charset="utf-16"')
    assert sent('replace="text" targetref="a"', transport=text).string("a") == "é"


BOMB = (
    '<!DOCTYPE a [<!ENTITY e0 "xxxxxxxxxx">'
    + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    + "]><a>&e9;</a>"
).encode()


@pytest.mark.parametrize(
    ("replace", "target", "transport", "error"),
    [
        ("instance", "a", unreachable, "resource-error"),
        ("instance", "a", answer(b"<a/>", status=404), "resource-error"),
        ("instance", "a", answer(b"<a/>", "text/plain"), "resource-error"),
        ("instance", "a", answer(b"<a>"), "parse-error"),
        ("instance", "a", answer(BOMB), "parse-error"),
        ("instance", "a", answer(b"<a>" * 300 + b"</a>" * 300), "parse-error"),
        ("instance", "a", answer(b"<a>" + b"<b/>" * 2000 + b"</a>"), "parse-error"),
        ("instance", "a", answer(b"<a>" + b"<b/>" * 998 + b"</a>"), "resource-error"),
        ("instance", "a", answer(b" " * 20_000 + b"<a/>"), "resource-error"),
        ("instance", "none", answer(b"<a/>"), "target-error"),
        ("instance", "a/@x", answer(b"<a/>"), "target-error"),
        ("instance", "r/c", answer(b"<a/>"), "target-error"),
        ("text", "r/c", answer(b"x"), "target-error"),
        ("text", ".", answer(b"x"), "target-error"),
        ("text", "a", answer(b"x", "image/png"), "resource-error"),
        ("text", "a", answer(b"\xff", "text/plain"), "parse-error"),
        ("text", "a", answer(b"\x00", "text/plain"), "parse-error"),
        ("text", "a", answer(b"x", "text/plain; charset=none"), "parse-error"),
    ],
)
def test_a_response_that_cannot_be_used_changes_nothing(replace, target, transport, error):
    form = make(
        f'replace="{replace}" targetref="{target}"',
        '<a x="1"/><r><c/></r>',
        model='<bind ref="r" readonly="true()"/>',
        transport=transport,
        limits=Limits(nodes=1000, file_bytes=20_000),
    )
    before = etree.tostring(form.instance())
    form.control("Send").activate()
    assert (form.messages, len(form.notices)) == ([error], 1)
    assert etree.tostring(form.instance()) == before


def test_a_response_cannot_read_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    body = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]><a>&e;</a>'.encode()
    assert "hidden" not in sent('replace="instance"', transport=answer(body)).string(".")


def test_the_properties_of_an_error():
    inside = """<message event="xforms-submit-error" value="concat(event('resource-uri'), '|',
    event('response-status-code'), '|', event('response-reason-phrase'), '|',
    event('response-headers')[name = 'X']/value, '|', event('response-body'))"/>"""

    def told(transport):
        return sent(inside=inside, transport=transport).messages[0].removeprefix(URL)

    full = Response(409, [("X", "1"), ("x", "2"), ("content-type", "text/xml")], b"<e>no</e>", "Hm")
    assert told(lambda _: full) == "|409|Hm|1, 2|no"
    assert told(answer(b"<e>", status=500)) == "|500|||<e>"
    assert told(answer(b"x", "image/png", 500)) == "|500|||"
    assert told(unreachable) == "|NaN|||"


def test_replacing_the_page():
    model = '<message event="xforms-model-destruct">gone</message>'
    form = sent('replace="all"', model=model, transport=answer(b"<p/>", "text/html"))
    assert (form.replaced.body, form.messages) == (b"<p/>", ["done 200", "gone"])
    form.undo()
    assert form.replaced is None
    for transport in answer(status=204), answer(b"<p/>", status=500):
        assert sent('replace="all"', transport=transport).replaced is None


# Order, and going back


@pytest.mark.parametrize(
    ("mode", "messages"),
    [
        ("synchronous", ["done 200", "done 200", "after"]),
        ("asynchronous", ["submission-in-progress", "after", "done 200"]),
    ],
)
def test_modes(mode, messages):
    form = make(f'mode="{mode}"', view=button("<send/><send/><message>after</message>"))
    form.control("Go").activate()
    assert form.messages == messages


def test_loading_and_waiting_get_their_answers():
    model = """<action event="xforms-ready tick"><send/><dispatch name="tick" targetid="m" delay="10"/></action>"""
    form = make(model=model)
    assert form.messages == ["done 200"]
    form.wait(30)
    assert form.messages == ["done 200"] * 4


def test_a_cancelled_submission():
    assert not sent(inside='<action event="xforms-submit" defaultAction="cancel"/>').requests


def test_an_endless_chain_is_stopped():
    form = make(inside='<send event="xforms-submit-done"/>', limits=Limits(iterations=9))
    with pytest.raises(FormError, match="submissions keep coming"):
        form.control("Send").activate()
    assert len(form.requests) == 10


def test_a_step_that_fails_after_sending():
    form = make(view=button('<setvalue ref="a">2</setvalue><send/><setvalue ref=".">x</setvalue>'))
    with pytest.raises(FormError, match="child elements"):
        form.control("Go").activate()
    assert (form.string("a"), len(form.requests), form.messages) == ("1", 1, [])
    assert form.notices == [f"the step is taken back, but not what it sent: POST {URL}"]
    form.control("Send").activate()
    assert form.messages == ["done 200"]


def test_ctrl_c_ends_a_wait():
    def interrupted(request):
        os.kill(os.getpid(), signal.SIGINT)
        pytest.fail("it was held")

    handler, form = signal.getsignal(signal.SIGINT), make(transport=interrupted)
    with pytest.raises(KeyboardInterrupt):
        form.control("Send").activate()
    assert signal.getsignal(signal.SIGINT) is handler
    assert form.exchanges[0].outcome == "interrupted"


def test_undo_redo_and_resume_send_nothing(tmp_path):
    form = sent(model='<send event="xforms-ready"/>')
    form.undo()
    form.redo()
    assert (len(form.requests), len(form.notices)) == (2, 1)
    form.save(tmp_path / "game")
    resumed = xminesweeper.resume(tmp_path / "game", transport=answer(status=201))
    assert resumed.requests == []
    resumed.control("Send").activate()
    assert resumed.messages[-1] == "done 201"


def test_old_requests_lose_their_bodies():
    form = make(data=f"<a>{'x' * 2000}</a>", limits=Limits(file_bytes=5000))
    for _ in range(4):
        form.control("Send").activate()
    assert [bool(made.body) for made in form.requests] == [False, False, True, True]


# Faults


@pytest.mark.parametrize("named", ['submission="z"', 'submission="i"', ""])
def test_naming_no_submission(named):
    form = build("", "", f'<submit {named} label="Send"/>' + button(f"<send {named}/>"))
    form.control("Go").activate()  # the standard gives such a `send` no effect
    with pytest.raises(FormError, match="no submission") as caught:
        form.control("Send").activate()
    assert caught.value.event == "xforms-binding-exception"


def found(submission):
    root = etree.fromstring(source("", submission))
    document = Document(root, "form", Folder(None, Limits()), Limits())
    return [f.message for f in faults(document, next(document.of_kind("submission")))]


@pytest.mark.parametrize(
    ("attributes", "inside", "message"),
    [
        ('replace="instanse"', "", "'replace' is 'all' or"),
        ('validate="yes"', "", "'validate' is 'true' or 'false', not 'yes'"),
        ('encoding="klingon"', "", "no encoding"),
        ('encoding="unicode"', "", "no encoding"),
        ('instance="z"', "", "no instance with the id"),
        ('cdata-section-elements="q:a"', "", "prefix 'q'"),
        ("", '<header name="X"/>', "needs a <value>"),
        ("", '<header name="X" value="1" combine="add"/>', "'combine' is"),
        ("", '<input ref="a"/>', "cannot be in <submission>"),
    ],
)
def test_faults_are_found_with_or_without_running(attributes, inside, message):
    (fault,) = found(f'<submission resource="x" method="get" {attributes}>{inside}</submission>')
    assert message in fault
    with pytest.raises(FormError, match=message):
        sent(attributes, inside=inside)


def test_faults_in_the_address_and_method():
    assert len(found("<submission/>")) == 2
    assert "did you mean 'post'" in found('<submission action="x" method="pots"/>')[0]
    for method in "patch", "head", "options", "{a}":
        assert found(f'<submission action="x" method="{method}" replace="{{a}}"/>') == []
    assert found(f"<submission>{REPORT}</submission>") == []


@pytest.mark.parametrize(
    "kept",
    [
        "<p>Dear <span><b>Ann</b> <b>Lee</b></span></p>",
        "<p>Dear <span><b>A</b><b>nn</b>\n<b>Lee</b></span></p>",
        "<p><b>Ann</b> <b>Lee</b></p>",
        '<pre xml:space="preserve">\n <q><a/><b/></q></pre>',
        '<pre xml:space="preserve"><a/><b/></pre>',
    ],
)
def test_indent_leaves_text_as_it_is(kept):
    expected = f"<d>\n  <e>\n    {kept}\n    <!--c-->\n  </e>\n</d>\n"
    assert xml('indent="true"', f"<e>{kept}<!--c--></e>") == expected
    assert xml('indent="true" ref="*"', kept).rstrip("\n") == kept


def test_indent_heeds_xml_space_above_what_is_sent():
    data = '<pre xml:space="preserve"><q><a/></q></pre>'
    assert xml('indent="true" ref="pre/q"', data) == "<q><a/></q>"


@pytest.mark.parametrize(
    "data", ["<größe/>", '<a größe=""/>', '<a xmlns:größe="urn:g"/>', "<!--größe-->", "<?p größe?>"]
)
def test_only_text_can_do_without_a_letter_of_the_encoding(data):
    form = sent('encoding="US-ASCII"', data)
    assert not form.requests and "größe" in form.notices[0] and "US-ASCII" in form.notices[0]
    assert "größe".encode("latin-1") in request('encoding="ISO-8859-1"', data).body
    assert etree.fromstring(request('encoding="US-ASCII"', "größe").body).text == "größe"


@pytest.mark.parametrize(
    ("attributes", "inside", "message"),
    [
        ('targetRef="a"', "", "did you mean 'targetref'"),
        ('value="a"', "", "<submission> has no attribute 'value'"),
        ('target="a"', "", "did you mean 'targetref'"),
        ("", '<resource valu="a"/>', "<resource> has no attribute 'valu'"),
        ("", '<method vaule="a"/>', "<method> has no attribute 'vaule'"),
        ("", '<header name="a" value="b" combined="replace"/>', "did you mean 'combine'"),
        ("", '<header name="a"><value select="a"/></header>', "no attribute 'select'"),
        ("", '<header xmlns="" name="a" value="b"/>', "not in the XForms namespace"),
    ],
)
def test_a_slip_in_a_submission_is_an_error(attributes, inside, message):
    with pytest.raises(FormError, match=message):
        make(attributes, inside=inside)


@pytest.mark.parametrize(
    ("method", "given", "whole", "first"),
    [
        ("multipart-post", "application/atom+xml", "multipart/related", "application/atom+xml"),
        ("multipart-post", "multipart/mixed; boundary=x", "multipart/mixed", "application/xml"),
        ("form-data-post", "multipart/form-data", "multipart/form-data", "text/plain"),
        ("form-data-post", "text/csv", "multipart/form-data", "text/csv"),
    ],
)
def test_a_content_type_leaves_a_multipart_whole(method, given, whole, first):
    made = request(f'method="{method}"', inside=f'<header name="content-type" value="{given}"/>')
    assert made.headers["Content-Type"].startswith(f"{whole};")
    assert [part.get_content_type() for part in parts(made)] == [first]
    assert (f'type="{first}"' in made.headers["Content-Type"]) == (method == "multipart-post")


LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?><n>é</n>'


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        *(
            (f"\ufeff{LATIN}".encode(e), "; charset=KOI8-R")
            for e in ("utf-8", "utf-16-be", "utf-32-le")
        ),
        (LATIN.encode("utf-16"), ""),
        (LATIN.encode(), "; charset=UTF-8"),
        (LATIN.encode("latin-1"), ""),
    ],
    ids=range(6),
)
def test_a_mark_outranks_the_charset_and_that_the_declaration(body, charset):
    transport = answer(body, f"text/xml{charset}")
    assert sent('replace="instance"', transport=transport).string(".") == "é"
    assert sent('replace="text" targetref="a"', transport=transport).string("a") == LATIN


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("JSON", '{"a": 1}'),
        ("JSON", '\ufeff[\n  {"a": 1},\n  {"a": 2}\n]'),
        ("CSV", 'name,note\r\nAnn,"a, b"\r\n'),
        ("CSV", "größe;n\n1,5;2"),
        ("CSV", "a\tb\n1\t2"),
    ],
)
def test_json_and_csv_are_refused_by_name(tmp_path, format, text):
    (path := tmp_path / "form.xhtml").write_bytes(source(model='<instance id="o" src="data"/>'))
    (tmp_path / "data").write_bytes(text.encode("utf-16"))
    for load in (
        lambda: xminesweeper.load(path),
        lambda: build(model=f'<instance id="o">\n  {text}\n</instance>'),
        lambda: build(instance=text.encode()),
    ):
        with pytest.raises(FormError, match=f"is {format}, and only XML"):
            load()
    for type in "application/xml", "text/plain":
        form = sent('replace="instance"', transport=answer(text.encode(), type))
        assert f"is {format}" in form.notices[0] and form.string("a") == "1"


@pytest.mark.parametrize("text", [b"", b"Sorry, not found", b"<a>1,2\n3,4", b"[section]\na=1"])
def test_other_text_is_not_taken_for_json_or_csv(text):
    with pytest.raises(FormError, match="not well-formed XML"):
        build(instance=text)
