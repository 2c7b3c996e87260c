"""What a file holds, without storing any of it."""

from pathlib import Path

from storage.formats import questions, telling
from storage.formats.contents import Genotypes, Hints, LinesTable, MarkerMap
from storage.formats.registry import read_file


def inspect_file(path: Path, hints: Hints) -> dict[str, object]:
    """Facts that JSON can hold. Markers are counted before any quality filter."""
    contents = read_file(path, hints=hints)
    if isinstance(contents, MarkerMap):
        return {
            "kind": contents.kind,
            "format": contents.format,
            "n_markers": len(contents.markers),
            "first_markers": contents.markers[:3],
            "chromosomes": list(dict.fromkeys(filter(None, contents.positions.chromosomes))),
            "assumed": contents.assumed,
        }
    # A panel's samples are counted as the lab reports them; a table names a line once a cohort or a plot.
    names = contents.lines if isinstance(contents, Genotypes) else list(dict.fromkeys(contents.lines))
    facts: dict[str, object] = {
        "kind": contents.kind,
        "format": contents.format,
        "n_lines": len(names),
        "first_lines": names[:3],
        "traits": [] if isinstance(contents, Genotypes) else list(contents.traits),
    }
    if isinstance(contents, Genotypes):
        facts |= {
            "n_unique_names": len(set(names)),
            "n_markers": len(contents.markers),
            "first_markers": contents.markers[:3],
            "ploidy": contents.ploidy,
            "missing_share": round(contents.missing_share, 6),
            "het_share": None if contents.het_share is None else round(contents.het_share, 6),
        }
    if isinstance(contents, LinesTable):
        facts |= {
            "n_entries": len(contents.lines),
            "cohorts": list(dict.fromkeys(filter(None, contents.cohorts))),
            "n_accepted": contents.decisions.count("accept"),
            "n_rejected": contents.decisions.count("reject"),
        }
    if not isinstance(contents, Genotypes) and contents.layout:
        facts |= {
            "sheet": contents.layout.sheet,
            "sheets": list(contents.layout.sheets),
            "roles": {column.name: column.role for column in contents.layout.columns},
            "used": telling.used(contents.layout)[:-1],
            "left_out": telling.left_out(contents.layout),
        }
    return facts | {"assumed": contents.assumed, "questions": list(questions.as_text(contents.questions))}
