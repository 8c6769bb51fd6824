import numpy as np

from tagboard.data.draws import Stream


def test_draws_are_splitmix64():
    stream = Stream("any")
    stream._key = np.array([1234567], np.uint64)
    assert stream.bits(np.arange(3)).tolist() == [6457827717110365317, 3203168211198807973, 9817491932198370423]


def test_distinct_draws_are_distinct_and_stop_at_the_limit():
    assert sorted(Stream("a").distinct(5, 9)) == [0, 1, 2, 3, 4]
    drawn = Stream("a").distinct(1001, 250)
    assert len(set(drawn)) == 250
    assert drawn.tolist() != Stream("b").distinct(1001, 250).tolist()
