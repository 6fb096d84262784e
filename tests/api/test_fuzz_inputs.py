"""Numbers, types, steps, options, addresses, answers and levels: only FormError comes out."""

import random
import socket
from contextlib import suppress
from fractions import Fraction
from xml.sax.saxutils import quoteattr

import httpcore
import pytest
from helpers.mutation import ARGUMENTS, VALUES, expression, mutate, spoil
from helpers.nested import LIVE
from helpers.stateful import DATA, MODEL, VIEW
from helpers.support import ROUNDS, build, button, source
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits, Response
from xminesweeper.api import steps
from xminesweeper.api.saving import sign
from xminesweeper.api.sources import find_form, rules_of
from xminesweeper.check import check
from xminesweeper.publish import Replay, packing, playable
from xminesweeper.publish.standalone import Start, standalone
from xminesweeper.xforms.source import vocabulary

LIMITS = Limits(nodes=500, iterations=300, value_chars=5000, seconds=5, depth=30, states=12)
NUMERALS = [
    *"0 -0 +5 1 3 0.1 19.99 -2.5 .5 5. 1e3 1E-400 1e308 1e999 5e-324 INF -INF +INF NaN 1_0 ٣ 0x1".split(),
    *("", " 7 ", "9" * 400, "0." + "0" * 400 + "1", "2024-02-29", "2024-01-01Z", "P1D", "true"),
]
TYPES = [
    *"xs:decimal xs:integer xs:double xs:float xs:boolean xs:string xs:date xs:dateTime".split(),
    *"xs:time xs:duration xs:QName xs:NOTATION xs:anyURI xs:byte xs:anyAtomicType xs:ID".split(),
    *"xs:NMTOKENS xs:anyType xs:hexBinary decimal email card-number h:x q:x node() item()".split(),
    *"element(n) attribute() text() function(*) map(*) empty-sequence() xs: ()".split(),
]
MARKS = [*"()[]{}$,:=*?+#'\" \t\n\0\ud800é-.19", " as ", ":=", "9" * 5000, ""]
NUMERIC = (
    "{} + {}|{} - {}|{} * {}|{} div {}|{} mod {}|{} idiv {}|-{}|abs({})|round({})|round({}, {})|"
    "floor({})|ceiling({})|round-half-to-even({}, {})|sum(({}, {}))|avg(({}, {}))|min(({}, {}))|"
    "max(n, {})|power({}, {})|format-number({}, '0.00')|substring('abc', {}, {})|n[{}]|{} to {}|"
    "xs:decimal({})|xs:decimal({})|xs:integer({})|sum(n ! xs:decimal(.))|string({})|days-to-date({})"
).split("|")
seeds = pytest.mark.parametrize("seed", range(ROUNDS))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name in "create_connection", "getaddrinfo":
        monkeypatch.setattr(socket, name, None)


def numeric(rng, depth):
    if not depth:
        numeral = rng.choice(NUMERALS)
        return rng.choice(
            [f"xs:decimal('{numeral}')", f"number('{numeral}')", "xs:decimal(.1)", "n"]
        )
    return "(" + rng.choice(NUMERIC).format(*(numeric(rng, depth - 1) for _ in "ab")) + ")"


@seeds
def test_numbers_and_casts(seed):
    rng, answered = random.Random(seed), 0
    form = build("".join(f"<n>{n}</n>" for n in rng.sample(NUMERALS, 3)), limits=LIMITS)
    for _ in range(300):
        text = numeric(rng, rng.randint(1, 2))
        if rng.random() < 0.4:
            operand = rng.choice([text, rng.choice(ARGUMENTS), f"'{rng.choice(NUMERALS)}'"])
            text = f"{operand} castable as {rng.choice(TYPES)}{rng.choice(['', '', '?', '*'])}"
        with suppress(FormError):
            form.string(spoil(rng, text, MARKS) if rng.random() < 0.1 else text)
            answered += 1
    assert answered > 100


@seeds
def test_decimals_agree_with_fractions(seed):
    rng, form = random.Random(seed), build()
    for _ in range(50):
        a, b = (f"{rng.randint(-99999, 99999) or 1}e-{rng.randint(0, 3)}" for _ in "ab")
        x, y = Fraction(a), Fraction(b)
        exact = {"+": x + y, "-": x - y, "*": x * y, "div": x / y, "mod": x - y * int(x / y)}
        operator = rng.choice([*exact])
        assert form.evaluate(f"xs:decimal({a}) {operator} {b}") == float(exact[operator])


@seeds
def test_signatures_and_declared_types(seed):
    rng, answered = random.Random(seed), 0
    for _ in range(80):
        a, b, c = (rng.choice(TYPES[:6] * 9 + TYPES) + rng.choice("  ?*+") for _ in "abc")
        signature, marks = f"f($x as {a}, $y) as {b}", [m for m in MARKS if m.isprintable()]
        if rng.random() < 0.3:
            signature, c = spoil(rng, signature, marks), spoil(rng, c, marks)
        value = rng.choice([*ARGUMENTS, numeric(rng, 1)])
        model = f"""<var name="v" as={quoteattr(c)} value={quoteattr(value)}/>
            <function signature={quoteattr(signature)}><result value="$x"/></function>"""
        check(text := source("<n>1.5</n><n/>", model), LIMITS)
        with suppress(FormError):
            form = xminesweeper.load(text, limits=LIMITS)
            form.string(rng.choice(["$v", "f($v, 1) + 1", f"f({value}, ())", "f(n, n)"]))
            answered += 1
    assert answered > 5


@pytest.mark.parametrize("name", ["}", "xs:}", "xs:a}b", "{a}{b}", "{.}"])
def test_a_type_with_braces_in_its_name(name):
    with pytest.raises(FormError, match="type"):
        build("<n/>", f'<bind ref="n" type="{name}"/>')


HEARD = """<repeat ref="n"><repeat ref="@*"><trigger id="t" label="{.}">
    <setvalue ev:event="mousedown mouseup DOMActivate" ref="../@on" value="event('button')"/>
    </trigger></repeat></repeat><secret ref="pick" label="Word"/><trigger command="undo"/>"""
STEPS = (
    "mouse mousedown 1,1|mouse mouseup n[1]/@on button=1 buttons=4 id=t|mouse dblclick /d|click 1,*|"
    "click *,*|click 2,1|right-click *|# with --seed 1|seed 1|enter Pick := Ash|enter Word := a b|"
    "press add|set 1 := 2|key ArrowUp|wait 250|dispatch late s p=1|undo|redo|explain 1,1|print n|"
    "expect n = 1|show"
).split("|")


def step(rng):
    text = rng.choice(STEPS)
    return spoil(rng, text, [*MARKS, *" ".join(STEPS).split()]) if rng.random() < 0.6 else text


@seeds
def test_steps(seed):
    rng, form = random.Random(seed), build(DATA, MODEL, HEARD + VIEW, limits=LIMITS)
    replay = Replay(form.copy())
    for _ in range(200):
        text = step(rng)
        with suppress(FormError):
            form.do(text)
        with suppress(FormError):
            script = steps.parse_script(text.encode(errors="surrogatepass"), "script")
            steps.seed_of(script)
            for each in script:
                replay.take(each)
    assert form.steps > 5 and replay.html().encode()


@seeds
def test_options_of_explore(seed):
    rng, form, ended = random.Random(seed), build(DATA, MODEL, HEARD + VIEW, limits=LIMITS), 0
    tests = ["n[1] > 50", "count(n) < 3", "n/@on = 0", "count(n)", "0 div 0", "-1 div 0"] * 2

    def xpath():
        return rng.choice([*tests, "$x = n", "$x/..", *(expression(rng, 1) for _ in "abcd")])

    for _ in range(50):
        options = rng.choice(
            [
                {"goal": xpath(), "all": True},
                {rng.choice(["goal", "always"]): xpath(), "toward": xpath()},
                {rng.choice(["goal", "always"]): xpath(), "random": rng.choice([9, 9, 0, 1.5])},
                {"always": xpath(), "before": {rng.choice(["x"] * 40 + VALUES): xpath()}},
            ]
        )
        more = {"avoid": xpath(), "ignore": [xpath()], "before": {"x": xpath()}, "random": 5}
        more |= {"depth": rng.choice([0, 1, 2, -1])}
        options |= rng.sample(sorted(more.items()), rng.randint(0, 1))
        with suppress(FormError):
            moves = [step(rng) for _ in range(rng.randint(0, 2))]
            found = xminesweeper.explore(form, moves=moves, **options)
            steps.parse_script(str(found).encode(), "answer")
            ended += 1
    assert ended and form.steps == 0


@seeds
def test_saved_games_with_uploads_and_files(seed, tmp_path):
    rng, resumed = random.Random(seed), 0
    model = '<bind ref="f" type="base64Binary"/><submission resource="a.xml" method="put"/>'
    view = '<upload ref="f" label="File"/><submit label="Save"/>'
    (path := tmp_path / "form.xhtml").write_bytes(source("<f/>", model, view))
    form = xminesweeper.load(path, seed=1, allow=[tmp_path])
    form.control("File").upload(b"abc", "é.txt", "text/plain")
    saved = form.do("press Save").saved_game()
    for _ in range(100):
        root = etree.fromstring(saved)
        entry = rng.choice(root.xpath("upload | file | upload | file | form | random | clock"))
        name = rng.choice(entry.keys())
        pieces = ["%00", "%ff", "%ED%A0%80", "%", "/", "..", "@0", "-", "9" * 19, "a" * 5000, ""]
        entry.set(name, spoil(rng, entry.get(name), pieces))
        if rng.random() < 0.3:
            mutate(rng, root, ["upload", "file", "form", "outdated"], lambda e: [])
        with suppress(FormError):
            form = xminesweeper.resume(sign(root), LIMITS, transport=lambda _: Response(204))
            resumed += 1
            assert form.do("press Save").html() and form.text() and form.copy().saved_game()
    assert resumed > 10


ADDRESS = "http://example.test:80/a/b?q=1#f"
PIECES = [*"/\\?#@:[]%. \t\nßé\u202e\uff0f", "..", "%2e", "%00", "%ff", "xn--", "::1", "9" * 70, ""]
ANSWERS = [
    b"HTTP/1.1 200 OK\r\nContent-Type: text/xml; charset=utf-8\r\nContent-Length: 4\r\n\r\n<a/>",
    b"HTTP/1.1 103 Soon\r\n\r\nHTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<a/>\r\n0\r\n\r\n",
    b"HTTP/1.0 200 OK\r\nContent-Encoding: deflate\r\nSet-Cookie: a\r\n\r\nx\x9c\xb3I\xd4\xb7\x03\0\x02\xb3\x01\x0b",
    b"HTTP/1.1 307 Moved\r\nLocation: " + ADDRESS.encode() + b"\r\n\r\n",
]
BYTES = [*(p.encode() for p in PIECES), b"\r\n", b"\0", b"\xff", b"gzip,", b"-1", b"\xef\xbb\xbf"]


@seeds
def test_addresses_and_answers(seed, monkeypatch):
    """httpx is given a stream of bytes in place of each connection."""
    rng = random.Random(seed)

    def connect(backend, host, port, **_):
        assert (host, port) == ("example.test", 80)
        answer = rng.choice(ANSWERS)
        return httpcore.MockStream([spoil(rng, answer, BYTES) if rng.random() < 0.7 else answer])

    monkeypatch.setattr(httpcore.SyncBackend, "connect_tcp", connect)
    model = """<submission resource="http:{/d/to}" method="{/d/how}" replace="{/d/into}"
        targetref="/d/got" serialization="none"><header name="X" value="{/d/to}"/>
        <message event="xforms-submit-done xforms-submit-error"><output value="string-join((
          event('response-headers'), event('response-body'), event('resource-uri')))"/></message>
        </submission>"""
    data, done = "<to/><how/><into/><got/>", 0
    form = build(data, model, button("<send/>") + button("<reset/>", "Reset"), allow=[ADDRESS[:22]])
    for _ in range(150):
        to = ADDRESS.removeprefix("http:")
        form.set("to", spoil(rng, to, PIECES) if rng.random() < 0.5 else to)
        form.set("how", rng.choice(["get", "post", "put", "head"]))
        form.set("into", rng.choice(["instance", "text", "all", "none"]))
        form.do("press Go", "press Reset")  # a failure is an event, and not even a FormError
        done += str(form.exchanges[-1:]).count("200")
    assert done > 10 and form.saved_game()


@seeds
def test_sokoban_levels(seed):
    rng, form = random.Random(seed), xminesweeper.load("sokoban", limits=Limits(nodes=5000))
    levels = "#####\n#@$.#\n#####", "; 1\n5#|#pb.#|5#\n\nTitle: 2\n6#\n#+*$-#\n#2(-)-#\n6#\n"
    for _ in range(25):
        text = spoil(rng, rng.choice(levels), [*"#@$.*+-_ |;()0239pB\n\r\t/\\٣é", "99(9#)", ""])
        form.control("Your own level").set(text)
        with suppress(xminesweeper.errors.LimitError):
            form.do("press Play it", "key ArrowRight")
        assert form.test("count(//c[. = ('@', '+')]) = 1")
        assert form.test("count(//c[. = ('$', '*')]) = count(//c[. = ('.', '*', '+')])")


@seeds
def test_rules_and_pages_of_damaged_forms(seed, monkeypatch):
    monkeypatch.setattr(packing, "code", lambda inspect: b"")
    monkeypatch.setattr(packing, "licences", str)
    rng, drawn = random.Random(seed), 0
    tags = [f"{{{vocabulary.XFORMS}}}{name}" for name in vocabulary.ATTRIBUTES]

    def names(element):
        return sorted(vocabulary.ATTRIBUTES.get(etree.QName(element).localname, {"a"}) - {"xmlns"})

    for _ in range(25):
        root = etree.fromstring(source(DATA, MODEL, rng.choice([VIEW, LIVE, HEARD])))
        for _ in range(rng.randint(1, 2)):
            mutate(rng, root, tags, names)
        with suppress(FormError):
            drawn += str(rules_of(find_form(root, LIMITS), LIMITS)).startswith("flowchart")
        for publish in (
            lambda form: standalone(form, Start(resumed=True), runtime="pyodide/").html,
            lambda form: playable(form, depth=1, ignore=[rng.choice(["//@on", "luck"])])[0],
            replayed,
        ):
            with suppress(FormError):
                form = xminesweeper.load(root, limits=LIMITS, transport=lambda _: Response(404))
                publish(form).encode()
    assert drawn > 3


def replayed(form):
    replay = Replay(form)
    for line in "click 1,1", "press add", "enter Word := abc", "wait 300", "undo":
        with suppress(FormError):
            replay.take(steps.parse(line))
    return replay.html()
