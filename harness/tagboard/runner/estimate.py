"""`--dry-run`: how much a plan would ask and encode."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tagboard.protocol.questions import Questions
from tagboard.protocol.timing import MOST_CALLS
from tagboard.runner.execute import questions_of
from tagboard.runner.plan import Assignment
from tagboard.schema.versions import HEADLINE
from tagboard.text.corpus import read_texts
from tagboard.text.encoding import missing


def call_sizes(questions: Questions) -> list[int]:
    """The number of queries in each call of a run; timing may take fewer calls."""
    assert questions.clean is not None
    quick, scope = len(questions.arrays["queries"]), questions.scope
    sizes = [len(questions.clean["queries"]), *[len(questions.clean["repeated"])] * 2]
    if HEADLINE[questions.task] in scope.metrics:
        sizes.append(len(questions.arrays["ranking_pairs" if questions.task == "link" else "valid"]))
    sizes += [len(target.arrays["queries"]) for target in questions.targets]
    if questions.masked:
        sizes += [quick] * (1 + 4 * len(questions.masked))
    if questions.probes and questions.occluded:
        sizes += [len(questions.probes["queries"])] * (1 + 2 * len(questions.occluded))
    return sizes + [quick] * (MOST_CALLS if scope.level >= 3 and questions.run == 0 else 0)


def describe_work(assignments: Sequence[Assignment], device: str) -> Iterator[str]:
    """A line per assignment. A text that an earlier line counts is not counted again."""
    counted: set[tuple[str, Path]] = set()
    for assignment in assignments:
        if not assignment.to_do:
            yield f"{assignment}: nothing to do"
            continue
        runs = [questions for seed, questions in questions_of(assignment).items() if seed in assignment.to_do]
        sizes = [size for questions in runs for size in call_sizes(questions)]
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
