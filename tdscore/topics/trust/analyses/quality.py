"""Do newcomers and experienced reviewers prefer the same products?"""

from tdscore.data import LikingScores, Profiles, analysis, require
from tdscore.topics.consumers.analyses.descriptors import DescriptorLiking, liking_by_descriptor
from tdscore.topics.trust.analyses.experience import experience_of

EXPERIENCE = "experience"


@analysis
def quality_by_experience(qda: Profiles) -> DescriptorLiking:
    """Take each reviewer's perceived quality for liking, and compare thirds of their experience."""
    reviews = qda.evaluations.assign(experience=experience_of(qda)[0]).dropna(subset="quality")
    require(len(reviews), "This needs the reviews' perceived quality, in a column named Quality.")
    scores = reviews.groupby(["product", "panelist"], as_index=False)["quality"].mean()
    liking = LikingScores(scores.rename(columns={"panelist": "consumer", "quality": "score"}))
    experience = reviews.groupby("panelist")["experience"].max().dropna().map("{:g}".format)
    return liking_by_descriptor(liking, experience.to_frame(EXPERIENCE))
