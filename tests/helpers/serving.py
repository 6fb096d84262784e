"""A real server on loopback, and a visitor without JavaScript."""

import re
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager

from lxml import html


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-m", "xminesweeper", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


class Visitor:
    def __init__(self, address):
        self.address = address
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        self.open()

    def open(self, fields=None, path="", **headers):
        data = None if fields is None else urllib.parse.urlencode(fields, doseq=True).encode()
        try:
            response = self.opener.open(
                urllib.request.Request(self.address + path, data, headers), timeout=60
            )
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            self.status, self.text = response.status, response.read().decode()
        self.page = html.fromstring(self.text)
        return self.status

    def name(self, label):
        return self.page.xpath("//*[@id = //label[normalize-space() = $l]/@for]/@name", l=label)[0]

    def post(self, press=None, **changes):
        """Send every field, as a browser does."""
        fields = {}
        for field in self.page.xpath(
            "//*[@form='xf-form' or @name='revision'][@name][not(@disabled or self::button)]"
        ):
            if field.get("type") not in ("checkbox", "radio") or field.checked:
                fields.setdefault(field.name, []).append(field.value or "")
        fields |= {self.name(label): value for label, value in changes.items()}
        if press is not None:
            fields["activate"] = self.page.xpath(
                "//button[normalize-space() = $l or starts-with(@aria-label, $l)]/@value", l=press
            )[0]
        return self.open(fields)
