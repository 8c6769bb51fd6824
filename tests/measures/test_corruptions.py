from collections import Counter

import numpy as np

from support.planted import communities
from tagboard.measures.corruptions import drop_edges, drop_nodes, mask_texts


def test_rates_are_exact_and_nested_and_differ_by_run():
    edges = communities().edges[:1000]
    low, high, other = ({*map(tuple, drop_edges(edges, rate, run))} for rate, run in [(0.2, 0), (0.8, 0), (0.8, 1)])
    assert (len(low), len(high)) == (800, 200)
    assert high < low
    assert high != other


def test_a_dropped_node_loses_all_its_edges():
    clique = np.array([(low, high) for high in range(10) for low in range(high)])
    few, fewer = (drop_nodes(clique, 10, rate, 0) for rate in (0.2, 0.5))
    assert (len(few), len(fewer)) == (28, 10)
    assert set(fewer.ravel()) < set(few.ravel())


def test_masks_are_exact_nested_and_follow_the_id():
    text = " ".join(f"w{word}" for word in range(20))
    low, high = (mask_texts(["a", "b", "c"], [text, "", text], rate) for rate in (0.2, 0.8))
    assert [len(each.split()) for each in low + high] == [16, 0, 16, 4, 0, 4]
    assert Counter(high[0].split()) < Counter(low[0].split())
    assert low[0] != low[2]
    assert mask_texts(["c"], [text], 0.2) == [low[2]]
