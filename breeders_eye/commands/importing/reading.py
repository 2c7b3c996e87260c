"""The options that say how to read a file, which `import`, `history` and `inspect` share."""

import inspect
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from breeders_eye.options import Many, choice, pairs, repeatable
from recommender.errors import UserError

if TYPE_CHECKING:
    from storage.formats.contents import Hints

_OPTIONS = {
    "kind": ("KIND", "lines, markers, plots or map. By default it is recognised."),
    "sheet": ("NAME", "A workbook's sheet. Several are read together."),
    "encoding": ("NAME", "Of a text file that is not Unicode, such as cp1250, cp1251 or gbk."),
    "header_rows": ("ROWS", "The header's row or rows, such as 3 or 3-4; 0 if there is none."),
    "leave_out": ("ROWS", "Rows that are no data: 14, 14-21, SHEET:14, or the name in a row."),
    "keep": ("ROWS", "Rows that are data, whatever they look like."),
    "role": (
        "COLUMN=ROLE",
        "line, cohort, family, female_parent, male_parent, stage, decision, check, note, trait, "
        "text or ignore. For plots also env, year, location, rep, block, row, col and the like.",
    ),
    "cell": ("COLUMN:CELL=MEANING", "What a word or code stands for: missing, a number or a decision."),
    "unit": ("COLUMN=UNIT", "A trait's unit."),
    "repeats": ("[TRAIT=]RULE", "Of repeated measures take the mean, first or last, or keep them by-time."),
    "env": ("[NAME=]TRIAL", "The trial that the plots are of, new or known, whatever the file calls it."),
    "blank": ("MEANING", "What a blank decision is: rejected or undecided."),
    "decimal": ("MARK", "The decimal mark: point or comma."),
    "lines_in": ("WAY", "In a marker grid: rows or columns."),
    "ploidy": ("N", "For marker doses."),
}


class ReadingOptions:
    """As typed. A value that starts with a file's name and a colon is for that file alone."""

    def __init__(self, given: dict[str, Many]) -> None:
        self._given = {name: values or [] for name, values in given.items()}

    def with_more(self, **given: Many) -> "ReadingOptions":
        """With options that only one command has."""
        return ReadingOptions({**self._given, **given})

    def hints(self, file: Path, among: Sequence[Path] = (), *, rows: bool = True) -> "Hints":
        """Without `rows`, what is left out or kept is named, and so needs no file."""
        tied = tuple(f"{path.name}:" for path in (file, *among))
        shared = {name: [v for v in values if not v.startswith(tied)] for name, values in self._given.items()}
        own = {
            name: [value.removeprefix(tied[0]) for value in values if value.startswith(tied[0])]
            for name, values in self._given.items()
        }
        if rows and len(set(among)) > 1:
            for name in ("header_rows", "leave_out", "keep"):
                for value in shared[name]:
                    raise UserError(f'Say which file {_flag(name)} is for, as in "{file.name}:{value}".')
        return _hints(shared).plus(_hints(own))


def with_some_reading_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return partial(with_reading_options, names=names)


def with_reading_options(
    command: Callable[..., None], names: Collection[str] = _OPTIONS
) -> Callable[..., None]:
    """Give a command the options above, in place of its parameter `reading`."""

    @wraps(command)
    def run(**given: Any) -> None:
        reading = ReadingOptions({name: given.pop(name) if name in names else None for name in _OPTIONS})
        command(reading=reading, **given)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]
    types = {name: Annotated[Many, _option(name, *said)] for name, said in _OPTIONS.items() if name in names}
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in types.items()
    ]
    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
    return run


def _option(name: str, metavar: str, purpose: str) -> Any:
    if "=" in metavar or name in ("sheet", "leave_out", "keep"):
        return repeatable(_flag(name), metavar, purpose)
    return typer.Option(_flag(name), metavar=metavar, help=purpose)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _hints(given: dict[str, list[str]]) -> "Hints":
    from storage.formats.contents import FileKind, Hints, Repeats

    def one(name: str) -> str | None:
        if len(set(given.get(name, ()))) > 1:
            raise UserError(f"{_flag(name)} takes one value for a file, not {' and '.join(given[name])}.")
        return next(iter(given.get(name, ())), None)

    def one_of(name: str, meanings: dict[str, Any]) -> Any:
        return choice(_flag(name), one(name), meanings)

    def numbers(name: str, shape: str, example: str) -> list[int]:
        if (value := one(name)) is not None and not re.fullmatch(shape, value):
            raise UserError(f"{_flag(name)} takes a value such as {example}, not {value}.")
        return [int(part) for part in value.split("-")] if value else []

    rules = {rule: rule for rule in get_args(Repeats)}
    repeats = (value.rpartition("=") for value in given["repeats"])
    header = numbers("header_rows", r"[0-9]{1,7}(-[0-9]{1,7})?", "3 or 3-4")
    return Hints(
        kind=one_of("kind", {kind: kind for kind in get_args(FileKind)}),
        sheets=tuple(given["sheet"]),
        encoding=one("encoding"),
        header_rows=(min(header), max(header)) if header else None,
        leave_out=tuple(given["leave_out"]),
        keep=tuple(given["keep"]),
        # Each kind of file has roles of its own, so its reader checks them.
        roles={column: role.lower() for column, role in pairs("--role", given["role"]).items()},
        cells=pairs("--cell", given["cell"]),
        units=pairs("--unit", given["unit"]),
        repeats={trait.strip(): choice("--repeats", rule.strip(), rules) for trait, _, rule in repeats},
        envs={name.strip(): trial.strip() for name, _, trial in (v.rpartition("=") for v in given["env"])},
        cohort=one("cohort"),
        reused=one_of("reused", {"same": "same", "new": "new"}),
        blank_is_rejected=one_of("blank", {"rejected": True, "undecided": False}),
        decimal=one_of("decimal", {"point": ".", "comma": ",", ".": ".", ",": ","}),
        lines_in=one_of("lines_in", {"rows": "rows", "columns": "columns"}),
        ploidy=next(iter(numbers("ploidy", r"[1-9][0-9]{0,2}", "4")), None),
    )
