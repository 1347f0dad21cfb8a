"""Each kind of data, declared once. The store's tables, the study file and the pages follow."""

from dataclasses import dataclass
from importlib.resources import files

from tdscore.data.dataset import Dataset, InformationSheet
from tdscore.data.scores import CataTicks, JarAnswers, LikingScores, Profiles
from tdscore.data.trials import LikingTrials, TcataTrials, TdsTrials


@dataclass(frozen=True)
class Kind:
    """`type` has the frames. `layouts` names the readers that can make it, the usual one first.

    `counted` is what one of its columns of answers is called.
    """

    label: str
    type: type[Dataset]
    layouts: tuple[str, ...]
    counted: str = ""

    @property
    def template(self) -> str:
        """A small made-up file, for analysts who start from a blank sheet."""
        folder = files("tdscore.data") / "templates"
        return (folder / f"{self.type.kind}.csv").read_text(encoding="utf-8")


KINDS: dict[str, Kind] = {
    kind.type.kind: kind
    for kind in (
        Kind("TDS", TdsTrials, ("clicks", "intervals", "matrix", "slices")),
        Kind("TCATA", TcataTrials, ("clicks", "intervals", "matrix")),
        Kind("Temporal liking", LikingTrials, ("clicks", "intervals", "slices")),
        Kind("QDA", Profiles, ("wide", "long"), "attribute"),
        Kind("Consumer liking", LikingScores, ("long", "consumers_in_rows", "products_in_rows")),
        Kind("CATA", CataTicks, ("wide", "long"), "CATA term"),
        Kind("JAR", JarAnswers, ("wide", "long"), "JAR question"),
        Kind("Information", InformationSheet, ("information",)),
    )
}
