"""What a rating over time is of. Only liking is read."""

import re

from tdscore.data import DataError
from tdscore.readers import roles
from tdscore.readers.proposals.draft import Draft

TIME_INTENSITY = (
    "This is time-intensity data: the strength of a sensation, rated over time. tdscore reads "
    "TDS, TCATA and temporal liking, and not time-intensity. To compare the products, import a "
    "summary of each curve, such as its peak, as QDA."
)
_INTENSITY = re.compile(r"time[\W_]*intensit", re.IGNORECASE)
_MEANINGS = {
    "tl": "Liking",
    "intensity": "The strength of a sensation (time-intensity)",
    "tds": "The number of the dominant attribute (TDS)",
    "static": "Something else: these are not moments of one tasting",
}


def settle_rating(
    draft: Draft, names: list[str], *, fades: bool, may_be: tuple[str, ...] = ()
) -> bool:
    """Set the kind and return True, return False if it is not over time, or refuse.

    `names` are what the file calls the rating. `fades` says that it starts or ends near zero, as
    an intensity does. `may_be` lists further keys of `_MEANINGS` that the table allows.
    """
    if draft.kind:
        return True
    if any(map(roles.is_liking, [*names, draft.title])):
        draft.kind = "tl"
        return True
    meaning = "intensity"
    if not _INTENSITY.search(draft.title):
        order = ("intensity", "tl") if fades else ("tl", "intensity")
        meanings = {_MEANINGS[key]: key for key in (*order, *may_be)}
        text = "Nothing in the file says what was rated over time. What was it?"
        meaning = draft.doubts.choose("rated", text, meanings, "If it was liking, use read_tl.")
    if meaning == "intensity":
        raise DataError(TIME_INTENSITY)
    draft.kind = "" if meaning == "static" else meaning
    return bool(draft.kind)
