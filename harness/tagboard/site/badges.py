"""What an entry's badge says."""

from collections.abc import Sequence

from tagboard.site.navigation import Problem, graphs_name


def badge_text(problems: Sequence[Problem], name: str) -> str:
    """The entry's place in its first problem, with the places that chance leaves open."""
    for problem in problems:
        if place := problem.place_of(name):
            setting = [] if problem.setting == "standard" else [problem.setting]
            could_be = f" (could be {place.rank.range})" if place.rank.tied else ""
            rank = f"rank {place.rank} of {place.among}{could_be}"
            return " · ".join([problem.task, *setting, graphs_name(place.ranking), rank])
    return "partial results"
