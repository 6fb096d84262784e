"""The page that holds the engine: what is packed in it, and how it plays in a real Chromium."""

import ast
import base64
import io
import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from helpers.browsing import cell, named, shows
from helpers.publishing import hosting, kept, ready
from helpers.support import button, source
from lxml import etree, html
from playwright.sync_api import expect

import xminesweeper
from xminesweeper.publish import packing
from xminesweeper.publish.standalone import RUNTIME

pytestmark = pytest.mark.usefixtures("folder")

OUT = '<output id="out" ref="n"/>'
COUNTER = source("<n>0</n>", view=button('<setvalue ref="n" value=". + 1"/>') + OUT)


def write(files):
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())


def unzipped(data):
    zipped = ZipFile(io.BytesIO(data))
    return {name: zipped.read(name) for name in zipped.namelist()}


def packed(name="page.html"):
    return json.loads(html.parse(name).find(".//script[@id='xf-packed']").text)


def packed_files():
    return unzipped(base64.b64decode(packed()["opening"]["files"]))


def data_of(form):
    return [etree.tostring(data, method="c14n") for data in form.instances()]


@pytest.fixture
def publish(cli, runtime):
    def publish(options, text=None, name="page.html"):
        if text is not None:
            write({"form.xhtml": text})
        result = cli(f"publish {'form.xhtml' * bool(text)} --runtime {runtime} {options} -o {name}")
        assert result.status == 0, result.err
        return Path(name).absolute().as_uri()

    return publish


@pytest.fixture
def quick(page, warm):
    """A page with a running Pyodide. The tests of starting one use `page` itself."""
    warm.lend(page.context)
    yield page
    warm.finish()


def go(page, address=None):
    page.goto(address) if address else page.reload()
    return ready(page)


# What is packed


def test_the_page_is_small_and_always_the_same(cli):
    for name in "one.html", "page.html":
        assert "packs minesweeper.xhtml and gets" in cli(f"publish --inspect -o {name}").out
    text = Path("page.html").read_text("utf-8")
    assert len(text.encode()) < 2_000_000 and text == Path("one.html").read_text("utf-8")
    assert list(packed_files()) == ["minesweeper.xhtml"]
    assert all(
        re.search(f"\n{name} [0-9.]+\n\n[^<]*?Copyright", text) for name in packing.LIBRARIES
    )


@pytest.mark.parametrize("inspect", [False, True])
def test_every_import_of_the_packed_code_can_be_met(inspect):
    code = unzipped(packing.code(inspect))
    modules = {n.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for n in code}
    modules |= {"xminesweeper.publish"}
    unmet = set()
    for name in (name for name in code if re.fullmatch(r"xminesweeper/.*\.py", name)):
        for node in ast.walk(ast.parse(code[name])):
            if isinstance(node, ast.ImportFrom):
                base = name.split("/")[: -node.level] if node.level else []
                module = ".".join(filter(None, [*base, node.module]))
                inner = [f"{module}.{alias.name}" for alias in node.names]
                home = packing.PACKAGE.parent
                unmet |= {
                    module,
                    *(m for m in inner if any(home.glob(m.replace(".", "/") + ".py"))),
                }
            elif isinstance(node, ast.Import):
                unmet |= {alias.name for alias in node.names}
    # Pyodide leaves these out of the standard library, and adds lxml and regex.
    there = sys.stdlib_module_names - {"ssl", "sqlite3", "lzma"} | {"lxml", "regex"}
    unmet = {module for module in unmet - modules if module.split(".")[0] not in there}
    assert unmet == {
        "idna",  # for a connection, as is the next
        "xminesweeper.network.http_client",
        "wcwidth",  # the worker has a stand-in
        "xminesweeper.explore",  # for programs
        *["xminesweeper.check"] * (not inspect),
    }
    assert not [name for name in code if re.search("/(cli|server|grids|forms)/|pyc$", name)]


def test_only_what_the_form_can_read_is_packed(cli):
    model = """<instance id="more" src="data/more.xml"/>
      <submission resource="fixed%20one.xml" method="get" replace="none"/>
      <submission resource="levels/{n}.xml" method="get" replace="none"/>
      <submission method="get" replace="none"><resource value="concat('pack-', name, '.xml')"/></submission>
      <submission resource="written.xml" method="put" replace="none"/>
      <submission resource="../outside.xml" method="get" replace="none"/>"""
    view = """<h:link rel="stylesheet" href="look.css"/><h:a href="linked.txt">private.txt</h:a>
      <group ref="never"><h:img src="cards/{../name}.png"/></group>"""
    view += button("""<setvalue ref="n" value="unparsed-text('words.txt')"/>""")
    wanted = "data/more.xml levels/1.xml levels/22.xml pack-ace.xml look.css back.png".split()
    wanted += "cards/ace.png", "words.txt", "extra.txt", "fixed one.xml"
    others = "levels/draft.xml pack-key.xml written.xml ../outside.xml linked.txt private.txt cards/me.png"
    write({f"home/{name}": "<a/>" for name in wanted + others.split()})
    write({"home/look.css": "p { background: url(back.png) }"})
    write({"home/f.xhtml": source("<n>1</n><name>ace</name>", model, view)})
    result = cli("publish home/f.xhtml --include home/extra.txt -o page.html")
    assert sorted(packed_files()) == sorted(["f.xhtml", *wanted])
    assert all(name in result.out for name in wanted)
    assert re.findall(r"f.xhtml:(\d+): this address is calculated", result.err) == ["7", "8", "13"]
    assert "own folder" in cli("publish home/f.xhtml --include outside.xml -o page.html").err
    assert "would be lost" in cli("publish home/f.xhtml -o home/levels/22.xml").err


def test_a_file_is_packed_by_the_name_that_the_form_uses_and_only_if_it_is_used(cli):
    model = """<submission xml:base="sub/" resource="d.xml" method="get" replace="none"/>"""
    view = """<h:link rel="stylesheet" href="look.css"/><h:script src="no.js"/><h:img src="no.txt"/>
      <h:iframe src="no.html"/><h:video src="no.mp4"/><h:link rel="next" href="no.xml"/>"""
    unused = "no.js no.txt no.html no.mp4 no.xml d.xml".split()
    write({name: "" for name in ("sub/d.xml", "dark.css", "hi.txt", *unused)})
    write({"f.xhtml": source("", model, view + button('<message src="hi.txt"/>'))})
    Path("look.css").symlink_to("dark.css")
    assert cli("publish f.xhtml -o page.html").err == ""
    assert sorted(packed_files()) == ["dark.css", "f.xhtml", "hi.txt", "look.css", "sub/d.xml"]


def test_no_path_of_the_authors_is_in_the_page(cli):
    model = """<submission id="s" resource="d.xml" method="get" replace="none">
      <setvalue ev:event="xforms-submit-done" ref="n" value="event('resource-uri')"/></submission>
      <send ev:event="xforms-ready" submission="s"/>"""
    write({"ann-private/f.xhtml": source("<n/>", model, OUT), "ann-private/d.xml": "<d/>"})
    form = Path("ann-private/f.xhtml").absolute()
    xminesweeper.load(form).save("game.xml")
    for options in f"{form} --inspect", "--resume game.xml":
        assert cli(f"publish {options} -o page.html").status == 0
        everything = [Path("page.html").read_bytes(), *packed_files().values()]
        everything += [base64.b64decode(packed()["opening"]["resume"] or "")]
        everything += unzipped(base64.b64decode(packed()["code"])).values()
        for path in "ann-private", str(Path.cwd()), str(packing.PACKAGE), sys.prefix + "/lib":
            assert not any(path.encode() in data for data in everything)
        assert b"/form/d.xml" in everything[0]


@pytest.mark.parametrize(
    ("runtime", "admitted"),
    [
        ("https://my.example:8/py odide", "https://my.example:8/py%20odide/"),
        ("//my.example/py/pyodide.js", "my.example/py/"),
        ("https://my.example/a;b,'c'", "https://my.example/a%3Bb%2C%27c%27/"),
        ("../pyodide", "'self'"),
    ],
)
def test_the_policy_admits_the_runtime_alone(cli, runtime, admitted):
    assert cli(f"publish sum.xhtml --runtime {shlex.quote(runtime)} -o page.html").status == 0
    [policy] = html.parse("page.html").xpath("//meta[@http-equiv]/@content")
    rules = {name: sources for name, *sources in map(str.split, policy.split(";"))}
    assert rules["default-src"] == ["'none'"] and rules["connect-src"] == [admitted]
    assert rules["script-src"][1:] == ["blob:", "'wasm-unsafe-eval'", admitted]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--allow .", "--allow is not for"),
        ("--inspect --states", "not for --states"),
        ("--runtime py/ --do undo", "not for a replay"),
        ("--set nowhere 1", "nowhere"),
        *(
            (f"--runtime '{address}'", "--runtime takes")
            for address in (
                "",
                "file:///py",
                "https://*.example/",
                "https://a@b.example/",
                "py?v=1",
            )
        ),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(cli, options, message):
    result = cli(f"publish sum.xhtml {options} -o page.html")
    assert result.status == 2 and message in result.err and not Path("page.html").exists()


# Starting


def test_the_default_runtime_is_where_pyodides_own_loader_looks(pyodide):
    version = json.loads(Path(pyodide, "package.json").read_text())["version"]
    template = re.search(r"`(https://cdn[^`]*)`", Path(pyodide, "pyodide.js").read_text("utf-8"))[1]
    assert re.sub(r"\$\{\w+\}", version, template) == RUNTIME


def test_expert_is_won_by_hints_across_a_reload(page, publish):
    twin = xminesweeper.load("minesweeper", seed=1)
    go(page, publish("--seed 1"))
    named(page, "Expert").click()
    page.get_by_label("No guessing").check()
    twin.control("Expert").activate()
    twin.control("No guessing").set("true")
    hinted, place, turn = re.compile(r"Row (\d+), column (\d+)"), (8, 15), 0
    # The twin's hints are followed. The page's own are compared with them in passing.
    while True:
        mine = turn and "is safe" not in twin.text()
        twin.trigger_at(*place).activate("contextmenu" if mine else "DOMActivate")
        page.evaluate(PLAY, [*place, "contextmenu" if mine else "click"])
        if twin.string("@state"):
            break
        twin.control("Hint").activate()
        page.evaluate(HINT)
        place = tuple(map(int, hinted.search(twin.text()).groups()))
        if (turn := turn + 1) % 40 == 0:
            expect(cell(page, *place)).to_have_accessible_name(re.compile("hint"), timeout=60_000)
        if turn == 40:
            go(page)
    expect(page.get_by_text("You win!")).to_be_visible(timeout=60_000)
    assert turn > 40 and data_of(kept(page, "minesweeper")) == data_of(twin)


PLAY = """([row, column, type]) => document.querySelector(`[aria-label^="Row ${row}, column ${column}:"]`)
  .dispatchEvent(new MouseEvent(type, {bubbles: true, cancelable: true}))"""
HINT = "[...document.querySelectorAll('button')].find(e => e.textContent.trim() == 'Hint').click()"


def test_the_view_shows_at_once_and_takes_nothing_until_it_can(page, publish, runtime):
    waiting, asked = [], []
    page.context.on("request", lambda request: asked.append(request.url))
    page.context.route("**/pyodide.asm.wasm", lambda route: waiting.append(route))
    page.goto(address := publish("", COUNTER))
    expect(page.get_by_role("status")).to_contain_text("Starting")
    shows(page, "0")
    expect(named(page, "Go")).to_be_disabled()
    page.keyboard.press("Tab")
    expect(named(page, "Go")).not_to_be_focused()
    while not waiting:
        page.wait_for_timeout(50)
    waiting[0].continue_()
    named(page, "Go").click(timeout=120_000)
    shows(page, "1")
    assert all(url.startswith((address, runtime, "blob:")) for url in asked)


def test_all_of_the_engine_is_there_on_a_static_host(page, cli, pyodide):
    schema = """<xs:schema><xs:simpleType name="small"><xs:restriction base="xs:integer">
      <xs:maxInclusive value="5"/></xs:restriction></xs:simpleType></xs:schema>"""
    model = f"""{schema}<bind ref="small" type="small"/><bind ref="day" type="date"/>
      <submission id="s" resource="d.xml" method="get" replace="instance" targetref="got" validate="false"/>"""
    calls = """format-number(1234.5, '#,##0.00'), replace('héé', '\\p{L}$', '!'), digest('a', 'SHA-512'),
      hmac('k', 'a', 'MD5'), normalize-unicode('é', 'NFD'), days-from-date(day), valid(small),
      xs:decimal('0.1') + 0.2, serialize(got), unparsed-text('d.xml'), random()"""
    work = f"""<send submission="s"/><setvalue ref="n" value="string-join(instance()/({calls}), ' ')"/>"""
    view = button(work) + OUT + "<h:style>p { color: red }</h:style>"
    write({"f.xhtml": source("<n/><small>6</small><day>2030-01-31</day><got/>", model, view)})
    write({"d.xml": "<got>it</got>"})
    shutil.copytree(pyodide, "site/pyodide")
    Path("site/games").mkdir()
    cli("publish f.xhtml --seed 3 --inspect --runtime ../pyodide -o site/games/f.html")
    (twin := xminesweeper.load("f.xhtml", seed=3)).control("Go").activate()
    with hosting("site") as site:
        named(go(page, site + "games/f.html"), "Go").click()
        expect(page.locator("#out")).to_have_text(twin.string("n"), timeout=60_000)
    assert "1,234.50 hé!" in twin.string("n") and "<got>it" in twin.string("n")
    for asked, answer in ("small", "/d/small = '6'"), ("'🚩' +", "bad XPath"):
        page.get_by_placeholder("XPath").fill(asked)
        page.keyboard.press("Enter")
        expect(page.locator("#xf-why")).to_contain_text(answer)


@pytest.mark.parametrize("missing", ["pyodide.js", "pyodide.asm.wasm", "lxml-*.whl"])
def test_a_runtime_that_cannot_be_had_is_named(page, publish, runtime, missing):
    headers = {"Access-Control-Allow-Origin": "*"}
    page.context.route(f"**/{missing}", lambda route: route.fulfill(status=404, headers=headers))
    with page.context.new_page() as tab:  # whose errors are expected
        tab.goto(publish("", COUNTER))
        told = tab.get_by_role("alert")
        expect(told).to_contain_text(f"could not be loaded from {runtime}", timeout=60_000)
        expect(named(tab, "Go")).to_be_disabled()


# Playing


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("sokoban", ["key ArrowRight", "key ArrowRight", "press Undo", "key ArrowUp"]),
        ("2048", [f"key Arrow{way}" for way in "Left Down Right Down Left Up".split() * 2]),
        ("life", ["press Random", "press Step", "press Step"]),
        ("sudoku", ["enter Row 1, column 1 := 6", "enter Row 1, column 2 := 3"]),
        (
            "order",
            ["press Add a tea", "enter Packs 2 := 3", "enter Name := Zoë", "press Place order"],
        ),
    ],
)
@pytest.mark.parametrize("hosted", [False, True], ids=["file", "static host"])
def test_a_bundled_form_ends_as_on_cpython(quick, publish, name, steps, hosted):
    twin, address = xminesweeper.load(name, seed=5), publish(f"{name} --seed 5")
    with hosting(".") as site:
        go(quick, site + "page.html" if hosted else address)
    for step in steps:
        verb, _, rest = step.partition(" ")
        label, _, text = rest.partition(" := ")
        if verb == "key":
            quick.keyboard.press(label)
            twin.key(label)
        elif verb == "press":
            named(quick, label).click()
            twin.control(label).activate()
        else:
            quick.get_by_label(label).fill(text)
            quick.keyboard.press("Tab")
            twin.control(re.sub(r"Row (.), column ", r"\1,", label)).set(text)
    for _ in range(100):
        if (data := data_of(kept(quick, name))) == data_of(twin):
            break
        quick.wait_for_timeout(100)
    assert data == data_of(twin) != data_of(xminesweeper.load(name, seed=5))


DICE = source("<n/>", '<setvalue ev:event="xforms-ready" ref="n" value="random()"/>', OUT)


def test_each_game_has_its_own_random_numbers_unless_there_is_a_seed(quick, publish):
    out = go(quick, publish("", DICE)).locator("#out")
    first = out.inner_text()
    assert first not in Path("page.html").read_text("utf-8")
    shows(go(quick), first)
    named(quick, "Start again").click()
    expect(out).not_to_have_text(first)
    seed = 2**70 + 1
    go(quick, publish(f"--seed {seed}", DICE, "seeded.html"))
    shows(quick, xminesweeper.load(DICE, seed=seed).string("n"))


def test_a_game_starts_as_the_loading_options_say(quick, publish):
    write({"form.xhtml": COUNTER, "data.xml": "<d><n>20</n></d>"})
    xminesweeper.load("form.xhtml", values={"n": 30}).save("game.xml")
    options = "form.xhtml --set n 10", "form.xhtml --instance data.xml", "--resume game.xml"
    for tens, option in enumerate(options, 1):
        named(go(quick, publish(option, name=f"{tens}.html")), "Go").click()
        shows(quick, f"{tens}1")
        shows(go(quick), f"{tens}1")
        named(quick, "Start again").click()
        shows(quick, f"{tens}0")
        shows(go(quick), f"{tens}0")


def test_two_pages_never_share_a_game(quick, publish):
    named(go(quick, address := publish("", COUNTER)), "Go").click()
    shows(quick, "1")
    quick.get_by_text("Licences").click()
    expect(quick.get_by_text("Permission is hereby granted")).to_be_visible()
    shutil.copy("page.html", "copy.html")
    shows(other := go(quick.context.new_page(), address.replace("page.", "copy.")), "0")
    named(go(other, address), "Go").click()
    shows(other, "2")
    shows(go(quick), "1")
    shows(go(quick.context.new_page(), address), "2")  # the one that was played last


def test_a_game_that_cannot_go_on_is_replaced_with_a_word(quick, publish):
    greeting = COUNTER.replace(
        b"</model>", b'<message ev:event="xforms-ready">Hi</message></model>'
    )
    named(go(quick, publish("", greeting)), "Go").click()
    shows(quick, "1")
    publish("--inspect", greeting)
    shows(go(quick), "1")
    expect(quick.locator("#xf-notices")).to_be_empty()
    publish("", COUNTER)
    expect(go(quick).get_by_text("another version")).to_be_visible()
    shows(quick, "0")
    quick.evaluate(
        "for (const key of Object.keys(sessionStorage)) sessionStorage[key] = sessionStorage[key].slice(0, 60)"
    )
    expect(go(quick).get_by_text("could not be read")).to_be_visible()


FORBIDDEN = """for (const name of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError"); }})"""
FULL = """for (const store of [localStorage, sessionStorage]) for (let size = 1 << 23; size; size >>= 1)
  try { store.setItem(size, "x".repeat(size)); } catch {}"""


@pytest.mark.parametrize("script", [FORBIDDEN, FULL], ids=["forbidden", "full"])
def test_play_goes_on_without_storage(quick, publish, script):
    quick.add_init_script(script)
    expect(go(quick, publish("", COUNTER)).get_by_text("full or forbidden")).to_be_visible()
    named(quick, "OK").click()
    named(quick, "Go").click()
    shows(quick, "1")
    expect(quick.locator("#xf-notices")).to_be_empty()


def test_a_large_game_is_saved_later_and_a_password_only_for_the_tab(quick, publish):
    large = COUNTER.replace(b"</d>", b"<x>%s</x><pw/></d>" % (b"x" * 200_000))
    go(quick, publish("", large.replace(b"<trigger", b'<secret ref="pw"/><trigger')))
    named(quick, "Go").click()
    shows(quick, "1")
    before = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    while quick.evaluate(before):
        quick.wait_for_timeout(50)
    assert (
        kept(quick, "form.xhtml").string("n") == "1" and quick.evaluate("localStorage.length") == 0
    )


def test_a_dialog_that_never_closes_is_no_trap(quick, publish):
    view = '<dialog id="end" label="The end"/>' + button('<show dialog="end"/>')
    named(go(quick, publish("", source(view=view))), "Go").click()
    expect(quick.get_by_role("dialog")).to_be_visible()
    go(quick).get_by_role("link", name="Start again").click()
    expect(quick.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize(
    "endless",
    [
        '<action while="true()"/>',
        f"""<setvalue ref="n" value="matches('{"a" * 60}!', '^(a|aa)+$')"/>""",
    ],
    ids=["loop", "regular expression"],
)
def test_an_endless_step_ends_at_its_limit_and_the_page_lives(quick, publish, endless):
    text = COUNTER.replace(b"<trigger", button(endless, "Spin").encode() + b"<trigger")
    go(quick, publish("--limit seconds 2 --limit iterations 1e12", text))
    named(quick, "Spin").click()
    expect(quick.get_by_text("Working…")).to_be_visible()
    named(quick, "Go").click()
    expect(quick.locator("#out")).to_have_text("1", timeout=20_000)
    expect(quick.get_by_text("past the limit 'seconds' of 2")).to_be_visible()


def test_a_submission_reads_only_packed_files_and_all_stays_text(quick, publish):
    attack = "</script><!--<script>window.ran = 1</script>"
    model = """<submission id="get" resource="{to}" method="get" replace="text" targetref="n">
      <setvalue ev:event="xforms-submit-error" ref="n" value="event('error-type')"/></submission>
      <submission id="put" resource="d.txt" method="put" replace="none"/>
      <submission id="all" resource="thanks.html" method="get" replace="all"/>"""
    view = "".join(f'<submit submission="{id}" label="{id}"/>' for id in ("get", "put", "all"))
    write({"d.txt": attack, "thanks.html": "<h1>Thanks</h1><script>document.write('Ran')</script>"})
    text = source("<n/><to>d.txt</to>", model, f'{view}<input ref="to" label="To"/>{OUT}')
    go(quick, publish(f"--set n '{attack}.'", text + f"<?note {attack}?>".encode()))
    shows(quick, f"{attack}.")
    for address in "../code/xminesweeper/errors.py", "sum.xhtml", "http://127.0.0.1:1/":
        for to, result in ("d.txt", attack), (address, "resource-error"):
            quick.get_by_label("To").fill(to)
            named(quick, "get").click()
            shows(quick, result)
    named(quick, "put").click()
    expect(quick.get_by_text("can only read the files that it holds").last).to_be_visible()
    for back in named(quick, "Back").click, lambda: quick.evaluate("history.back()"):
        named(quick, "all").click()
        expect(quick.frame_locator("iframe").locator("body")).to_have_text(
            "Thanks", use_inner_text=True
        )
        back()
        expect(quick.locator("iframe")).to_have_count(0)
    assert quick.evaluate("window.ran") is None
