"""Every change to a study. Each function returns a changed copy, or refuses with `DataError`."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tdscore.data.exclusions import Exclusion
from tdscore.data.information import COLOUR, CONTROL, POSITION, Fact
from tdscore.data.names import match_names, unused_name
from tdscore.data.notes import DataError, listing, require, require_choice
from tdscore.data.pinning import adopted, limited_to_their_rows, pinned, restated
from tdscore.data.sources import Source
from tdscore.data.staging import ImportChoices, stage
from tdscore.data.study import Study


def _with_edits(study: Study, **edits: Any) -> Study:
    return study.changed(edits=replace(study.edits, **edits))


def _pins(study: Study, exclusions: Iterable[Exclusion]) -> tuple[Exclusion, ...]:
    pins = (pin for one in exclusions for pin in pinned(one, study.sources, study.joined))
    return tuple(dict.fromkeys(pins))


def sparing_consumers(study: Study, exclusions: Iterable[Exclusion]) -> list[Exclusion]:
    """Limit a panelist's exclusion to the panels' data sets, where a consumer has the same code.

    Left unlimited it takes that consumer's intensities too, as the kept ones always have.
    """
    given = list(exclusions)
    if not study.scoring_consumers:
        return given
    return [own for one in given for own in _in_panels(study, one) or [one]]


def carried_over(study: Study, grown: Study, pins: Iterable[Exclusion]) -> tuple[Exclusion, ...]:
    """Return the exclusions for a grown study.

    An excluded panelist is none of its new consumers.
    """
    return tuple(
        own
        for pin in pins
        for own in ([pin] if _takes_a_consumer(study, pin) else sparing_consumers(grown, [pin]))
    )


def _in_panels(study: Study, exclusion: Exclusion) -> list[Exclusion]:
    if not _takes_a_consumer(study, exclusion):
        return []
    return [
        replace(exclusion, dataset=name)
        for name, data in study.imported.items()
        if exclusion.applies_to(name, data.kind)
        and _is_among(exclusion.name, study.people_in(name, "panelist"))
    ]


def _takes_a_consumer(study: Study, exclusion: Exclusion) -> bool:
    is_unlimited = exclusion.scope == "panelist" and not exclusion.dataset
    return is_unlimited and any(
        exclusion.applies_to(name, "qda") and _is_among(exclusion.name, consumers)
        for name, consumers in study.scoring_consumers.items()
    )


def _is_among(name: str, names: Collection[str]) -> bool:
    return match_names([name], names)[name] in names


def add_files(
    study: Study, sources: Iterable[Source], choices: ImportChoices | None = None
) -> Study:
    """Import files, all or none. One that the study already has is passed over.

    Files that repeat tastings with other scores become occasions, unless `choices` say otherwise.
    """
    staged = stage(study, sources, choices or ImportChoices())
    added = [arrival.source for arrival in staged.arrivals.values()]
    present = {source.id for source in staged.study.sources} - staged.arrivals.keys()
    exclusions = tuple(
        adopted(pin, added) if pin.digest and pin.file not in present else pin
        for pin in _pins(study, study.edits.exclusions)
    )
    grown = _with_exclusions(staged.study, exclusions)
    grown.check()
    if any(source.id not in present for source in study.sources):
        _require_the_rest_in_use(study, grown.changed(sources=grown.sources[: len(present)]))
    return _with_exclusions(grown, carried_over(study, grown, exclusions))


def _with_exclusions(study: Study, exclusions: tuple[Exclusion, ...]) -> Study:
    is_same = exclusions == study.edits.exclusions
    return study if is_same else _with_edits(study, exclusions=exclusions)


def remove_files(study: Study, sources: Iterable[Source]) -> Study:
    """Remove files. Their names and exclusions are kept, and hold again if they come back."""
    removed = {source.id for source in sources}
    # Another file may hold a copy of an excluded trial, which was skipped until now.
    on_copies = [exclusion for exclusion in study.exclusions if exclusion.scope == "trial"]
    rest = study.changed(
        sources=[source for source in study.sources if source.id not in removed],
        edits=replace(study.edits, exclusions=_pins(study, [*study.edits.exclusions, *on_copies])),
    )
    _require_the_rest_in_use(study, rest)
    return rest


def _newly_set_aside(before: Study, after: Study) -> list[str]:
    """Name the files that a change would leave with fewer scores in use."""
    if not (now := after.joined.n_set_aside(after.sources)):
        return []
    earlier = before.joined.n_set_aside(before.sources)
    return [s.title for s in after.sources if now.get(s.id, 0) > earlier.get(s.id, 0)]


def _require_the_rest_in_use(study: Study, rest: Study) -> None:
    names = listing(_newly_set_aside(study, rest))
    require(
        not names,
        f"The scores of {names} would then give way to those of another file of the same tastings. "
        "First remove the one that you do not want.",
    )


def name_occasion(study: Study, source: Source, name: str) -> Study:
    """Rename a file's occasion, in all its table's data sets. An empty name takes it away."""
    name = " ".join(name.split())
    renamed = study.changed(
        sources=[
            replace(s, occasion=name) if s.sheet == source.sheet else s for s in study.sources
        ],
        edits=replace(study.edits, exclusions=_pins(study, study.edits.exclusions)),
    )
    require(
        not _newly_set_aside(study, renamed),
        "Another file has the same tastings on that occasion. Choose another name.",
    )
    return renamed


def exclude(study: Study, *exclusions: Exclusion) -> Study:
    """Exclude things by the study's present names. Doing so again replaces the reason."""
    kept = restore(study, *exclusions).edits.exclusions
    step = unused_name("step", {exclusion.step for exclusion in kept})
    together = (replace(exclusion, step=step) for exclusion in exclusions)
    return _with_edits(study, exclusions=(*kept, *_pins(study, sparing_consumers(study, together))))


def restore(study: Study, *exclusions: Exclusion) -> Study:
    """Undo exclusions, given by the study's present names, or as its `dormant_exclusions` are."""

    def label(pin: Exclusion) -> str:
        return (restated(pin, study.sources, study.joined) or pin).label

    meant = _pins(study, [*exclusions, *sparing_consumers(study, exclusions)])
    undone = {*(exclusion.label for exclusion in exclusions), *map(label, meant)}
    pins = _pins(study, study.edits.exclusions)
    return _with_edits(study, exclusions=tuple(pin for pin in pins if label(pin) not in undone))


def respell(
    study: Study, column: str, names: Mapping[str, str], arriving: Collection[str] = ()
) -> Study:
    """Give the files' spellings of products, or of attributes, new names in the study.

    That excludes nothing more, but for the sources whose ids are `arriving`: they join what is
    excluded, as they would under the same spelling.
    """
    require_choice("What is renamed", column, study.edits.renames)
    require(all(name.strip() for name in names.values()), "A name cannot be empty.")
    wanted = study.edits.renames[column] | {old: new.strip() for old, new in names.items()}
    # An exclusion also holds for spellings that came after it, so those are pinned now.
    in_force = [exclusion for exclusion in study.exclusions if exclusion.scope == column]
    pins = _pins(study, [*study.edits.exclusions, *in_force])
    renamed = _with_edits(
        study,
        exclusions=pins,
        **{f"{column}_names": {old: new for old, new in wanted.items() if old != new}},
    )
    refusal = (
        f"That would join two {column}s that the same people rated separately. "
        "Give them different names."
    )
    try:
        renamed.check()
    except DataError as clash:
        raise DataError(refusal) from clash
    for source in study.sources:
        before, after = (s.joined.n_repeats.get(source.id, 0) for s in (study, renamed))
        require(after <= before or source.on_duplicate == "add", refusal)
    require(not _newly_set_aside(study, renamed), refusal)
    earlier = [source for source in study.sources if source.id not in arriving]
    return _with_exclusions(renamed, limited_to_their_rows(pins, column, earlier, renamed.joined))


def rename(
    study: Study, column: str, names: Mapping[str, str], arriving: Collection[str] = ()
) -> Study:
    """Rename products or attributes by their names in the study. Two given one name become one."""
    spellings = study.names_in_files(column)
    new_names = {old: names[now] for old, now in spellings.items() if now in names}
    return respell(study, column, new_names, arriving)


def pair_products(study: Study, pairs: Mapping[str, str], arriving: Collection[str] = ()) -> Study:
    """Give products the names that other data sets have for them. Those of one set stay apart."""
    final: dict[str, str] = {}
    for name, other in pairs.items():
        merged, kept = final.get(name, name), final.get(other, other)
        final = {old: kept if new == merged else new for old, new in final.items()} | {merged: kept}
    for dataset, data in study.imported.items():
        first_named: dict[str, str] = {}
        for product in data.products:
            first = first_named.setdefault(final.get(product, product), product)
            require(
                first == product,
                f"“{first}” and “{product}” are two products of {dataset}, and these pairs would "
                "make them one. Change the pairs.",
            )
    return rename(study, "product", final, arriving) if final else study


def add_and_pair(
    study: Study, sources: Iterable[Source], choices: ImportChoices, pairs: Mapping[str, str]
) -> Study:
    """Import files and pair their products, as one change."""
    grown = add_files(study, sources, choices)
    return pair_products(grown, pairs, [s.id for s in grown.sources if not study.has_file(s)])


def rename_dataset(study: Study, old: str, new: str) -> Study:
    new = " ".join(new.split())
    require(new, "A name cannot be empty.")
    is_free = new == old or all(source.dataset != new for source in study.sources)
    require(is_free, f"There is already a data set named “{new}”.")
    exclusions = _pins(study, study.edits.exclusions)
    edits = replace(
        study.edits,
        exclusions=tuple(replace(e, dataset=new) if e.dataset == old else e for e in exclusions),
        offered={new if name == old else name: own for name, own in study.edits.offered.items()},
    )
    sources = (replace(s, dataset=new) if s.dataset == old else s for s in study.sources)
    return study.changed(sources=sources, edits=edits)


def offer(study: Study, dataset: str, attributes: Iterable[str]) -> Study:
    """List a TDS data set's attributes that were on the screen but never clicked."""
    offered = study.edits.offered | {dataset: tuple(a.strip() for a in attributes if a.strip())}
    return _with_edits(study, offered={name: own for name, own in offered.items() if own})


def describe(study: Study, facts: Iterable[Fact]) -> Study:
    """State facts, by the study's present names. An empty value takes one back."""
    stated = {(fact.about, fact.name, fact.field): fact for fact in study.edits.facts}
    for fact in facts:
        require(fact.field.strip(), "A column of information needs a name.")
        is_a_colour = fact.field != COLOUR or re.fullmatch("(#[0-9a-fA-F]{6})?", fact.value)
        require(is_a_colour, f"“{fact.value}” is no colour. Write one as #0077BB.")
        names = study.joined.names[fact.about]
        for spelling in [old for old, now in names.items() if now == fact.name] or [fact.name]:
            stated.pop((fact.about, spelling, fact.field), None)  # The latest must come last.
            stated[fact.about, spelling, fact.field] = replace(fact, name=spelling)
    return _with_edits(study, facts=tuple(stated.values()))


def set_control(study: Study, product: str | None) -> Study:
    """Name the product that the others are compared with, or none."""
    marked = study.information.values("product", CONTROL).index
    facts = [Fact("product", name, CONTROL, "") for name in marked]
    if product is not None:
        require_choice("The control", product, study.products)
        facts.append(Fact("product", product, CONTROL, "yes"))
    return describe(study, facts)


def set_order(study: Study, column: str, names: Sequence[str]) -> Study:
    """Put these products, or attributes, first and in this order, in every table and chart."""
    cleared = [Fact(column, name, POSITION, "") for name in study.information.order(column)]
    placed = [Fact(column, name, POSITION, str(n)) for n, name in enumerate(names, 1)]
    return describe(study, [*cleared, *placed])
