"""Who tasted what: the columns that tell tastings apart."""

from collections.abc import Sequence

from tdscore.readers.proposals.draft import Draft


def find_key(draft: Draft, within: Sequence[str] | None = ()) -> None:
    """Place the person, product, replicate, session and conditions among the free columns.

    Place the times, attributes and scores first. `within` are the columns that tell one tasting's
    rows apart, such as the attribute of a matrix; None says that nothing does, as with clicks.
    Doubts go to `draft.doubts`.
    """
    draft.take_named("panelist", "product", "replicate", "session", "condition")
