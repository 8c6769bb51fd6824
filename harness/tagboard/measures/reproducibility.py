"""FR: the variance of the headline metric over the runs."""

from collections.abc import Sequence

from tagboard.measures.measure import FinishedRun, Measure, Subject
from tagboard.measures.scores import score_of
from tagboard.schema.factsheet import Reproducibility


class FusionReproducibility(Measure):
    key, level = "reproducibility", 2

    def figures(self, subject: Subject, finished: Sequence[FinishedRun]) -> Reproducibility | str:
        headline = score_of(subject.headline, subject, finished)
        if isinstance(headline, str):
            return headline
        if headline.std is None:
            return "A variance needs two runs or more."
        return Reproducibility(metric=subject.headline, variance=headline.std**2)
