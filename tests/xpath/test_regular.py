import os
import signal
import threading

import pytest
from helpers.support import build

from xminesweeper import FormError, Limits
from xminesweeper.limits import Budget
from xminesweeper.xpath.functions.regular import split


def call(function, *arguments):
    form = build("<a/>" * len(arguments))
    for number, text in enumerate(arguments, 1):
        form.set(f"a[{number}]", text)
    return form.evaluate(f"{function}({', '.join(f'a[{n + 1}]' for n in range(len(arguments)))})")


@pytest.mark.parametrize(
    ("pattern", "flags", "good", "bad"),
    [
        ("[^a-f-[0-4]]", "", ["5", "g"], ["4", "a"]),
        ("[a-z-[b-y-[m]]]", "", ["a", "m"], ["b"]),
        (r"[^a\D]", "", ["1"], ["a", "b"]),
        (r"[\S\D]", "", ["1", " "], []),
        (r"[\w-.]", "", ["+", "-", "."], ["_"]),
        (r"\s", "", [" "], ["\xa0"]),
        (r"^\i\c*$", "", ["a·", "℮"], ["·", "ª"]),
        ("ss", "i", ["SS"], ["ß"]),
        (r"\p{Lu}", "i", ["A"], ["a"]),
        (r"[\p{Lu}x]", "i", ["A", "x"], ["a"]),
        (r"[^\p{Lu}x]", "i", ["a"], ["A", "x"]),
        ("[^q]", "i", ["a"], ["Q"]),
        (r"\p{IsBasicLatin}", "", ["a"], ["é"]),
        ("a$", "", ["a"], ["a\n"]),
        ("^$", "m", ["", "a\n\nb"], ["a\n"]),
        (r"^(a)?b\1$", "", ["b", "aba"], ["ab"]),
        (r"^(?:x)(a)\10$", "", ["xaa0"], ["xaa"]),
        (r"a \ d [ ]#", "x", ["a1 #"], ["a1#"]),
        ("a.(", "qi", ["A.("], ["ab("]),
    ],
)
def test_matches(pattern, flags, good, bad):
    assert [text for text in good + bad if call("matches", text, pattern, flags)] == good


@pytest.mark.parametrize(
    "pattern",
    r"(?=a) (?i)a a++ a{e<=1} a{,2} \b \x41 \X \p{Greek} [[:alpha:]] (a\1) \1 [] [b-a] [a a) (a \ "
    r"(*FAIL) [a-\d] [a-[b]c] a{2,1} \p{IsNowhere}".split(),
)
def test_only_xpath_syntax_is_taken(pattern):
    with pytest.raises(FormError, match="bad regular expression"):
        call("matches", "a", pattern)


def test_replacements():
    assert call("replace", "ab", "(a)", "$12$2$01") == "a2ab"
    assert call("replace", "a.b", ".", "$1\\", "q") == "a$1\\b"


def test_split():
    budget = Budget(Limits())
    assert split(budget, ",a;;b", "(,)|;", "") == ["", "a", "", "b"]
    assert split(budget, "", ",", "") == []
    with pytest.raises(FormError, match="matches an empty string"):
        split(budget, "a", ",?", "")


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_slow_match_lets_ctrl_c_through():
    form, handler = build(limits=Limits(seconds=20)), signal.getsignal(signal.SIGINT)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        form.evaluate(f"matches('{'a' * 80}!', '^(a|aa)+$')")
    assert not isinstance(caught.value.__context__, FormError)  # it did not wait for the limit
    assert signal.getsignal(signal.SIGINT) is handler
