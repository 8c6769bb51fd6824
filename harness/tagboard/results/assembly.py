"""Finished runs -> factsheet. A pure function, so that `validate` can do it again and compare."""

from collections.abc import Sequence
from typing import Any

from tagboard.measures import MEASURES
from tagboard.measures.measure import FinishedRun, Partly, Subject, needs_level
from tagboard.schema.factsheet import Factsheet, Outcomes
from tagboard.schema.versions import SCHEMA_VERSION


def assemble(subject: Subject, finished: Sequence[FinishedRun], outcomes: Outcomes) -> Factsheet:
    setting = subject.setting
    figures, reasons = derive(subject, finished, [measure.key for measure in MEASURES])
    return Factsheet(
        schema_version=SCHEMA_VERSION,
        protocol_version=setting.version,
        entry=subject.entry,
        entry_code=subject.entry_code,
        dataset=subject.dataset,
        task=setting.task.name,
        setting=setting.name,
        sample=subject.sample,
        split=subject.split,
        baselines_left_out=subject.baselines_left_out,
        measure_versions={measure.key: measure.version for measure in MEASURES},
        headline=subject.headline,
        **figures,
        not_measured=reasons,
        provenance=subject.provenance,
        outcomes=outcomes,
        runs=[each.run for each in finished],
    )


def derive(
    subject: Subject, finished: Sequence[FinishedRun], keys: Sequence[str]
) -> tuple[dict[str, Any], dict[str, str]]:
    """These measures' figures, and the reason for each null, by its path."""
    figures: dict[str, Any] = {}
    reasons = {}
    for measure in (each for each in MEASURES if each.key in keys):
        too_low = needs_level(measure.level) if finished[0].run.level < measure.level else None
        if too_low and subject.provenance.self_run:
            too_low = "Another program made the answers, so nothing further could be asked."
        match measure.obstacle(subject.entry, subject.setting) or too_low or measure.figures(subject, finished):
            case str(reason):
                figures[measure.key], reasons[measure.key] = None, reason
            case Partly(found, missing):
                figures[measure.key] = found
                reasons |= {f"{measure.key}.{name}": reason for name, reason in missing.items()}
            case found:
                figures[measure.key] = found
    return figures, reasons
