"""The data types that readers make, the store keeps and analyses take."""

from tdscore.data.analysis import analysis, slow_analysis
from tdscore.data.claims import SIZE, Claim, p_text, size_text
from tdscore.data.dataset import (
    BoolArray,
    Dataset,
    FloatArray,
    InformationSheet,
    IntArray,
    codes_of,
)
from tdscore.data.exclusions import Exclusion, summarise_exclusions
from tdscore.data.information import Fact, Information
from tdscore.data.kinds import KINDS, Kind
from tdscore.data.names import in_order, match_names, name_key
from tdscore.data.notes import (
    DataError,
    Note,
    called,
    count,
    listing,
    require,
    require_choice,
    require_range,
    spoken,
)
from tdscore.data.outcome import (
    BORDERLINE,
    Limit,
    Outcome,
    cannot_tell,
    described,
    in_a_headline,
    not_found,
    tested,
)
from tdscore.data.result import Progress, Result, no_progress, part_of, split_progress
from tdscore.data.scores import (
    EVALUATION_KEY,
    CataTicks,
    Evaluations,
    JarAnswers,
    LikingScores,
    Profiles,
)
from tdscore.data.sources import OnDuplicate, Source
from tdscore.data.study import Edits, Study
from tdscore.data.trials import (
    TRIAL_KEY,
    AttributeTrials,
    LikingTrials,
    TcataTrials,
    TdsTrials,
    Trials,
)

__all__ = [
    "BORDERLINE",
    "EVALUATION_KEY",
    "KINDS",
    "SIZE",
    "TRIAL_KEY",
    "AttributeTrials",
    "BoolArray",
    "CataTicks",
    "Claim",
    "DataError",
    "Dataset",
    "Edits",
    "Evaluations",
    "Exclusion",
    "Fact",
    "FloatArray",
    "Information",
    "InformationSheet",
    "IntArray",
    "JarAnswers",
    "Kind",
    "LikingScores",
    "LikingTrials",
    "Limit",
    "Note",
    "OnDuplicate",
    "Outcome",
    "Profiles",
    "Progress",
    "Result",
    "Source",
    "Study",
    "TcataTrials",
    "TdsTrials",
    "Trials",
    "analysis",
    "called",
    "cannot_tell",
    "codes_of",
    "count",
    "described",
    "in_a_headline",
    "in_order",
    "listing",
    "match_names",
    "name_key",
    "no_progress",
    "not_found",
    "p_text",
    "part_of",
    "require",
    "require_choice",
    "require_range",
    "size_text",
    "slow_analysis",
    "split_progress",
    "spoken",
    "summarise_exclusions",
    "tested",
]
