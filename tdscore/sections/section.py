"""Sections, which are the parts of the pages and of a report, and the topics that hold them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from tdscore.data import DataError, Note, Study, listing, spoken
from tdscore.sections.context import Context, MissingData, fitting, label_of, resolved
from tdscore.sections.settings import Settings
from tdscore.sections.view import Action, View

ViewFunction = TypeVar("ViewFunction", bound=Callable[[Context, Any], View])
Qualifier = Callable[[Context, View], View]


@dataclass(frozen=True)
class Asked:
    """How the Overview asks a section for a headline about its `subject`. A low `rank` is first.

    It is asked of every data set of the need `of_every`, and else of the one chosen on its page.
    A reader wants the answer to a main question even where nothing was found. `when` stands in for
    the section's own.
    """

    rank: int
    subject: str
    of_every: str = ""
    is_main: bool = False
    when: Callable[[Context], bool] | None = None


@dataclass(frozen=True, eq=False)
class Section:
    """One view of a study.

    - `key` names it for programs, and `title` heads it in a report.
    - `opens` names, for each thing that a click on its figures can pick, the sections that show
      it in detail. The first that has the thing is opened.
    - `needs` are the kinds of data that it must have, and `uses` those that it can do without.
    - `reads` names all those of the topic's `settings` that it reads, in the widgets' order.
    - `follows` names the `Conventions` of the whole study that it reads.
    - `repeats` are the settings that a report can run through: a product, or a pair.
    - A `usual` section is in a report by default.
    - Unless `when` holds, the page does not show it, and a report does not have it by default.
    - Each of `actions` gives something that the analyst can do below its figures.
    - With `asked`, it can make a headline of the study.
    - `ranks` gives its place in the reports of the readers who want it whatever it finds.
    - `qualifiers` are its topic's, and so are the sections that serve `instead` without its data.
    """

    key: str
    title: str
    view: Callable[[Context, Any], View]
    settings: type[Settings]
    reads: Sequence[str]
    opens: Mapping[str, Sequence[str]] = field(default_factory=dict)
    needs: Sequence[str] = ()
    uses: Sequence[str] = ()
    follows: Sequence[str] = ()
    repeats: Sequence[str] = ()
    usual: bool = True
    when: Callable[[Context, Any], bool] | None = None
    actions: Sequence[Callable[[Context, Any], Action | None]] = ()
    asked: Asked | None = None
    ranks: Mapping[str, int] = field(default_factory=dict)
    qualifiers: Sequence[Qualifier] = ()
    instead: Sequence[str] = ()

    @property
    def is_main_question(self) -> bool:
        return self.asked is not None and self.asked.is_main

    def data_in(self, study: Study) -> list[str]:
        """Return its `needs` and `uses`, with a stand-in for any kind that the study lacks."""
        return [resolved(study.datasets, need) for need in (*self.needs, *self.uses)]

    def is_possible(self, study: Study) -> bool:
        """Say whether the study has the kinds of data that it takes."""
        if self.needs:
            return all(fitting(study.datasets, need) for need in self.needs)
        return not self.uses or any(fitting(study.datasets, need) for need in self.uses)

    def applies(self, context: Context) -> bool:
        """Return whether to show it. One that cannot tell is shown, so that it can say why."""
        if self.when is None:
            return True
        try:
            return self.when(*self.prepared(context))
        except DataError:
            return True

    def is_usable(self, context: Context) -> bool:
        """Return whether it applies to the data sets in use, or would to another of the study's."""
        if not self.is_possible(context.study):
            return False
        others = [
            {need: name}
            for need in self.data_in(context.study)
            if len(names := fitting(context.study.datasets, need)) > 1
            for name in names
        ]
        return any(self.applies(self.choosing(context, chosen)) for chosen in ({}, *others))

    def choosing(self, context: Context, datasets: Mapping[str, str]) -> Context:
        """Return the context of a study in which its topic has chosen these data sets, by need."""
        if not datasets:
            return context
        study, page = context.study, self.settings.PAGE
        chosen = {**self.settings.saved_in(study.settings).datasets, **datasets}
        settings = study.settings | {page: study.settings.get(page, {}) | {"datasets": chosen}}
        return replace(context, study=study.changed(settings=settings))

    def require_data(self, context: Context) -> None:
        context.need(*self.needs)
        if not self.is_possible(context.study):
            context.need(*(need for need in self.uses if fitting(context.study.imported, need)))
            raise MissingData(f"This needs a file of {' or '.join(map(label_of, self.uses))}.")

    def prepared(self, context: Context, **overrides: Any) -> tuple[Context, Any]:
        """Return the context and the settings, as the study keeps them and fitted to its data."""
        saved = {**context.study.settings.get(self.settings.PAGE, {}), **overrides}
        settings = self.settings.saved_in({self.settings.PAGE: saved})
        context = replace(context, chosen=settings.datasets)
        self.require_data(context)
        for name in self.reads:
            settings, _ = settings.fitted(name, context)
        return context, settings

    def datasets_in_use(self, context: Context) -> list[str]:
        """Name those of a prepared context, of the kinds that the study has several of."""
        several = (
            n for n in self.data_in(context.study) if len(fitting(context.study.datasets, n)) > 1
        )
        return [spoken(context.name_of(need)) for need in several]

    def shown(self, context: Context, settings: Any) -> View:
        """Return the view of a prepared context, with what other topics have to add."""
        view = self.view(context, settings)
        for qualify in self.qualifiers:
            view = qualify(context, view)
        return view

    def build(self, context: Context, **overrides: Any) -> View:
        """Return the view under the study's settings, or under `overrides` of them."""
        context, settings = self.prepared(context, **overrides)
        view = self.shown(context, settings)
        notes = []
        for need in self.data_in(context.study):
            if len(names := fitting(context.study.datasets, need)) > 1:
                used = context.name_of(need)
                others = listing(f"“{spoken(name)}”" for name in names if name != used)
                notes.append(Note(f"This is of “{spoken(used)}”, and not of {others}."))
                if need == "liking" and used != names[0]:
                    view = replace(view, outcome=replace(view.outcome, question=spoken(used)))
        return view.noting(*notes)


@dataclass(frozen=True, eq=False)
class Topic:
    """The sections that share one set of `settings`. `tdscore.topics.layout` puts them on pages."""

    settings: type[Settings]
    instead: Sequence[str] = ()
    sections: dict[str, Section] = field(default_factory=dict)
    qualifiers: list[Qualifier] = field(default_factory=list)

    def qualifier(self, qualify: Qualifier) -> Qualifier:
        """Declare what a later topic adds to every view of this one, such as a caution."""
        self.qualifiers.append(qualify)
        return qualify

    def section(
        self, key: str, title: str, *, settings: Sequence[str] = (), **fields: Any
    ) -> Callable[[ViewFunction], ViewFunction]:
        """Declare the decorated view as a `Section`, which reads these `settings`."""
        unknown = {*settings, *fields.get("repeats", ())} - self.settings.controls().keys()
        if unknown:
            raise ValueError(
                f"{self.settings.__name__} has no setting named {listing(sorted(unknown))}."
            )
        if key in self.sections:
            raise ValueError(f"Two sections have the key {key}.")

        fields |= {"qualifiers": self.qualifiers, "instead": self.instead}

        def declare(view: ViewFunction) -> ViewFunction:
            def titled(context: Context, chosen: Any) -> View:
                shown = view(context, chosen)
                return replace(shown, outcome=shown.outcome.titled(context.titles))

            self.sections[key] = Section(key, title, titled, self.settings, settings, **fields)
            return view

        return declare
