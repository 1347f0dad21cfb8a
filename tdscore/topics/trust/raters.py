"""Who gave a data set's scores, since consumers' intensities are kept as a panel's."""

from tdscore.data import Dataset, Study
from tdscore.data.sources import by_consumers


def is_by_consumers(study: Study, dataset: str) -> bool:
    """Say whether a data set has only intensities that stood beside consumers' answers."""
    ids = {source.id for source in study.sources if source.dataset == dataset}
    return bool(ids) and ids <= by_consumers(study.sources)


def in_raters_words(words: str, study: Study, dataset: str) -> str:
    """Put right what the data says of itself, which has no names in it."""
    return words.replace("panelist", "consumer") if is_by_consumers(study, dataset) else words


def contents_of(study: Study, dataset: str, data: Dataset | None = None) -> str:
    """Count what a data set holds, or the `data` of one of its files."""
    own = study.datasets[dataset] if data is None else data
    return in_raters_words(own.describe(), study, dataset)
