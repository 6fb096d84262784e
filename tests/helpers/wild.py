"""Random forms that aim every feature at values, made nodes and other unlikely things."""

from xml.sax.saxutils import quoteattr

from helpers.support import source
from xminesweeper import Response

DATA = '<n k="1">1</n><n k="2">2</n><n k="1">x</n><s>a</s><t/><g><c>3</c>text<!--c--><c/></g>'
NODES = (
    ". . .. / /d /d/n /d/n /d/n[1] /d/n[last()] /d/s /d/s /d/t /d/t /d/g /d/g/c //c //@k //text() "
    "//comment() n s t @k * /d/none instance('j') instance('j')/* current() context() "
    "/d/namespace::* bind('b') $v $v $w event('p') event('p') event('deleted-nodes') "
    "event('inserted-nodes') event('response-body') event('response-headers') "
    "event('submission-body')"
).split()
MADE = [
    "element('n', 5)",
    "element('e', (attribute('k', .), /d/n, 'x'))",
    "element('e', /d/s)/*",
    "element('e', string(/d/s))/text()",
    "attribute('k', /d/s)",
    "attribute('xsi:type', 'xs:boolean')",
    "parse('<!--a--><a k=''1''>b<c/><?p q?></a>')",
    "parse('<a><c>1</c><c>1</c></a>')//c",
    "parse(serialize(/d/g))//node()",
]
VALUES = (
    "1|2|0|-1|0 div 0|'a'|'b'|''|true()|false()|()|1 to 3|(1, 1)|('a', 'b', 'a')|position()|last()|"
    "index('r')|case('w')|event('key')|count(/d/n)|string(.)|1 to count(/d/n)|tokenize(/d/s)|"
    "floor(random() * 3)"
).split("|")
SHAPES = (
    "({}, {})|({}, {})|({})[{}]|({})[1]|({})[last()]|reverse({})|tail({})|({}) ! ({})|({})/({})|({})/..|"
    "(for $x in {} return ($x, {}))|(let $x := {} return $x[{}])|(if ({}) then {} else {})|({}) = ({})|"
    "distinct-values({})|sort({})|string({})|({}) union ({})|({}) except ({})|element('e', {})|"
    "same({})|nth({}, {})|words({})|filter({}, function($x) {{$x != {}}})|choose({}, {}, {})|"
    "valid({})|serialize({})|name(({})[1])|count({})|({}) + 1|({})[. = current()]|id({})"
).split("|")
FUNCTIONS = """
<function signature="same($a)"><result value="$a"/></function>
<function signature="nth($a as item()*, $i as xs:integer) as item()?"><result value="$a[$i]"/></function>
<function signature="words($a as xs:string*) as xs:string*">
  <result value="if (empty($a)) then . else ($a[1], words(tail($a)))"/></function>
"""
TYPES = ["xs:integer", "xs:string*", "node()*", "xs:boolean", "xs:double?"]
EVENTS = (
    "keydown xforms-insert xforms-delete xforms-value-changed xforms-select xforms-deselect "
    "xforms-dialog-shown xforms-dialog-hidden xforms-dialog-open xforms-submit-done DOMFocusIn "
    "xforms-submit-error xforms-submit-serialize xforms-ready xforms-enabled DOMFocusOut e e"
).split()


class Wild:
    def __init__(self, rng):
        self.rng, self.pick = rng, rng.choice
        # Each form favours a few paths, so that its parts meet.
        self.paths = [".", ".", "/d/s", "/d/n", *rng.sample(NODES, rng.choice([2, 4, 30]))]
        self.risk = rng.choice([0.02, 0.1, 0.3])

    def xpath(self, depth=2):
        roll = self.rng.random()
        if depth and roll < self.risk:
            return self.pick(SHAPES).format(*(self.xpath(depth - 1) for _ in range(3)))
        return self.pick(self.pick([self.paths, self.paths, self.paths, MADE, VALUES]))

    def nodes(self):
        """Mostly nodes, or too few forms would load."""
        roll = self.rng.random()
        if roll < 0.2:
            return f"({self.nodes()}, {self.nodes()})"
        if roll < 0.2 + self.risk / 5:
            return self.xpath()
        return self.pick(MADE if roll < 0.4 else self.paths)

    def leaf(self):
        return self.pick(["/d/s", "/d/t", "/d/n", "//@k", ".", self.xpath()] + ["/d/s"] * 3)

    def template(self):
        return self.pick(["a", "b", f"{{{self.xpath()}}}"])

    def tag(self, tag, inside="", /, **attributes):
        """An attribute whose name ends in `_` is mostly left out."""
        given = "".join(
            f" {name.strip('_')}={quoteattr(value)}"
            for name, value in attributes.items()
            if not name.endswith("_") or self.rng.random() < 0.25
        )
        return f"<{tag}{given}>{inside}</{tag}>"

    def some(self, make, *args, most=3):
        return "".join(make(*args) + "\n" for _ in range(self.rng.randint(1, most)))

    def variable(self):
        return self.tag("var", name=self.pick("vw"), value=self.xpath(), as_=self.pick(TYPES))

    def action(self, depth=1):
        x, nodes, pick = self.xpath, self.nodes, self.pick
        name, inside, own = pick(
            [
                *[("setvalue", "", {"ref": pick([nodes(), "/d/s", "/d/t"]), "value": x()})] * 3,
                ("insert", "", {"ref": nodes(), "origin": x(), "at_": x(), "position_": "before"}),
                ("insert", "", {"context": nodes(), "ref_": nodes(), "origin": x()}),
                ("insert", "", {"ref": "/d/n"}),
                *[("delete", "", {"ref": nodes(), "at_": x()})] * 2,
                ("setindex", "", {"repeat": "r", "index": x()}),
                ("toggle", "", {"case": self.template()}),
                ("setfocus", "", {"control": pick("fro")}),
                (pick(["show", "show", "hide"]), "", {"dialog": "o"}),
                ("message", self.tag("output", value=x()), {"ref_": x()}),
                ("load", "", {"ref": nodes()}),
                *[("send", "", {})] * 2,
                (pick(["reset", "rebuild", "recalculate", "refresh"]), "", {}),
                *[self.dispatch()] * 3,
                *[("action", depth and self.variable() + self.some(self.action, 0), {})] * 3,
            ]
        )
        if self.rng.random() < 0.3:
            own = {"if_": x(), "context" if "context" in own else "context_": nodes(), **own}
        return self.tag(name, inside or "", iterate_=x(), **own)

    def dispatch(self):
        where = {"name": "e", "targetid": self.pick("mmfrwo")}
        delay = {"delay": "200"} if self.rng.random() < 0.6 else {}
        return "dispatch", self.tag("property", name="p", value=self.xpath()), where | delay

    def handler(self, event=None):
        return self.tag("action", self.some(self.action), event=event or self.pick(EVENTS))

    def control(self, depth):
        x, pick, tag = self.xpath, self.pick, self.tag
        heard = self.handler() if self.rng.random() < 0.25 else ""
        kind = pick(
            ["trigger"] * 3 + ["output", "field", "select", "var"] + ["container"] * depth * 2
        )
        label = {"label": self.template()}
        if kind == "trigger":
            return tag("trigger", self.handler("DOMActivate"), ref_=x(), **label)
        if kind == "output":
            return tag("output", heard, **{pick(["ref", "value"]): x()}, **label)
        if kind == "field":
            name = pick(["input", "input", "textarea", "range", "upload", "submit"])
            return tag(name, heard, ref=self.leaf(), id="f", class_=self.template(), **label)
        if kind == "select":
            stores = tag("copy", ref=".") if self.rng.random() < 0.3 else tag("value", ref=".")
            items = tag("itemset", tag("label", value=x()) + stores, ref=x())
            name = pick(["select", "select1"])
            return tag(name, items + heard, ref=self.leaf(), incremental_="false", id="f", **label)
        if kind == "var":
            return self.variable()
        inside = self.some(self.control, depth - 1) + heard + tag("output", value="serialize()")
        name = pick(["repeat", "repeat", "repeat", "group", "switch", "dialog"])
        if name in ("repeat", "group"):
            inside += tag("trigger", self.handler("DOMActivate"))
        if name == "repeat":
            items = pick([x(), pick(VALUES), pick(MADE)])
            # Items that depend on their own index have no one right state.
            return tag(name, inside, ref=items.replace("index('r')", "2"), id="r")
        if name == "group":
            return tag(name, inside, ref=pick([x(), pick(MADE)]), context_=self.nodes())
        if name == "dialog":
            return tag(name, inside, ref_=x(), id="o", **label)
        cases = "".join(
            tag("case", content, id=id, name_=id, selected_=self.template(), value_=x())
            for id, content in (("a", inside), ("b", self.control(0)))
        )
        return tag(name, cases, caseref_=self.nodes(), ref_=x(), id="w")

    def bind(self):
        name = self.pick(
            "calculate calculate initial relevant readonly constraint required".split()
        )
        ref = self.pick(["/d/t", "//@k", "/d/n", "//c", "instance('j')/*", self.nodes()])
        return self.tag("bind", ref=ref, type_="xs:boolean", **{name: self.xpath()})

    def submission(self):
        pick = self.pick
        header = self.tag("header", ref_=self.nodes(), name="X", value=self.template())
        return self.tag(
            "submission",
            header + self.handler(pick(["xforms-submit-done", "xforms-submit-error"])),
            resource="http://example.test/" + self.template(),
            method=pick("get put post urlencoded-post form-data-post multipart-post".split()),
            replace=pick(["instance", "instance", "text", "all", "none"]),
            validate="false",
            ref_=self.nodes(),
            targetref_=self.nodes(),
            instance_="j",
            mode_="synchronous",
            encoding_=pick(["UTF-16", "ascii", "Shift_JIS"]),
        )

    def form(self):
        model = [
            '<instance id="j"><!--note--><j xmlns=""><n>7</n><m/></j></instance>',
            '<var name="v" value="n"/>',
            self.tag("bind", id="b", ref=self.pick(["n"] * 6 + ["(s, n)", self.pick(MADE)])),
            self.tag("var", name="w", value=self.pick(["(s, 2)", "bind('b')", *MADE])),
            FUNCTIONS,
            *(make() for make in (self.bind, self.bind, self.handler) if self.rng.random() < 0.4),
            self.handler("e"),
            self.submission(),
        ]
        view = self.some(self.control, 2) + self.tag("trigger", self.handler("DOMActivate"))
        return source(DATA, "\n".join(model), view + '<output value="string-join(($v, $w))"/>')

    def response(self, request):
        pick = self.pick
        if self.rng.random() < 0.05:
            raise OSError(pick(["", "no\0way\ud800"]))
        text = pick([f"<d>{DATA}</d>", f"<?p?><d>{DATA}</d><!--z-->", pick(BODIES), pick(BODIES)])
        body = text.encode(pick(["utf-8"] * 5 + ["utf-16", "latin-1"]), "replace")
        if self.rng.random() < 0.1:
            body = pick([body[: len(body) // 2], self.rng.randbytes(9), request.body])
        type = pick(["application/xml"] * 5 + ["text/plain", "image/png", "", "a/b+xml;;="])
        if self.rng.random() < 0.25:
            type += "; charset=" + pick(CHARSETS)
        odd = pick(["a", "", "\0\r\n", "\ud800", "\uffff", "é"])
        status = pick([200] * 7 + [100, 204, 302, 404, 999])
        return Response(status, [("Content-Type", type), (odd, odd)], body, odd)


BODIES = [
    *(
        "",
        "plain é\r\n",
        "\0",
        "+2AA-",
        "\\ud800",
        "<a>",
        "<n>9</n>",
        "<a>--</a>",
        "<a xmlns='urn:u'/>",
    ),
    "<?xml version='1.0' encoding='utf-16'?><a>é</a>",
    "<!DOCTYPE a [<!ENTITY e 'x'><!ATTLIST a k CDATA 'v'>]><a>&e;<![CDATA[<]]></a>",
    "<!DOCTYPE a SYSTEM 'none'><a>&e;&nbsp;</a>",
    "<p:a xmlns:p='urn:u' p:k='&#13;' xml:id='z'><?p ?></p:a>",
    "<a xmlns:i='http://www.w3.org/2001/XMLSchema-instance' i:type='q:z'/>",
    "<a>" * 40 + "</a>" * 40,
]
CHARSETS = (
    "utf-8 utf-16 latin-1 utf-7 hex rot13 idna punycode unicode_escape undefined none \0 \ud800"
).split()
