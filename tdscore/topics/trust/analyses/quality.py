"""Do newcomers and experienced reviewers prefer the same products?"""

import pandas as pd

from tdscore.data import LikingScores, Profiles, analysis, require
from tdscore.topics.consumers.analyses.descriptors import DescriptorLiking, liking_by_descriptor
from tdscore.topics.trust.analyses.experience import experience_of

EXPERIENCE = "experience"


def raters_experience(qda: Profiles) -> pd.DataFrame:
    """Return, as a descriptor, the highest experience of each reviewer who rated quality."""
    reviews = qda.evaluations.assign(experience=experience_of(qda)[0])
    rated = reviews.dropna(subset=["quality", "experience"])
    return rated.groupby("panelist")["experience"].max().map("{:g}".format).to_frame(EXPERIENCE)


@analysis
def quality_by_experience(qda: Profiles) -> DescriptorLiking:
    """Take each reviewer's perceived quality for liking, and compare thirds of their experience."""
    reviews = qda.evaluations.dropna(subset="quality")
    require(len(reviews), "This needs the reviews' perceived quality, in a column named Quality.")
    scores = reviews.groupby(["product", "panelist"], as_index=False)["quality"].mean()
    liking = LikingScores(scores.rename(columns={"panelist": "consumer", "quality": "score"}))
    return liking_by_descriptor(liking, raters_experience(qda))
