from support.results import baselines, result
from tagboard.board.dominance import Duel, measure_duel, pareto_front
from tagboard.board.leaderboard import Leaderboard
from tagboard.board.wording import duel_sentence


def duels(first, second, **both):
    """Between two fusion entries: on their profiles, and on their measures."""
    entries = [
        result(name, **{"skill": 0.8, "modality": "fusion"} | both | own) for name, own in (("a", first), ("b", second))
    ]
    (board,) = Leaderboard([*entries, *baselines()]).boards
    a, b = board.by_name["a"], board.by_name["b"]
    difference = board.difference(a.contestant, b.contestant)
    return board, board.profile_duel(a, b), measure_duel(a.contestant, b.contestant, difference)


def test_better_on_one_axis_and_tied_on_the_rest_dominates():
    board, *found = duels({"skill": 0.9}, {}, like="a")
    assert [(duel.better, duel.worse, duel.dominates) for duel in found] == [(["ssp"], [], True)] * 2
    assert [board.dominators(board.by_name[name]) for name in "ab"] == [[], ["a"]]


def test_a_better_score_at_a_higher_cost_is_a_trade_off():
    board, *found = duels({"skill": 0.9, "seconds": 1}, {}, like="a")
    assert [(duel.better, duel.worse) for duel in found] == [(["ssp"], ["for"])] * 2
    assert board.dominators(board.by_name["b"]) == []


def test_a_difference_inside_its_interval_is_a_tie():
    board, *found = duels({"seconds": 0.0101}, {})
    assert board.by_name["a"].fusion.profile != board.by_name["b"].fusion.profile
    assert [(duel.better, duel.worse, len(duel.tied)) for duel in found] == [([], [], 6)] * 2


def test_steady_timings_that_differ_by_a_tenth_are_a_tie():
    _, *found = duels({"seconds": 3.1}, {"seconds": 2.8}, like="a", jitter=0)
    assert all("for" in duel.tied for duel in found)


def test_only_the_axes_that_both_have_count():
    _, *found = duels({"skill": 0.9, "seconds": 100}, {"level": 1})
    assert [(duel.better, duel.worse, duel.tied) for duel in found] == [(["ssp"], [], [])] * 2


def test_with_one_run_the_cheaper_entry_does_not_win():
    assert duels({"skill": 0.9, "seconds": 100}, {"runs": 1})[1:] == (None, None)


def test_the_pareto_front():
    points = [(3, 5), (1, 2), (2, 2), (1, 1), (4, 9), (3, 5), (5, 8)]
    assert pareto_front(points) == [1, 0, 5, 4]


def test_the_verdict_names_the_axes_that_were_not_compared():
    assert duel_sentence(Duel([], ["ssp"], ["cmt", "mcr", "fr", "cmf"]), "a", "b") == (
        "b dominates: clearly better on SSP; clearly worse on none. Not compared: GTCE, FOR."
    )
