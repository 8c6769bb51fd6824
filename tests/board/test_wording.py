from tagboard.board.wording import gain_interval, interval, number


def test_a_limit_near_zero_shows_which_side_it_is_on():
    assert interval((0.0003, 0.028)) == "[+0.03, +2.8]"
    assert interval((-0.00002, 0.028)) == "[-0.002, +2.8]"
    assert interval((0, 0)) == "[0.0, 0.0]"


def test_a_verdicts_interval_shows_its_side_of_one_point_too():
    assert gain_interval((-0.004, 0.00996)) == "[-0.4, +0.996]"
    assert gain_interval((-3e-9, 0.01004)) == "[-0.0000003, +1.004]"
    assert gain_interval((-0.004, 0.01)) == "[-0.4, +1.0]"


def test_each_axis_has_its_unit():
    assert [number(0.1234), number(-1e-5), number(2e-4, "fr"), number(0.123, "gtce")] == ["12.3", "0.0", "2.00", "0.12"]
    assert [number(value, "for") for value in (-0.891, 12.34, 312.6)] == ["-0.89", "12.3", "313"]
