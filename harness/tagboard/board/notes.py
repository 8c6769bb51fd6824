"""What a reader must know beside a table, a sentence each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tagboard.board import wording
from tagboard.board.boards import Board, Row
from tagboard.board.gains import Fusion
from tagboard.board.suites import Suite

# A longer list of entries is cut, and counted.
_NAMED = 4


def board_notes(board: Board) -> list[str]:
    """Where the board's problem is not what its name suggests."""
    split, found = board.split, []
    if board.sample:
        found.append(f"A sample: only the first {board.sample:,} test queries of each run. It enters no suite.")
    if short := split.unfilled_classes:
        given = [f"{name} has {(split.labels_per_class or {})[name]}" for name in short[:_NAMED]]
        more = [wording.counted(len(short) - _NAMED, "other")] if short[_NAMED:] else []
        found.append(f"Not every class has the labels that {board.setting} asks for: {wording.listed(given + more)}.")
    if (negatives := split.negatives_per_edge) is not None:
        found.append(
            f"A test edge is ranked against only {negatives:,} negatives here. MRR is higher than against 500."
        )
    return [*found, *split.notes]


def suite_caveats(suite: Suite) -> Iterator[str]:
    return grouped(((board.label, note) for board in suite.boards for note in board_notes(board)), len(suite.boards))


def rank_caveats(board: Board) -> list[str]:
    caveats = []
    if any(row.contestant.runs == 1 for row in board.rows):
        caveats.append("One run gives no interval, so such an entry is never clearly above or below another.")
    if any(_gains_but_overlaps(board, row) for row in board.rows):
        caveats.append("A gain can stand beside overlapping ranks, which allow for comparing all the entries.")
    if any(row.rank is None for row in board.rows):
        caveats.append(f"Entries without {board.headline} have no rank.")
    return caveats


def cost_key(rows: Iterable[Row]) -> str:
    key = "Time is from raw text to a fitted model; Cached is the fit alone, once the texts are encoded."
    unknown = any(row.contestant.seconds_from_text is None for row in rows)
    return f"{key} Time is {wording.ABSENT} where it was not recorded." if unknown else key


def prompt_notes(rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        for name, cost in row.sheet.cost.language_models.items():
            model = row.sheet.entry.language_models[name].model
            yield f"{row.name} prompts {model}, and its time is at least that of a run's prompts: {cost.in_words()}."
        if reason := row.sheet.provenance.not_reproducible:
            yield f"{row.name}: {reason}"


def verdict_notes(board: Board, rows: Sequence[Row]) -> list[str]:
    best = board.best_without_lm
    fusions = [row.fusion for row in rows if row.fusion]
    return [
        wording.VERDICT_RULE,
        _without_language_model(f"{best.name}, {wording.score(best.contestant.headline)}" if best else None),
        *fusion_caveats(fusions),
        *grouped((each.fused.name, wording.verdict_sentence(each)) for each in fusions if not each.gain),
    ]


def suite_notes(suite: Suite) -> list[str]:
    best = suite.best_without_lm
    return [
        wording.VERDICT_RULE,
        "The mean speaks of these graphs, not of all graphs.",
        _without_language_model(f"{best.name}, {wording.number(best.mean)}" if best else None),
        *fusion_caveats([line.fusion.per_dataset[0] for line in suite.rows if line.fusion]),
    ]


def fusion_caveats(fusions: Sequence[Fusion]) -> Iterator[str]:
    """Where a verdict is not against the usual baselines and the entry's own halves."""
    if left_out := dict.fromkeys(name for each in fusions for name in each.left_out):
        yield f"Left out of the baselines, as unable to serve this setting: {', '.join(left_out)}."
    borrowers = [each for each in fusions if each.borrowed_halves]
    if len(borrowers) == 1:
        halves = wording.listed(f"its {side} half is {name}" for side, name in borrowers[0].borrowed_halves.items())
        yield (
            f"{borrowers[0].fused.name} has no true halves: {halves}. "
            "Another model may differ in more than one thing, so the verdict is not of fusion alone."
        )
    elif borrowers:
        own = [each.fused.name for each in fusions if not each.borrowed_halves]
        who = ", ".join(each.fused.name for each in borrowers)
        if len(own) < len(borrowers) > _NAMED:
            who = f"all but {wording.listed(own)}" if own else "all of these"
        yield (
            f"No true halves: {who}. They name another model as a half, which may differ in more than one thing, "
            "so their verdicts are not of fusion alone."
        )


def _without_language_model(best: str | None) -> str:
    return f"Best without a language model: {best}." if best else "No entry here does without a language model."


def grouped(said: Iterable[tuple[str, str]], everyone: int = 0) -> Iterator[str]:
    """Each sentence once, after the names that it is said of, unless it is said of `everyone`, a count."""
    names = defaultdict(list)
    for name, sentence in said:
        names[sentence].append(name)
    return (each if len(own) == everyone else f"{', '.join(own)}: {each}" for each, own in names.items())


def _gains_but_overlaps(board: Board, row: Row) -> bool:
    if row.rank is None or row.fusion is None or row.fusion.verdict != "gain":
        return False
    ranks = (board.by_name[baseline.name].rank for baseline in row.fusion.baselines)
    return any(rank and rank.best <= row.rank.worst for rank in ranks)
