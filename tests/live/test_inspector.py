"""What the inspector shows of the data."""

from helpers.support import build

from xminesweeper.live import inspector
from xminesweeper.live.game import Game


def test_no_part_has_an_address_s_password():
    model = """<bind ref="copy" calculate="concat('At ', ../url)"/>"""
    form = build('<url at=""/><copy/><p><b/>http://ann:quux@example.test/</p>', model)
    game = Game(form, "1", traced=True)
    for password in "quux", "quux" * 60:
        for node in "url", "url/@at":
            step = f"set {node} := https://ann:{password}@example.test/"
            assert game.attempt(lambda step=step: form.do(step))
            for asked in "url", "url/@at", "copy", "p", "xs:decimal(url)":
                shown = str(inspector.parts(game, [], asked))
                assert "quux" not in shown and "https://***@example.test/" in shown
