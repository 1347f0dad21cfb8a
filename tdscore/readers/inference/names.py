"""What a header, and the names under it, say for and against a role."""

from collections.abc import Callable, Sequence

from tdscore.data import name_key
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions, series_shape
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.weights import MOST_PRODUCTS

_OTHER_TOPICS = ("replicate", "condition", "order", "descriptor", "attribute")
_SAMPLE = 60


def share(names: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(name)) for name in names[:_SAMPLE]) / max(len(names[:_SAMPLE]), 1)


def is_sensory(name: str) -> bool:
    return roles.is_hedonic(name) or any(mentions(name, t) for t in ("attribute", "sense", "jar"))


def is_question(name: str) -> bool:
    return is_sensory(name) or mentions(name, "rating")


def known_share(reading: Candidate, names: Sequence[str]) -> float:
    """Return how far names are the other files' products.

    People and products may both be numbered from 1, so the whole sets must be alike.
    """
    if not reading.products or len(names) > 3 * len(reading.products):
        return 0.0
    own, known = set(map(name_key, names)), set(map(name_key, reading.products))
    likeness = len(own & known) / len(own | known)
    return min(1.5 * likeness, 1.0) if likeness > 0.3 and len(own) > 1 else 0.0


def stem_of(names: Sequence[str]) -> str:
    """Return what stands for the header of names across columns: "Judge" of "Judge 1"."""
    openings = {name.partition(" ")[0] for name in names}
    return (series_shape(names) or "").replace("#", "") or (
        min(openings) if len(openings) == 1 else ""
    )


def weigh_column(reading: Candidate, role: str, column: str) -> None:
    header = reading.table.headers[column]
    place = f"“{header}”" if header else "in rows"
    words = reading.profile[column].filled_words
    names = [word for word in words if not roles.marker_of(word)] if role == "attribute" else words
    weigh_names(reading, role, names, header, place)
    if column in reading.corrections.uses:
        reading.identified |= {role}


def weigh_names(reading: Candidate, role: str, names: list[str], header: str, place: str) -> None:
    """Weigh `names` as the people, the products or the attributes. `place` is for the analyst."""
    reading.names[role] = names, place
    named, known, sensory = (
        roles.role_of(header),
        known_share(reading, names),
        share(names, is_question),
    )
    if named == role:
        reading.weigh("header names the role")
    elif named not in (None, "score") or (
        role != "attribute"
        and (mentions(header, "calendar") or any(only_mentions(header, t) for t in _OTHER_TOPICS))
    ):
        reading.weigh("header names another role")
    elif role != "attribute" and (
        mentions(header, role) or mentions(stem_of(names[:_SAMPLE]), role)
    ):
        reading.weigh("header hints at the role")
    is_numbered = series_shape(names[:_SAMPLE]) is not None
    if role == "attribute":
        reading.weigh("sensory words are attributes", min(2 * sensory, 1))
        reading.weigh("attributes are numbered", is_numbered and not sensory)
        reading.weigh("header names another role", share(names, _numbers_a_person) > 0.2)
    elif named != role:
        reading.weigh("sensory words are taken for something else", min(1.5 * sensory, 1))
    if role == "product":
        is_coded = share(names, lambda name: name.isdecimal() and len(name) == 3) == 1
        is_worded = not is_numbered and share(names, lambda name: not name[0].isdigit()) > 0.5
        reading.weigh("products are those of other files", known)
        reading.weigh("products have names or blinding codes", is_coded or is_worded)
        reading.weigh("too many products", named != role and len(names) > MOST_PRODUCTS)
    else:
        reading.weigh("known products are taken for something else", named != role and known)
        reading.weigh(
            "people are numbered",
            role == "panelist" and is_numbered * (1 - 0.4 * share(names, str.isdecimal)),
        )
        reading.weigh("very few people", role == "panelist" and named != role and len(names) < 4)
    is_id = role == "panelist" and only_mentions(header, role)
    if named == role or is_id or (role == "product" and known):
        reading.identified |= {role}
    if {"panelist", "product"} <= reading.names.keys() and role != "attribute":
        n_people, n_products = (len(reading.names[own][0]) for own in ("panelist", "product"))
        reading.weigh(
            "more people than products", min(max(n_people / max(n_products, 1) - 1, 0), 1)
        )


def _numbers_a_person(name: str) -> bool:
    return name[-1:].isdigit() and roles.role_of(name.rstrip("0123456789")) == "panelist"
