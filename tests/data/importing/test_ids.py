import pytest

from support.own_files import BOOKS, BOOKS_CSV, LOANS, LOANS_CSV, content, delimited, imported, lines
from tagboard.errors import TagboardError


@pytest.mark.parametrize(
    ("nodes", "edges", "expected"),
    [
        ("99999 100000", "99999 1e+05", ["100000-99999"]),
        ("99999 1e+05", "99999 100000", ["100000-99999"]),
        ("1.0 2.0", "1.0 2.0", ["1.0-2.0"]),
        ("1 1.0 2", "1.0 2.0", ["1.0-2"]),
        (None, "1 2.0\n2 3.0", ["1-2", "2-3"]),
    ],
)
def test_numbers_match_however_they_are_spelt(tmp_path, nodes, edges, expected):
    assert content(imported(tmp_path, nodes and "id\n" + nodes.replace(" ", "\n"), edges)[0])[1] == expected


def test_a_float_that_lost_digits_matches_nothing(tmp_path):
    with pytest.raises(TagboardError, match=r"no node '9007199254740992\.0'"):
        imported(tmp_path, "id\n1\n9007199254740992\n", "1 9007199254740992.0\n")


@pytest.mark.parametrize(
    ("nodes", "edges", "advice"),
    [
        (BOOKS_CSV, lines("b{0},b{1}", LOANS), "The edges name 'b1'.*but the nodes are called '1'"),
        (delimited(["id", "text", "label"], BOOKS[:4]), LOANS_CSV, "belong together"),
        (BOOKS_CSV, lines("{0:02},{1:02}", LOANS), "leading zeros"),
        (BOOKS_CSV, lines("{0},{1}", [(u - 1, v - 1) for u, v in LOANS]), 'by number.*--id-column ""'),
        ("id,isbn,text\n" + lines("{0},x{0},text", BOOKS), lines("x{0},x{1}", LOANS), "--id-column=isbn"),
    ],
)
def test_a_mismatch_is_explained_and_dropping_is_not_advised(tmp_path, nodes, edges, advice):
    with pytest.raises(TagboardError, match=advice) as raised:
        imported(tmp_path, nodes, edges)
    assert "--drop-unknown" not in str(raised.value)


def test_a_missing_end_does_not_become_a_node(tmp_path):
    with pytest.raises(TagboardError, match="line 22: there is no node 'NaN'"):
        imported(tmp_path, None, LOANS_CSV + "3,NaN\n")
    assert imported(tmp_path, None, "source,target\nNA,ZA\n")[0].num_nodes == 2
