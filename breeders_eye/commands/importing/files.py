"""The commands that bring data in: `import`, `history` and `demo`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from breeders_eye.commands.importing.reading import ReadingOptions, with_reading_options
from breeders_eye.options import (
    BreederOption,
    CohortArgument,
    DatabaseOption,
    DirectionOption,
    Many,
    ProgrammeOption,
    directions,
    open_workspace,
    pairs,
    repeatable,
)
from breeders_eye.output import say
from recommender.errors import UserError

if TYPE_CHECKING:
    from workflows.importing.report import Report


SameOption = Annotated[Many, repeatable("--same", "NAME=LINE", "A name in the file is this line.")]
CheckOption = Annotated[Many, repeatable("--check", "LINE", "This line is a check.")]
AfreshOption = Annotated[
    bool, typer.Option("--afresh", help="Forget the answers given for earlier files with the same headers.")
]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and store nothing.")]


@with_reading_options
def import_files(
    files: Annotated[
        list[Path], typer.Argument(help="Tables of lines, marker files or plots, in any order.")
    ],
    reading: ReadingOptions,
    cohort: Annotated[Many, typer.Option(metavar="NAME", help="The cohort of rows that name none.")] = None,
    reused: Annotated[
        Many, typer.Option(metavar="same|new", help="The lines that known names with other parents are.")
    ] = None,
    year: Annotated[
        int | None, typer.Option(min=1, max=9999, help="The year of the cohort, or of a marker file.")
    ] = None,
    stage: Annotated[str | None, typer.Option(help="The cohort's stage.")] = None,
    direction: DirectionOption = None,
    trait: Annotated[Many, repeatable("--trait", "COLUMN=TRAIT", "A column holds this trait.")] = None,
    same: SameOption = None,
    check: CheckOption = None,
    afresh: AfreshOption = False,
    dry_run: DryRunOption = False,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
    breeder: BreederOption = None,
) -> None:
    """Import files: all of them, or none if one cannot be used."""
    from storage.database import Database
    from workflows.core.workspace import MAIN_PROGRAMME, LocalOwner, open_programme
    from workflows.importing import run
    from workflows.importing.job import Options
    from workflows.importing.reading import read_drafts

    options = Options(
        year=year,
        stage=stage,
        directions=directions(direction),
        traits=pairs("--trait", trait),
        names=pairs("--same", same),
        checks=check or (),
        afresh=afresh,
    )
    opened = Database(database)
    try:
        existing = open_programme(opened, LocalOwner(), programme or MAIN_PROGRAMME)
    except UserError:
        existing = None
    hints = {file: reading.with_more(cohort=cohort, reused=reused).hints(file, files) for file in files}
    drafts = read_drafts(existing, files, options, hints)
    if existing is None:
        run.refuse_unanswered(drafts)
    workspace = open_workspace(database, programme, breeder, create=True)
    reports = (run.preview if dry_run else run.store)(workspace, drafts)
    run.refuse_unanswered(drafts, reports)
    show(reports, dry_run)
    if not dry_run and (harvested := [each for report in reports for each in report.harvest_of]):
        from workflows.planting.harvest import fill_waiting

        for sentence in fill_waiting(workspace, harvested):
            say(sentence)


@with_reading_options
def history(
    cohort: CohortArgument,
    next_trial: Annotated[
        str, typer.Argument(help="The next stage's trial list: a file, or a cohort's name.")
    ],
    reading: ReadingOptions,
    same: SameOption = None,
    check: CheckOption = None,
    afresh: AfreshOption = False,
    dry_run: DryRunOption = False,
    database: DatabaseOption = None,
    programme: ProgrammeOption = None,
) -> None:
    """Give a cohort its past decisions: the lines that reappear in the next trial were accepted."""
    from workflows.catalogue.cohorts import cohort_named, list_cohorts
    from workflows.importing import run, writing
    from workflows.importing.job import Options
    from workflows.importing.reading import read_drafts

    workspace = open_workspace(database, programme)
    if not Path(next_trial).is_file() and (later := cohort_named(list_cohorts(workspace), next_trial)):
        show(
            [writing.decide_from_cohort(workspace, cohort, later.id, check or (), keep=not dry_run)], dry_run
        )
        return
    hints = reading.hints(Path(next_trial))
    options = Options(hints, names=pairs("--same", same), checks=check or (), afresh=afresh, follows=cohort)
    drafts = read_drafts(workspace, [Path(next_trial)], options)
    run.refuse_unanswered(drafts)
    show((run.preview if dry_run else run.store)(workspace, drafts), dry_run)


def demo(database: DatabaseOption = None) -> None:
    """Add a simulated wheat programme, named Demo, to try things on."""
    from storage.database import Database
    from workflows.catalogue.cohorts import list_cohorts
    from workflows.core.workspace import LocalOwner
    from workflows.importing.demo import add_demo

    workspace = add_demo(Database(database), LocalOwner())
    *decided, waiting = list_cohorts(workspace)
    say(
        f"Programme {workspace.programme.label} has {len(decided)} decided cohorts, and "
        f"{waiting.candidates:,} lines waiting in {waiting.name}.\nStart the app with `breeders-eye`, "
        f"or try `breeders-eye rank {waiting.name} --programme {workspace.programme.name}`."
    )


def show(reports: Iterable["Report"], dry_run: bool) -> None:
    for report in reports:
        outcome = "unchanged" if not report.stored else "would be imported" if dry_run else "imported"
        say(f"{report.file} ({report.kind}): {outcome}")
        show_sections(report.sections)


def show_sections(sections: Mapping[str, Iterable[str]]) -> None:
    for title, sentences in sections.items():
        for number, sentence in enumerate(sentences):
            say(f"  {'' if number else title:<8} {sentence}")
