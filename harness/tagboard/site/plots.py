"""What the site's scatter plots show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tagboard.board import wording
from tagboard.board.boards import Board
from tagboard.board.measures import Contestant
from tagboard.site import addresses, quantities
from tagboard.site.scatter import Datum, Scatter, scatter

_WIDE, _NARROW = (1080, 420), (320, 340)
# An entry that fits nothing takes microseconds, which would push all the others into a corner.
_INSTANT = 0.1


@dataclass(frozen=True)
class Plot:
    key: str
    name: str
    x_title: str
    y_title: str
    wide: Scatter
    narrow: Scatter
    """Laid out anew for a phone, where the wide one's text would be too small."""
    left_out: int


def _fit_seconds(contestant: Contestant) -> float | None:
    seconds = contestant.seconds_from_text
    return None if seconds is None else max(seconds, _INSTANT)


def _fit_text(seconds: float) -> str:
    if seconds > _INSTANT:
        return quantities.seconds(seconds)
    return f"≤\xa0{quantities.seconds(seconds)}" if seconds == _INSTANT else ""


def _multiple(overhead: float | None) -> float | None:
    return None if overhead is None else overhead + 1


_COSTS: list[tuple[str, str, str, Callable[[Contestant], float | None], Callable[[float], str]]] = [
    ("fit", "Fit", "Time to fit, from raw text", _fit_seconds, _fit_text),
    (
        "cold",
        "Inference",
        "Inference from raw text, × a GCN's time",
        lambda who: _multiple(who.sheet.cost.overhead_ratio),
        quantities.times,
    ),
    (
        "warm",
        "Cached inference",
        "Inference with cached features, × a GCN's time",
        lambda who: _multiple(who.sheet.cost.warm_overhead_ratio),
        quantities.times,
    ),
    (
        "parameters",
        "Parameters",
        "Parameters, encoders included",
        lambda who: who.parameters,
        quantities.count,
    ),
]
_HOMOPHILIES = [
    ("label_homophily", "Labels", "Edges within a class, %", (0, 100)),
    ("edge_homophily", "Text", "TF-IDF cosine of linked nodes, %", (0,)),
]


def cost_plots(board: Board) -> list[Plot]:
    metric = wording.metric_name(board.headline)
    plots = []
    for key, name, x_title, cost_of, x_text in _COSTS:
        data = [
            Datum(
                row.name,
                cost,
                100 * score.mean,
                row.sheet.entry.modality,
                addresses.factsheet(board, row.name),
                f"{row.title}: {metric} {wording.score(score)}, {name.lower()} {x_text(cost)}",
            )
            for row in board.rows
            if (score := row.contestant.headline) and (cost := cost_of(row.contestant)) and cost > 0
        ]
        if data:
            wide, narrow = (scatter(data, size, x_text, front=True) for size in (_WIDE, _NARROW))
            plots.append(Plot(key, name, x_title, f"{metric}, %", wide, narrow, len(board.rows) - len(data)))
    return plots


def homophily_plots(boards: Sequence[Board]) -> list[Plot]:
    """`boards` holds one board per dataset."""
    plots = []
    for key, name, y_title, y_covers in _HOMOPHILIES:
        data = [
            Datum(
                board.dataset.name,
                board.dataset.nodes,
                100 * value,
                "dataset",
                addresses.dataset_page(board),
                f"{board.dataset.name}: {board.dataset.nodes:,} nodes, homophily {value:.2f}",
            )
            for board in boards
            if (value := board.dataset.statistics.get(key)) is not None and board.dataset.nodes > 0
        ]
        if data:
            wide, narrow = (scatter(data, size, quantities.count, False, y_covers) for size in ((1080, 340), _NARROW))
            plots.append(Plot(key, name, "Nodes", y_title, wide, narrow, len(boards) - len(data)))
    return plots
