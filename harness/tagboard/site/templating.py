"""What the templates can use."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tagboard import __version__
from tagboard.board import conclusions, notes, tables, wording
from tagboard.board.measures import HIGHER_IS_BETTER, Missing, why_missing
from tagboard.board.verdicts import WORTHWHILE
from tagboard.metrics.significance import sign_of
from tagboard.schema.manifest import Manifest
from tagboard.schema.versions import RUNS
from tagboard.site import addresses, glossary, quantities, splits
from tagboard.site.curves import KINDS
from tagboard.site.front import best_gain
from tagboard.site.navigation import graphs_name
from tagboard.site.scales import Scale


def language_models(entry: Manifest) -> list[str]:
    return [each.model for each in entry.pretrained.values()]


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) or not text else ".")


def environment(**shared: Any) -> Environment:
    """Every template sees `shared`."""
    found = Environment(
        loader=PackageLoader("tagboard.site"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    found.globals |= shared | {
        "at": addresses,
        "explain": glossary,
        "say": wording,
        "splits": splits,
        "tables": tables,
        "unit": quantities,
        "best_gain": best_gain,
        "board_notes": notes.board_notes,
        "cost_of": conclusions.cost,
        "graphs_name": graphs_name,
        "language_models": language_models,
        "why_missing": why_missing,
        "Scale": Scale,
        "HIGHER_IS_BETTER": HIGHER_IS_BETTER,
        "KINDS": KINDS,
        "RUNS": RUNS,
        "VERSION": __version__,
        "WORTHWHILE": WORTHWHILE,
    }
    found.filters["minus"] = quantities.minus
    found.filters["sentence"] = _sentence
    found.filters["side"] = lambda limits: ("", "above", "below")[sign_of(limits)] if limits else ""
    found.tests["missing"] = lambda value: isinstance(value, Missing)
    found.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}
    return found
