"""`tdscore report`: from files to a report, without a browser."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tdscore import Question, read_files
from tdscore.charts.pictures import printable
from tdscore.data import require, require_choice
from tdscore.report.outline import PRESETS
from tdscore.report.settings import ReportSettings
from tdscore.report.slides.template import MOST_MEGABYTES, kept_template
from tdscore.report.writing import format_of, write_report

_BAR_WIDTH = 30


def report_files(
    files: Sequence[Path],
    output: Path,
    *,
    yes: bool,
    preset: str | None,
    template: Path | None,
    anonymise: bool,
) -> None:
    """Write the report of data files or a study file. Options replace what the study keeps."""
    format_of(output)
    require(output.parent.is_dir(), f"There is no folder “{output.parent}” to write to.")
    inputs = [path.resolve() for path in (*files, template) if path]
    require(output.resolve() not in inputs, "The report would replace one of its own files.")
    choices: dict[str, Any] = {}
    if preset:
        require_choice("The preset", preset, PRESETS)
        choices["preset"] = preset
    if template:
        with template.open("rb") as stream:
            choices["template"] = kept_template(stream.read(MOST_MEGABYTES * 2**20 + 1))
    study = read_files(*files, ask=_take_likeliest if yes else _ask)
    kept = {**study.settings.get(ReportSettings.PAGE, {}), **choices}
    study = study.changed(settings={**study.settings, ReportSettings.PAGE: kept})
    anonymise = anonymise or ReportSettings.saved_in(study.settings).anonymise
    bar = _Bar()
    try:
        write_report(study, output, anonymise=anonymise, progress=bar)
        bar(1)
    finally:
        print(file=sys.stderr)
    print(f"Wrote {output}")


def _worded(question: Question) -> str:
    return printable(": ".join(filter(None, [question.place, question.text])))


def _take_likeliest(question: Question) -> str:
    print(f"{_worded(question)} Took “{printable(question.choices[0])}”.")
    return question.choices[0]


def _ask(question: Question) -> str:
    numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    choices = printable("".join(f"\n  {number}. {choice}" for number, choice in numbered.items()))
    remedy = "Add --yes to take the first, or import the files on the Data page."
    require(sys.stdin.isatty(), f"{_worded(question)}{choices}\n{remedy}")
    print(f"{_worded(question)}{choices}")
    while (typed := input("Number [1]: ").strip() or "1") not in numbered:
        pass
    return numbered[typed]


class _Bar:
    """A progress bar that never runs backwards, and is drawn only when it grows."""

    def __init__(self) -> None:
        self._percent = -1

    def __call__(self, done: float) -> None:
        if (percent := int(100 * done)) > self._percent:
            self._percent = percent
            filled = "#" * (percent * _BAR_WIDTH // 100)
            print(f"\r[{filled:<{_BAR_WIDTH}}] {percent:3}%", end="", file=sys.stderr, flush=True)
