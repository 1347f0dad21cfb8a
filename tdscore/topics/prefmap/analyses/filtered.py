"""The preference map's words, for the consumers whose standard errors pass the filter."""

from dataclasses import dataclass, replace

import pandas as pd

from tdscore.data import Outcome, described, listing, require
from tdscore.topics.prefmap.analyses.quantile_map import PreferenceMap
from tdscore.topics.prefmap.analyses.shares import (
    share_of,
    share_outcome,
)


@dataclass(frozen=True, eq=False)
class ShownConsumers:
    """The `consumers` of a `result` that are shown.

    Their shares are described. Noise is compared with the whole panel, since picking consumers by
    their errors changes what noise gives.
    """

    result: PreferenceMap
    consumers: pd.DataFrame

    @classmethod
    def of(cls, result: PreferenceMap, largest_se: float | None) -> "ShownConsumers":
        """Hide those with a standard error over `largest_se`."""
        kept, smallest = result.reliable(largest_se), result.consumers["largest_se"].min()
        require(
            len(kept),
            f"No consumer's standard errors are that small. The smallest is {smallest:.2f}.",
        )
        return cls(result, kept)

    @property
    def is_filtered(self) -> bool:
        return len(self.consumers) < len(self.result.consumers)

    @property
    def coefficients(self) -> pd.DataFrame:
        fits = self.result.coefficients
        return fits[fits["consumer"].isin(self.consumers["consumer"])]

    def share_caption(self, group: str) -> str:
        """Word one group's share of those shown, with noise beside it if that is everyone."""
        share = f"{share_of(self.consumers, group):.0%}"
        if self.is_filtered:
            return f"{share} of these {group}"
        noise = self.result.shares.set_index("group")["noise"][group]
        return f"{share} {group} (noise alone: {noise:.0%})"

    def shares(self, groups: tuple[str, ...]) -> Outcome:
        """Return the verdict on the whole panel, with the groups' shares of those shown."""
        whole = share_outcome(self.result.shares, groups)
        if not self.is_filtered:
            return whole
        own = listing(f"{share_of(self.consumers, group):.0%} are {group}" for group in groups)
        shown = f"Of the {self._n_of_all} consumers shown, {own}."
        return replace(whole, details=(shown, *whole.details), limit=None)

    def precision(self) -> Outcome:
        """Describe how well the quantile slopes are known."""
        fits = self.coefficients.dropna(subset="quantile")
        errors = fits[["pc1_se", "pc2_se"]].stack().median()
        slopes = fits[["pc1", "pc2"]].abs().stack().median()
        noise = ", so one consumer's direction is mostly noise" if errors > slopes else ""
        return described(
            f"Along an axis, a typical consumer's liking changes by {slopes:.2f} points per SD.",
            f"That is of the {self._n_of_all} consumers shown." if self.is_filtered else "",
            caution="" if pd.isna(errors) else f"Its standard error is {errors:.2f}{noise}.",
            method="Quantile regression, bootstrap",
        )

    @property
    def _n_of_all(self) -> str:
        return f"{len(self.consumers):,} of {len(self.result.consumers):,}"
