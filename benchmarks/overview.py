"""How soon the overview answers at the usual size, and how often it finds nothing in noise."""

from functools import partial

from benchmarks.calibration.panels import Panel
from benchmarks.calibration.questionnaires import Questionnaire
from benchmarks.calibration.tastings import fading_liking, tasks, tastings
from benchmarks.measuring import show, timed
from benchmarks.studies import SIZES, sized_study
from tdscore.data import Source, Study, no_progress
from tdscore.overview import Answer, answer, questions, summarise
from tdscore.overview.headlines import summary_in
from tdscore.overview.sturdiness import sturdiness
from tdscore.sections import Context
from tdscore.sections.memo import Memo

_N_STUDIES = 100
_QUICK_MODELS = {"liking": {"n_networks": 2, "n_resamples": 10}}


def null_study(seed: int) -> Study:
    """Identical products in every kind of data, with fading liking and differing use of scales."""
    timed_tasks = tasks(
        fading_liking(tastings(seed, product_spread=0, link=0, n_panelists=12), seed)
    )
    parts = [Panel().study(seed), Questionnaire().study(seed)]
    sources = [source for part in parts for source in part.sources]
    sources += [Source(data.kind, data) for data in timed_tasks]
    return Study("Simulated", sources=sources, settings=_QUICK_MODELS)


def _context(study: Study) -> Context:
    return Context(study, partial(Memo(), no_progress))


def _card_chart(found: Answer) -> None:
    if figure := found.view.glance():
        figure.spec()


def _seconds_to_check(study: Study) -> float:
    """Time the tries on less data that the page makes unasked, once it has its answers."""
    context = _context(study)
    unasked = [a for a in summary_in(context).headlines if a.section.settings.PAGE != "liking"]
    return timed(
        lambda: [
            sturdiness(a.question.asked_in(context), a.section, a.claims[0].key) for a in unasked
        ]
    )[0]


def run() -> None:
    context = _context(sized_study(1))
    so_far, asked = timed(partial(questions, context))
    rows = []
    for question in asked:
        seconds, found = timed(partial(answer, context, question))
        if found:
            seconds += timed(partial(_card_chart, found))[0]
        so_far += seconds
        rows.append({"answer": question.key, "s": seconds, "so far, s": so_far})
    show(rows)
    show([{"size": times, "checks, s": _seconds_to_check(sized_study(times))} for times in SIZES])
    n_quiet = sum(not summarise(null_study(seed)).headlines for seed in range(_N_STUDIES))
    print(f"\nNothing was found in {n_quiet} of {_N_STUDIES} null studies.")
