"""One effect that was tested, and the sentence that states one or several of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tdscore.data.notes import listing

SIZE = "<size>"
"""Stands for a claim's size in its direction, which must also read without it.

Such a claim has a sentence to itself.
"""


@dataclass(frozen=True)
class Claim:
    """One effect. `key` names it and stays the same between runs, as "durations/Sweet" does.

    It reads as `subject`, `direction`, `about`: "Liking", "rises with", "Sweet". `p` is corrected
    over its family of tests, and `p_alone` is not. `size` is in `unit`, from `lower` to `upper`.
    `statistic` is in the field's notation, such as "F(7, 91) = 8.2".
    """

    key: str
    subject: str
    direction: str
    about: str
    p: float
    p_alone: float | None = None
    size: float | None = None
    lower: float | None = None
    upper: float | None = None
    unit: str = "points"
    statistic: str = ""

    def __post_init__(self) -> None:
        if self.p_alone is None:
            object.__setattr__(self, "p_alone", self.p)

    @property
    def sentence(self) -> str:
        return sentence_of([self])

    def joins(self, other: "Claim") -> bool:
        """Return whether one sentence can state both."""
        can_be_listed = all(one.about and SIZE not in one.direction for one in (self, other))
        return other is self or (can_be_listed and other.subject == self.subject)


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def number_text(size: float, unit: str) -> str:
    """Round a size as suits its unit. A `share` and `percentage points` are given from 0 to 1."""
    if unit == "share":
        return f"{size:z.0%}"
    if unit == "percentage points":
        return f"{100 * size:z.0f}"
    return f"{size:z.2f}" if unit in ("r", "of the trial") or abs(size) < 0.25 else f"{size:z.1f}"


def size_text(size: float, unit: str) -> str:
    number = number_text(size, unit)
    return {"share": number, "r": f"r = {number}"}.get(unit, f"{number} {unit}")


def sentence_of(
    claims: Sequence[Claim], *, n_sized: int = 99, most: int = 99, also: bool = False
) -> str:
    """State claims that join: "Liking rises with Sweet and Fatty, and falls with Dry."

    The first `n_sized` have their size, and each direction names at `most` so many.
    """
    lead = claims[0]
    if SIZE in lead.direction:
        size = f"{size_text(abs(lead.size or 0), lead.unit)} " if n_sized else ""
        return _sentence([lead.subject, lead.direction.replace(f"{SIZE} ", size), lead.about])
    named: dict[str, list[str]] = {}
    for position, claim in enumerate(claims):
        size = _in_brackets(claim, has_unit=claim is lead) if position < n_sized else ""
        named.setdefault(claim.direction, []).append(f"{claim.about} {size}".strip())
    first, *later = (f"{direction} {listing(names, most)}" for direction, names in named.items())
    verb = f"{lead.direction.partition(' ')[0]} "
    if also:
        first = (
            first.replace(verb, f"{verb}also ", 1) if verb in ("is ", "are ") else f"also {first}"
        )
    # A verb that the clauses share is said once: "is higher in Sweet, and lower in Dry".
    clauses = [first.strip(), *(clause.removeprefix(verb) for clause in later)]
    return _sentence([lead.subject, ", and ".join(clauses)])


def _in_brackets(claim: Claim, *, has_unit: bool) -> str:
    """Word a claim's size. Only a correlation has a sign, since the direction has given it."""
    if claim.size is None or not claim.about:
        return ""
    size = claim.size if claim.unit == "r" else abs(claim.size)
    if not has_unit:
        return f"({number_text(size, claim.unit)})"
    return f"({'' if claim.unit in ('r', 'share') else 'by '}{size_text(size, claim.unit)})"


def _sentence(parts: Iterable[str]) -> str:
    return f"{' '.join(filter(None, parts))}."
