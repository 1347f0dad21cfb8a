from .data import CataTicks as CataTicks
from .data import Claim as Claim
from .data import DataError as DataError
from .data import Edits as Edits
from .data import Exclusion as Exclusion
from .data import Fact as Fact
from .data import JarAnswers as JarAnswers
from .data import LikingScores as LikingScores
from .data import LikingTrials as LikingTrials
from .data import Note as Note
from .data import Profiles as Profiles
from .data import Study as Study
from .data import TcataTrials as TcataTrials
from .data import TdsTrials as TdsTrials
from .data.study_file import load_study as load_study
from .data.study_file import save_study as save_study
from .demo import demo_study as demo_study
from .readers import read_liking as read_liking
from .readers import read_qda as read_qda
from .readers import read_tds as read_tds
from .readers import read_tl as read_tl
from .report.writing import write_report as write_report
from .topics.consumers.analyses.liking import liking_means as liking_means
from .topics.consumers.analyses.segments import consumer_segments as consumer_segments
from .topics.curves.analyses.bands import dominance_bands as dominance_bands
from .topics.curves.analyses.behaviour import panelist_behaviour as panelist_behaviour
from .topics.curves.analyses.curves import dominance_curves as dominance_curves
from .topics.curves.analyses.curves import liking_curves as liking_curves
from .topics.curves.analyses.differences import compare_products as compare_products
from .topics.curves.analyses.drivers import liking_drivers as liking_drivers
from .topics.curves.analyses.durations import compare_durations as compare_durations
from .topics.curves.analyses.trajectories import product_trajectories as product_trajectories
from .topics.curves.analyses.transitions import attribute_transitions as attribute_transitions
from .topics.outliers.analyses.clusters import cluster_trials as cluster_trials
from .topics.outliers.analyses.explanation import explain_trial as explain_trial
from .topics.outliers.analyses.outliers import screen_outliers as screen_outliers
from .topics.outliers.analyses.resolutions import compare_resolutions as compare_resolutions
from .topics.prediction.analyses.network import ReservoirSettings as ReservoirSettings
from .topics.prediction.analyses.reservoir import fit_reservoir as fit_reservoir
from .topics.prediction.analyses.sensitivity import liking_sensitivity as liking_sensitivity
from .topics.prediction.analyses.sensitivity import what_if as what_if
from .topics.prediction.analyses.synergies import extract_synergies as extract_synergies
from .topics.prediction.analyses.synergy_counts import (
    compare_synergy_counts as compare_synergy_counts,
)
from .topics.prediction.analyses.validation import compare_liking_models as compare_liking_models
from .topics.prefmap.analyses.consumer import consumer_detail as consumer_detail
from .topics.prefmap.analyses.quantile_map import preference_map as preference_map
from .topics.prefmap.analyses.surfaces import preference_surfaces as preference_surfaces
from .topics.profiles.analyses.product_tests import qda_means as qda_means
from .topics.trust.analyses.performance import panel_performance as panel_performance
from .topics.trust.analyses.trust import score_trust as score_trust

__version__: str
