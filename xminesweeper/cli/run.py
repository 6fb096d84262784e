"""The `run` command."""

from __future__ import annotations

import os
import re
import sys
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ..errors import FormError
from . import loading
from .console import Console
from .given_steps import Interleaved, given_steps

if TYPE_CHECKING:
    from ..api.form import Form

_FORMATS = {".html": "html", ".htm": "html", ".xhtml": "html", ".xml": "xml"}
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@click.command(cls=Interleaved)
@loading.options
@click.option("--do", multiple=True, metavar="STEP", help="One step, such as 'click 3,5'.")
@click.option("--script", multiple=True, metavar="FILE", help="Steps, one on each line.")
@click.option(
    "--format", type=click.Choice(["text", "html", "xml"]), help="The view, or the data as XML."
)
@click.option("-o", "--output", metavar="FILE", help="Write the result here; implies a format.")
@click.option("--save", metavar="FILE", help="Save the final state, for --resume.")
@click.option("--keep-going", is_flag=True, help="Go on after a failed expect, and count them.")
@loading.trace_option
def run(
    do: tuple[str, ...],
    script: tuple[str, ...],
    format: str | None,
    output: str | None,
    save: str | None,
    keep_going: bool,
    trace: bool,
    **options: Any,
) -> None:
    """Load a form, take some steps, and print the result.

    FORM is a bundled form's name or a file; the default is minesweeper. One of FORM, --instance
    and --script may be -, for standard input.

    \b
    The steps:
      click XPATH           click 3,5            right-click XPATH
      press LABEL           enter LABEL := TEXT  set XPATH := TEXT
      key KEY               dispatch EVENT ID NAME=TEXT...
      mouse EVENT XPATH [button=N] [buttons=N] [id=ID]
      wait MS               undo     redo        seed N
      reply TEXT := STATUS [FILE]
      print XPATH           expect XPATH         explain XPATH      show
    """
    from ..api.steps import Step
    from ..data.files import same, write_atomically
    from .transcript import Marking, Transcript, failure_traced, take_all

    start = loading.Loading(**options)
    start.validate(script)
    output = None if output == "-" else output
    content = None if format else "a result is written as .txt, .html or .xml"
    format = format or _FORMATS.get(os.path.splitext(output or "")[1].lower(), "text")
    # Data may replace data, and a saved state a saved state, but nothing else may replace either.
    if output is not None:
        data = None if format == "xml" else start.instance
        start.check_output("-o", output, content, [start.resume, data, *script])
    if save is not None:
        start.check_output("--save", save, loading.SAVED_AS, [start.instance, *script])
    if output and save and same(output, save):
        raise FormError("-o and --save name the same file")
    steps = given_steps(do, script, start.limits)
    # Markup on standard output is for a program to read, so messages go to standard error.
    console = Console(sys.stderr if format != "text" and output is None else sys.stdout)
    marking = Marking(steps, console)
    with marking if keep_going else nullcontext(), console.working("loading"):
        with failure_traced(console, "(loading)"):
            form = start.start(steps, trace)
        transcript = Transcript(form, console, trace, resumed=start.resume is not None)
        transcript.tell_messages()

        def take(step: Step) -> None:
            transcript.take(step)
            transcript.tell_messages()

        take_all(steps, partial(marking.take, take=take) if keep_going else take, console)
        # Only now, since the steps may have led the form to other files.
        if output and not (start.instance and same(output, start.instance)):
            loading.spare_files(form, output)
        if save is not None:
            loading.spare_files(form, save)
            console.activity = "saving"
            form.save(save)
        console.activity = "writing the result"
        if output is not None:
            write_atomically(output, (_render(form, format) + "\n").encode())
        elif format == "text":
            transcript.show()
        else:
            console.write(_render(form, format), sys.stdout)


def _render(form: Form, format: str) -> str:
    from lxml import etree

    if format == "text":
        return form.text()
    if format == "html":
        markup = form.html()
    else:
        markup = etree.tostring(form.instance().getroottree(), encoding=str)
    # As references, control characters are still data, but no terminal obeys them.
    return _CONTROL_CHARACTERS.sub(lambda found: f"&#{ord(found[0])};", markup)
