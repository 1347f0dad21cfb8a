"""Simulated tastings of random design, written in every static layout, with their true scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tdscore.readers.hints import mentions

LAYOUTS = (
    "wide",
    "long",
    "means",
    "consumer test",
    "consumers_in_rows",
    "products_in_rows",
    "survey",
    "weeks",
    "between people",
    "attributes_in_rows",
    "people_in_columns",
    "blocks",
    "sheets",
)
USUAL = ("wide", "long", "consumer test", "consumers_in_rows", "survey", "weeks", "between people")
LANGUAGES = ("English", "French", "German", "Finnish", "nonsense")
_TRANSLATED = {
    "French": "Juge|Consommateur|Produit|Répétition|Température|Ordre|Âge|Code|Dose|Appréciation|"
    "Descripteur|Note|Semaine",
    "German": "Prüfer|Verbraucher|Probe|Wiederholung|Temperatur|Reihenfolge|Alter|Code|Dosis|"
    "Gefallen|Merkmal|Wert|Woche",
    "Finnish": "Arvioija|Kuluttaja|Tuote|Toisto|Lämpötila|Järjestys|Ikä|Koodi|Annos|Pitäminen|"
    "Ominaisuus|Arvo|Viikko",
}
_OF_CONSUMERS = (
    "consumer test",
    "consumers_in_rows",
    "products_in_rows",
    "survey",
    "between people",
)
_NAMED_ACROSS = ("people_in_columns", "blocks", "sheets")
_PRODUCTS = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine"]
_ATTRIBUTES = ["Sweet", "Bitter", "Nutty", "Chewy", "Crunchy", "Onset", "Earthy", "Fruity", "Dry"]
_HEADERS = {
    "panelist": ["Panelist", "Judge", "Assessor ID", "Subject"],
    "consumer": ["Consumer", "Respondent ID", "Participant", "id"],
    "product": ["Product", "Sample Name", "Sample", "Cheese"],
    "replicate": ["Rep", "Replicate", "Session"],
    "condition": ["Temperature", "Serving", "Condition"],
    "order": ["Order", "Serving position", "Presented"],
    "age": ["Age", "Years on panel"],
    "code": ["Blinding code", "Cup"],
    "dose": ["Dose", "Fat"],
    "liking": ["Liking", "Overall liking", "Acceptability"],
    "attribute": ["Attribute", "Descriptor"],
    "score": ["Score", "Value"],
    "week": ["Week", "Months", "Storage days"],
}


@dataclass
class Design:
    """`truth` has each kind's scores, as (sample, person, attribute, score)."""

    sheets: dict[str, pd.DataFrame]
    truth: dict[str, list]


def scores_of(data):
    rows = data.scores.rename(columns={data.PERSON: "person"})
    return _listed(rows if "attribute" in rows else rows.assign(attribute=""))


def _listed(rows):
    return sorted(zip(*(rows[c] for c in ("product", "person", "attribute", "score")), strict=True))


def _tastings(rng, people, is_panel):
    products = list(rng.choice(_PRODUCTS, rng.integers(3, 9), replace=False))
    n_served = len(products) - (len(products) > 4 and rng.random() < 0.3)
    replicates = range(1, rng.integers(2, 5) if is_panel else 2)
    conditions = ["Cold", "Warm"] if is_panel and rng.random() < 0.25 else [""]
    rows = pd.DataFrame(
        [
            (person, product, replicate, condition, order)
            for person, served in ((p, rng.permutation(products)[:n_served]) for p in people)
            for replicate in replicates
            for condition in conditions
            for order, product in enumerate(rng.permutation(served), 1)
        ],
        columns=["person", "product", "replicate", "condition", "order"],
    )

    def each(column, values):
        return rows[column].map(dict(zip(rows[column].unique(), values, strict=False)))

    return rows.assign(
        age=each("person", rng.integers(18, 70, len(people))),
        code=each("product", rng.choice(np.arange(101, 999), 10, replace=False)),
        dose=each("product", rng.permutation(10) % 4 + 1),
    )


def _scores(rng, rows, low, top, decimals=0):
    product, person = (pd.factorize(rows[column])[0] for column in ("product", "person"))
    drawn = rng.normal(0, 0.15, 10)[product] + rng.normal(0, 0.08, len(rows))[person]
    drawn += rng.normal(0.55, 0.2, len(rows))
    return (low + (top - low) * drawn.clip(0, 1)).round(decimals)


def _truth(rows, attributes):
    labelled = rows.assign(
        product=rows["product"] + (" (" + rows["condition"] + ")").replace(" ()", "")
    )
    long = labelled.melt(["product", "person"], attributes, "attribute", "score").dropna()
    return _listed(long.replace({"attribute": {"liking": ""}}))


def random_design(seed, layout, language="English"):
    """In nonsense, no header says what its column is. Products and attributes keep their names."""
    rng = np.random.default_rng([seed, LAYOUTS.index(layout)])
    headers = {role: str(rng.choice(names)) for role, names in _HEADERS.items()}
    if language == "nonsense":
        headers = {role: "".join(rng.choice(list("bgkqvwz"), 7)) for role in headers}
    elif language != "English":
        headers = dict(zip(_HEADERS, _TRANSLATED[language].split("|"), strict=True))
    is_panel = layout not in _OF_CONSUMERS
    headers["person"] = headers["panelist" if is_panel else "consumer"]
    prefix = rng.choice(["", "K", "no. "] if layout not in _NAMED_ACROSS else ["K", "Judge"])
    n_people = rng.integers(6, 13) if is_panel else rng.integers(20, 60)
    people = [f"{prefix}{n + 1}" for n in range(n_people)]
    rows = _tastings(rng, people, layout in ("wide", "long", "means"))
    attributes = list(rng.choice(_ATTRIBUTES, rng.integers(3, 8), replace=False))
    extras = [c for c in ("order", "age", "code", "dose") if rng.random() < 0.5]
    write = _panel if is_panel else _consumers
    table, truth = write(rng, layout, rows, attributes, extras, headers)
    if layout == "sheets":
        sheets = {name: own.drop(columns="person") for name, own in table.groupby("person")}
        return Design({name: own.rename(columns=headers) for name, own in sheets.items()}, truth)
    if layout in (*USUAL, "means") and layout != "long" and rng.random() < 0.4:
        numbers = table.iloc[:, 1:].select_dtypes("number").mean().round(2)
        label = "Vqzk" if language == "nonsense" else "Mean"
        table = pd.concat(
            [table.astype(object), pd.DataFrame([{table.columns[0]: label, **numbers}])]
        )
    return Design({"Data": table.rename(columns=headers)}, truth)


def _panel(rng, layout, rows, attributes, extras, headers):
    top, decimals = [(10, 1), (100, 0), (9, 0)][rng.integers(3)]
    if layout == "weeks":
        weeks = pd.DataFrame({"week": np.arange(rng.integers(3, 9)) * rng.integers(1, 5)})
        rows = rows.merge(weeks, how="cross").sort_values("week", kind="stable")
        name = f"{headers['week']} " if mentions(headers["week"], "calendar") else ""
        rows = rows.assign(condition=name + rows["week"].astype(str))
        rows = rows.reset_index(drop=True)
    rows = rows.assign(**{a: _scores(rng, rows, 0, top, decimals) for a in attributes})
    if layout == "means":
        means = rows.groupby("product", as_index=False)[attributes].mean().round(3)
        return means, {"qda": _truth(means.assign(person="", condition=""), attributes)}
    if layout in ("wide", "long") and rng.random() < 0.3:
        rows[attributes[0]] = rows[attributes[0]].mask(rng.random(len(rows)) < 0.05)
    truth = {"qda": _truth(rows, attributes)}
    by_tasting = rows.set_index(["person", "product"])[attributes].rename_axis(columns="attribute")
    if layout == "attributes_in_rows":
        return by_tasting.stack().unstack("product").reset_index(), truth
    if layout == "people_in_columns":
        wide = by_tasting.unstack("person").swaplevel(axis=1).sort_index(axis=1, level=0)
        pattern = rng.choice(["{1}.{0}", "{0}_{1}", "{0} - {1}"])
        wide.columns = [pattern.format(*pair) for pair in wide.columns]
        return wide.reset_index(), truth
    if layout == "blocks":
        lines = []
        for person, own in rows.groupby("person"):
            lines += [[person, *attributes], *own[["product", *attributes]].to_numpy()]
        return pd.DataFrame(lines[1:], columns=lines[0]), truth
    if layout == "sheets":
        return rows[["person", "product", *attributes]], truth
    key = [c for c in ("person", "product", "replicate", "condition") if rows[c].nunique() > 1]
    key = ["person", "product", "week"] if layout == "weeks" else key
    described = [key[0], *rng.permutation(key[1:] + extras)]
    table = rows[described + attributes]
    if layout == "long":
        table = table.melt(described, attributes, "attribute", "score")
    return table, truth


def _consumers(rng, layout, rows, attributes, extras, headers):
    if layout == "between people":
        rows = rows.drop_duplicates("person").reset_index(drop=True)
        extras = [name for name in extras if name != "order"]
    rows = rows.assign(liking=_scores(rng, rows, 1, 9))
    truth = {"liking": _truth(rows, ["liking"])}
    ages = rows.groupby("person")["age"].first()
    if layout in ("consumers_in_rows", "products_in_rows"):
        matrix = rows.pivot(index="person", columns="product", values="liking")
        if layout == "products_in_rows":
            return matrix.T.reset_index(), truth
        described = matrix.assign(age=ages) if "age" in extras else matrix
        return described.reset_index(), truth
    ticks, jar = attributes[:-1], attributes[-1:]
    levels = rng.integers(-1, 2, len(rows))
    rows = rows.assign(**{a: rng.integers(0, 2, len(rows)) for a in ticks}, **{jar[0]: levels})
    truth |= {"cata": _truth(rows, ticks), "jar": _truth(rows, jar)}
    rows[jar[0]] = np.array(["Not enough", "Just right", "Too much"])[levels + 1]
    if layout in ("consumer test", "between people"):
        return rows[
            ["person", *rng.permutation(["product", "liking", *extras]), *attributes]
        ], truth
    blocks = rows.set_index(["person", "product"])[["liking", *attributes]].rename(columns=headers)
    wide = blocks.unstack().swaplevel(axis=1).sort_index(axis=1, level=0, sort_remaining=False)
    pattern = rng.choice(["{0} - {1}", "{1}_{0}", "{0}: {1}", "{1} [{0}]"])
    wide.columns = [pattern.format(*pair) for pair in wide.columns]
    return (wide.assign(age=ages) if "age" in extras else wide).reset_index(), truth
