"""The Profiles page's settings."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.sections import Settings


@dataclass(frozen=True)
class ProfileSettings(Settings):
    PAGE: ClassVar = "profiles"
