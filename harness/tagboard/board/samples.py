"""Results recomputed on the first queries alone, so that they can stand beside a sampled one."""

from dataclasses import replace

from tagboard.measures.measure import FinishedRun, Subject
from tagboard.results.assembly import assemble
from tagboard.results.factsheets import Result

# These were measured on the whole test set, and cannot be recomputed from outcomes.
_UNKNOWN = {"level": 1, "targets": [], "transfer": {}, "robustness": None, "consistency": None, "timing": None}


def cut(result: Result, sample: int) -> Result:
    """A sample's outcomes are the first rows of the whole's, since it keeps each query's negatives and the pool."""
    sheet = result.sheet
    finished = [
        FinishedRun(
            each.run.model_copy(update=_UNKNOWN), {name: values[:sample] for name, values in each.outcomes.items()}
        )
        for each in result.finished
    ]
    subject = replace(Subject.of(sheet), sample=sample)
    return replace(result, sheet=assemble(subject, finished, sheet.outcomes), finished=finished)
