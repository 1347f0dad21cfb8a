"""How a table's numbers are shown to people. Downloads keep them whole."""

import pandas as pd


def is_p(heading: object) -> bool:
    """Say whether a heading, ours or as shown, is that of p-values: "p", "p adjusted", "KS p"."""
    return "p" in str(heading).replace("_", " ").split()


def p_cell(p: float) -> str:
    if pd.isna(p):
        return ""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def with_p_in_words(table: pd.DataFrame) -> pd.DataFrame:
    """Write each column of p-values to three decimals, or as "< 0.001"."""
    shown = table.copy()
    for position, (heading, dtype) in enumerate(table.dtypes.items()):
        column = table.iloc[:, position]
        if is_p(heading) and dtype.kind == "f" and column.dropna().between(0, 1).all():
            shown.isetitem(position, column.map(p_cell).astype("str"))
    return shown
