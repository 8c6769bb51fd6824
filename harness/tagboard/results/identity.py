"""What identifies a result: everything that can change a score, and nothing else."""

import json
from dataclasses import dataclass

from tagboard.files import digest_of
from tagboard.results.entry_code import EntryCode
from tagboard.results.scoring_code import scoring_code
from tagboard.schema.factsheet import Factsheet, Run, ScoredEntry
from tagboard.schema.language_models import PRICES
from tagboard.schema.manifest import SIDES, OwnAblation
from tagboard.settings.setting import Setting


@dataclass(frozen=True)
class Version:
    """An entry as it was at one moment, for one task."""

    entry: ScoredEntry
    code: str | None
    """None for a model in a notebook, and in a result of schema 1."""

    @classmethod
    def of(cls, sheet: Factsheet) -> Version:
        return cls(sheet.entry, sheet.entry_code)

    def identity(self, task: str, dataset: str, setting: str) -> str:
        """The entry's part. The data, the setting's version, the sample and the precision are the rest."""
        entry, table = self.entry, getattr(self.entry, task)
        prices = {"language_models": {"__all__": PRICES}}
        declared = entry.model_dump(mode="json", include=set(entry.PRETRAINED), exclude=prices, exclude_defaults=True)
        parts = {
            "class": table.entry,
            "params": table.params_for(dataset, setting),
            "models": declared,
            "packages": sorted(entry.requires),
            # These two decide which graphs the model is shown.
            "inductive": entry.inductive,
            "reads_text": entry.modality != "structure",
            "code": self.code,
        }
        return digest_of([json.dumps(parts, sort_keys=True)])

    def scored(self, sheet: Factsheet) -> bool:
        """Whether the result is this version's. Without a digest of the code, the whole folder must be the same."""
        theirs, where = Version.of(sheet), (sheet.task, sheet.dataset.name, sheet.setting)
        if sheet.task not in self.entry.tasks:
            return False
        if None in (self.code, theirs.code):
            if self.entry.digest != sheet.entry.digest:
                return False
            theirs = Version(sheet.entry, self.code)
        return self.identity(*where) == theirs.identity(*where)


def same_version(one: Factsheet, other: Factsheet) -> bool:
    """Whether two results of one task, on any datasets and in any settings, come from one version of an entry."""
    return Version.of(one).scored(other) or Version.of(other).scored(one)


def is_half_of(half: Factsheet, whole: Factsheet) -> bool:
    """Whether a result is of a half that `params` make of this very version of the whole."""
    entry = whole.entry
    own = [entry.half(side) for side in SIDES if isinstance(getattr(entry.ablations, side, None), OwnAblation)]
    return any(each.name == half.entry.name and Version(each, whole.entry_code).scored(half) for each in own)


def code_digest(entry: ScoredEntry, code: EntryCode, setting: Setting) -> str:
    """Of Tagboard's code that would score the entry now."""
    return scoring_code(setting, code.tagboard_imports, bool(entry.pretrained), bool(entry.language_models))


def has_code(run: Run, digest: str) -> bool:
    return digest in (run.code_digest, run.confirmed_code_digest)
