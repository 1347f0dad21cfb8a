"""Several files read together, as the Data page and `read_files` both do.

`read_uploads` says what each sheet gives and asks. After an answer or a correction, call it again
with `Upload.corrected`. Then `staging.stage` tries `chosen_sources` on the study, and
`propose_pairs` finds the products that the files name differently.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from tdscore.data import Source, Study, name_key
from tdscore.data.names import is_ideal
from tdscore.readers.files import DataFile
from tdscore.readers.plan import MATRICES, Corrections
from tdscore.readers.product_matching import respelt
from tdscore.readers.questions import READING
from tdscore.readers.reading import headers_digest
from tdscore.readers.sheets import SheetImport, choose_sheets, read_sheet

_ANY_STUDYS = re.compile(
    r"(sample|product|prototype|recipe|lot|batch|code|control|reference|ref|standard|blank)[\W\d_]*"
)


@dataclass(frozen=True, eq=False)
class Upload:
    """An opened file, with the analyst's `corrections` by sheet and any choice of `sheets`."""

    file: DataFile
    sheets: tuple[str, ...] | None = None
    corrections: dict[str, Corrections] = field(default_factory=dict)

    def corrected(self, sheet: str, corrections: Corrections) -> Self:
        return replace(self, corrections=self.corrections | {sheet: corrections})


def read_uploads(uploads: Sequence[Upload], study: Study | None = None) -> list[list[SheetImport]]:
    """Read every sheet of each upload. A refusal is returned with its sheet, and never raised.

    The products of `study` and of the other uploads help to read each table. Answers given for
    the same headers before, in `study` or in an earlier upload, are given again.
    """
    earlier = list(study.sources) if study else []
    known = study.products if study else []
    first: list[list[SheetImport]] = []
    for upload in uploads:
        first.append([])
        for name in upload.file.tables:
            first[-1].append(_read(upload, name, earlier, known))
            earlier += first[-1][-1].sources
    sure = [sheet for sheets in first for sheet in sheets if not _needs_products(sheet)]
    products = list(dict.fromkeys([*known, *_products(s for one in sure for s in one.sources)]))
    second = [
        [
            read_sheet(upload.file, one.sheet, one.corrections, products)
            if products != known and _needs_products(one)
            else one
            for one in sheets
        ]
        for upload, sheets in zip(uploads, first, strict=True)
    ]
    return [choose_sheets(s, upload.sheets) for upload, s in zip(uploads, second, strict=True)]


def chosen_sources(imports: Iterable[Iterable[SheetImport]]) -> list[Source]:
    """Return what the chosen sheets give, for `editing.add_files`."""
    return [s for sheets in imports for sheet in sheets if sheet.chosen for s in sheet.sources]


def shares_products(study: Study, sources: Sequence[Source]) -> bool:
    """Whether files belong with a study: they name one of its own products, or name none.

    Every study may have a product 1 or a Control, so such names say nothing.
    """
    ours, theirs = [*study.products, *study.names_in_files("product")], _products(sources)
    if not ours or not theirs or any(map(study.has_table, sources)):
        return True
    ours, theirs = ([name for name in set(names) if _is_telling(name)] for names in (ours, theirs))
    is_shared = not set(map(name_key, ours)).isdisjoint(map(name_key, theirs))
    return is_shared or bool(respelt(theirs, ours))


def _is_telling(name: str) -> bool:
    key = name_key(name)
    return any(map(str.isalpha, key)) and not is_ideal(name) and not _ANY_STUDYS.fullmatch(key)


def _read(
    upload: Upload, sheet: str, earlier: Sequence[Source], products: Sequence[str]
) -> SheetImport:
    corrections = upload.corrections.get(sheet, Corrections())
    digest = headers_digest(upload.file.tables[sheet])
    for source in reversed(earlier):
        if source.mapping.get("headers") == digest:
            answers = source.mapping["answers"] | corrections.answers
            kept = {
                k: a for k, a in answers.items() if k in corrections.answers or _carries_over(k)
            }
            remembered = replace(
                corrections, uses=dict(source.mapping["corrected_uses"]), answers=kept
            )
            match source.mapping.get("described"):
                case [kind, layout, *parts] if not corrections.is_told:
                    remembered = replace(remembered, kind=kind, layout=layout, parts=tuple(parts))
            for column, use in corrections.uses.items():
                remembered = remembered.with_use(column, use)
            corrections = remembered
            break
    return read_sheet(upload.file, sheet, corrections, products)


def _carries_over(key: str) -> bool:
    """Return whether an answer also holds for the next file.

    An odd value is one table's accident, and leaving one sheet out says nothing of the next.
    """
    return key != "sheet" and "value:" not in key


def _needs_products(sheet: SheetImport) -> bool:
    """Whether knowing the products could change how a sheet is read."""
    if sheet.plan is None or sheet.refusal or sheet.plan.layout in MATRICES or sheet.plan.stacked:
        return True
    return any(question.key == READING for question in sheet.open_questions)


def _products(sources: Iterable[Source]) -> list[str]:
    return [name for s in sources if s.data.kind != "information" for name in s.data.products]
