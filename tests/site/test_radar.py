import math

import pytest

from support.results import baselines, result
from tagboard.board.leaderboard import Leaderboard
from tagboard.site.radar import RADIUS, profile_radars


def test_profiles_share_one_scale_across_datasets_with_the_zero_profile():
    boards = Leaderboard(
        [
            result("fused", 0.95, modality="fusion", dataset="cora"),
            *baselines(dataset="cora"),
            result("fused", 0.8, modality="fusion"),
            *baselines(),
        ]
    ).boards
    radars = profile_radars(boards)
    rows = [board.by_name["fused"] for board in boards]
    far, near = (
        math.hypot(*radars[board].outlines[row].corners["ssp"]) for board, row in zip(boards, rows, strict=True)
    )
    zero = math.hypot(*radars[boards[0]].zero.corners["ssp"])
    assert far == pytest.approx(RADIUS)
    large, small = (row.fusion.profile["ssp"] for row in rows)
    assert (near - zero) / (far - zero) == pytest.approx(small / large, abs=0.01)


def test_a_missing_axis_is_a_gap_and_not_a_point():
    entries = [result("full", modality="fusion"), result("partial", modality="fusion", level=2), *baselines()]
    (board,) = Leaderboard(entries).boards
    radar = profile_radars([board])[board]
    full, partial = (radar.outlines[board.by_name[name]] for name in ("full", "partial"))
    assert radar.axes == list(full.corners) == ["ssp", "mcr", "fr", "cmf", "gtce", "for"]
    assert list(partial.corners) == ["ssp", "mcr", "fr"]
    assert (full.line.endswith("Z"), partial.line.count("L"), "Z" in partial.line) == (True, 2, False)
