import tdscore
from tests.topics.consumers.test_penalties import generous_raters


def n_advised(penalty):
    answers = (generous_raters(seed, penalty) for seed in range(5))
    studies = (tdscore.Study("s", liking=liking, jar=jar) for jar, liking in answers)
    return sum(len(tdscore.reformulation_brief(study, "A").changes) for study in studies)


def test_people_who_rate_low_and_complain_give_no_advice():
    assert n_advised(penalty=0) == 0
    assert n_advised(penalty=1.5) == 5
