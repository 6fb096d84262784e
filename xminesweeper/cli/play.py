"""The `play` command."""

from __future__ import annotations

import io
import os
import shlex
import sys
from collections.abc import Iterator
from typing import Any

import click

from ..api.steps import POSITIONS, Unmet, parse
from ..data.files import write_atomically
from ..errors import FormError
from . import loading
from .console import Console
from .guide import COMMANDS, introduction, manual, reminder
from .script import Script, replay_command
from .transcript import Transcript, failure_traced


@click.command()
@loading.options
@loading.trace_option
def play(trace: bool, **options: Any) -> None:
    """Type steps at a prompt, and see the view after each.

    FORM is a bundled form's name or a file; the default is minesweeper.
    """
    start = loading.Loading(**options)
    start.validate()
    if "-" in (start.source, start.instance):
        raise FormError("'play' reads its steps from standard input, so nothing else can be '-'")
    console = Console()
    with console.working("loading"):
        with failure_traced(console, "(loading)"):
            form = start.start(trace=trace)
        script = Script(form)
        transcript = Transcript(form, console, trace, resumed=start.resume is not None)
        _update(transcript)
        console.say("\n" + introduction(form))
    piped = not sys.stdin.isatty()
    if not piped and sys.stdout.isatty():
        from .prompt import typed_lines

        lines = typed_lines(form)
    else:
        lines = _piped_lines(console)
    unmet = False
    for line in filter(None, map(str.strip, lines)):
        if line.lower() in ("exit", "q") or line.split()[0].lower() == "quit":
            break
        try:
            with console.working("working"):
                _obey(line, transcript, script, start)
        except FormError as error:
            console.warn(str(error))
            unmet |= isinstance(error, Unmet)
        except KeyboardInterrupt:
            if piped:
                raise
            console.warn("interrupted")
    if unmet and piped:
        sys.exit(1)


def _piped_lines(console: Console) -> Iterator[str]:
    try:
        for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig"):
            if text := line.strip():
                console.say(f"> {text}")
                yield text
    except UnicodeDecodeError:
        raise FormError("this is not UTF-8 text; save it as UTF-8", "<stdin>") from None


def _update(transcript: Transcript) -> None:
    transcript.show()
    transcript.tell_messages()
    if text := reminder(transcript.form):
        transcript.console.say(text)


def _is_cell(line: str) -> bool:
    """Whether a line such as `3,5` is short for a click. A lone number is more likely a slip."""
    return bool(POSITIONS.fullmatch(line)) and not line.isdigit()


def _obey(line: str, transcript: Transcript, script: Script, start: loading.Loading) -> None:
    form, console = transcript.form, transcript.console
    word, *rest = line.split(maxsplit=1)
    word = word.lower()

    def output(content: str, *inputs: str | None) -> str:
        if not (file := os.path.expanduser("".join(rest))):
            raise FormError(f"'{word}' is written '{word} FILE'")
        start.check_output(f"'{word}'", file, content, inputs)
        loading.spare_files(form, file)
        return file

    if word in ("help", "?"):
        console.say(manual(form))
    elif word == "save":
        form.save(file := output(loading.SAVED_AS, start.instance))
        console.say(f"saved; go on later with: xminesweeper play --resume {shlex.quote(file)}")
    elif word == "script":
        file = output("a script is written as text", start.instance, start.resume)
        command = replay_command(start, form.seed, file)
        write_atomically(file, script.text(command).encode(errors="backslashreplace"))
        console.say(f"written; play it again with: {command}")
    elif step := parse(f"click {line}" if _is_cell(line) else line, also=COMMANDS):
        transcript.take(step)
        script.add(step)
        if step.acts:
            _update(transcript)
        elif step.verb == "expect":
            console.say("true")
