from tdscore.readers.proposals.draft import Draft
from tdscore.readers.proposals.key import find_key


def propose_static(draft: Draft) -> None:
    find_key(draft)
    draft.kind, draft.layout = draft.kind or "qda", "wide"
    draft.uses |= {c: "intensity" for c in draft.free if draft.profile[c].is_numeric}
