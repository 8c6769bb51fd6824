"""A finding in a few plain sentences."""

from collections.abc import Iterator

from tagboard.board import wording
from tagboard.board.findings import Advantage, Contender, Finding
from tagboard.board.suites import mean_difference
from tagboard.board.verdicts import Verdict
from tagboard.metrics.significance import sign_of

_ANSWERS: dict[Verdict | None, str] = {
    "gain": "A language model helps here",
    "loss": "A language model is not worth it here",
    "no gain": "A language model adds under a point here",
    "unclear": "It is unclear whether a language model helps here",
    None: "One run cannot tell whether a language model helps",
}


def finding_name(finding: Finding) -> str:
    return wording.suite_name(finding.suite) if finding.suite else wording.board_name(finding.boards[0])


def plain_sentences(finding: Finding) -> list[str]:
    """What is best, whether a language model is worth it, and at what cost."""
    return [_best(finding), *_language_model(finding)]


def lead(advantage: Advantage) -> str:
    limits = f" {wording.gain_interval(advantage.interval)}" if advantage.interval else ""
    return wording.number(advantage.value, signed=True) + limits


def cost(contender: Contender) -> str:
    if contender.seconds is None:
        return f"{wording.seconds(contender.cached_seconds)} plus encoding"
    return wording.seconds(contender.seconds)


def _best(finding: Finding) -> str:
    best, *others = finding.contenders
    score = f"{wording.metric_name(finding.boards[0].headline)} {wording.number(best.score)}"
    if not others:
        return f"{best.name} is the only entry ({score})."
    # To be best it must pass every test, which needs no adjustment.
    leads = {each.name: mean_difference(finding.boards, best.name, each.name) for each in others}
    close = [name for name, found in leads.items() if found is None or sign_of(found.interval) <= 0]
    if not any(leads.values()):
        return f"{best.name} scores highest ({score}), but one run cannot tell it from the others."
    if not close:
        return f"{best.name} is best ({score}), clearly above each other entry when compared pair by pair."
    rest = wording.listed(close) if len(close) <= 3 else f"{close[0]} and {len(close) - 1} others"
    return f"{best.name} scores highest ({score}), but is not clearly above {rest}."


def _language_model(finding: Finding) -> Iterator[str]:
    found = finding.language_model
    if found is None:
        uses = "Every" if finding.best_without_lm is None else "No"
        yield f"{uses} entry here uses a language model, so these results cannot say whether one is worth it."
        return
    champion, rival = found.champion, found.rival
    whom = "the best without one on each graph" if finding.suite else f"{rival.name}, the best without one"
    how = "" if found.by_validation else " (picked on test, which flatters it)"
    yield f"{_ANSWERS[found.verdict]}: {champion.name}{how} scores {lead(found)} points against {whom}."
    if found.by_validation and champion != finding.best and finding.best.rows[0].contestant.uses_language_model:
        yield f"Among the entries with a language model, {champion.name} is the one that validation picks."
    sentence = f"From raw text to a fitted model, {champion.name} takes {cost(champion)} and {rival.name} {cost(rival)}"
    if champion.seconds is None:
        sentence += "; the encoding was not timed"
    elif champion.seconds > champion.cached_seconds:
        sentence += f". With the texts encoded, {champion.name} takes {wording.seconds(champion.cached_seconds)}"
    yield f"{sentence}."
