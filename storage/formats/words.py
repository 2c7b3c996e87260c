"""The ways breeders spell headers, decisions and missing values."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

from recommender.errors import UserError
from storage.formats.contents import VerdictWord


def year_in(text: str, since: int = 1900) -> int | None:
    years = map(int, re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text))
    return next((year for year in years if year >= since), None)


def key(header: str) -> str:
    """Lower-case letters and digits only, without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", header).casefold()))


def folded(label: str) -> str:
    """A site's, family's or trait's name whatever its case and spacing. 1.1 stays apart from 11."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", label).casefold()).rstrip(". ")


def split(header: str) -> list[str]:
    """The lower-case words of a header, whether spaced, snake_case or camelCase."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)", " ", header)
    return [key(word) for word in re.findall(r"[^\W_]+", spaced)]


def listed(words: str) -> tuple[str, ...]:
    return tuple(words.split())


def find(headers: Iterable[str], keys: Iterable[str]) -> str | None:
    """The header that spells the earliest of `keys`."""
    by_key = {key(header): header for header in reversed(list(headers))}
    return next((by_key[wanted] for wanted in keys if wanted in by_key), None)


def by_header(
    given: Mapping[str, str], headers: Collection[str], label: str, lenient: bool
) -> dict[str, str]:
    """What the breeder said of columns, under the headers as the file spells them."""
    found = {wanted: wanted if wanted in headers else find(headers, [key(wanted)]) for wanted in given}
    if not lenient and (absent := [wanted for wanted, header in found.items() if header is None]):
        raise UserError(f'{label} has no column "{absent[0]}". Its columns: {some(headers, 20)}.')
    return {header: given[wanted] for wanted, header in found.items() if header is not None}


def some(names: Iterable[object], shown: int = 5) -> str:
    """The first few of a list, for a message."""
    items = [str(name)[:60] for name in names]
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(items[:shown]) + more


# Each list of headers runs from the surest to the least sure.
LINE_HEADERS = listed(
    """line linename germplasmname accessionname desig designation genotype genotypename entryname
    varietyname clonename hybridname cultivarname lineid genotypeid cloneid germplasm accession clone variety
    cultivar hybrid inbred strain taxa taxon geno gen lines genotypes clones varieties accessions entries
    linie sorte genotyp stamm lignee variete linea genotipo variedad linhagem clon klon
    name seedname stockname uniquename individual indiv iid samplename sampleid subjectid sample
    nom nombre nome id germplasmid accessionid gid entry"""
)
FAMILY_HEADERS = listed(
    """family familyname familyid fam cross crossname crossid crosscode population pop familie famille familia
    kreuzung croisement cruza cruce pedigree parentage"""
)
CHECK_HEADERS = listed("ischeck check checks isacontrol iscontrol control entrytype temoin testigo")
COHORT_HEADERS = listed(
    """cohort cohortname year trialyear studyyear harvestyear season cycle jahr annee ano nursery trial
    trialname studyname"""
)
STAGE_HEADERS = listed("stage trialstage breedingstage selectionstage generation")
FEMALE_HEADERS = listed("femaleparent female mother parent1 p1 par1 dam seedparent mutter mere madre")
MALE_HEADERS = listed("maleparent male father parent2 p2 par2 sire pollenparent vater pere padre")
NOTE_HEADERS = listed("note notes comment comments remark remarks bemerkung bemerkungen commentaire notas")
DECISION_HEADERS = listed("selected decision isselected finaldecision breederdecision selectiondecision")
DECISION_WORDS = listed(
    """selected select selection sel decision keep kept advance advanced advancement accept accepted promote
    promoted retain retained chosen status verdict fate action entscheidung auswahl selektiert selektion
    selectionne retenu seleccion seleccionado selecionado"""
)
"""A header with one of these words holds decisions if its cells read as decisions."""
REJECTION_HEADERS = listed("reject rejected discard discarded drop dropped cull culled")
"""Under these, a yes is a rejection."""

MISSING = frozenset(
    listed(
        """na n/a n.a. n.a nan null none nd n.d. missing - -- --- – — . ? * <na> #n/a #na #nv #div/0! #value!
        #ref! #num! #name? #null! #wert! #uncalculated"""
    )
) | {""}
"""In lower case."""

_YES = listed("1 y yes true t x ja j oui si sim wahr vrai verdadero + ✓ ✔ ☑ √")
_NO = listed("0 -1 n no false f nein non nao falsch faux falso ✗ ✘ ☐")
_SPELLINGS: dict[VerdictWord, tuple[str, ...]] = {
    "accept": listed(
        """accept accepted a keep kept k select selected sel s advance advanced adv promote promoted retain
        retained chosen go in ok"""
    ),
    "reject": listed(
        """reject rejected r drop dropped d discard discarded cull culled notselected unselected nonselected
        notadvanced eliminate eliminated remove removed stop nogo out"""
    ),
    "hold": listed("hold held onhold h maybe retest repeat unsure"),
}
_UNDECIDED = listed("notreviewed undecided pending tbd open")
_CHECKS = listed("check checks chk c control standard std checkentry checkvariety temoin testigo")


def _word(cell: str) -> str:
    return re.sub(r"[.,]0+$", "", cell) if cell[-1:].isdigit() else key(cell) or cell[:1]


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def names_a_check(cell: str) -> bool:
    return _word(cell) in _CHECKS


def names_a_replicate(cell: str) -> bool:
    return re.fullmatch(r"(?:r|rep|replicate|b|blk?|block?|wdh)(?:\d|i{1,3}|iv|vi?)", key(cell)) is not None


def names_a_rank(header: str) -> bool:
    return not {"rank", "ranking", "rnk", "rang"}.isdisjoint(split(header))


def checks(flags: list[str], lines: list[str]) -> list[bool]:
    """Which rows a column marks as checks: by a word for that, by a yes, or by repeating the line's name."""
    distinct = set(flags)
    yes = {cell for cell in distinct if names_a_check(cell) or (_word(cell) in _YES and _word(cell) != "t")}
    # T is a test entry beside C, and true beside F.
    if "F" in distinct:
        yes.add("T")
    return [flag in yes or flag == line for flag, line in zip(flags, lines, strict=True)]


def is_flag(cell: str) -> bool:
    return _word(cell) in _YES + _NO


def verdict(cell: str, *, yes_rejects: bool = False) -> VerdictWord | None:
    """The decision that a cell spells, or None for no decision; `ValueError` for anything else."""
    word = _word(cell)
    if is_missing(cell) or word in _UNDECIDED or (word in _CHECKS and word != "c"):
        return None
    if is_flag(cell):
        return "accept" if (word in _YES) != yes_rejects else "reject"
    for decision, spellings in _SPELLINGS.items():
        if word in spellings:
            return decision
    raise ValueError(cell)
