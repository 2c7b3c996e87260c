"""The text that a model may learn from: gene calls, classes and remarks that repeat, as they stood."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from recommender.arrays import Ints
from recommender.problem import TextColumn
from storage.formats import words
from storage.queries import lines
from workflows.catalogue.cohorts import load_cohort
from workflows.core.cache import cached
from workflows.core.workspace import Workspace
from workflows.ranking.leaks import FileVerdicts, is_placeholder
from workflows.selections.history import DecidedCohort
from workflows.selections.limits import text_columns

TextCells = list[str | None]
"""By the models' rows; None where nothing is known."""

NO_REMARK = ""
"""The level of a blank, in a column that is written in only when there is something to say."""
FEWEST_LINES = 3
"""That must share a text for it to be a level. Ids and free text never do."""
_REMARKS = 0.5
"""A column that is filled for a smaller share of the lines holds remarks."""
_DECISION_HEADINGS = {*words.DECISION_HEADERS, *words.DECISION_WORDS, *words.REJECTION_HEADERS} - {"status"}
_BOOKKEEPING = frozenset(words.listed("reason genotyped tested sampled"))
"""Words of the headings that say why a line was judged so, or what was done with it."""
_GENE = re.compile(r"[A-Z][A-Za-z]{1,3}(-[A-Z]|-)?\d")
"""How a gene's symbol begins: Lr34, Fhb1, Rht-B1b."""
_ALLELES = re.compile(r".|(\w+)[/|]?\1", re.IGNORECASE)


def texts_as_decided(workspace: Workspace, cohort: DecidedCohort) -> dict[str, TextCells]:
    """By heading. A line decided in the app has none of the text that came after its decision."""
    data, found = cohort.data, dict[str, TextCells]()
    verdicts, imports = FileVerdicts.of(cohort), _text_imports(workspace, cohort)
    for heading in text_columns(data):
        if words.key(heading) in _DECISION_HEADINGS or not _BOOKKEEPING.isdisjoint(words.split(heading)):
            continue
        written = [data.attributes[row].get(heading, "") for row in cohort.rows]
        pedigrees = (data.origins[row].pedigree for row in cohort.rows)
        if all(cell in ("", pedigree) for cell, pedigree in zip(written, pedigrees, strict=True)):
            continue
        cells = _informative(written, verdicts)
        for row, version in cohort.versions_decided_on.items() if heading in imports else ():
            if imports[heading][cohort.rows[row]] > version:
                cells[row] = None
        found[heading] = cells
    return found


def decided_before_text(workspace: Workspace, cohort: DecidedCohort) -> dict[int, int]:
    """The rows decided before the latest text came, with the version of the data that each was decided on."""
    latest = max((int(each.max()) for each in _text_imports(workspace, cohort).values()), default=0)
    return {row: version for row, version in cohort.versions_decided_on.items() if version < latest}


def categories(
    cohorts: Sequence[DecidedCohort], texts: Sequence[Mapping[str, TextCells]]
) -> tuple[tuple[TextColumn, ...], list[Ints]]:
    """The last cohort's columns, and for each cohort its lines' levels in them: (lines, columns)."""
    keyed = [{words.key(heading) or heading: cells for heading, cells in each.items()} for each in texts]
    headings = {words.key(heading) or heading: heading for heading in sorted(texts[-1])}
    line_ids = np.concatenate([each.data.line_ids[each.rows] for each in cohorts]).tolist()
    columns, codes = [], []
    for key, heading in headings.items():
        parts = (own.get(key) or [None] * len(each.rows) for each, own in zip(cohorts, keyed, strict=True))
        levels, coded = _coded([cell for part in parts for cell in part], line_ids)
        if len(levels) > 1 and coded[-len(cohorts[-1].rows) :].max() >= 0:
            columns.append(TextColumn(heading, levels))
            codes.append(coded)
    table = np.array(codes, dtype=int).reshape(len(columns), len(line_ids)).T
    return tuple(columns), np.split(table, np.cumsum([len(each.rows) for each in cohorts])[:-1])


def _informative(written: list[str], verdicts: FileVerdicts) -> TextCells:
    """A column without what only repeats the decisions."""
    unknown = set(filter(is_placeholder, set(written)))
    texts = set(written) - unknown - {""}
    facts = {cell for cell in texts if not _is_verdict(cell)}
    cells: TextCells = [cell if cell in facts else None for cell in written]
    filled = np.array([cell in texts for cell in written], dtype=bool)
    of_carriers = facts == texts and _names_carriers(texts) and verdicts.could_be_carriers(filled)
    if verdicts.decided.any():
        # The levels are looked at both with the opinions and without, since either may complete a copy.
        _, codes = _coded(cells)
        every = _coded([cell or None for cell in written])[1]
        for_kept = verdicts.filled_for_kept(filled) and not of_carriers
        if for_kept or any(map(verdicts.copied_by, (codes, every, filled - 1))):
            return [None] * len(cells)
        cells = [
            None if mark else cell for cell, mark in zip(cells, verdicts.marks_of_kept(codes), strict=True)
        ]
    kept, others = verdicts.shares(np.array([cell is not None for cell in cells]))
    # Programmes describe the lines that they keep, so a filled cell speaks only for a gene's carrier.
    if of_carriers or (kept <= others < _REMARKS and others):
        return [
            None if was in unknown else cell or NO_REMARK for was, cell in zip(written, cells, strict=True)
        ]
    return cells


def _names_carriers(texts: set[str]) -> bool:
    """Whether a blank beside these texts means "absent": they are one mark, such as +, or genes' symbols."""
    return len(set(map(_folded, texts))) == 1 or (bool(texts) and all(map(_GENE.match, texts)))


def _is_verdict(cell: str) -> bool:
    """Short words are passed over: R and S are as likely resistant and susceptible."""
    for word in words.split(cell):
        with suppress(ValueError):
            if len(word) > 3 and not words.is_flag(word) and words.verdict(word):
                return True
    return False


def _coded(cells: TextCells, line_ids: Iterable[int] | None = None) -> tuple[tuple[str, ...], Ints]:
    """The texts that repeat, each in its commonest spelling, and every cell's place among them or -1."""
    counts = Counter(
        cell for _, cell in dict.fromkeys(zip(line_ids or range(len(cells)), cells, strict=True))
    )
    spellings = defaultdict(list)
    for cell, _ in counts.most_common():
        if cell is not None:
            spellings[_folded(cell)].append(cell)
    levels = [
        own for _, own in sorted(spellings.items()) if sum(map(counts.__getitem__, own)) >= FEWEST_LINES
    ]
    places: dict[str | None, int] = {cell: place for place, own in enumerate(levels) for cell in own}
    return tuple(own[0] for own in levels), np.array([places.get(cell, -1) for cell in cells], dtype=int)


def _folded(cell: str) -> str:
    """Case counts in a call such as Rr, and nowhere else."""
    return cell if _ALLELES.fullmatch(cell) else " ".join(cell.casefold().split()).rstrip(".") or cell


def _text_imports(workspace: Workspace, cohort: DecidedCohort) -> dict[str, Ints]:
    needed = cohort.versions_decided_on and any(cohort.data.attributes)
    return _read_text_imports(workspace, cohort.data.info.id) if needed else {}


@cached
def _read_text_imports(workspace: Workspace, cohort_id: int) -> dict[str, Ints]:
    """By heading, (entries,) the import that gave each its text. For a blank, the column's first."""
    data = load_cohort(workspace, cohort_id)
    row_of = {line: row for row, line in enumerate(data.line_ids.tolist())}
    with workspace.read() as connection:
        listings = lines.listings_of_cohort_lines(connection, cohort_id)
    found: dict[str, Ints] = {}
    for listing in reversed(listings):
        row = row_of.get(listing.line_id)
        if row is not None and listing.entry_id in (None, data.entry_ids[row]):
            for heading, cell in listing.facts.get("texts", {}).items():
                if cell == data.attributes[row].get(heading):
                    if heading not in found:
                        found[heading] = np.zeros(len(row_of), dtype=int)
                    found[heading][row] = listing.import_id
    return {heading: np.where(each > 0, each, each[each > 0].min()) for heading, each in found.items()}
