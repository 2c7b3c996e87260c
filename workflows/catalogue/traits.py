"""Which trait each column holds. It follows from the trait listings alone, taken in their order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from storage.database import Connection
from storage.formats.plots.headers import short_name
from storage.formats.trait_headings import TraitHeading, parse_heading
from storage.queries import traits, trials
from storage.queries.traits import Basis, Trait, TraitListing
from workflows.catalogue import spelling
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.cache import cached
from workflows.core.workspace import Workspace

DIRECTIONS = {1: "higher", -1: "lower", 0: "neither"}
MEASURED = (Basis.UPLOADED, Basis.OBSERVED)
"""The bases that files bring. The app works the others out."""


@cached
def list_traits(workspace: Workspace) -> dict[Trait, list[str]]:
    """Each trait, with the names of the cohorts that have values of it."""
    known = list_cohorts(workspace)
    with workspace.read() as connection:
        valued = traits.cohorts_by_trait_listing(connection, workspace.programme.id)
        found = {
            trait.id: (trait, set[int]()) for trait in traits.list_traits(connection, workspace.programme.id)
        }
        for listing in traits.read_trait_listings(connection, workspace.programme.id):
            found[listing.trait_id][1].update(valued.get(listing.id, ()))
    return {trait: [each.name for each in known if each.id in ids] for trait, ids in found.values()}


def derive_traits(
    connection: Connection, programme_id: int, new: Sequence[TraitListing] = ()
) -> list[TraitListing]:
    """Store the `new` listings, and bring every label and trait up to date. Returns all the listings."""
    before = [*traits.read_trait_listings(connection, programme_id), *new]
    names = _names(before)
    groups = _identities(before, names)
    old = {trait.id: trait for trait in traits.list_traits(connection, programme_id)}
    derived = [
        trait if trait.id else traits.add_trait(connection, programme_id, trait)
        for trait in _with_old_ids([_trait(group, before, names) for group in groups], groups, before, old)
    ]
    short_names = Counter(short_name(name) for name in set(names) if name != short_name(name))
    placed = {at: trait for trait, group in zip(derived, groups, strict=True) for at in group.places}
    labels = [_label(each, name, short_names) for each, name in zip(before, names, strict=True)]
    for group in groups:
        _pool_plots(group, before, labels)
    after = {at: replace(before[at], label=labels[at], trait_id=placed[at].id) for at in sorted(placed)}
    traits.change_trait_listings(
        connection, (each for at, each in after.items() if each.id and each != before[at])
    )
    observed = (at for at, each in after.items() if each.basis == Basis.OBSERVED)
    trials.follow_labels(connection, programme_id, {(before[at].label, after[at].label) for at in observed})
    traits.delete_trait_listings(connection, [each.id for at, each in enumerate(before) if at not in after])
    traits.delete_traits(connection, old.keys() - {trait.id for trait in derived})
    traits.change_traits(connection, (trait for trait in derived if trait != old.get(trait.id, trait)))
    return [each if each.id else traits.add_trait_listing(connection, each) for each in after.values()]


def _names(listings: Sequence[TraitListing]) -> list[str]:
    """What each heading stands for: as told, as remembered, or as spelt before but for small things."""
    names: list[str] = []
    remembered: dict[str, str] = {}
    # A sheet keeps its own spelling, whatever the plots say.
    in_sheets, in_plots = set[str](), set[str]()
    units: dict[str, str | None] = {}
    for import_id, rows in groupby(listings, lambda each: each.import_id):
        group = list(rows)
        if import_id is None:
            for correction in group:
                joined = {correction.heading: correction.same_as} if correction.same_as else {}
                names = [joined.get(name, name) for name in [*names, correction.heading]]
                remembered = {
                    heading: joined.get(name, name) for heading, name in remembered.items()
                } | joined
                units |= {} if correction.unit is None else {correction.heading: correction.unit}
                in_sheets, in_plots = ({joined.get(n, n) for n in known} for known in (in_sheets, in_plots))
            continue
        headings = dict.fromkeys(each.heading for each in group)
        told = {each.heading: each.same_as for each in group if each.same_as}
        # A remembered mapping gives way where the file has the other heading too.
        mapped = {heading: name for heading, name in remembered.items() if name not in headings}
        uploaded = group[0].basis == Basis.UPLOADED
        found = spelling.resolve(headings, told, in_sheets, mapped)
        if not uploaded:
            in_their_spelling = spelling.match(set(found.values()), in_plots)
            found = {heading: in_their_spelling.get(name, name) for heading, name in found.items()}
        for each in group:
            if each.basis in MEASURED and each.heading not in told:
                name, own = found[each.heading], _with_unit(each)
                if mapped.get(each.heading, each.heading) == each.heading and _is_another(
                    own, name, units.get(name), headings
                ):
                    found[each.heading] = mapped.get(own, own)
            units[found[each.heading]] = units.get(found[each.heading]) or _unit(each)
        (in_sheets if uploaded else in_plots).update(found.values())
        remembered |= {heading: name for heading, name in found.items() if heading in told}
        names += [found[each.heading] for each in group]
    return names


def _unit(listing: TraitListing) -> str | None:
    return listing.unit or parse_heading(listing.heading).unit


def _with_unit(listing: TraitListing) -> str:
    """The heading, with a unit that the file or the breeder gave apart from it."""
    apart = listing.unit and not parse_heading(listing.heading).unit
    return f"{listing.heading} ({listing.unit})" if apart else listing.heading


def _is_another(heading: str, name: str, unit: str | None, in_file: Iterable[str]) -> bool:
    """Whether a heading is not the trait of that name and unit, although it is spelt alike."""
    # Only a unit that is recognised counts, since there are many ways to write the others.
    ours, theirs = parse_heading(heading).unit, parse_heading(f"{name} ({unit})").unit
    if ours and theirs:
        return _plain(ours) != _plain(theirs)
    # Beside another yield, "Yield (%)" is a percentage of the checks, and not "Yield".
    others = (each for each in in_file if each != heading and _key(each) == _key(heading))
    return ours == "%" and heading in in_file and "%" not in name and any(others)


def _pool_plots(identity: "_Identity", listings: Sequence[TraitListing], labels: list[str]) -> None:
    """All of a trait's plots go under its first label, so that they are analysed together."""
    observed = [at for at in identity.places if listings[at].basis == Basis.OBSERVED]
    first: dict[str, str] = {}
    for at in observed:
        label = first.setdefault(parse_heading(labels[at]).estimate, labels[at])
        if label not in (
            labels[each] for each in observed if listings[each].import_id == listings[at].import_id
        ):
            labels[at] = label


@dataclass
class _Identity:
    """The listings of one trait."""

    places: list[int] = field(default_factory=list)
    unit: str | None = None
    ontology_id: str | None = None
    direction: int | None = None
    """Of its first listing."""
    holders: set[tuple[int | None, str]] = field(default_factory=set)
    """Each import that has it, with the kind of estimate. Two such columns of one file are two traits."""

    def admits(self, listing: TraitListing, heading: TraitHeading) -> bool:
        # A heading that is told to be itself, as are all from the first release, keeps its direction.
        on_its_own = listing.same_as == listing.heading and listing.basis == Basis.UPLOADED
        if on_its_own and listing.direction != self.direction:
            return False
        pairs = ((self.unit, listing.unit or heading.unit), (self.ontology_id, heading.ontology_id))
        agree = all(not (ours and theirs) or _plain(ours) == _plain(theirs) for ours, theirs in pairs)
        return agree and (listing.import_id, heading.estimate) not in self.holders


def _identities(listings: Sequence[TraitListing], names: Sequence[str]) -> list[_Identity]:
    """Names are one trait if they differ only in spelling, in a word such as GEBV, or in stating the unit."""
    joined = {
        _key(each.heading): _key(each.same_as) for each in listings if not each.import_id and each.same_as
    }
    by_name: dict[str, _Identity] = {}
    by_key: dict[str, list[_Identity]] = {}
    headings = {name: parse_heading(name) for name in set(names)}
    for at, (listing, name) in enumerate(zip(listings, names, strict=True)):
        if listing.import_id is None:
            continue
        heading = headings[name]
        if name not in by_name:
            keys = list(filter(None, (heading.ontology_id, joined.get(_key(name), _key(name)))))
            alike = (each for key in keys for each in by_key.get(key, ()) if each.admits(listing, heading))
            by_name[name] = next(alike, _Identity(direction=listing.direction))
            for key in keys:
                by_key.setdefault(key, []).append(by_name[name])
        identity = by_name[name]
        identity.places.append(at)
        identity.holders.add((listing.import_id, heading.estimate))
        identity.unit = identity.unit or listing.unit or heading.unit
        identity.ontology_id = identity.ontology_id or heading.ontology_id
    # A correction lasts as long as its trait does, whichever files it is then in.
    for at, (listing, name) in enumerate(zip(listings, names, strict=True)):
        if listing.import_id is None and (
            corrected := by_name.get(name) or by_key.get(_key(name), [None])[0]
        ):
            corrected.places.append(at)
    return list({id(each): each for each in by_name.values()}.values())


def _trait(identity: _Identity, listings: Sequence[TraitListing], names: Sequence[str]) -> Trait:
    own = [listings[at] for at in sorted(identity.places)]
    given = [each for each in own if each.direction_given]
    direction = given[-1].direction if given else listings[identity.places[0]].direction
    corrected = [each.unit for each in own if each.import_id is None and each.unit is not None]
    named = [at for at in identity.places if listings[at].import_id]
    plainest = min(
        named, key=lambda at: (bool(parse_heading(names[at]).estimate), listings[at].basis != Basis.UPLOADED)
    )
    unit = corrected[-1] or None if corrected else identity.unit
    return Trait(0, names[plainest], direction or 0, unit, identity.ontology_id)


def _with_old_ids(
    derived: list[Trait], groups: list[_Identity], listings: Sequence[TraitListing], old: dict[int, Trait]
) -> Iterable[Trait]:
    """A trait keeps its id, on which other things hang, as long as it keeps its name or a listing."""
    by_name = {trait.name: trait.id for trait in old.values()}
    free = old.keys() - {by_name.get(trait.name) for trait in derived}
    for trait, group in zip(derived, groups, strict=True):
        inherited = (listings[at].trait_id for at in group.places if listings[at].trait_id in free)
        trait_id = by_name.get(trait.name) or next(inherited, 0)
        free.discard(trait_id)
        yield replace(trait, id=trait_id)


def _label(listing: TraitListing, name: str, short_names: Counter[str]) -> str:
    if listing.basis in MEASURED:
        return name
    # Only their codes tell two traits of one name apart.
    trait = short_name(name) if short_names[short_name(name)] < 2 else name
    return f"{trait} {listing.basis}" + (f" at {listing.target}" if listing.target else "")


def _key(name: str) -> str:
    return spelling.loose(parse_heading(name).stem) or name


def _plain(unit: str) -> str:
    return unit.casefold().replace(" ", "").replace("–", "-").replace("²", "2").replace("acre", "ac")
