"""`--dry-run`: how much a plan would ask and encode."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tagboard.runner.assignment import Assignment
from tagboard.text.corpus import read_texts
from tagboard.text.encoding import missing


def describe_work(assignments: Sequence[Assignment], device: str) -> Iterator[str]:
    """A line per assignment. A text that an earlier line counts is not counted again."""
    counted: set[tuple[str, Path]] = set()
    for assignment in assignments:
        seeds = assignment.to_do | assignment.doubted
        if not seeds:
            yield f"{assignment}: nothing to do"
            continue
        runs = [questions for seed, questions in assignment.questions().items() if seed in seeds]
        sizes = [size for questions in runs for size in questions.call_sizes()]
        sets = [text_set for questions in runs for text_set in questions.text_sets()]
        uncached = {
            (encoder.model_dump_json(), text_set)
            for encoder in assignment.entry.manifest.encoders.values()
            for text_set in missing(sets, encoder, device)
        }
        texts = sum(len(read_texts(text_set)) for _, text_set in uncached - counted)
        counted |= uncached
        asked = f"{sum(sizes):,} queries in {len(sizes):,} calls"
        yield f"{assignment}: {len(runs)} run{'s' * (len(runs) > 1)}, {asked}, {texts:,} texts to encode"
