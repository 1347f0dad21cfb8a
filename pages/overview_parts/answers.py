"""The Overview of a study. Fast answers show at once, and slow ones follow."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.server import needs
from pages.server.memory import memo_on, room_for
from pages.server.runner import PageRunner, Pending
from pages.server.visit import Visit, current
from pages.widgets import display, page, text
from tdscore.charts.sizes import drawn_at
from tdscore.data import DataError, Progress, Study, no_progress, part_of, spoken
from tdscore.overview import Answer, Summary, answer, questions, sample_size, state
from tdscore.overview.sturdiness import Sturdiness, sturdiness
from tdscore.sections import Context, Section
from tdscore.topics.layout import place_of

_N_CARDS, _MOST_COLUMNS = 6, 3
_NARROWEST_CARD, _CARD_MARGIN = 320, 60
_PATIENCE_SECONDS = 0.3


def show() -> None:
    visit = current()
    st.session_state.pop("has_imported", None)
    page.heading("Overview", text.literal(f"What “{visit.entry.name}” shows."), has_charts=True)
    context = Context(_study(visit), _runner(visit, "questions"))
    summary = Summary([], 0)
    waiting: list[Pending] = []
    with page.until_ready():
        context.refuse_if_all_excluded()
        summary, waiting = _ask_and_show(visit, context.study)
    if not waiting:
        _undecided(context, summary)
    try:
        _state(context)
    except Pending as pending:
        waiting.append(pending)
    with page.until_ready():
        if waiting:
            raise waiting[0]
        _check_sturdiness(visit, summary)


def _study(visit: Visit) -> Study:
    """Return the study without the product that was last looked at, which is no summary's topic."""
    settings = {
        topic: {name: value for name, value in own.items() if name not in ("product", "other")}
        for topic, own in visit.choices.items()
    }
    return visit.with_settings().changed(settings=settings)


def _ask_and_show(visit: Visit, study: Study) -> tuple[Summary, list[Pending]]:
    """Give the first headlines a card each, as they come, and list the others below."""
    asked = questions(Context(study, partial(memo_on(visit.shelf), no_progress)))
    n_columns = min(page.width() // _NARROWEST_CARD, _MOST_COLUMNS)
    grid, width = st.grid(n_columns, gap="xsmall"), page.width() // n_columns - _CARD_MARGIN
    summary, waiting = Summary([], len(asked)), []
    carded: dict[Section, Answer] = {}
    for question in asked:
        try:
            found = answer(Context(study, _runner(visit, question.key)), question)
        except Pending as pending:
            waiting.append(pending)
            continue
        summary = Summary([*summary.answers, *filter(None, [found])], len(asked))
        # A clear answer can lift an earlier, weaker one among the headlines.
        for headline in summary.headlines:
            if headline.section not in carded and len(carded) < _N_CARDS:
                carded[headline.section] = headline
                with grid:
                    _card(visit, headline, width)
    with page.row():
        page.link("report", "Make a deck")
        page.link("data", "Add or check data")
    if others := [found for found in summary.headlines if found not in carded.values()]:
        st.subheader("Also found", anchor=False)
        for found in others:
            with _line(found, f"{_headline(found)} {found.outcome.caution}"):
                _mark_if_unstable(visit, found)
    return summary, waiting


def _runner(visit: Visit, purpose: str) -> PageRunner:
    tab = st.session_state.setdefault("tab_id", object())
    return PageRunner(visit, (tab, "overview", purpose), _PATIENCE_SECONDS)


def _sturdiness_key(visit: Visit, found: Answer) -> str:
    asked = [
        visit.entry.id,
        visit.entry.revision,
        found.question.key,
        found.claims[0].key,
        _study(visit).settings,
    ]
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


def _tried() -> dict[str, Sturdiness]:
    return st.session_state.setdefault("sturdiness", {})


def _is_wanted(found: Answer) -> bool:
    """Return whether to try a headline on less data. The slow liking models wait to be asked."""
    return found.section.settings.PAGE != "liking" or st.session_state.get("tried") == found.claims


def _want(found: Answer) -> None:
    st.session_state["tried"] = found.claims


def _headline(found: Answer) -> str:
    """Leave out the liking question, which the subject beside the headline names."""
    return replace(found.outcome, question="").headline


def _card(visit: Visit, found: Answer, width: int) -> None:
    more = " ".join(words for words in found.outcome.further if words != found.outcome.caution)
    evidence = f"{text.literal(more)}\n\n{text.literal(found.evidence)}"
    card = st.card(f":gray[{text.literal(found.subject)}]", help=evidence)
    with card.header_extras:
        _link(found)
    with card, st.container(gap="xxsmall"):
        st.markdown(f"**{text.literal(_headline(found))}** {text.literal(found.outcome.caution)}")
        _mark_if_unstable(visit, found)
        with drawn_at(width):
            if figure := found.view.glance():
                display.draw(figure)
            elif more:
                st.text(more)


def _line(found: Answer, words: str) -> DeltaGenerator:
    """Give an answer in a line, and return the place before its link."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        place = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        place.markdown(
            f":gray[{text.literal(found.subject)}:] {text.literal(words)}", width="content"
        )
        _link(found)
    return place


def _mark_if_unstable(visit: Visit, found: Answer) -> None:
    tried = _tried().get(_sturdiness_key(visit, found))
    if tried is None and not _is_wanted(found):
        key = f"try/{found.question.key}"
        looks: dict[str, Any] = {"type": "tertiary", "size": "small", "icon": ":material/replay:"}
        st.button("Try it on less data", key, on_click=_want, args=(found,), **looks)
    elif tried and not tried.is_sturdy:
        st.markdown(f":orange[:material/warning: {text.literal(tried)}]")


def _link(found: Answer) -> None:
    """Link to the answer's own section, on the data sets that it is of."""
    layout, tab = place_of(found.section)
    datasets = list(found.question.datasets.values())
    page.tab_link(layout.address, tab.label, layout.title, section=found.section.key, data=datasets)


def _undecided(context: Context, summary: Summary) -> None:
    advice = []
    with suppress(DataError):
        if context.has("liking"):
            advice.append(context.run(sample_size.to_settle_liking, context.liking))
        if context.has("qda"):
            advice.append(context.run(sample_size.to_settle_attributes, context.qda))
    lines = {found: summary.brief(found) for found in summary.undecided}
    if not summary.headlines:
        lines = {a: summary.brief(a) if a.claims else a.finding for a in summary.answers}
    if lines or any(advice):
        st.subheader("Also asked" if summary.headlines else "What was asked", anchor=False)
        for found, words in lines.items():
            _line(found, words)
        if any(advice):
            display.finding("\n".join(filter(None, advice)))


def _state(context: Context) -> None:
    st.subheader("The data", anchor=False)
    with st.container(gap="xxsmall"):
        for name, described in state.design(context).items():
            st.markdown(f"**{text.literal(spoken(name))}**: {text.literal(described)}")
        st.text(state.housekeeping(context))


def _check_sturdiness(visit: Visit, summary: Summary) -> None:
    """Try the headlines in the background, and draw the page again when that is done."""
    study, wanted = _study(visit), filter(_is_wanted, summary.headlines)
    by_key = {_sturdiness_key(visit, found): found for found in wanted}
    untried = {key: found for key, found in by_key.items() if key not in _tried()}

    def work(progress: Progress) -> dict[str, Sturdiness]:
        context, tried = Context(study, partial(memo_on(visit.shelf), no_progress)), {}
        for position, (key, found) in enumerate(untried.items()):
            step = part_of(progress, position, len(untried))
            attempt = partial(
                sturdiness,
                found.question.asked_in(context),
                found.section,
                found.claims[0].key,
                step,
            )
            with room_for(needs.to_analyse(study.datasets)):
                tried[key] = visit.shelf.once(key, attempt)
        return tried

    if untried:
        runner, label = _runner(visit, "sturdiness"), "Trying the answers on less data"
        _tried().update(runner.in_background(" ".join(untried), label, work))
        text.say_again()
        st.rerun()
