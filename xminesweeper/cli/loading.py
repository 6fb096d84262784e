"""The options that say which form to start, and how."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from ..errors import FormError, brief, suggest
from ..limits import Limits

if TYPE_CHECKING:
    from ..api.form import Form
    from ..api.steps import Step

F = TypeVar("F", bound=Callable[..., object])
Pairs = tuple[tuple[str, str], ...]

_NOT_TEXT = (
    "png jpg jpeg gif bmp webp avif heic tif tiff ico svg pdf ps eps "
    "doc docx xls xlsx ppt pptx odt ods zip gz npy npz"
).split()
SAVED_AS = "a state is saved as XML"

limit_option = click.option(
    "--limit",
    nargs=2,
    multiple=True,
    metavar="NAME N",
    help=f"Change a limit: {', '.join(vars(Limits()))}.",
)
trace_option = click.option(
    "--trace", is_flag=True, help="List each step's events, actions and changes."
)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator for several options, which several commands have."""
    return lambda command: reduce(lambda inner, add: add(inner), reversed(decorators), command)


# The fields of `Loading`.
options = together(
    click.argument("source", metavar="[FORM]", required=False),
    click.option("--seed", type=int, metavar="N", help="The same seed gives the same game."),
    click.option(
        "--set",
        "values",
        nargs=2,
        multiple=True,
        metavar="XPATH TEXT",
        help="An initial value, such as: --set @rows 16.",
    ),
    click.option("--instance", metavar="FILE", help="Initial data, in place of the form's own."),
    click.option("--resume", metavar="FILE", help="Go on from a saved state."),
    click.option(
        "--allow",
        multiple=True,
        metavar="TARGET",
        help="A file or folder that the form may write, or an origin for HTTP.",
    ),
    limit_option,
)


class Loading(NamedTuple):
    source: str | None
    seed: int | None
    values: Pairs
    instance: str | None
    resume: str | None
    limit: Pairs
    allow: tuple[str, ...] = ()

    @property
    def limits(self) -> Limits:
        return parse_limits(self.limit)

    def validate(self, other_inputs: Iterable[str] = ()) -> None:
        """Refuse options that cannot go together, before anything is read."""
        if [self.source, self.instance, *other_inputs].count("-") > 1:
            raise FormError("only one input can be '-', standard input")
        given = {
            "FORM": self.source,
            "--seed": self.seed,
            "--set": self.values or None,
            "--instance": self.instance,
        }
        clashes = [name for name, value in given.items() if value is not None]
        if self.resume is not None and clashes:
            raise FormError(
                f"--resume cannot go with {' or '.join(clashes)}: "
                "a saved file already has its form, seed and data"
            )

    def check_output(
        self, option: str, file: str, content: str | None, inputs: Iterable[str | None]
    ) -> None:
        """Refuse to write over the form or other `inputs`, or under a name that promises a picture.

        `content` says what is written, for that message. With None, any name will do.
        """
        from ..api.sources import bundled_forms

        if file in ("", "-") or os.path.isdir(file):
            raise FormError(f"{option} takes the name of a file, not {file!r}")
        if content and (suffix := os.path.splitext(file)[1].lower())[1:] in _NOT_TEXT:
            raise FormError(f"cannot write {file}: {content}, not as {suffix}")
        form = self.source and bundled_forms().get(self.source, self.source)
        _spare(file, [name for name in (form, *inputs) if name and name != "-"])

    def start(self, steps: Sequence[Step] = (), trace: bool = False) -> Form:
        """`steps` are those to come, which may name a seed and some replies."""
        from .. import load, resume
        from ..api.steps import first_replies, seed_of

        limits = self.limits
        if self.resume is not None:
            return resume(self.resume, limits=limits, allow=self.allow)
        return load(
            named("minesweeper" if self.source is None else self.source, limits),
            seed=seed_of(steps) if self.seed is None else self.seed,
            values=dict(self.values),
            instance=None if self.instance is None else named(self.instance, limits),
            limits=limits,
            allow=self.allow,
            replies=first_replies(steps),
            trace=trace,
        )


def spare_files(form: Form, file: str) -> None:
    """Refuse to write over any file that a form reads."""
    if os.path.isfile(file):
        _spare(file, form.files())


def _spare(file: str, inputs: Iterable[str | os.PathLike[str]]) -> None:
    from ..data.files import same

    if os.path.isfile(file) and any(same(file, name) for name in inputs):
        raise FormError(f"{file} is also read, and would be lost; write to another file")


def named(name: str, limits: Limits) -> str | bytes:
    """The name itself, unless it stands for standard input."""
    return standard_input(limits) if name == "-" else name


def standard_input(limits: Limits) -> bytes:
    from ..data.files import read_stream

    data = read_stream(sys.stdin.buffer, limits)
    if len(data) > limits.file_bytes:
        raise limits.exceeded("file_bytes", "standard input is too large")
    return data


def parse_limits(pairs: Pairs) -> Limits:
    values = dict(vars(Limits()))
    for typed, text in pairs:
        name = typed.replace("-", "_")
        if name not in values:
            hint = suggest(name, values) or f"; the limits are {', '.join(values)}"
            raise FormError(f"there is no limit {brief(typed)}{hint}")
        try:
            values[name] = int(text) if text.isdecimal() else float(text)
        except ValueError:
            raise FormError(
                f"--limit {name} takes a number such as 5000000, not {brief(text)}"
            ) from None
    return Limits(**values)
