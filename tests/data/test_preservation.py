"""Nothing that a person wrote is changed or lost: not their data, and not their files."""

import os
import subprocess
import sys

import pytest
from helpers.support import build, button, source
from lxml import etree

import xminesweeper
from xminesweeper import FormError, Limits
from xminesweeper.data.files import Folder

NOTED = b"<?first a?><!--b--><d>x</d><!--c--><?last d?>"


def command(folder, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": folder, **options}
    return subprocess.run([sys.executable, "-m", "xminesweeper", *arguments], **options)


def written(form):
    return etree.tostring(form.instance().getroottree())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "prolog",
    [
        "<!DOCTYPE d\n>",
        "<!-- é <!DOCTYPE html> --><?p <!DOCTYPE html>?><!DOCTYPE html>",
        "<!DOCTYPE d[<!ENTITY own 'x'>]>",
        "<!DOCTYPE d SYSTEM 'absent.dtd'>",
    ],
)
def test_entities_under_any_doctype_and_data_as_written(prolog, encoding):
    data = prolog + "<d k='&eacute;'>&nbsp;<![CDATA[<!DOCTYPE html>]]></d>"
    form = build(instance=data.encode(encoding))
    assert form.string("concat(@k, .)") == "é\xa0<!DOCTYPE html>"
    assert "SYSTEM" not in form.string("/comment()")


@pytest.mark.parametrize("data", [b"<d>&nbsp;</d>", b"<!DOCTYPE d><d>&nothing;</d>"])
def test_an_unknown_entity_is_not_dropped(data):
    with pytest.raises(FormError, match="not defined"):
        build(instance=data)


def test_attribute_defaults():
    assert (
        build(instance=b"<!DOCTYPE d [<!ATTLIST e k CDATA 'v'>]><d><e/></d>").string("e/@k") == "v"
    )


def test_top_level_comments_survive(tmp_path):
    form = build(view=button("<reset/>"), instance=NOTED)
    form.set(".", "y")
    form.save(tmp_path / "game.xml")
    for made in form, xminesweeper.resume(tmp_path / "game.xml"):
        assert made.evaluate("count(/node())") == 5
        made.control("Go").activate()
        assert written(made) == NOTED
    assert written(build(instance=form.instance())) == NOTED
    shown = command(tmp_path, "run", "--resume", "game.xml", "--format", "xml").stdout
    assert shown.strip() == NOTED.replace(b">x<", b">y<")


def test_a_comment_beside_inline_data_is_part_of_it():
    page = source().replace(b'<d xmlns="">', b'<!--c--><d xmlns="">')
    assert xminesweeper.load(page).string("/comment()") == "c"


FILES = {
    "data.xml": "<d><pic>named.png</pic></d>",
    "types.xsd": '<schema xmlns="http://www.w3.org/2001/XMLSchema"/>',
    "main.css": "@import 'more.css';",
    "more.css": "@font-face { src: url(face.woff) }",
    "face.woff": "font",
    "hidden.png": "picture",
    "named.png": "picture",
    "label.txt": "text",
}


@pytest.fixture
def folder(tmp_path):
    view = """<h:link rel="stylesheet" href="main.css"/><h:img src="{pic}"/>
      <switch><case/><case><h:img src="hidden.png"/><trigger><label src="label.txt"/></trigger>
      </case></switch>"""
    page = source(view=view).replace(b'id="i"', b'src="data.xml"')
    (tmp_path / "f.xhtml").write_bytes(page.replace(b'id="m"', b'schema="types.xsd"'))
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_form_knows_its_files_before_any_page_is_made(folder):
    xminesweeper.load(folder / "f.xhtml").save(folder / "game.xml")
    for form in xminesweeper.load(folder / "f.xhtml"), xminesweeper.resume(folder / "game.xml"):
        assert sorted(path.name for path in form.files()) == sorted([*FILES, "f.xhtml"])


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_no_output_replaces_them(folder, link):
    link(folder / "more.css", folder / "out")
    for result in (
        command(folder, "run", "f.xhtml", "-o", "out", "--save", "game.xml"),
        command(folder, "run", "f.xhtml", "--save", "out"),
        command(folder, "play", "f.xhtml", input=b"save out"),
    ):
        assert b"would be lost" in result.stderr
    assert (folder / "out").read_text() == FILES["more.css"]
    assert not (folder / "game.xml").exists()


def test_only_data_replaces_data(folder):
    arguments = "run", "f.xhtml", "--instance", "data.xml", "-o", "data.xml", "--set", "pic", "new"
    assert command(folder, *arguments, "--format", "text").returncode == 2
    assert command(folder, *arguments).returncode == 0
    assert "new" in (folder / "data.xml").read_text()


@pytest.mark.skipif(os.name == "nt", reason="needs /dev")
@pytest.mark.parametrize("mode", ["ab", "r+b"])
def test_a_log_behind_a_device_is_added_to(folder, mode):
    (folder / "log").write_text("earlier\n")
    with open(folder / "log", mode) as log:
        log.seek(0, os.SEEK_END)
        command(folder, "run", "f.xhtml", "--format", "xml", "-o", "/dev/stdout", stdout=log)
    assert (folder / "log").read_text() == f"earlier\n{FILES['data.xml']}\n"


def test_names(folder):
    assert command(folder, "run", "f.xhtml", "-o", "é" * 125 + ".txt").returncode == 0
    for option in "-o", "--save":
        assert b"not as .pdf" in command(folder, "run", "f.xhtml", option, "a.PDF").stderr
    assert not (folder / "a.PDF").exists()


@pytest.mark.parametrize(
    "address",
    [r"\\host\share\a", r"/\host/a", "%5C%5Chost/a", "file:////host/a", r"\%3F%3F\UNC\host"],
)
def test_a_share_is_refused_before_it_is_looked_up(tmp_path, monkeypatch, address):
    folder = Folder(tmp_path, Limits())
    with monkeypatch.context() as patch, pytest.raises(FormError, match="no connection"):
        patch.setattr(os.path, "realpath", None)
        folder.find(address)
