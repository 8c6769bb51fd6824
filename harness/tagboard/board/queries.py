"""Entries' outcomes query by query, with the ids and texts that the queries are about."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

import pyarrow as pa

from tagboard.board import wording
from tagboard.board.boards import Board
from tagboard.board.leaderboard import open_leaderboard
from tagboard.board.measures import Contestant
from tagboard.data.dataset import Dataset
from tagboard.data.store import load
from tagboard.errors import TagboardError
from tagboard.measures.measure import Columns
from tagboard.schema.versions import STANDARD
from tagboard.settings import find_setting

# Each column of ids, and the one that gets its text.
TEXTS = {"node": "text", "source": "source_text", "target": "target_text"}
_ATTRIBUTES = ("degree", "words", "group")

type Folder = str | PathLike[str]


def outcomes(
    *entries: str,
    dataset: str | Dataset,
    task: str | None = None,
    setting: str | None = None,
    sample: int | None = None,
    results: Folder | Sequence[Folder] = (),
) -> pa.Table:
    """A row for each test query: its ids and texts, and each entry's headline metric as a mean over the runs.

    `results` are folders of factsheets: by default the published ones and ./results. Call `.to_pandas()` for a frame.
    """
    if not entries:
        raise TagboardError('Name one entry or more: outcomes("hybrid", "gcn", dataset="cora", task="node").')
    folders = [results] if isinstance(results, str | PathLike) else results
    name = dataset if isinstance(dataset, str) else dataset.name
    boards = shared_boards(entries, name, task, setting, sample, list(map(Path, folders)))
    data = load(dataset) if isinstance(dataset, str) else dataset
    return pa.Table.from_pylist(query_rows(only_board(on_data(boards, data)), entries, data))


def shared_boards(
    entries: Sequence[str],
    dataset: str,
    task: str | None,
    setting: str | None,
    sample: int | None,
    folders: Sequence[Path],
) -> list[Board]:
    """Those on which all the entries have a score. Unless told otherwise: in the standard setting, and whole."""
    leaderboard = open_leaderboard(folders, dataset)
    leaderboard.narrow([dataset], task, [setting] if setting else [])
    leaderboard.require(entries)
    boards = [
        board
        for board in leaderboard.boards
        if sample in (None, board.sample)
        and all(name in board.by_name and board.by_name[name].rank for name in entries)
    ]
    if not boards:
        raise TagboardError(
            f"No board on {dataset} has a headline score for {wording.listed(entries)} together. "
            f"Score them with the same options: tagboard run {' '.join(entries)} -d {dataset}"
        )
    if setting is None:
        boards = [board for board in boards if board.setting == STANDARD] or boards
    return [board for board in boards if not board.sample] or boards


def on_data(boards: Sequence[Board], dataset: Dataset) -> list[Board]:
    if found := [board for board in boards if board.dataset.digest == dataset.digest]:
        return found
    raise TagboardError(f"These results are on another version of {dataset.name}. Score the entries again.")


def only_board(boards: Sequence[Board]) -> Board:
    if boards[1:]:
        names = "; ".join(map(wording.board_name, boards))
        raise TagboardError(f"Several boards fit: {names}. Choose one by its task, setting or sample.")
    return boards[0]


def query_rows(board: Board, entries: Sequence[str], dataset: Dataset) -> list[dict[str, Any]]:
    """On the runs that all the entries have. A query that several runs ask has one row."""
    contestants = [board.by_name[name].contestant for name in dict.fromkeys(entries)]
    runs = min(each.runs for each in contestants)
    texts = dict(zip(dataset.ids, dataset.texts, strict=True))
    asked = defaultdict(list)
    for run, columns in enumerate(_named_runs(contestants[0], runs, dataset)):
        ids = [columns[name].tolist() for name in TEXTS if name in columns]
        for place, subject in enumerate(zip(*ids, strict=True)):
            asked[subject].append((run, place))
    first = contestants[0].answered
    id_columns = [name for name in TEXTS if name in columns]
    rows = []
    for subject, places in asked.items():
        row: dict[str, Any] = dict(zip(id_columns, subject, strict=True))
        row |= {TEXTS[name]: texts[row[name]] for name in id_columns}
        run, place = places[0]
        if "label" in first[run]:
            row["label"] = dataset.class_names[first[run]["label"][place]]
        row |= {name: first[run][name][place].item() for name in _ATTRIBUTES if name in first[run]}
        row["runs"] = len(places)
        for each in contestants:
            row[f"{each.name}:{board.headline}"] = fmean(each.answered[run][board.headline][at] for run, at in places)
            if "predicted" in each.answered[0]:
                votes = Counter(each.answered[run]["predicted"][at] for run, at in places)
                row[f"{each.name}:predicted"] = dataset.class_names[votes.most_common(1)[0][0]]
        rows.append(row)
    return rows


def _named_runs(contestant: Contestant, runs: int, dataset: Dataset) -> Iterator[Columns]:
    """The first release's outcomes hold no ids, so for them the queries are drawn again."""
    setting = find_setting(contestant.sheet.task, contestant.sheet.setting)
    for run, columns in enumerate(contestant.answered[:runs]):
        if columns.keys() & TEXTS.keys():
            yield columns
        else:
            about = setting.problem(dataset, run, frozenset()).about
            yield {name: values[: len(columns[contestant.metric])] for name, values in about.items()}
