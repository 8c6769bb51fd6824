"""Everything that follows from a set of factsheets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from tagboard.board.boards import Board, BoardKey, Row
from tagboard.board.curves import Curve, curves
from tagboard.board.measures import USUAL_SOURCE, Arrival, Contestant
from tagboard.board.suites import Suite, overall
from tagboard.data.catalog import CATALOG, SUITES
from tagboard.errors import TagboardError, did_you_mean
from tagboard.files import digest_of
from tagboard.paths import bundled
from tagboard.results.factsheets import Result, find_factsheets, read_result
from tagboard.schema.factsheet import Factsheet
from tagboard.schema.versions import TASKS


def read_results(folders: Sequence[Path] = ()) -> list[Result]:
    """The factsheets of each folder in turn. With no folder: the published ones, then those in ./results."""
    chosen = folders or [each for each in (bundled("leaderboard/results"), Path("results")) if each.is_dir()]
    return [read_result(path) for path in find_factsheets(chosen)]


def open_leaderboard(folders: Sequence[Path] = ()) -> Leaderboard:
    """Of `read_results`, which must find some."""
    if results := read_results(folders):
        return Leaderboard(results)
    raise TagboardError(
        f"No factsheets in {', '.join(map(str, folders)) or './results'}. `tagboard run ENTRY` writes some."
    )


class Leaderboard:
    """A later result replaces an earlier one of the same entry, dataset, task and data."""

    def __init__(self, results: Iterable[Result]) -> None:
        latest = {(BoardKey.of(result.sheet), result.sheet.entry.name): result for result in results}
        arrivals = _arrivals(result.sheet for result in latest.values())
        fields: dict[BoardKey, list[Contestant]] = defaultdict(list)
        for (key, _), result in latest.items():
            reached = arrivals.get(_address(result.sheet, key.dataset, key.dataset_digest), ())
            fields[key].append(Contestant(result, reached))
        # Names that differ in case alone count as one: they become file names.
        namesakes = Counter((key.task, key.dataset.lower()) for key in fields)
        self.boards = [
            Board(key, fields[key], _variant(key) if namesakes[key.task, key.dataset.lower()] > 1 else "")
            for key in sorted(fields, key=_catalog_order)
        ]

    def narrow(self, datasets: Sequence[str], task: str | None, settings: Sequence[str] = ()) -> None:
        """Keeps some boards. Their CMT stays, though its source may go."""
        boards = [board for board in self.boards if task in (None, board.task)]
        if not boards:
            raise TagboardError(f"These folders hold no {task} results. Leave --task out to see the others.")
        boards = _having(boards, datasets, lambda board: board.dataset.name, "on")
        self.boards = _having(boards, () if "all" in settings else settings, lambda board: board.setting, "in")

    def require(self, entries: Iterable[str]) -> None:
        for name in entries:
            if name not in self.entries:
                raise TagboardError(
                    f"No results of '{name}' here.{did_you_mean(name, self.entries)} "
                    "`tagboard report` lists the entries, and `tagboard run` scores more."
                )

    @cached_property
    def suites(self) -> list[Suite]:
        """Those that at least one entry has in full."""
        found = []
        for task in TASKS:
            fullest_last = sorted(self.boards, key=lambda board: len(board.contestants))
            boards = {board.dataset.name: board for board in fullest_last if board.task == task}
            for name, datasets in SUITES.items():
                if all(each in boards for each in datasets):
                    found.append(overall(name, [boards[each] for each in datasets]))
        return [suite for suite in found if suite.rows]

    @cached_property
    def curves(self) -> list[Curve]:
        return curves(self.boards)

    @cached_property
    def entries(self) -> dict[str, list[tuple[Board, Row]]]:
        """Each entry's rows, by name."""
        found = defaultdict(list)
        for board in self.boards:
            for row in board.rows:
                found[row.name].append((board, row))
        return dict(sorted(found.items()))


def _having(boards: list[Board], wanted: Sequence[str], key: Callable[[Board], str], where: str) -> list[Board]:
    known = dict.fromkeys(map(key, boards))
    for name in wanted:
        if name not in known:
            raise TagboardError(f"No results {where} '{name}'. There are some {where} {', '.join(sorted(known))}.")
    return [board for board in boards if key(board) in wanted or not wanted]


def _address(sheet: Factsheet, target: str, digest: str) -> tuple[object, ...]:
    """A transfer belongs to the target's result only if it is the same version of the entry, on the same data."""
    return sheet.entry.name, sheet.entry.digest, sheet.task, sheet.protocol_version, target, digest


def _arrivals(sheets: Iterable[Factsheet]) -> dict[tuple[object, ...], list[Arrival]]:
    found = defaultdict(list)
    for sheet in sorted(sheets, key=lambda sheet: (sheet.dataset.name != USUAL_SOURCE, BoardKey.of(sheet))):
        for target, transfer in (sheet.transfer or {}).items():
            arrival = Arrival(sheet.dataset.name, (sheet.dataset.digest, sheet.split.digest), transfer)
            found[_address(sheet, target, transfer.dataset_digest)].append(arrival)
    return found


def _variant(key: BoardKey) -> str:
    return digest_of(map(str, key))[:8]


def _catalog_order(key: BoardKey) -> tuple[object, ...]:
    names = list(CATALOG)
    return key.task, names.index(key.dataset) if key.dataset in names else len(names), key
