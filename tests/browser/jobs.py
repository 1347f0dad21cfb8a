"""Jobs that more than one test does."""

import re

from playwright.sync_api import expect


def clean_the_strawberries(start, strawberries):
    """Read the curves, exclude the paper's outlier, and find both again after a restart."""
    with start() as analyst:
        analyst.open()
        analyst.import_files(strawberries, into_new="Strawberries")
        analyst.sees("51 trials")
        analyst.go("Curves")
        expect(analyst.charts.first).to_contain_text("n = 51")
        expect(analyst.charts.first).to_contain_text("JUICY")
        analyst.sees("Dashed line: significance")
        analyst.charts.first.locator(".role-legend-label").get_by_text("JUICY").click(force=True)
        expect(analyst.charts.first.locator(".mark-line path[opacity='0.12']")).to_have_count(7)
        analyst.go("Outliers")
        analyst.sees("Look at PC/3")
        analyst.click_mark(re.compile("PC/3"))
        analyst.type("Reason for excluding", "Pressed late")
        analyst.click("Exclude this trial")
        analyst.sees("before and after")
    with start() as analyst:
        analyst.open("outliers")
        expect(analyst.sidebar.get_by_role("combobox")).to_have_value("Strawberries")
        expect(analyst.sidebar).to_contain_text("Excluded from every page: 1 trial")
        analyst.sees(re.compile("PC/3.*: Pressed late"))
        analyst.click("Undo")
        expect(analyst.sidebar).not_to_contain_text("Excluded")
        analyst.sees("of 51 trials")
