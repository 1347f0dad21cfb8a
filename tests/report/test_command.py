import sys

import pytest

from tdscore.cli import main
from tests.report.reporting import opened, words_on


def run(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["tdscore", "report", *map(str, arguments)])
    main()


def test_the_wines_directors_deck_gives_its_answers_first(reference, tmp_path, monkeypatch, capsys):
    files = [reference / "data" / "real" / f"wine_{kind}.csv" for kind in ("qda", "liking")]
    run(monkeypatch, *files, "-o", tmp_path / "wines.pptx", "--preset", "director", "--yes")
    slides = opened((tmp_path / "wines.pptx").read_bytes()).slides
    assert len(slides) <= 12
    for answer in ("C_ZINFANDEL", "Jam", "not found to predict", "Recommendation"):
        assert answer in words_on(slides[0])
    assert "100%" in capsys.readouterr().err


def test_a_doubt_stops_it_unless_the_likeliest_answer_is_allowed(tmp_path, monkeypatch, capsys):
    rows = [f"J{j},P{p},{(j * p) % 7 + 1}" for j in range(1, 7) for p in range(1, 4)]
    (tmp_path / "scores.csv").write_text("\n".join(["Subject,Product,Score", *rows]))
    arguments = [tmp_path / "scores.csv", "-o", tmp_path / "out.xlsx"]
    with pytest.raises(SystemExit, match="--yes"):
        run(monkeypatch, *arguments)
    assert not (tmp_path / "out.xlsx").exists()
    run(monkeypatch, *arguments, "--yes")
    assert "Took “" in capsys.readouterr().out and (tmp_path / "out.xlsx").exists()


@pytest.mark.parametrize(
    ("output", "reason"),
    [("out.pdf", "html, xlsx, pptx"), ("no/out.html", "no folder"), ("in.xlsx", "would replace")],
)
def test_a_bad_output_is_refused_before_any_work(output, reason, tmp_path, monkeypatch):
    with pytest.raises(SystemExit, match=reason):
        run(monkeypatch, tmp_path / "in.xlsx", "-o", tmp_path / output)
