"""Everything that follows from a set of factsheets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from tagboard.board.boards import Board, BoardKey, Row
from tagboard.board.curves import Curve, curves, shots
from tagboard.board.measures import USUAL_SOURCE, Arrival
from tagboard.board.selection import contestants_by_board
from tagboard.board.suites import Suite, overall
from tagboard.data.catalog import CATALOG, SUITES
from tagboard.errors import TagboardError, did_you_mean
from tagboard.files import digest_of
from tagboard.paths import bundled
from tagboard.results.factsheets import Result, find_factsheets, read_result
from tagboard.results.identity import same_version
from tagboard.schema.factsheet import Factsheet
from tagboard.schema.versions import STANDARD
from tagboard.settings import ALL, settings_named


def read_results(folders: Sequence[Path] = (), dataset: str | None = None) -> list[Result]:
    """The factsheets of each folder in turn. With no folder: the published ones, then those in ./results.

    `dataset` says that the others are not needed, which saves reading them.
    """
    chosen = folders or [each for each in (bundled("leaderboard/results"), Path("results")) if each.is_dir()]
    paths = find_factsheets(chosen)
    return [read_result(path) for path in [path for path in paths if path.parent.name == dataset] or paths]


def open_leaderboard(folders: Sequence[Path] = (), dataset: str | None = None) -> Leaderboard:
    """Of `read_results`, which must find some."""
    if results := read_results(folders, dataset):
        return Leaderboard(results)
    raise TagboardError(
        f"No factsheets in {', '.join(map(str, folders)) or './results'}. `tagboard run ENTRY` writes some."
    )


class Leaderboard:
    """Give the results oldest first: `selection` says which of an entry's several is shown."""

    def __init__(self, results: Iterable[Result]) -> None:
        fields = contestants_by_board(results)
        sources: dict[str, list[Factsheet]] = defaultdict(list)
        for key in sorted(fields, key=lambda key: (key.dataset != USUAL_SOURCE, _order(key))):
            for each in fields[key]:
                sources[each.name] += [each.sheet] if each.sheet.transfer else []
        # Names that differ in case alone count as one: they become file names.
        namesakes = Counter(map(_spoken_name, fields))
        self.boards = [
            Board(
                key,
                [replace(each, arrivals=_arrivals(each.sheet, sources[each.name])) for each in fields[key]],
                _variant(key) if namesakes[_spoken_name(key)] > 1 else "",
            )
            for key in sorted(fields, key=_order)
        ]

    def narrow(self, datasets: Sequence[str], task: str | None, settings: Sequence[str] = ()) -> None:
        """Keeps some boards. Their CMT stays, though its source may go."""
        boards = [board for board in self.boards if task in (None, board.task)]
        if not boards:
            raise TagboardError(f"These folders hold no {task} results. Leave --task out to see the others.")
        boards = _having(boards, datasets, lambda board: board.dataset.name, "on")
        names = [] if ALL in settings else [settings_named(name)[0].name for name in settings]
        self.boards = _having(boards, names, lambda board: board.setting, "in")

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
        whole = sorted((board for board in self.boards if not board.sample), key=lambda board: len(board.contestants))
        for problem in dict.fromkeys((board.task, board.setting) for board in self.boards):
            # Of boards with one name, the fullest stays.
            boards = {board.dataset.name: board for board in whole if (board.task, board.setting) == problem}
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


def _arrivals(target: Factsheet, sources: Iterable[Factsheet]) -> list[Arrival]:
    """A transfer belongs to the target's result only if it is the same version of the entry, on the same data."""
    problem = attrgetter("task", "setting", "sample", "protocol_version")
    return [
        Arrival(source.dataset.name, (source.dataset.digest, source.split.digest), transfer)
        for source in sources
        if (transfer := (source.transfer or {}).get(target.dataset.name))
        and transfer.dataset_digest == target.dataset.digest
        and problem(source) == problem(target)
        and same_version(source, target)
    ]


def _spoken_name(key: BoardKey) -> tuple[object, ...]:
    return key.task, key.dataset.lower(), key.setting, key.sample


def _variant(key: BoardKey) -> str:
    return digest_of(map(str, key))[:8]


def _order(key: BoardKey) -> tuple[object, ...]:
    """By task; the standard setting first and the fewest labels last; then as in the catalog."""
    names, labels = list(CATALOG), shots(key.setting)
    setting = key.setting != STANDARD, labels is not None, -(labels or 0), key.setting
    place = names.index(key.dataset) if key.dataset in names else len(names)
    return key.task, setting, place, key._replace(sample=key.sample or 0)
