"""What the site's scatter plots show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tagboard.board import wording
from tagboard.board.boards import Board
from tagboard.schema.factsheet import Cost
from tagboard.site import addresses, quantities
from tagboard.site.scatter import Datum, Scatter, scatter

_WIDE, _NARROW = (1080, 480), (340, 400)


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


_COSTS: list[tuple[str, str, str, Callable[[Cost], float | None], Callable[[float], str]]] = [
    (
        "cold",
        "Cold time",
        "Inference from raw text, × a GCN's time",
        lambda cost: None if cost.overhead_ratio is None else cost.overhead_ratio + 1,
        quantities.times,
    ),
    (
        "warm",
        "Warm time",
        "Inference with features at hand, × a GCN's time",
        lambda cost: None if cost.warm_overhead_ratio is None else cost.warm_overhead_ratio + 1,
        quantities.times,
    ),
    ("parameters", "Parameters", "Parameters, encoders included", quantities.parameters, quantities.count),
    ("fit", "Fit time", "Time to fit", lambda cost: cost.fit_seconds, quantities.seconds),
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
                addresses.entry_page(row.name, board),
                f"{row.sheet.entry.title}: {metric} {wording.score(score)}, {name.lower()} {x_text(cost)}",
            )
            for row in board.rows
            if (score := row.contestant.headline) and (cost := cost_of(row.sheet.cost)) and cost > 0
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
