"""Naming the highest of some values, without hiding a tie."""

from collections.abc import Iterable

import pandas as pd

from tdscore.data import Outcome, called, described, in_a_headline, listing


def highest(values: pd.Series, digits: int = 9) -> list:
    """Return the labels that share the highest value, as it reads with so many decimals."""
    shown = values.dropna().map(lambda value: round(value, digits))
    return list(shown.index[shown == shown.max()])


def named(noun: str, names: Iterable[object], most: int = 3) -> str:
    """List products or panelists for a sentence."""
    return listing((called(noun, name) for name in names), most)


def product_range(values: pd.Series, digits: int, unit: str = "", most: int = 3) -> str:
    """Finish a sentence on the products' values: "runs from 4.1 for A to 6.0 for B and C"."""
    low = f"{values.min():z.{digits}f}{unit}"
    high = f"{values.max():z.{digits}f}{unit}"
    if low == high:
        return f"is {high} for {named('product', values.index, most)}"
    lowest_names = named("product", highest(-values, digits), most)
    highest_names = named("product", highest(values, digits), most)
    return f"runs from {low} for {lowest_names} to {high} for {highest_names}"


def highest_and_lowest(measure: str, values: pd.Series, digits: int, unit: str = "") -> Outcome:
    """Describe which products have the most and the least of a `measure`."""

    def end(word: str, value: float, names: list, most: int) -> str:
        return f"is {word} for {named('product', names, most)} ({value:z.{digits}f}{unit})."

    top, bottom = highest(values, digits), highest(-values, digits)
    if top == bottom:
        return described(
            in_a_headline(lambda n: f"{measure} {product_range(values, digits, unit, n)}.")
        )
    return described(
        in_a_headline(lambda n: f"{measure} {end('highest', values.max(), top, n)}"),
        f"It {end('lowest', values.min(), bottom, 3)}",
        "That order is not tested.",
    )
