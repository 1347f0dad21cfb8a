"""The keys by which a browser knows a workspace's studies. They outlast the server."""

from dataclasses import dataclass, field

from db import Store


@dataclass
class StudyKeys:
    """A new study's key is its id after the `prefix`. One that was `restored` keeps its old key.

    `gone` has the keys of the studies that their owner deleted.
    """

    store: Store
    prefix: str
    restored: dict[int, str] = field(default_factory=dict)
    gone: set[str] = field(default_factory=set)

    def of(self, study_id: int) -> str:
        return self.restored.get(study_id, f"{self.prefix}/{study_id}")

    def study_id(self, key: str) -> int | None:
        return next((entry.id for entry in self.store.studies() if self.of(entry.id) == key), None)

    def is_known(self, key: str) -> bool:
        """Whether the study is here, or was deleted here."""
        return key in self.gone or key in self.restored.values() or self.study_id(key) is not None
