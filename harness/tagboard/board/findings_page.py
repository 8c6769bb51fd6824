"""The findings as one short page of Markdown. Every statement on it is worked out from the results."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from tagboard.board import wording
from tagboard.board.boards import Board
from tagboard.board.claims import PAPERS, Claim, Paper
from tagboard.board.conclusions import cost, lead
from tagboard.board.findings import Advantage, Finding, findings
from tagboard.board.layout import as_markdown, markdown_text
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.table import Table
from tagboard.board.verdicts import Verdict
from tagboard.data.catalog import SUITES
from tagboard.schema.factsheet import Factsheet
from tagboard.schema.versions import STANDARD

_MINILM, _MINILM_YEAR = "sentence-transformers/all-MiniLM-L6-v2", 2021


def findings_page(leaderboard: Leaderboard) -> str:
    found = [finding for finding in findings(leaderboard) if not finding.boards[0].sample]
    if not found:
        return "# Findings\n\nThere are none: they take audited results on whole test sets.\n"
    boards = [board for finding in found for board in finding.boards]
    tables = [
        _advantages("a language model", [(each, each.language_model) for each in found]),
        _advantages("edges", [(each, each.edges) for each in found]),
        _fusion(found),
        *(_claims(paper, boards) for paper in PAPERS),
    ]
    parts = [
        "# Findings\n",
        markdown_text(headline(found)) + "\n",
        markdown_text(f"Scores are in % and leads in points, with 95% intervals. {wording.INTERVAL_RULE}") + "\n",
        *(as_markdown(table, depth=2) for table in tables if table.rows),
        "## Limits\n",
        "".join(f"- {markdown_text(limit)}\n" for limit in _limits(boards)),
    ]
    return "\n".join(parts)


def headline(found: Sequence[Finding]) -> str:
    graphs = list(dict.fromkeys(board.label for finding in found for board in finding.boards))
    settings = list(dict.fromkeys(finding.setting for finding in found))
    cases = defaultdict(list)
    for finding in found:
        if (advantage := finding.language_model) and advantage.verdict:
            size = f" ({wording.number(advantage.value, signed=True)} points)" if advantage.verdict == "gain" else ""
            cases[advantage.verdict].append(f"{_problem(finding).lower()} on {_scope(finding)}{size}")
    openings: dict[Verdict, str] = {
        "gain": "A language model clearly helps in",
        "no gain": "A language model adds under a point in",
        "loss": "An entry without a language model is clearly better in",
        "unclear": "It is unclear whether a language model helps in",
    }
    return " ".join(
        [
            f"These results cover {wording.counted(len(graphs), 'graph')} ({', '.join(graphs)})",
            f"in the {'settings' if settings[1:] else 'setting'} {wording.listed(settings)}.",
            *(f"{opening} {wording.listed(cases[each])}." for each, opening in openings.items() if each in cases),
        ]
    )


def _problem(finding: Finding) -> str:
    return wording.problem_name(finding.task, finding.setting)


def _scope(finding: Finding) -> str:
    return f"suite {finding.suite.name}" if finding.suite else finding.boards[0].label


def _advantages(what: str, found: Sequence[tuple[Finding, Advantage | None]]) -> Table:
    rows = [
        [
            _problem(finding),
            _scope(finding),
            f"{each.champion.name}, {wording.number(each.champion.score)}"
            + " (picked on test)" * (not each.by_validation),
            f"{each.rival.name}, {wording.number(each.rival.score)}",
            lead(each),
            each.verdict or "one run",
            f"{each.per_dataset.count('gain')} of {len(each.per_dataset)}",
            f"{cost(each.champion)} / {cost(each.rival)}",
        ]
        for finding, each in found
        if each
    ]
    return Table(
        f"What is gained with {what}?",
        ["Problem", "On", "With", "Without", "Lead", "Verdict", "Graphs with a gain", "Time with / without"],
        "llllrlrr",
        rows,
        [
            f"The entry with {what} is the one that validation picks. Its lead is over the best entry without on "
            "each graph. Time is from raw text to a fitted model, as a mean over the graphs."
        ],
    )


def _fusion(found: Sequence[Finding]) -> Table:
    rows, borrowed = [], 0
    for finding in found:
        fusions = [fusion for each in finding.contenders if (fusion := each.fusion)]
        if intervals := [each.interval for each in fusions if each.interval]:
            counts = Counter(each.verdict for each in fusions)
            reach = median((high - low) / 2 for low, high in intervals)
            cells = (str(counts[verdict]) for verdict in wording.VERDICTS)
            rows.append([_problem(finding), _scope(finding), *cells, f"±{wording.number(reach)}"])
            borrowed += sum(bool(each.interval and each.per_dataset[0].borrowed_halves) for each in fusions)
    notes = ["The number of fusion entries with each verdict, against their own halves and the reference baselines."]
    if borrowed:
        notes.append(f"In {borrowed} of these, a half is another model, so the verdict is not of fusion alone.")
    columns = ["Problem", "On", *map(str.capitalize, wording.VERDICTS), "Median interval"]
    return Table("Did fusion help?", columns, "llrrrrr", rows, notes)


def _claims(paper: Paper, boards: Sequence[Board]) -> Table:
    own = [board for board in boards if (board.task, board.setting) == (paper.task, STANDARD)]
    seen = [board for board in own if board.dataset.name in SUITES[paper.suite]]
    unseen = [board for board in own if board not in seen]
    rows = [[claim.text, claim.tested_by, _tally(claim, seen), _tally(claim, unseen)] for claim in paper.claims]
    return Table(
        f"Which claims of {paper.title} hold?",
        ["Claim", "Tested by", "On graphs that it used", "On graphs that it never saw"],
        "llll",
        rows if any(claim.test(board) for claim in paper.claims for board in own) else [],
        ["A claim fails where its effect is clearly the other way, or clearly under a point."],
    )


def _tally(claim: Claim, boards: Sequence[Board]) -> str:
    where = defaultdict(list)
    for board in boards:
        if outcome := claim.outcome(board):
            where[outcome].append(board.label)
    return "; ".join(f"{outcome} on {', '.join(names)}" for outcome, names in where.items()) or "not tested"


def _limits(boards: Sequence[Board]) -> Iterator[str]:
    yield "The findings speak of these graphs and these entries, not of all. The 5% chance of error is per verdict."
    rows = [row for board in boards for row in board.rows]
    if any(each.model == _MINILM for row in rows for each in row.sheet.entry.encoders.values()):
        yield (
            f"MiniLM ({_MINILM_YEAR}) was trained on citation pairs, among others, which may flatter it on citation "
            f"graphs. {_younger(boards)}"
        )
    if untimed := sum(row.contestant.seconds_from_text is None for row in rows):
        yield f"{untimed} of {len(rows)} results do not record the time to encode the texts."
    precisions = Counter(each for row in rows for each in _precisions(row.sheet))
    if len(precisions) > 1:
        yield (
            f"Times are rough: {precisions['bfloat16']} of the results were computed in bfloat16, and "
            f"{precisions['float32']} in float32, which can take several times as long."
        )
    for mark, count in Counter(mark for row in rows for mark in row.marks).items():
        yield f"{count} of {len(rows)} results are marked '{mark}': {wording.MARKS[mark]}."


def _precisions(sheet: Factsheet) -> set[str]:
    encoded = (each.precision for each in sheet.provenance.encoders.values())
    return {each for each in (*encoded, sheet.runs[0].training_precision) if each}


def _younger(boards: Sequence[Board]) -> str:
    cuts = {board.label: cut for board in boards if (cut := board.split.cut)}
    later = [f"{name} (from {cut[:10]})" for name, cut in cuts.items() if _year(cut) > _MINILM_YEAR]
    if not later:
        return "No test set here is known to hold only nodes that are younger than it."
    return f"In the setting new-nodes, every test node of {wording.listed(later)} is younger than it."


def _year(cut: str) -> int:
    """0 for a time that is no date."""
    return int(cut[:4]) if re.match(r"(19|20)\d\d($|-)", cut) else 0
