"""What a programme holds, by name."""

from workflows.catalogue.cohorts import find_cohort, list_cohorts, load_cohort
from workflows.catalogue.markers import load_markers
from workflows.selections.history import decided


def cohort(workspace, name):
    return load_cohort(workspace, find_cohort(workspace, name).id)


def cohort_names(workspace):
    return [each.name for each in list_cohorts(workspace)]


def values(workspace, name, trait):
    data = cohort(workspace, name)
    column = [each.name for each in data.traits].index(trait)
    return dict(zip(data.names, data.values[:, column].tolist(), strict=True))


def history(workspace, name):
    found = decided(workspace, find_cohort(workspace, name))
    return {found.names[row]: accepted for row, accepted, _ in found.answers} if found else {}


def genotyped(workspace, name):
    data = cohort(workspace, name)
    rows = load_markers(workspace, data.line_ids).rows
    return [line for line, row in zip(data.names, rows, strict=True) if row >= 0]


def marker_file(*names):
    """Each name with calls of its own."""
    rows = (
        [name, *((row + 1) * (column + 1) // 2 % 3 for column in range(30))] for row, name in enumerate(names)
    )
    return "\n".join(",".join(map(str, row)) for row in [["line", *(f"snp{n}" for n in range(30))], *rows])
