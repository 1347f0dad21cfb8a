"""From files to a deck, and a report put together by hand."""

from playwright.sync_api import expect

from tests.report.reporting import a_template, opened, words_on


def test_the_wines_reach_a_directors_deck_in_five_clicks(visitor, real):
    visitor.upload(real / "wine_qda.csv", real / "wine_liking.csv")
    visitor.click("Import 2 files")
    visitor.go("Report")
    visitor.click("Make a director's deck")
    slides = opened(visitor.download("Download the report")).slides
    assert len(slides) <= 12
    for answer in ("C_ZINFANDEL", "Jam", "not found to predict"):
        assert answer in words_on(slides[0])


def test_the_overview_opens_at_its_top_after_an_import(visitor, real):
    visitor.page.set_viewport_size({"width": 1366, "height": 768})
    visitor.open("")
    visitor.upload(real / "wine_qda.csv", real / "wine_liking.csv")
    visitor.click("Import 2 files")
    expect(visitor.main.get_by_role("heading", name="Overview")).to_be_in_viewport(timeout=5000)


def test_an_added_view_is_ordered_commented_previewed_and_put_on_a_template(
    visitor, real, tmp_path
):
    visitor.upload(real / "wine_liking.csv")
    visitor.click("Import")
    visitor.go("Consumer test")
    boxes = visitor.section("liking_boxes")
    boxes.get_by_role("button", name="Add to report").click()
    expect(boxes.get_by_role("button", name="In the report")).to_be_disabled()
    visitor.go("Report")
    visitor.main.get_by_text("Panel leader", exact=True).click()
    visitor.settle()
    visitor.choose("Further sections", "Liking means")
    visitor.edit_entry("Move down")
    visitor.write("Comment", "<b>=1+1</b>")

    template = tmp_path / "company.pptx"
    template.write_bytes(b"Not slides")
    visitor.main.locator("input[type=file]").set_input_files(template)
    visitor.sees("The template is damaged")
    template = tmp_path / "mended.pptx"
    template.write_bytes(a_template("Confidential"))
    visitor.main.locator("input[type=file]").set_input_files(template)
    visitor.sees("Slides take your template")

    visitor.main.get_by_text("Preview", exact=True).click()
    preview = visitor.main.frame_locator("iframe")
    expect(preview.locator("section").first).to_contain_text("<b>=1+1</b>")
    expect(preview.locator("figure svg.marks").first).to_be_visible()
    visitor.click("Make the report")
    words = words_on(opened(visitor.download("Download the report")).slides[1])
    assert all(own in words for own in ("Top-two", "<b>=1+1</b>", "Confidential"))
