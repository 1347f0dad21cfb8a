import html
import re

import pandas as pd
import pytest

from tdscore.charts.figure import Figure, source
from tdscore.charts.pictures import to_svg
from tdscore.charts.shortening import shortened
from tdscore.sections.numbers import with_p_in_words

LONG = [f'Strawberry yoghurt, "reduced" sugar, pilot batch {n} of March' for n in ("12", "13", "7")]


def words_drawn(figure):
    return [html.unescape(word) for word in re.findall(r">([^<]+)</t(?:ext|span)>", to_svg(figure))]


def bars(**properties):
    chart = source("rows").mark_bar().encode(y="name:N", x="score:Q", color="name:N")
    rows = pd.DataFrame({"name": LONG, "score": [1, 2, 3]})
    return Figure("A minus B", chart.properties(**properties), {"rows": rows}, "n = 3.")


def test_long_names_keep_what_tells_them_apart():
    short = shortened([*LONG, "Plain"])
    assert short["Plain"] == "Plain"
    assert all(n in short[name] for name, n in zip(LONG, ("12", "13", "7"), strict=True))
    assert max(map(len, short.values())) <= 26
    drawn = words_drawn(bars())
    assert [drawn.count(short[name]) for name in LONG] == [2, 2, 2]


@pytest.mark.parametrize("own_title", [{}, {"title": "Early"}])
def test_a_downloaded_chart_has_its_title_and_caption(own_title):
    assert {"A minus B", "n = 3.", *own_title.values()} <= set(
        words_drawn(bars(**own_title).titled())
    )


def test_p_is_shown_to_three_decimals():
    table = pd.DataFrame({"p adjusted": [2.982e-6, 0.0312, None], "Top": [0.1, 0.2, 0.3]})
    assert with_p_in_words(table).to_numpy().tolist() == [
        ["< 0.001", 0.1],
        ["0.031", 0.2],
        ["", 0.3],
    ]
