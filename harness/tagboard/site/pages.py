"""Renders every file of the site, in memory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tagboard.board import notes
from tagboard.board.boards import Board, Row
from tagboard.board.conclusions import plain_sentences
from tagboard.board.curves import Curve
from tagboard.board.findings import Finding
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.suites import Suite
from tagboard.files import digest_of, visible_files
from tagboard.metrics.equations import Axis
from tagboard.paths import bundled
from tagboard.schema.json_schemas import schema_files
from tagboard.site import addresses, curves, method
from tagboard.site.badges import badge_text
from tagboard.site.comparisons import pairs
from tagboard.site.downloads import Offer, factsheet_files, result_files
from tagboard.site.front import front_of
from tagboard.site.navigation import Problem, Ranking, problems_of, switcher
from tagboard.site.plots import cost_plots, homophily_plots
from tagboard.site.radar import Radar, measure_radar, profile_radars
from tagboard.site.scales import Scale, gain_scale
from tagboard.site.statistics import statistics_table
from tagboard.site.templating import environment, language_models
from tagboard.site.versions import newest, of_another_version
from tagboard.site.wins import wins_of

type Page = tuple[str, str, dict[str, Any]]
"""Its path, its template, and what that needs."""

_STATIC = Path(__file__).with_name("static")


def render_site(
    leaderboard: Leaderboard, repository: str | None, url: str | None, graphs: Sequence[Offer] = ()
) -> dict[str, bytes]:
    """By path from the site's top folder."""
    factsheets = factsheet_files(leaderboard.boards)
    problems = problems_of(leaderboard)
    dates = [row.sheet.provenance.date for board in leaderboard.boards for row in board.rows]
    templates = environment(
        leaderboard=leaderboard,
        problems=problems,
        of_another_version=of_another_version(leaderboard),
        mirrored={graph.info.name: graph for graph in graphs},
        repository=repository,
        url=url,
        snapshot=digest_of(factsheets.values())[:12],
        latest=max(dates, default=None),
    )
    texts = factsheets | dict(result_files(leaderboard))
    for path, template, context in (
        *_general_pages(leaderboard, problems, repository),
        *_ranking_pages(leaderboard, problems, texts),
        *_entry_pages(leaderboard, problems),
        *_dataset_pages(leaderboard),
    ):
        texts[path] = templates.get_template(template).render(context, root="../" * path.count("/"))
    return (
        {path: text.encode() for path, text in texts.items()}
        | {f"static/{file.name}": file.read_bytes() for file in visible_files(_STATIC)}
        | {path: content for graph in graphs for path, content in graph.files.items()}
    )


def _general_pages(leaderboard: Leaderboard, problems: Sequence[Problem], repository: str | None) -> Iterator[Page]:
    front = {"front": front_of(leaderboard, problems), "curves": list(map(curves.by_kind, leaderboard.curves))}
    yield "index.html", "index.html", front
    yield "downloads.html", "downloads.html", {"schemas": list(schema_files())}
    methods = {
        path: method.render_method((bundled("docs") / Path(source).name).read_text(encoding="utf-8"), repository)
        for source, path in method.PAGES.items()
    }
    for path, page in methods.items():
        yield path, "method.html", {"method": page, "methods": methods}


def _ranking_pages(leaderboard: Leaderboard, problems: Sequence[Problem], files: Mapping[str, str]) -> Iterator[Page]:
    rankings = [ranking for problem in problems for ranking in problem.rankings]
    for suite in leaderboard.suites:
        fusions = [line.fusion.per_dataset[0] for line in suite.rows if line.fusion]
        context = _ranking(suite, rankings) | {"suite": suite, "caveats": list(notes.fusion_caveats(fusions))}
        yield addresses.ranking_page(suite), "suite.html", context
    radars = profile_radars(leaderboard.boards)
    curve_of = {board: curve for curve in leaderboard.curves for board in curve.boards}
    for board in leaderboard.boards:
        csv = files[addresses.download(board, "csv")].splitlines(keepends=True)
        context = _ranking(board, rankings) | _board(board, curve_of.get(board)) | {"csv": csv}
        yield addresses.ranking_page(board), "board.html", context
        yield addresses.compare_page(board), "compare.html", _compare(board, leaderboard.boards, radars[board])
        for row in board.rows:
            context = _factsheet(board, row, radars[board], curve_of.get(board))
            yield addresses.factsheet(board, row.name), "factsheet.html", context


def _ranking(ranking: Ranking, rankings: Sequence[Ranking]) -> dict[str, Any]:
    finding = Finding(ranking.boards, ranking) if isinstance(ranking, Suite) else Finding([ranking])
    entries = [finding.boards[0].by_name[row.name].sheet.entry for row in ranking.rows]
    filters: dict[str, dict[str, str]] = {
        "modality": {entry.modality: entry.modality for entry in entries},
        "family": {entry.family: entry.family for entry in entries if entry.family},
        "encoder": {model: model.rpartition("/")[2] for entry in entries for model in language_models(entry)},
    }
    return {
        "ranking": ranking,
        "choices": switcher(ranking, rankings),
        "answer": plain_sentences(finding) if finding.contenders else [],
        "gains": gain_scale(row.fusion for row in ranking.rows),
        "filters": {key: sorted(options.items(), key=lambda pair: pair[::-1]) for key, options in filters.items()},
    }


def _other_axes(board: Board) -> list[Axis]:
    """The measures beside the score that any entry has."""
    return [axis for axis in board.ranges if axis != "ssp"]


def _board(board: Board, curve: Curve | None) -> dict[str, Any]:
    axes = _other_axes(board)
    views = {
        "scores": ("Overview", True),
        "metrics": ("Metrics", board.metrics[1:]),
        "measures": ("Measures", axes),
        "gains": ("Gains", board.has_fusion),
        "cost": ("Cost", True),
    }
    fusions = [row.fusion for row in board.rows if row.fusion]
    return {
        "board": board,
        "axes": axes,
        "views": {key: name for key, (name, applies) in views.items() if applies},
        "caveats": [*notes.rank_caveats(board), *notes.fusion_caveats(fusions), *notes.prompt_notes(board.rows)],
        "plots": cost_plots(board),
        "curve": curve and curves.by_entry(curve, (row.name for row in board.rows if row.rank)),
    }


def _compare(board: Board, boards: Sequence[Board], profiles: Radar) -> dict[str, Any]:
    return {
        "board": board,
        "axes": _other_axes(board),
        "choices": switcher(board, boards),
        "pairs": pairs(board),
        "profiles": profiles,
        "measures": measure_radar(board),
        "centred": Scale(-1, 1),
    }


def _factsheet(board: Board, row: Row, radar: Radar, curve: Curve | None) -> dict[str, Any]:
    wins = wins_of(board, row)
    beside = (row, wins and wins.rival, board.best_without_lm)
    return {
        "board": board,
        "row": row,
        "radar": radar,
        "wins": wins,
        "caveats": list(notes.fusion_caveats([row.fusion])) if row.fusion else [],
        "curve": curve and row.rank and curves.by_entry(curve, (each.name for each in beside if each)),
    }


def _entry_pages(leaderboard: Leaderboard, problems: Sequence[Problem]) -> Iterator[Page]:
    current = {}
    for name, results in leaderboard.entries.items():
        rows = [row for _, row in results]
        current[name] = newest(rows)
        own = [problem for problem in problems if any(name in board.by_name for board in problem.boards)]
        badge = badge_text(own, name)
        boards = [board for board, _ in results]
        context = {"current": current[name], "boards": boards, "rows": rows, "own_problems": own, "badge": badge}
        yield addresses.entry_page(name), "entry.html", context
        yield addresses.badge(name), "badge.svg", {"text": badge}
    yield "entries.html", "entries.html", {"current": current}


def _dataset_pages(leaderboard: Leaderboard) -> Iterator[Page]:
    datasets: dict[str, list[Board]] = defaultdict(list)
    for board in leaderboard.boards:
        datasets[addresses.dataset_page(board)].append(board)
    for path, boards in datasets.items():
        # A setting may use only a component of the graph.
        graphs = list({(board.dataset.digest, board.dataset.nodes): board.dataset for board in boards}.values())
        own = [curves.by_kind(curve) for curve in leaderboard.curves if curve.boards[0] in boards]
        context = {"boards": boards, "graphs": graphs, "statistics": statistics_table(graphs), "curves": own}
        yield path, "dataset.html", context
    wholes = (max(boards, key=lambda board: board.dataset.nodes) for boards in datasets.values())
    overview = sorted(wholes, key=lambda board: (board.dataset.nodes, board.label))
    yield "datasets.html", "datasets.html", {"overview": overview, "plots": homophily_plots(overview)}
