"""Naming the highest of some values, without hiding a tie."""

from collections.abc import Iterable

import pandas as pd

from tdscore.data import called, listing


def highest(values: pd.Series, digits: int = 9) -> list:
    """Return the labels that share the highest value, as it reads with so many decimals."""
    shown = values.dropna().map(lambda value: round(value, digits))
    return list(shown.index[shown == shown.max()])


def named(noun: str, names: Iterable[object], most: int = 3) -> str:
    """List products or panelists for a sentence."""
    return listing((called(noun, name) for name in names), most)


def product_range(values: pd.Series, digits: int, unit: str = "") -> str:
    """Finish a sentence on the products' values: "runs from 4.1 (A) to 6.0 (B and C)"."""
    low = f"{values.min():z.{digits}f}{unit}"
    high = f"{values.max():z.{digits}f}{unit}"
    if low == high:
        return f"is {high} for {named('product', values.index)}"
    lowest_names = named("product", highest(-values, digits))
    highest_names = named("product", highest(values, digits))
    return f"runs from {low} for {lowest_names} to {high} for {highest_names}"
