"""The digest of Tagboard's own code that scores an entry in a setting. It is no part of a result's identity."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tagboard import models
from tagboard.files import digest_of
from tagboard.paths import PACKAGE
from tagboard.results.source_code import SourceCode, read_source
from tagboard.settings.setting import Setting

_ALWAYS = ("measures.questions", "runner.process.host")
# What can change a number. The rest stores, sends and shows them; splits have digests of their own.
_SCORING = ("checkpoint", "contract", "measures", "metrics", "models", "processor", "settings", "tasks", "text")
_SCORING_TOO = (*_ALWAYS, "runner.process.seeding", "data.draws", "data.negatives", "data.tfidf")
_NOT_SCORING = ("settings.benchmark", "text.hub", "text.hardware")


@cache
def scoring_code(setting: Setting, imports: frozenset[str], uses_pretrained: bool, prompts: bool = False) -> str:
    """`imports` are the entry's own, of Tagboard."""
    waiting = {*(f"tagboard.{name}" for name in _ALWAYS), type(setting).__module__, *imports}
    seen: set[str] = set()
    digests: dict[str, str] = {}
    while waiting:
        seen.add(name := waiting.pop())
        for module in _modules(name):
            if module.startswith("text.prompting") and not prompts:
                continue
            if module not in digests and _scores(module, uses_pretrained) and (code := _source(module)):
                digests[module] = code.digest
                # A module that is started as a process is named in a string.
                started = {word.strip('"') for word in code.words if word.startswith('"tagboard.')}
                waiting |= (code.imports | started) - seen
    return digest_of(piece for named in sorted(digests.items()) for piece in named)


def _modules(name: str) -> Iterator[str]:
    """The module that a dotted name is, or is from. A package that only lists its members is passed over."""
    package, _, inside = name.partition(".")
    if package != "tagboard":
        return
    if inside in ("models", "models.*"):
        yield from (f"models.{module}" for module in models._MODULES.values())
    elif (member := inside.removeprefix("models.")) != inside and member in models._MODULES:
        yield f"models.{models._MODULES[member]}"
    else:
        yield inside if _source(inside) else inside.rpartition(".")[0]


def _scores(module: str, uses_pretrained: bool) -> bool:
    top = module.partition(".")[0]
    if module in (*_NOT_SCORING, "settings", "models") or (top == "text" and not uses_pretrained):
        return False
    return top in _SCORING or module in _SCORING_TOO


@cache
def _source(module: str) -> SourceCode | None:
    stem: Path = PACKAGE.joinpath(*module.split("."))
    files = (file for file in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py") if module and file.is_file())
    return next((read_source(file.read_bytes()) for file in files), None)
