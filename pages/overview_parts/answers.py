"""The Overview of a study. Fast answers show at once, and slow ones follow."""

import hashlib
import json
from contextlib import suppress
from functools import partial

import streamlit as st

from pages.server.runner import PageRunner, Pending
from pages.server.visit import Visit, current
from pages.widgets import display, page, text
from tdscore.data import DataError, Progress, listing, no_progress, part_of
from tdscore.overview import Answer, Summary, answer, questions, sample_size, state
from tdscore.overview.sturdiness import Sturdiness, sturdiness
from tdscore.report.repeats import datasets_of
from tdscore.sections import Context
from tdscore.sections.memo import Memo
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
    answers = []
    with page.until_ready():
        context.refuse_if_all_excluded()
        asked = questions(Context(study, partial(Memo(visit.shelf), no_progress)))
        for section in asked:
            own = Context(study, _runner(visit, section.key))
            try:
                found = answer(own, section, len(asked))
            except Pending as pending:
                waiting.append(pending)
                continue
            if found:
                answers.append(found)
                if found.claim:
                    datasets = datasets_of(section, section.prepared(own)[0])
                    n_headlines = sum(bool(one.claim) for one in answers)
                    _headline(visit, found, datasets, n_headlines <= _N_WITH_CHARTS)
    summary = Summary.of(answers)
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
    assert found.claim is not None
    asked = [visit.entry.id, visit.entry.revision, found.claim.key, visit.choices]
    return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


def _tried() -> dict[str, Sturdiness]:
    return st.session_state.setdefault("sturdiness", {})


def _is_wanted(found: Answer) -> bool:
    """Training the liking models eleven more times takes a minute, so it waits to be asked for."""
    return found.section.settings.PAGE != "liking" or st.session_state.get("tried") == found.claim


def _want(found: Answer) -> None:
    st.session_state["tried"] = found.claim


def _headline(visit: Visit, found: Answer, datasets: list[str], with_chart: bool) -> None:
    assert found.claim is not None
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{text.literal(found.claim.sentence)}**")
        if found.detail:
            st.text(found.detail)
        if datasets:
            text.caption(f"From {listing(f'“{name}”' for name in datasets)}.")
        tried = _tried().get(_sturdiness_key(visit, found))
        if tried is None and not _is_wanted(found):
            st.button(
                "Try it on less data",
                f"try/{found.section.key}",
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
                "Chart", key=f"chart/{found.section.key}", on_change="rerun", type="compact"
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
    if summary.not_found or any(advice):
        st.subheader("Still open", anchor=False)
        display.finding("\n".join(filter(None, [summary.not_found, *advice])))
        with page.row():
            for found in summary.undecided:
                _link(found)


def _state(context: Context) -> None:
    st.subheader("The data", anchor=False)
    with st.container(gap="xxsmall"):
        for name, described in state.design(context).items():
            st.markdown(f"**{text.literal(name)}**: {text.literal(described)}")
        st.text(state.housekeeping(context))


def _check_sturdiness(visit: Visit, summary: Summary) -> None:
    """Try the headlines in the background, and draw the page again when that is done."""
    study, wanted = visit.with_settings(), filter(_is_wanted, summary.headlines)
    by_key = {_sturdiness_key(visit, found): found for found in wanted}
    untried = {key: found for key, found in by_key.items() if key not in _tried()}

    def work(progress: Progress) -> dict[str, Sturdiness]:
        context, tried = Context(study, partial(Memo(visit.shelf), no_progress)), {}
        for position, (key, found) in enumerate(untried.items()):
            assert found.claim is not None
            step = part_of(progress, position, len(untried))
            attempt = partial(sturdiness, context, found.section, found.claim.key, step)
            tried[key] = visit.shelf.once(key, attempt)
        return tried

    if untried:
        runner, label = _runner(visit, "sturdiness"), "Trying the answers on less data"
        _tried().update(runner.in_background(" ".join(untried), label, work))
        text.say_again()
        st.rerun()
