"""The Consumer test page's settings."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.sections import Number, Settings, setting


@dataclass(frozen=True)
class ConsumerSettings(Settings):
    PAGE: ClassVar = "consumers"

    n_segments: int = setting(3, Number("Segments", 2, 12, width=150))
