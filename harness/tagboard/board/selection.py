"""Which results stand on which board, where an entry has several."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from tagboard.board.boards import BoardKey
from tagboard.board.measures import Contestant, Mark
from tagboard.board.samples import cut
from tagboard.results.factsheets import Result
from tagboard.results.standing import standing


def contestants_by_board(results: Iterable[Result]) -> dict[BoardKey, list[Contestant]]:
    """One for each entry. A sample's board also holds the results that asked more queries."""
    offered = [(BoardKey.of(result.sheet), Contestant(result, marks=_marks(result))) for result in results]
    samples = defaultdict(set)
    for key, _ in offered:
        if key.sample:
            samples[key._replace(sample=None)].add(key.sample)
    rivals: dict[BoardKey, dict[tuple[str, bool], list[Contestant]]] = defaultdict(lambda: defaultdict(list))
    for key, each in offered:
        smaller = (size for size in samples[key._replace(sample=None)] if key.sample is None or size < key.sample)
        boards = {key: each} | {key._replace(sample=size): _cut(each, size) for size in smaller}
        for board, contestant in boards.items():
            rivals[board][each.name, each.self_run].append(contestant)
    return {
        key: [
            _renamed(reduce(_winner, own)) if self_run and (name, False) in by_name else reduce(_winner, own)
            for (name, self_run), own in by_name.items()
        ]
        for key, by_name in rivals.items()
    }


def _marks(result: Result) -> list[Mark]:
    now = standing(result.sheet)
    marks: dict[Mark, bool] = {
        "older code": now.older_code,
        "entry changed": now.entry_changed,
        "self-run": result.sheet.provenance.self_run,
    }
    return [mark for mark, applies in marks.items() if applies]


def _winner(earlier: Contestant, later: Contestant) -> Contestant:
    """The fuller, unless only the later is of the entry as it is now. So a quick run displaces nothing."""
    if _is_current(later) and not _is_current(earlier):
        return later
    return max(later, earlier, key=lambda each: (_fullness(each), _is_current(each)))


def _is_current(contestant: Contestant) -> bool:
    now = standing(contestant.sheet)
    return now.entry is not None and not now.entry_changed


def _fullness(contestant: Contestant) -> tuple[bool, int, int, int]:
    sheet = contestant.sheet
    metrics = sum(score is not None for score in sheet.scores.values())
    return contestant.headline is not None, contestant.runs, min(run.level for run in sheet.runs), metrics


def _cut(contestant: Contestant, sample: int) -> Contestant:
    return Contestant(cut(contestant.result, sample), marks=[*contestant.marks, "cut to the sample"])


def _renamed(contestant: Contestant) -> Contestant:
    """A self-run result stands beside its audited namesake, never in its place."""
    sheet = contestant.sheet
    entry = sheet.entry.model_copy(update={"name": f"{contestant.name}-self-run"})
    return replace(contestant, result=replace(contestant.result, sheet=sheet.model_copy(update={"entry": entry})))
