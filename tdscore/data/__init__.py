"""The data types that readers make, the store keeps and analyses take."""

from tdscore.data.analysis import analysis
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
)
from tdscore.data.result import Claim, Progress, Result, no_progress, part_of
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
    "EVALUATION_KEY",
    "KINDS",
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
    "Note",
    "OnDuplicate",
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
    "codes_of",
    "count",
    "in_order",
    "listing",
    "match_names",
    "name_key",
    "no_progress",
    "part_of",
    "require",
    "require_choice",
    "require_range",
    "summarise_exclusions",
]
