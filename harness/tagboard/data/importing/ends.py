"""Which columns are the ends of the edges, checked against the node ids."""

import re
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from tagboard.data.importing.columns import Columns, listed
from tagboard.data.importing.ids import counting, locate
from tagboard.data.importing.rows import Rows
from tagboard.data.importing.table import Column, holds_lists, matches
from tagboard.errors import TagboardError

_SAMPLE = 5_000
_ROW_NUMBERS = r"|unnamed\d+|index|idx|id|edgeid|row(id|names)?"
_NO_ENDS = r"label|split|weight|relation|predicate|rating|time(stamp)?"
_KINDS = (r"(user|customer|reviewer|author)(id|idx)?", r"(item|movie|product|book|business|paper)(id|idx)?")


def choose_ends(columns: Columns, ids: Column | None) -> None:
    names = columns.table.names

    def may_be_an_end(at: int) -> bool:
        """A `target` of ones and zeros is what a classifier learns, and a `source` may be where the pair was found."""
        return len(names) < 3 or not 0 < len(columns.few_values(at)) <= 2 or len(columns.table.column(at)) <= 10

    has_source = columns.take("source", may_be_an_end)
    if "neighbours" not in columns.chosen and not columns.take("target", may_be_an_end) and has_source:
        for at in columns.usual("links", "target"):
            columns.chosen["neighbours"] = [at]
    missing = [role for role in ("source", "target") if not columns.chosen.get(role)]
    if not missing or "neighbours" in columns.chosen:
        return
    free = [at for at in columns.free if not re.fullmatch(_NO_ENDS, columns.keys[at])]
    while len(free) > len(missing) and columns.table.has_header and re.fullmatch(_ROW_NUMBERS, columns.keys[free[0]]):
        free = free[1:]
    if len(free) < len(missing) or (len(missing) == 1 and len(free) > 1):
        raise TagboardError(f"no {missing[0]} column among {listed(names)}. Name it with --{missing[0]}-column.")
    ends = free if len(free) == len(missing) else _likeliest_ends(columns, free[:8], ids)
    columns.chosen |= {role: [at] for role, at in zip(missing, ends, strict=True)}


def _likeliest_ends(columns: Columns, free: list[int], ids: Column | None) -> list[int]:
    """The first two, unless another looks more like an end: a relation or a weight names few nodes, an end many."""
    size = len(columns.table.column(free[0]))
    spread = np.unique(np.linspace(0, size - 1, _SAMPLE).astype(int))
    samples = {
        at: pc.utf8_trim_whitespace(cells.take(spread))
        for at in free
        if (cells := columns.peek(at)) is not None and not holds_lists(cells)
    }
    if not set(free[:2]) <= samples.keys():
        return free[:2]
    first, second, *others = samples
    are_nodes = {
        at: _like(cells, samples[first]) if ids is None else locate(cells, ids) >= 0 for at, cells in samples.items()
    }
    variety = {at: len(cells.filter(are_nodes[at]).unique()) for at, cells in samples.items()}
    counts_rows = size > 2 and any(samples[first].equals(counting(start, size).take(spread)) for start in (0, 1))
    weaker = first if counts_rows else min(second, first, key=variety.__getitem__)
    kept = first + second - weaker
    for other in sorted(others, key=variety.__getitem__, reverse=True):
        is_varied = 2 * variety[other] > variety[kept] if counts_rows else variety[other] > 1.5 * variety[weaker]
        if is_varied and are_nodes[other].mean() >= min(are_nodes[kept].mean(), 0.9):
            if ids is not None and not variety[weaker]:
                return sorted([kept, other])
            raise TagboardError(_two_readings([first, second], sorted([kept, other]), counts_rows))
    if ids is None and (pair := _sharing_most(samples)) and not _shared(samples[first], samples[second]):
        raise TagboardError(_two_readings([first, second], pair, counts_rows=first not in pair))
    return [first, second]


def _shared(one: Column, other: Column) -> int:
    return len(one.filter(pc.is_in(one, other)).unique())


def _sharing_most(samples: dict[int, Column]) -> list[int]:
    """The two columns with most values in common, if those are too many for ratings or the like."""
    pair = max(combinations(samples, 2), key=lambda pair: _shared(*map(samples.get, pair)))
    return list(pair) if _shared(*map(samples.get, pair)) > 10 else []


def _two_readings(usual: list[int], other: list[int], counts_rows: bool) -> str:
    def reading(ends: list[int], why: str) -> str:
        source, target = (at + 1 for at in ends)
        return f"columns {source} and {target}, if {why}: --source-column {source} --target-column {target}"

    rest = "the first numbers the rows" if counts_rows else "the column beside them is a relation"
    adjacency = " If each line lists a node and its neighbours, give --adjacency." * counts_rows
    return f"the ends could be {reading(usual, 'a weight or a time follows')}; or {reading(other, rest)}.{adjacency}"


def _like(cells: Column, model: Column) -> np.ndarray:
    """Without a node table: the cells that are spelt as those of the first column are."""
    if matches(model, r"\d+").all():
        return matches(cells, rf"\d{{1,{min(pc.max(pc.utf8_length(model)).as_py() + 2, 99)}}}")
    return ~matches(cells, r"[-+\d.,:/ etz]*|train.*|val.*|test.*|true|false")


def check_kinds(columns: Columns, rows: Rows) -> None:
    """User 7 is not item 7."""
    ends = [columns.chosen.get(role, [0])[0] for role in ("source", "target")]
    are_kinds = all(any(re.fullmatch(kind, columns.keys[at]) for at in ends) for kind in _KINDS)
    if are_kinds and len(shared := rows["source"].filter(pc.is_in(rows["source"], rows["target"]))):
        first, second = (columns.table.names[at] for at in ends)
        raise TagboardError(
            f"{first!r} and {second!r} both hold the id {shared[0].as_py()[:80]!r}, which would become one node. "
            "Give each side ids of its own, such as u7 and i7. If it is one node, call the columns source and target."
        )
