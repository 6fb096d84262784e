"""The parser's tables, which one run keeps beside the bytecode for the next."""

import os
import subprocess
import sys

PROGRAM = """
from xminesweeper import FormError
from xminesweeper.xpath.syntax.parser import operands, parse
print(parse("for $a in * return div div $a[1]").op, operands("a = 1 or (b < 2)"))
try:
    parse("1 + ]")
except FormError as error:
    print(error.at)
"""


def test_they_are_kept_and_damage_to_them_does_no_harm(tmp_path):
    def run(**more):
        settings = {"PYTHONPYCACHEPREFIX": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "", **more}
        command = [sys.executable, "-c", PROGRAM]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert (done.stdout, done.stderr) == ("for ['a', '1', '(b < 2)']\n4\n", "")

    run(PYTHONDONTWRITEBYTECODE="1")
    assert list(tmp_path.rglob("*.lark")) == []
    run()
    (tables,) = tmp_path.rglob("*.lark")
    written = tables.stat().st_mtime_ns
    run()
    assert tables.stat().st_mtime_ns == written
    tables.write_bytes(tables.read_bytes()[:3000])
    run()
    assert tables.stat().st_size > 3000
