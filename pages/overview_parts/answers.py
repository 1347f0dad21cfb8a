"""The Overview of a study. Fast answers show at once, and slow ones follow."""

import hashlib
import json
from contextlib import suppress
from functools import partial

import streamlit as st

from pages.server import needs
from pages.server.memory import memo_on, room_for
from pages.server.runner import PageRunner, Pending
from pages.server.visit import Visit, current
from pages.widgets import display, page, text
from tdscore.data import DataError, Progress, no_progress, part_of, spoken
from tdscore.overview import Answer, Summary, answer, questions, sample_size, state
from tdscore.overview.sturdiness import Sturdiness, sturdiness
from tdscore.sections import Context
from tdscore.topics.catalogue import TOPICS

_N_WITH_CHARTS = 3
_PATIENCE_SECONDS = 0.3


def show() -> None:
    visit = current()
    st.session_state.pop("has_imported", None)
    page.heading(
        "Overview", text.literal(f"What “{visit.entry.name}” shows, the most important first.")
    )
    study = visit.with_settings()
    with page.row():
        page.link("report", "Make a deck")
        page.link("data", "Add or check data")
    context = Context(study, _runner(visit, "questions"))
    waiting: list[Pending] = []
    summary = Summary([], 0)
    with page.until_ready():
        context.refuse_if_all_excluded()
        asked = questions(Context(study, partial(memo_on(visit.shelf), no_progress)))
        places = {}
        for question in asked:
            try:
                found = answer(Context(study, _runner(visit, question.key)), question)
            except Pending as pending:
                waiting.append(pending)
                continue
            if found:
                summary = Summary([*summary.answers, found], len(asked))
                places[found] = st.empty()
                # A clear answer can lift an earlier, weaker one among the headlines.
                for rank, headline in enumerate(summary.headlines):
                    if place := places.pop(headline, None):
                        with place:
                            _headline(visit, headline, rank < _N_WITH_CHARTS)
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


def _runner(visit: Visit, purpose: str) -> PageRunner:
    tab = st.session_state.setdefault("tab_id", object())
    return PageRunner(visit, (tab, "overview", purpose), _PATIENCE_SECONDS)


def _sturdiness_key(visit: Visit, found: Answer) -> str:
    asked = [
        visit.entry.id,
        visit.entry.revision,
        found.question.key,
        found.claims[0].key,
        visit.choices,
    ]
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


def _tried() -> dict[str, Sturdiness]:
    return st.session_state.setdefault("sturdiness", {})


def _is_wanted(found: Answer) -> bool:
    """Return whether to try a headline on less data. The slow liking models wait to be asked."""
    return found.section.settings.PAGE != "liking" or st.session_state.get("tried") == found.claims


def _want(found: Answer) -> None:
    st.session_state["tried"] = found.claims


def _headline(visit: Visit, found: Answer, with_chart: bool) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{text.literal(found.headline)}**")
        if found.outcome.further:
            st.text(" ".join(found.outcome.further))
        text.caption(f"{found.subject}. {found.evidence}")
        tried = _tried().get(_sturdiness_key(visit, found))
        if tried is None and not _is_wanted(found):
            st.button(
                "Try it on less data",
                f"try/{found.question.key}",
                on_click=_want,
                args=(found,),
                type="tertiary",
            )
        elif tried is None:
            st.caption(":material/hourglass_empty: Trying it on less data…")
        else:
            icon = (
                ":green[:material/verified:]" if tried.is_sturdy else ":orange[:material/warning:]"
            )
            st.caption(f"{icon} {text.literal(tried)}")
        if with_chart:
            display.small_chart(found.view.figures[0])
        elif (
            chart := st.expander(
                "Chart", key=f"chart/{found.question.key}", on_change="rerun", type="compact"
            )
        ).open:
            with chart:
                display.small_chart(found.view.figures[0])
        _link(found)


def _link(found: Answer) -> None:
    topic = TOPICS[found.section.settings.PAGE]
    page.tab_link(topic.address, found.section.tab, f"{topic.title}: {found.section.tab}")


def _undecided(context: Context, summary: Summary) -> None:
    advice = []
    with suppress(DataError):
        if context.has("liking"):
            advice.append(context.run(sample_size.to_settle_liking, context.liking))
        if context.has("qda"):
            advice.append(context.run(sample_size.to_settle_attributes, context.qda))
    lines = [f"{found.subject}: {summary.brief(found)}" for found in summary.undecided]
    if not summary.headlines:
        lines = [
            f"{found.subject}: {found.finding}" for found in summary.answers if not found.claims
        ]
        lines += [f"{a.subject}: {summary.brief(a)}" for a in summary.answers if a.claims]
    if lines or any(advice):
        st.subheader("Also asked", anchor=False)
        display.finding("\n".join(filter(None, [*lines, *advice])))
        with page.row():
            for found in {found.section: found for found in summary.undecided}.values():
                _link(found)


def _state(context: Context) -> None:
    st.subheader("The data", anchor=False)
    with st.container(gap="xxsmall"):
        for name, described in state.design(context).items():
            st.markdown(f"**{text.literal(spoken(name))}**: {text.literal(described)}")
        st.text(state.housekeeping(context))


def _check_sturdiness(visit: Visit, summary: Summary) -> None:
    """Try the headlines in the background, and draw the page again when that is done."""
    study, wanted = visit.with_settings(), filter(_is_wanted, summary.headlines)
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
