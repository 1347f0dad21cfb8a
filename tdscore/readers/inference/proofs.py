"""A reading needs no question only if every proof holds."""

from collections.abc import Sequence

from tdscore.readers.hints import mentions
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.placing import unexplained
from tdscore.readers.inference.weights import MARGIN, MARGIN_WHEN_TOLD
from tdscore.readers.plan import MATRICES, TEMPORAL_KINDS

_FEWEST_UNKNOWN_SCORES = 3
_KEY = {"panelist", "product"}
_SIGNS_OF_TIME = ("times rise within trials", "starts pair with stops", "trials are marked off")


def is_proved(ranked: Sequence[Candidate]) -> bool:
    """Judge the first of the readings, which run from the best down.

    An analyst who has said what the table is, is asked only which column is which.
    """
    best, is_told = ranked[0], ranked[0].corrections.is_told
    if best.refusal:
        return best.kind in best.identified
    if ranked[1:] and best.score - ranked[1].score < (MARGIN_WHEN_TOLD if is_told else MARGIN):
        return False
    if is_told:
        return not _has_unnamed_numbers_for_products(best)
    return _knows_who_tasted_what(best) and _uses_every_result(best) and _shows_its_kind(best)


def _has_unnamed_numbers_for_products(reading: Candidate) -> bool:
    product = reading.column("product")
    if not (product and reading.column("panelist")) or "product" in reading.identified:
        return False
    return reading.profile[product].is_numeric


def _knows_who_tasted_what(reading: Candidate) -> bool:
    """Return whether the people and the products are known.

    Both are named. Or one is, and the other crosses it. Or the layout has room for one alone.
    """
    named = reading.identified & _KEY
    if reading.sheet_role or _has_unnamed_numbers_for_products(reading):
        return False
    if named == _KEY or reading.layout in MATRICES:
        return True
    if reading.kind == "information":
        return bool(reading.identified or reading.has("title names the kind"))
    if "product" not in reading.names:
        return reading.kind in TEMPORAL_KINDS and bool(named)
    if "panelist" not in reading.names:
        is_printed = reading.layout == "attributes_in_rows" and "attribute" in reading.identified
        return is_printed or reading.has("scores suit the kind") > 0.5
    if reading.across:
        return bool(named or reading.having("liking"))
    # Anything may cross named products, such as the shops that sell them.
    return bool(named) and reading.has("people cross products") > (0.9 if "product" in named else 0)


def _uses_every_result(reading: Candidate) -> bool:
    are_means = "panelist" not in reading.names and reading.layout == "wide"
    set_aside = [c for c in reading.having("factor") if are_means and reading.profile[c].is_numeric]
    return not (set_aside or unexplained(reading.stacked or reading))


def _shows_its_kind(reading: Candidate) -> bool:
    is_titled = reading.has("title names the kind") > 0
    if reading.kind == "information":
        return is_titled or reading.has("columns describe their row") == 1
    if reading.layout in MATRICES:
        return "liking" in reading.identified and not reading.having("intensity")
    if reading.kind in TEMPORAL_KINDS:
        runs = bool(reading.having("moment")) or max(map(reading.has, _SIGNS_OF_TIME)) > 0.7
        runs |= reading.has("states last over many moments") > 0
        is_timed = reading.has("time is named") > 0 or reading.has("trials are marked off") > 0
        is_known = reading.kind != "tl" or "liking" in reading.identified
        return runs and is_timed and is_known and not reading.has("times may be occasions")
    return _is_a_tasting(reading.stacked or reading) and reading.has("scores share a scale") > 0.9


def _is_a_tasting(reading: Candidate) -> bool:
    """Return whether words say so, or named tasters give named products several scores."""
    is_in_doubt = any(key.startswith("use:") for key in reading.doubts.asked)
    if reading.layout == "long" and "attribute" not in reading.identified and is_in_doubt:
        return False
    least = 0 if "panelist" in reading.names else 0.6
    if reading.has("sensory words are attributes") > least or reading.has("title names the kind"):
        return True
    is_vague = any(mentions(column, "anybody") for column in reading.having("panelist"))
    is_enough = len(reading.names["attribute"][0]) >= _FEWEST_UNKNOWN_SCORES + is_vague
    lists_terms = any(not reading.profile[column].is_ticks for column in reading.having("cata"))
    return lists_terms or bool(reading.having("jar")) or (reading.identified >= _KEY and is_enough)
