"""All that `inspect` says of a cache as a whole."""

from dataclasses import dataclass
from typing import Any

from letdgl.cache.folder import Cache
from letdgl.cache.summary import Summary
from letdgl.inspection.changes import CacheChanges, changes_between
from letdgl.inspection.survey import Survey


@dataclass(frozen=True)
class Findings:
    cache: Cache
    summary: Summary
    overlap: int | None = None
    other: "Findings | None" = None  # of the cache that it is compared with
    changes: CacheChanges | None = None

    @classmethod
    def of(cls, survey: Survey, compared: Cache | None = None, *, reads_shards: bool = False) -> "Findings":
        overlap = int(survey.overlap.sum()) if survey.other else None
        if compared is None:
            return cls(survey.cache, survey.summary(reads_shards=reads_shards), overlap)
        theirs = Survey(compared)
        other, changes = cls.of(theirs, reads_shards=True), changes_between(survey, theirs)
        return cls(survey.cache, survey.summary(reads_shards=True), overlap, other, changes)

    def figures(self) -> dict[str, Any]:
        found = self.summary.model_dump() | {
            "task": self.cache.task.name,
            "recipe": self.cache.manifest.recipe,
        }
        if self.overlap is not None:
            found["overlap"] = self.overlap
        if self.other and self.changes:
            found["compare"] = {"other": self.other.figures()} | self.changes.figures()
        return found
