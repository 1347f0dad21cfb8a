"""Scoring 10,000 reviews on 24 attributes, against the kNN step alone, and the panel check."""

import tdscore
from benchmarks.calibration.reviews import Reviews
from benchmarks.measuring import against, best_times, process_mb, show
from tdscore import demo
from tdscore.methods.trust import classify

_DESIGN = demo.Design(n_products=1, n_attributes=24, n_reviewers=2500)


def _score() -> None:
    tdscore.score_trust(demo.simulate_reviews(_DESIGN))


def run() -> None:
    from sklearn.neighbors import KNeighborsClassifier

    qda = demo.simulate_reviews(_DESIGN)
    scored = tdscore.score_trust(qda)
    peer = KNeighborsClassifier(
        int(scored.products["k"][0]), algorithm="brute", metric="manhattan", n_jobs=-1
    )
    classes = scored.reviews["experience_class"].factorize()[0]
    reviewer = qda.evaluations["panelist"].factorize()[0]
    whole, step, theirs = best_times(
        lambda: tdscore.score_trust(qda),
        lambda: classify(qda.values, reviewer, qda.values, reviewer, classes, peer.n_neighbors),
        lambda: peer.fit(qda.values, classes).predict(qda.values),
        rounds=5,
    )
    memory = {"process, MB": process_mb(_score)}
    show([against("all of trust", "scikit-learn kNN", whole, theirs) | memory])
    show([against("its kNN step", "scikit-learn kNN", step, theirs)])
    panel = Reviews(n_products=30, n_people=30, n_attributes=60, product_spread=1).profiles(0)
    (seconds,) = best_times(lambda: tdscore.panel_performance(panel))
    show([{"job": "panel check, 30 × 30 × 3 × 60", "ours, s": seconds}])
