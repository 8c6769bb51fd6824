"""What fusion added: an entry's gains over its baselines, the verdict, and the profile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tagboard.board.contrasts import Contrast, Term, interval_of, score_difference
from tagboard.board.measures import HIGHER_IS_BETTER, Contestant, Measured, Missing
from tagboard.board.verdicts import Lead, Verdict, dataset_interval, verdict_of
from tagboard.metrics import equations
from tagboard.metrics.equations import AXES, Axis, Profile
from tagboard.metrics.significance import Difference, Interval
from tagboard.results.identity import is_half_of
from tagboard.schema.manifest import SIDES, Side
from tagboard.settings import find_setting


@dataclass(frozen=True)
class Gain:
    value: float
    interval: Interval | None
    against: Sequence[str]
    """The strongest baseline; for MCR, all of them; for FOR, none."""
    contrast: Contrast


@dataclass(frozen=True)
class Baseline:
    name: str
    sides: Sequence[Side]
    is_ablation: bool
    found: Contestant | Missing
    difference: Difference | None
    """The fusion entry's headline score minus this one's."""


@dataclass(frozen=True)
class Fusion:
    fused: Contestant
    baselines: Sequence[Baseline]
    left_out: Mapping[str, str]
    """The baselines that cannot serve the setting, with the reason."""
    gains: Mapping[Axis, Gain | Missing]
    leads: Mapping[str, Lead]
    """Over each baseline. Empty where ΔSSP is missing, or rests on one run."""
    runs: int
    """The first runs that the entry and its baselines all have; ΔSSP uses these."""

    @property
    def gain(self) -> Gain | None:
        """ΔSSP, with the interval that the verdict is read from."""
        gain = self.gains["ssp"]
        return gain if isinstance(gain, Gain) else None

    @property
    def value(self) -> float | None:
        return self.gain.value if self.gain else None

    @property
    def interval(self) -> Interval | None:
        return self.gain.interval if self.gain else None

    @property
    def verdict(self) -> Verdict | None:
        return verdict_of(self.interval) if self.interval else None

    @property
    def borrowed_halves(self) -> dict[Side, str]:
        """The halves that are other entries, and so may differ from this one in more than one thing."""
        named = {side: getattr(self.fused.sheet.entry.ablations, side) for side in SIDES}
        return {side: name for side, name in named.items() if isinstance(name, str) and name not in self.left_out}

    @property
    def profile(self) -> Profile:
        values = {axis: gain.value for axis, gain in self.gains.items() if isinstance(gain, Gain)}
        return equations.trade_off_profile(values, -values["for"] if "for" in values else None)

    @property
    def strongest(self) -> str | None:
        return self.gain.against[0] if self.gain else None


def fusion_of(fused: Contestant, field: Mapping[str, Contestant]) -> Fusion | None:
    """None unless it is a fusion entry. `field` holds the entries on the same data, by name."""
    entry = fused.sheet.entry
    sides = find_setting(fused.sheet.task, fused.sheet.setting).baselines(entry)
    if not sides:
        return None
    left_out = fused.sheet.baselines_left_out
    found = {name: _baseline(name, fused, field) for names in sides.values() for name in names if name not in left_out}
    present = [each for each in found.values() if isinstance(each, Contestant)]
    runs = min(each.runs for each in (fused, *present))
    baselines = [
        Baseline(
            name,
            [side for side in sides if name in sides[side]],
            any(name == entry.ablation_name(side) for side in sides),
            each,
            score_difference(fused, each, runs) if isinstance(each, Contestant) else None,
        )
        for name, each in found.items()
    ]
    gains = {axis: _gain(axis, fused, baselines) for axis in AXES}
    leads = {
        each.name: Lead(each.difference, each.found.validation(runs))
        for each in baselines
        if each.difference and isinstance(each.found, Contestant)
    }
    if isinstance(score := gains["ssp"], Gain) and leads:
        gains["ssp"] = replace(score, interval=dataset_interval(list(leads.values())))
    else:
        leads = {}
    return Fusion(fused, baselines, left_out, gains, leads, runs)


def _baseline(name: str, fused: Contestant, field: Mapping[str, Contestant]) -> Contestant | Missing:
    if name not in field:
        return Missing(f"its baseline {name} has no result on this data")
    if field[name].self_run:
        return Missing(f"its baseline {name} has only a self-run result")
    if field[name].sheet.entry.ablation_of == fused.name and not is_half_of(field[name].sheet, fused.sheet):
        return Missing(f"its baseline {name} was scored from another version of the entry")
    return field[name]


def _gain(axis: Axis, fused: Contestant, baselines: Sequence[Baseline]) -> Gain | Missing:
    own = fused.measures[axis]
    if isinstance(own, Missing):
        return own
    if axis == "for":
        contrast = {fused: Term(-1, own)}
        return Gain(-own.value, interval_of(axis, contrast), (), contrast)
    if not baselines:
        return Missing("none of its baselines can serve this setting")
    theirs: dict[Contestant, Measured] = {}
    for baseline in baselines:
        who = baseline.found
        if isinstance(who, Missing):
            return who
        measure = who.transfer_from(fused.arrivals[0]) if axis == "cmt" else who.measures[axis]
        if isinstance(measure, Missing):
            return Missing(f"its baseline {who.name} has no {axis.upper()}: {measure.reason}")
        theirs[who] = measure
    runs = min(len(measure.runs) for measure in (own, *theirs.values()))
    own = own.in_first(runs, axis)
    theirs = {who: measure.in_first(runs, axis) for who, measure in theirs.items()}
    value, values = own.value, {who: measure.value for who, measure in theirs.items()}
    if axis == "mcr":
        graph, text = (
            [who for who, baseline in zip(theirs, baselines, strict=True) if side in baseline.sides]
            for side in ("graph", "text")
        )
        if not (graph and text):
            return Missing("one side has no baseline that can serve this setting")
        gain = equations.robustness_gain(value, [values[who] for who in graph], [values[who] for who in text])
        shares = {who: ((who in graph) / len(graph) + (who in text) / len(text)) / 2 for who in theirs}
    elif axis in HIGHER_IS_BETTER:
        gain = equations.gain_over_highest(value, list(values.values()))
        shares = {max(values, key=values.__getitem__): 1}
    else:
        gain = equations.gain_under_lowest(value, list(values.values()))
        shares = {min(values, key=values.__getitem__): 1}
    sign = 1 if axis in HIGHER_IS_BETTER else -1
    contrast = {fused: Term(sign, own)}
    contrast |= {who: Term(-sign * share, theirs[who]) for who, share in shares.items()}
    return Gain(gain, interval_of(axis, contrast), [who.name for who in shares], contrast)
