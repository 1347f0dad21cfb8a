"""The analysis pages: which sections stand on which tab, and by what names analysts know them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tdscore.sections import Context, Section
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.trust.settings import is_trained_panel


@dataclass(frozen=True, eq=False)
class Tab:
    """One question. `names` has its sections' keys in order, each with its usual names.

    The page opens on its first tab, or on one whose `leads` holds.
    """

    label: str
    names: Mapping[str, Sequence[str]]
    leads: Callable[[Context], bool] | None = None

    @property
    def sections(self) -> list[Section]:
        return [SECTIONS[key] for key in self.names]

    def is_usable(self, context: Context) -> bool:
        return any(section.is_usable(context) for section in self.sections)


@dataclass(frozen=True, eq=False)
class Page:
    """A page of the navigation. One that `is_fixed` is listed even if the study cannot use it."""

    address: str
    title: str
    question: str
    group: str
    icon: str
    tabs: Sequence[Tab]
    is_fixed: bool = False


_CURVES = Page(
    "curves",
    "Curves",
    "What is perceived when, and does one product differ from another?",
    "Over time",
    "show_chart",
    [
        Tab(
            "Curves",
            {
                "curves": ["TDS curves", "TCATA curves", "Dominance rates", "Temporal liking"],
                "bands": ["Band plot"],
                "attribute_curves": [],
            },
        ),
        Tab(
            "Comparisons", {"all_pairs": ["Permutation test"], "differences": ["Difference curves"]}
        ),
        Tab("Durations", {"durations": ["ANOVA of dominance durations"]}),
        Tab(
            "Sequence",
            {"trajectories": ["Trajectory PCA"], "transitions": ["Markov chain", "TDS graph"]},
        ),
        Tab("Drivers of liking", {"drivers": ["Liking while dominant (TDL)"]}),
    ],
    is_fixed=True,
)
_OUTLIERS = Page(
    "outliers",
    "Outliers",
    "Which tastings are unlike the rest of the panel's, and why?",
    "Over time",
    "troubleshoot",
    [
        Tab(
            "Trials",
            {
                "similarity": ["Outlier detection", "TDS similarity index"],
                "trial": [],
                "before_and_after": [],
            },
        ),
        Tab(
            "Panelists",
            {
                "outliers": [],
                "temporal_panel": ["Panel performance in TDS and TCATA"],
                "behaviour": [],
            },
        ),
        Tab("Similarity", {"resolutions": [], "pairwise": ["Clustering of trials"]}),
    ],
    is_fixed=True,
)
_LIKING = Page(
    "liking",
    "Liking prediction",
    "How will a product be liked over time, from its TDS alone?",
    "Over time",
    "trending_up",
    [
        Tab("Prediction", {"prediction": ["Reservoir computing", "Echo state network"]}),
        Tab("What if", {"what_if": ["Scenarios"], "sensitivity": ["Sensitivity analysis"]}),
        Tab(
            "Validation",
            {
                "prediction_check": ["Cross-validation of liking over time"],
                "validation": ["Cross-brand and intra-brand tests"],
            },
        ),
    ],
    is_fixed=True,
)
_SYNERGIES = Page(
    "synergies",
    "Synergies",
    "Which patterns of sensation go with which patterns of liking?",
    "Over time",
    "join_inner",
    [
        Tab(
            "Synergies",
            {
                "synergies": ["Principal motions", "Non-negative matrix factorisation (NMF)"],
                "synergy_scores": [],
                "synergy_qda": [],
                "synergy_information": [],
            },
        ),
        Tab("Prediction", {"synergy_prediction": [], "synergy_counts": []}),
    ],
    is_fixed=True,
)
_PROFILES = Page(
    "profiles",
    "Profiles",
    "How do the products differ, in the panel's words?",
    "Panel",
    "radar",
    [
        Tab(
            "Means and ANOVA",
            {
                "qda_means": [
                    "ANOVA (analysis of variance)",
                    "Mixed model",
                    "Tukey HSD",
                    "Fisher's LSD",
                    "Post-hoc test",
                    "Descriptive statistics",
                ],
                "spider": ["Radar chart"],
                "qda_conditions": ["Product × condition interaction"],
            },
        ),
        Tab("One product", {"product_character": ["Product characterisation (decat)"]}),
        Tab(
            "PCA and CVA",
            {
                "profile_map": [
                    "PCA (principal component analysis)",
                    "CVA (canonical variate analysis)",
                    "Biplot",
                    "Confidence ellipses",
                ]
            },
        ),
    ],
)
_TRUST = Page(
    "trust",
    "Trust",
    "Can the panel and its reviews be believed, and who needs training?",
    "Panel",
    "verified",
    [
        Tab(
            "Reviews",
            {
                "trust": ["Trust score"],
                "review": [],
                "classes": ["Nearest neighbours (kNN)"],
                "quality": [],
                "reviewers": [],
                "new_reviews": [],
            },
        ),
        Tab("Trusted profile", {"trusted_profile": ["Objective flavour profile"]}),
        Tab(
            "Panel performance",
            {
                "performance": ["Panel performance", "Assessor or panelist performance"],
                "panel_grid": ["Repeatability", "Agreement and discrimination"],
                "assessor_model": ["MAM (mixed assessor model)"],
            },
            leads=is_trained_panel,
        ),
        Tab(
            "One panelist or attribute",
            {
                "feedback": [],
                "attribute_agreement": ["Tucker-1 plot", "Profile plot"],
                "exclusion_effect": [],
            },
        ),
    ],
    is_fixed=True,
)
_CONSUMERS = Page(
    "consumers",
    "Consumer test",
    "Who likes what, and why?",
    "Consumers",
    "groups",
    [
        Tab(
            "Liking",
            {
                "liking_means": ["ANOVA of liking", "Hedonic or acceptance test"],
                "liking_boxes": ["Top-two box"],
                "first_position": ["Order or position effect"],
            },
        ),
        Tab(
            "Segments",
            {
                "segments": ["Cluster analysis (AHC)", "Hierarchical clustering", "Dendrogram"],
                "segment_people": [],
                "liking_descriptors": ["Demographics"],
                "internal_map": ["Internal preference mapping (MDPREF)"],
            },
        ),
        Tab(
            "CATA",
            {
                "cata": ["Check all that apply", "Cochran's Q"],
                "cata_map": ["Correspondence analysis (CA) of CATA"],
                "cata_lift": ["Penalty-lift of CATA"],
                "cata_ideal": ["Ideal product"],
            },
        ),
        Tab(
            "JAR and penalties", {"jar": ["Penalty analysis", "Mean drop", "JAR"], "penalties": []}
        ),
    ],
)
_PREFMAP = Page(
    "prefmap",
    "QR-PREFMAP",
    "Which attributes drive liking, for whom, and how would a new product do?",
    "Consumers",
    "explore",
    [
        Tab(
            "Preference map",
            {
                "preference_overview": ["External preference mapping (PREFMAP)"],
                "contour": ["Contour plot", "Ideal point"],
                "sensory_map": [],
            },
        ),
        Tab(
            "Quantile regression",
            {
                "prefmap": ["Quantile regression"],
                "arrows": [],
                "quantiles": [],
                "pattern_people": [],
            },
        ),
        Tab("Drivers", {"attribute_drivers": ["Drivers of liking"], "segment_drivers": []}),
        Tab("Prediction", {"sensory_drivers": ["PLS regression (partial least squares)"]}),
    ],
    is_fixed=True,
)
_MATCH = Page(
    "match",
    "Match",
    "Can a product replace the control?",
    "Decisions",
    "compare_arrows",
    [
        Tab(
            "Match",
            {
                "qda_control": ["Equivalence of profiles (TOST)"],
                "qda_chosen_control": ["Equivalence of profiles (TOST)"],
                "liking_control": ["Equivalence of liking (TOST)", "Parity"],
                "control_curves": [],
            },
        )
    ],
)
_STABILITY = Page(
    "stability",
    "Stability",
    "Is a batch off?",
    "Decisions",
    "inventory_2",
    [Tab("Batches", {"batches": ["Quality control (QC)", "Lots"]})],
)
_RECIPES = Page(
    "recipes",
    "Recipes",
    "What does each factor of the recipe do?",
    "Decisions",
    "science",
    [Tab("Recipes", {"liking_factors": [], "qda_factors": ["Design of experiments (DoE)"]})],
)
_BRIEF = Page(
    "brief",
    "Next product",
    "What should change in a product, and what would that gain?",
    "Decisions",
    "lightbulb",
    [Tab("Next product", {"brief": ["Product optimisation", "Reformulation"]})],
)

PAGES = {
    page.address: page
    for page in (
        *(_CURVES, _OUTLIERS, _LIKING, _SYNERGIES),
        *(_PROFILES, _TRUST, _CONSUMERS, _PREFMAP),
        *(_MATCH, _STABILITY, _RECIPES, _BRIEF),
    )
}


def place_of(section: Section) -> tuple[Page, Tab]:
    """Return the page and the tab on which a section stands."""
    return next(
        (page, tab) for page in PAGES.values() for tab in page.tabs if section.key in tab.names
    )


def is_on_a_tab(section: Section) -> bool:
    """Return whether a section has a place. The others open at a click on a chart."""
    return any(section.key in tab.names for page in PAGES.values() for tab in page.tabs)
