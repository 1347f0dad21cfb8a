"""Product means of a descriptive panel."""

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, Profiles, codes_of
from tdscore.stats.mixed import MixedFit, fit_mixed
from tdscore.stats.testing import benjamini_hochberg


def panelist_means(qda: Profiles) -> pd.DataFrame:
    """Return each panelist's mean over replicates, indexed by product and panelist."""
    values = pd.DataFrame(qda.values, columns=qda.attributes)
    return values.groupby([qda.evaluations["product"], qda.evaluations["panelist"]]).mean()


def attribute_fits(qda: Profiles, weights: FloatArray | None = None) -> list[MixedFit]:
    """Fit the mixed model to each attribute. Means are in the order of `qda.products`."""
    product = codes_of(qda.evaluations["product"], qda.products)
    panelist = codes_of(qda.evaluations["panelist"], qda.people)
    return fit_mixed(qda.values, product, panelist, weights)


def adjusted_means(qda: Profiles, weights: FloatArray | None = None) -> pd.DataFrame:
    """Return product × attribute means, adjusted for who tasted what by the mixed model.

    `weights` has one entry per row of `qda.evaluations`, on any scale; 0 or NaN leaves that
    evaluation out. A product with no score on an attribute has NaN.
    """
    return table_of_means(qda, attribute_fits(qda, weights))


def table_of_means(qda: Profiles, fits: list[MixedFit]) -> pd.DataFrame:
    """Lay out the means of `attribute_fits` as product × attribute."""
    return pd.DataFrame(
        np.column_stack([fit.means for fit in fits]),
        index=pd.Index(qda.products, name="product"),
        columns=pd.Index(qda.attributes, name="attribute"),
    )


def product_p(fits: list[MixedFit]) -> FloatArray:
    """Return each attribute's adjusted p that the products differ, as `qda_means` has it."""
    return benjamini_hochberg(np.array([fit.product_test().p for fit in fits]))
