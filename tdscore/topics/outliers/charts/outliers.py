"""Figures of the similarity index and what it flags."""

import altair as alt
import numpy as np
import pandas as pd
from scipy import stats

from tdscore.charts import parts
from tdscore.charts.figure import MAX_ROWS, Figure, Pick, source
from tdscore.charts.labels import label_layer, place_labels
from tdscore.charts.sizes import full_width, scaled
from tdscore.charts.theme import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    RED,
    SEQUENTIAL,
    scale_of,
)
from tdscore.stats.arrays import long_frame
from tdscore.topics.outliers.analyses.clusters import TrialClusters
from tdscore.topics.outliers.analyses.outliers import OutlierScreen
from tdscore.topics.outliers.analyses.resolutions import ResolutionComparison

_STATUS = scale_of(["To review", "Typical"], [RED, BLUE])
_MOST_CELLS_A_SIDE = 130
_FEWEST_ROWS, _MOST_ROWS = 12, 40


def _trial_pick(data: str) -> Pick:
    return Pick("trial", data, "Click a trial to see it beside the panel.")


def similarity_distribution(screen: OutlierScreen, chosen: str) -> Figure:
    """Stack one product's trials into a histogram of dots, under the fitted normal curve."""
    summary, trials = (
        screen.products.iloc[0],
        screen.trials.sort_values("similarity").head(MAX_ROWS),
    )
    domain = parts.padded([*trials["similarity"], summary["cutoff"]])
    bin_width = np.ptp(domain) / np.clip(4 * np.sqrt(len(trials)), 20, 70)
    # Bins start at the cut-off, so that no dot is drawn on the wrong side of it.
    origin = np.nan_to_num(summary["cutoff"])
    position = origin + (np.floor((trials["similarity"] - origin) / bin_width) + 0.5) * bin_width
    trials = trials.assign(position=position, height=trials.groupby(position).cumcount() + 0.5)
    trials = trials.assign(status=np.where(trials["flagged"], "To review", "Typical"))
    edges = np.linspace(domain[0], domain[1], 80)
    below = [
        stats.norm.cdf((edges + side * bin_width / 2 - summary["mean"]) / summary["sd"])
        for side in (1, -1)
    ]
    normal = pd.DataFrame(
        {"position": edges, "height": len(trials) * (below[0] - below[1])}
    ).dropna()
    top, height = 1.1 * max(trials["height"].max() + 0.5, *normal["height"], 4), scaled(210)
    place = {
        "x": alt.X(
            "position:Q",
            title="Similarity to the panel's curves",
            scale=alt.Scale(domain=domain, nice=False),
            axis=alt.Axis(grid=False, tickCount=8),
        ),
        "y": alt.Y(
            "height:Q",
            title="Trials",
            scale=alt.Scale(domain=[0, top]),
            axis=alt.Axis(tickMinStep=1, tickCount=5, grid=False),
        ),
    }
    dot = float(np.clip((height / top) ** 2 * 0.75, 14, 190))
    dots = (
        source("trials")
        .mark_circle(size=dot, opacity=0.9)
        .encode(
            **place,
            color=parts.legend_colour("status", _STATUS),
            tooltip=parts.tips(trials, "trial", "similarity", "z"),
        )
    )
    named = trials[(trials["flagged"] & (np.arange(len(trials)) < 6)) | (trials["trial"] == chosen)]
    lifted = named.assign(height=named["height"] + 5 * top / height)
    labels = place_labels(
        lifted,
        "position",
        "height",
        "trial",
        ((domain[0], domain[1]), (0, top)),
        (full_width() - 60, height),
    )
    layers = [
        source("normal").mark_line(color=GREY, strokeWidth=1).encode(**place),
        dots,
        source("chosen")
        .mark_point(size=dot * 1.7, color=INK, strokeWidth=2, fill=None)
        .encode(**place),
        label_layer("labels"),
    ]
    if np.isfinite(summary["cutoff"]):
        layers.append(parts.rule("x", summary["cutoff"], (6, 3)))
    return Figure(
        "Similarity of each trial",
        alt.layer(*layers, height=height),
        {
            "trials": trials,
            "normal": normal,
            "labels": labels[["label", "label_x", "label_y"]],
            "chosen": trials[trials["trial"] == chosen],
        },
        f"n = {len(screen.trials):,} trials, in normalized time with R = "
        f"{screen.settings['n_intervals']}. Each dot is a trial. Dashed line: the cut-off. Curve: "
        "a normal distribution.",
        [_trial_pick("trials")],
    )


def resolution_correlations(result: ResolutionComparison) -> Figure:
    against = sorted({1, 5, 20, 100, result.suggested})
    lines = result.correlations[result.correlations["r2"].isin(against)]
    lines = lines.assign(against=lines["r2"].map("R = {}".format)).drop(columns="r2")
    selection = parts.highlight("against")
    chart = (
        source("correlations")
        .mark_line(strokeWidth=2)
        .encode(
            x=alt.X(
                "r1:Q",
                title="R",
                scale=alt.Scale(domain=[1, 100], nice=False),
                axis=alt.Axis(grid=False),
            ),
            y=alt.Y("correlation:Q", title="Correlation of the similarities"),
            color=parts.legend_colour("against", scale_of(f"R = {r}" for r in against)),
            opacity=parts.emphasis(selection),
            tooltip=parts.tips(lines),
        )
    )
    return Figure(
        "Agreement between R values",
        alt.layer(
            parts.rule("x", result.suggested, (6, 3)), chart.add_params(selection), height=260
        ),
        {"correlations": lines},
        f"n = {result.n_trials:,} trials, in normalized time. Dashed line: the suggested R.",
        hint=parts.POINTING,
    )


def dummy_separation(result: ResolutionComparison) -> Figure:
    chart = (
        source("dummies")
        .mark_line(color=BLUE, strokeWidth=2)
        .encode(
            x=alt.X("n_intervals:Q", title="R", scale=alt.Scale(domain=[1, 100], nice=False)),
            y=alt.Y("separation:Q", title="Dummies ranked lower", axis=alt.Axis(format=".0%")),
            tooltip=parts.tips(result.dummies),
        )
    )
    return Figure(
        "Finding dummy outliers",
        alt.layer(parts.rule("y", 0.5, (1, 3)), chart, height=180),
        {"dummies": result.dummies},
        f"How often a trial of another product is less like the panel than one of this product's "
        f"n = {result.n_trials:,}. Dotted line: chance.",
    )


def flag_grid(result: ResolutionComparison) -> Figure:
    order = result.flags.groupby("trial", sort=False)["flagged"].sum().nlargest(_MOST_ROWS).index
    flags = result.flags[result.flags["trial"].isin(order)]
    chart = (
        source("flags")
        .mark_circle(opacity=1)
        .encode(
            x=alt.X(
                "n_intervals:O", title="R", axis=alt.Axis(orient="top", labelAngle=0, ticks=False)
            ),
            y=parts.rows_y("trial", order),
            color=alt.when("datum.flagged").then(alt.value(RED)).otherwise(alt.value(GREY)),
            size=alt.when("datum.flagged").then(alt.value(130)).otherwise(alt.value(12)),
            tooltip=parts.tips(flags, "trial", "n_intervals", "flagged"),
        )
    )
    return Figure(
        "Flags by R",
        chart.properties(width=scaled(330), height=parts.rows_height(len(order))),
        {"flags": flags},
        f"The {len(order)} of n = {result.n_trials:,} trials flagged most. At small R a trial is "
        "odd in what it chose; at large R, in when.",
        [_trial_pick("flags")],
    )


def flags_by_panelist(screen: OutlierScreen) -> Figure:
    rows = screen.panelists.sort_values(["n_flagged", "mean_z"], ascending=[False, True])
    rows = rows.head(np.clip((rows["n_flagged"] > 0).sum(), _FEWEST_ROWS, _MOST_ROWS))
    chance = screen.products["expected_by_chance"].sum() / len(screen.trials)
    rows = rows.assign(by_chance=rows["n_trials"] * chance)
    base = source("panelists").encode(
        y=parts.rows_y("panelist", rows["panelist"]), tooltip=parts.tips(rows)
    )
    x = alt.X("n_flagged:Q", title="Trials flagged", axis=alt.Axis(tickMinStep=1))
    chart = alt.layer(
        base.mark_bar(color=BLUE).encode(x=x),
        base.mark_tick(color=INK, thickness=2).encode(x="by_chance:Q"),
        height=parts.rows_height(len(rows)),
    )
    caption = (
        f"{len(rows)} of {len(screen.panelists):,} panelists, over n = {len(screen.trials):,} "
        "trials of all products, in normalized time. A tick marks what chance alone would give."
    )
    return Figure("Flags per panelist", chart, {"panelists": rows}, caption)


def pairwise_similarity(result: TrialClusters) -> Figure:
    n_trials, size = len(result.trials), scaled(520)
    starts = np.unique(np.linspace(0, n_trials, min(n_trials, _MOST_CELLS_A_SIDE) + 1).astype(int))
    sizes = np.diff(starts)
    means = np.add.reduceat(
        np.add.reduceat(result.similarity, starts[:-1]), starts[:-1], axis=1
    ) / np.outer(sizes, sizes)
    names = result.trials["trial"].to_numpy()[starts[:-1]] + np.where(sizes > 1, " …", "")
    cells = long_frame({"similarity": means}, trial=names, other=names)
    axis = alt.Axis(labelFontSize=9, ticks=False, labelOverlap="greedy")
    off_diagonal = means[~np.eye(len(means), dtype=bool)]
    scale = alt.Scale(
        domain=np.quantile(off_diagonal, [0, 0.5, 1]).tolist(),
        range=SEQUENTIAL,
        clamp=True,
        interpolate="rgb",
    )
    matrix = (
        source("cells")
        .mark_rect()
        .encode(
            x=alt.X("other:N", title=None, scale=alt.Scale(domain=list(names)), axis=axis),
            y=alt.Y("trial:N", title=None, scale=alt.Scale(domain=list(names)), axis=axis),
            color=alt.Color("similarity:Q", scale=scale, legend=parts.shade_key("Similarity")),
            tooltip=parts.tips(cells),
        )
    )
    clusters = result.trials.assign(place=np.arange(n_trials)).groupby("cluster")["place"]
    extents = pd.DataFrame({"left": clusters.min() - 0.5, "right": clusters.max() + 0.5})
    extents = extents.assign(middle=extents.mean(axis=1)).reset_index()
    colours = alt.Scale(domain=[0, *extents["cluster"]], range=[GREY, *COLOURS[: len(extents)]])
    across = alt.Scale(domain=[-0.5, n_trials - 0.5], nice=False)
    branch = (
        source("tree")
        .mark_rule(strokeWidth=1.5)
        .encode(
            color=alt.Color("cluster:N", scale=colours, legend=None),
            y=alt.Y(
                "height:Q",
                title="1 − similarity",
                scale=alt.Scale(zero=False),
                axis=alt.Axis(tickCount=3, grid=False),
            ),
        )
    )
    tree = alt.layer(
        branch.encode(x=alt.X("left:Q", scale=across, axis=None), x2="right:Q"),
        *(branch.encode(x=f"{side}:Q", y2=f"{side}_height:Q") for side in ("left", "right")),
        width=size,
        height=120,
    )
    strip = alt.layer(
        source("clusters")
        .mark_rect()
        .encode(
            x=alt.X("left:Q", scale=across, axis=None),
            x2="right:Q",
            color=alt.Color("cluster:N", scale=colours, legend=None),
        ),
        source("clusters").mark_text(color="white").encode(x="middle:Q", text="cluster:N"),
        width=size,
        height=16,
    )
    pooled = " Neighbouring trials are pooled to fit." if sizes.max() > 1 else ""
    return Figure(
        "Pairwise similarity",
        alt.vconcat(
            tree, strip, matrix.properties(width=size, height=size), spacing=2
        ).resolve_scale(color="independent"),
        {"cells": cells, "tree": result.tree, "clusters": extents},
        f"n = {n_trials:,} trials, in normalized time and in the order of the tree above. "
        f"The numbered strip marks the clusters.{pooled}",
    )
