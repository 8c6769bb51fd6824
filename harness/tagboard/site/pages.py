"""Renders every file of the site, in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tagboard import __version__
from tagboard.board import tables, wording
from tagboard.board.boards import Board
from tagboard.board.exports import as_csv, as_json
from tagboard.board.gains import Gain
from tagboard.board.layout import as_latex
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.measures import HIGHER_IS_BETTER, Missing, why_missing
from tagboard.board.report import LATEX_PREFACE, report
from tagboard.files import digest_of, visible_files
from tagboard.metrics.equations import AXES
from tagboard.paths import bundled
from tagboard.schema.json_schemas import schema_files
from tagboard.schema.manifest import Manifest
from tagboard.schema.versions import PROTOCOL_VERSION, RUNS
from tagboard.site import addresses, quantities
from tagboard.site.badges import badge_text
from tagboard.site.comparisons import pairs
from tagboard.site.method import render_method
from tagboard.site.plots import cost_plots, homophily_plots
from tagboard.site.radar import measure_radar, profile_radars
from tagboard.site.statistics import statistics_table

_STATIC = Path(__file__).with_name("static")


def render_site(leaderboard: Leaderboard, repository: str | None, url: str | None) -> dict[str, bytes]:
    """By path from the site's top folder."""
    factsheets = {
        addresses.factsheet(board, row): row.sheet.model_dump_json()
        for board in leaderboard.boards
        for row in board.rows
    }
    dates = [row.sheet.provenance.date for board in leaderboard.boards for row in board.rows]
    environment = _environment(
        leaderboard=leaderboard,
        repository=repository,
        url=url,
        snapshot=digest_of(factsheets.values())[:12],
        latest=max(dates, default=None),
    )
    texts = factsheets | dict(_downloads(leaderboard))
    for path, template, context in _pages(leaderboard, repository):
        root = "../" * path.count("/")
        texts[path] = environment.get_template(template).render(context, root=root)
    files = {path: text.encode() for path, text in texts.items()}
    return files | {f"static/{file.name}": file.read_bytes() for file in visible_files(_STATIC)}


def _pages(leaderboard: Leaderboard, repository: str | None) -> Iterator[tuple[str, str, dict[str, Any]]]:
    boards = leaderboard.boards
    radars = profile_radars(boards)
    datasets: dict[str, list[Board]] = defaultdict(list)
    for board in boards:
        datasets[addresses.dataset_page(board)].append(board)
    # Link prediction may use only a component of the graph.
    wholes = (max(own, key=lambda board: board.dataset.nodes) for own in datasets.values())
    overview = sorted(wholes, key=lambda board: (board.dataset.nodes, board.label))
    verdicts = Counter(row.fusion.verdict for board in boards for row in board.rows if row.fusion)
    # On the front page, a suite stands for a board if it holds most of its entries.
    summarised = [
        board for suite in leaderboard.suites for board in suite.boards if 2 * len(suite.rows) > len(board.rows)
    ]
    method = render_method((bundled("docs") / "measures.md").read_text(encoding="utf-8"), repository)

    yield "index.html", "index.html", {"verdicts": verdicts, "datasets": overview, "summarised": summarised}
    yield "entries.html", "entries.html", {}
    yield (
        "datasets.html",
        "datasets.html",
        {"overview": overview, "datasets": datasets, "plots": homophily_plots(overview)},
    )
    yield "method.html", "method.html", {"method": method}
    yield "downloads.html", "downloads.html", {"schemas": list(schema_files())}
    for board in boards:
        yield addresses.board_page(board), "board.html", {"board": board, "plots": cost_plots(board), **_filters(board)}
        drawn = {"profiles": radars[board], "measures": measure_radar(board)}
        yield addresses.compare_page(board), "compare.html", {"board": board, "pairs": pairs(board), **drawn}
    for name, results in leaderboard.entries.items():
        entry = max((row.sheet for _, row in results), key=lambda sheet: sheet.provenance.date).entry
        badge = badge_text(leaderboard, name)
        yield (
            addresses.entry_page(name),
            "entry.html",
            {"entry": entry, "results": results, "radars": radars, "badge": badge},
        )
        yield addresses.badge(name), "badge.svg", {"text": badge}
    for path, own in datasets.items():
        yield path, "dataset.html", {"boards": own, "statistics": statistics_table([board.dataset for board in own])}


def _filters(board: Board) -> dict[str, list[tuple[str, str]]]:
    """The value and name of each choice."""
    entries = [row.sheet.entry for row in board.rows]
    models = {model for entry in entries for model in _language_models(entry)}
    return {
        "families": sorted({(entry.family, entry.family) for entry in entries if entry.family}),
        "encoders": sorted(((model, model.rpartition("/")[2]) for model in models), key=lambda pair: pair[::-1]),
    }


def _language_models(entry: Manifest) -> list[str]:
    return [each.model for each in (*entry.encoders.values(), *entry.downloads.values())]


def _downloads(leaderboard: Leaderboard) -> Iterator[tuple[str, str]]:
    for form, suffix in (("csv", "csv"), ("json", "json"), ("latex", "tex")):
        yield f"downloads/tagboard.{suffix}", report(leaderboard, form)
    for board in leaderboard.boards:
        yield addresses.download(board, "csv"), as_csv([board])
        yield addresses.download(board, "json"), as_json([board])
        latex = "\n".join(map(as_latex, tables.board_tables(board, titles=True)))
        yield addresses.download(board, "tex"), LATEX_PREFACE + latex
    for name, text in schema_files().items():
        yield f"schemas/{name}", text


def _environment(**shared: Any) -> Environment:
    environment = Environment(
        loader=PackageLoader("tagboard.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals |= shared | {
        "at": addresses,
        "say": wording,
        "unit": quantities,
        "tables": tables,
        "why_missing": why_missing,
        "language_models": _language_models,
        "AXES": AXES,
        "HIGHER_IS_BETTER": HIGHER_IS_BETTER,
        "PROTOCOL_VERSION": PROTOCOL_VERSION,
        "RUNS": RUNS,
        "VERSION": __version__,
    }
    environment.filters["minus"] = quantities.minus
    environment.filters["sentence"] = lambda text: f"{text[:1].upper()}{text[1:].rstrip('.')}."
    environment.tests["missing"] = lambda found: isinstance(found, Missing)
    environment.tests["gain"] = lambda found: isinstance(found, Gain)
    environment.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}
    return environment
