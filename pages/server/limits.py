"""How this server is run, and how much it gives each visitor."""

import os
from dataclasses import dataclass, fields
from pathlib import Path

from tdscore.cli import STORE_VARIABLE

STORE_FILE = Path(os.environ[STORE_VARIABLE]) if os.environ.get(STORE_VARIABLE) else None
IS_HOSTED = STORE_FILE is None


@dataclass(frozen=True)
class Limits:
    """Each can be set in the environment, as TDSCORE_MAX_WORKSPACES and so on."""

    memory_mb: int = 690
    max_workspaces: int = 20
    idle_minutes: int = 120
    max_studies: int = 10
    max_rows: int = 500_000
    max_jobs: int = 3
    max_jobs_each: int = 3
    cache_mb: int = 80 if IS_HOSTED else 600

    @classmethod
    def from_environment(cls) -> "Limits":
        given = {}
        for limit in fields(cls):
            variable = f"TDSCORE_{limit.name.upper()}"
            if variable in os.environ:
                given[limit.name] = _whole_number(variable)
        return cls(**given)


def _whole_number(variable: str) -> int:
    value = os.environ[variable].strip()
    if not value.isdecimal():
        raise ValueError(f"{variable} is “{value}”, and has to be a whole number.")
    return int(value)


LIMITS = Limits.from_environment()
