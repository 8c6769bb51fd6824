"""Tables of pairs as programs write them."""

import io
import json

import networkx as nx
import numpy as np
import pytest

from support.own_files import (
    BOOKS_CSV,
    LIBRARY,
    LOANS,
    LOANS_CSV,
    NEIGHBOURS,
    NO_LOANS,
    content,
    delimited,
    imported,
    lines,
)
from tagboard.errors import TagboardError

RELATED = [(source, 1 + at % 3, target) for at, (source, target) in enumerate(LOANS)]


def marked(header, yes, no, **dialect):
    return delimited(header, [*((*pair, no) for pair in NO_LOANS), *((*pair, yes) for pair in LOANS)], **dialect)


def by_networkx(write, **options):
    graph, file = nx.Graph(LOANS), io.BytesIO()
    nx.set_edge_attributes(graph, {pair: {"weight": 2, "note": "a, b"} for pair in LOANS[::2]})
    write(graph, file, **options)
    return file.getvalue()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def neighbours(pattern, separator):
    return lines(pattern, [(node, separator.join(map(str, some))) for node, some in NEIGHBOURS.items()])


FORMS = {
    "pandas index": ",0,1\n" + lines("{n},{0},{1}", LOANS),
    "pandas index, saved twice": ",Unnamed: 0,a,b\n" + lines("{n},{n},{0},{1}", LOANS),
    "pandas header": "0,1\n" + lines("{0},{1}", LOANS),
    "pandas header and weights": "0\t1\t2\n" + lines("{0}\t{1}\t0.5", LOANS),
    "R's write.csv": '"","V1","V2"\n' + lines('"1{n}",{0},{1}', LOANS),
    "R's write.table": '"V1" "V2"\n' + lines('"{n}" {0} {1}', LOANS),
    "R's write.table, named": "from\tto\tweight\n" + lines("{n}\t{0}\t{1}\t3", LOANS),
    "names of its own": "borrowed,next\n" + lines("{0},{1}", LOANS),
    "an id for each edge": "edge_id,book_a,book_b\n" + lines("{n},{0},{1}", LOANS),
    "Neo4j": ":START_ID(Book),since:int,:END_ID(Book),:TYPE\n" + lines("{0},3,{1},NEXT", LOANS),
    "floats": lines("{0}.0,{1}.0", LOANS),
    "NumPy's savetxt": lines("{0:.18e} {1:.18e}", LOANS),
    "small weights": lines("{0} {2} {1}", RELATED),
    "times": lines("{0} {1} 1700000{n:03}", LOANS),
    "relations in words": lines("{0}\tlent with\t{1}", LOANS),
    "counts above": f"16 {len(LOANS)}\n" + lines("{0} {1}", LOANS),
    "one count above": f"{len(LOANS)}\n" + lines("{0} {1}", LOANS),
    "two files joined": delimited(["src", "dst"], LOANS[:7]) + delimited(["src", "dst"], LOANS[7:]),
    "a comment as wide as a row": lines("{0} {1}", LOANS[:7]) + "# more\n" + lines("{0} {1}", LOANS[7:]),
    "1 and 0": marked(["from", "to", "label"], 1, 0),
    "1.0 and 0.0": marked(["u", "v", "y"], 1.0, 0.0),
    "true and false": marked(["source", "target", "is_edge"], True, False),
    "yes and no": marked(["source", "target", "Linked"], "Yes", "No"),
    "1 and 0 without a header": marked(None, 1, 0, delimiter=" "),
    "1 and 0 under pandas' header": marked([0, 1, 2], 1, 0),
    "1 and 0 beside pandas' header": marked([0, 1, "label"], 1, 0),
    "1 and 0 as the target": marked(["node_1", "node_2", "target"], 1, 0),
    "1 and 0 first": "label,a,b\n" + lines("1,{0},{1}", LOANS) + lines("0,{0},{1}", NO_LOANS),
    "where each was found": "node1,node2,source\n" + lines("{0},{1},survey", LOANS),
    "pandas' reset_index": "index,0,1\n" + lines("{n},{0},{1}", LOANS),
    "tuples": lines("('{0}', {1})", LOANS),
    "dashes": lines("{0} -- {1}", LOANS),
    "weights of 0": marked(["source", "target", "weight"], 1, 0),
    "networkx": by_networkx(nx.write_edgelist),
    "networkx, commas": by_networkx(nx.write_edgelist, delimiter=","),
    "networkx, labels": lines("{0} {1} {{'label': 1}}", LOANS) + lines("{0} {1} {{'label': 0}}", NO_LOANS),
    "networkx's adjacency list": by_networkx(nx.write_adjlist),
    "adjacency, commas": neighbours("{0},{1}", ","),
    "adjacency, colon": neighbours("{0}: {1}", " "),
    "adjacency, tab and commas": neighbours("{0}\t{1}", ","),
    "adjacency, header": "node,neighbors\n" + neighbours('{0},"[{1}]"', ", "),
    "adjacency, JSON": json.dumps(NEIGHBOURS),
    "pairs in JSON": json.dumps(LOANS),
    "edge_index as text": delimited(None, zip(*LOANS, strict=True)),
    "edge_index": npy(np.array(LOANS).T),
    "an array": npy(np.array(LOANS, float)),
}


NEED_NODES = ("floats", "NumPy's savetxt", "relations in words", "pandas header")


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_graph(tmp_path, form):
    dataset, account = imported(tmp_path, BOOKS_CSV, FORMS[form])
    assert content(dataset) == LIBRARY
    assert "dropped" not in account and "merged" not in account


@pytest.mark.parametrize("form", [form for form in FORMS if form not in NEED_NODES])
def test_and_without_a_node_table(tmp_path, form):
    dataset, _ = imported(tmp_path, None, FORMS[form])
    assert (content(dataset)[1], dataset.num_nodes) == (LIBRARY[1], 16)


def test_what_is_no_edge_is_counted_and_recorded(tmp_path):
    dataset, account = imported(tmp_path, BOOKS_CSV, "Loans\n" + FORMS["1 and 0"] + "# end\n2,1,1\n3,3,1\n")
    assert "4 rows marked 0 are not edges" in account
    assert dataset.info.repairs == [
        "1 line above the table skipped.",
        "1 line of comment skipped.",
        "4 rows marked 0 are not edges.",
        "1 row merged: the same edge again, in either direction.",
        "1 self-loop dropped.",
    ]


@pytest.mark.parametrize("nodes", [BOOKS_CSV, None])
@pytest.mark.parametrize(
    ("edges", "message", "answer"),
    [
        (
            lines("{0} {1} {2}", RELATED),
            "columns 1 and 2.*or columns 1 and 3",
            {"source_column": 1, "target_column": 3},
        ),
        (
            lines("{1} {0} {2}", RELATED),
            "columns 1 and 2.*or columns 2 and 3",
            {"source_column": 2, "target_column": 3},
        ),
        (lines("{n},{0},{1}", LOANS[::-1]), "first numbers the rows", {"source_column": 2, "target_column": 3}),
        (marked(["source", "target", "seen"], 1, 0), "'seen' holds only", {"edge_label_column": "seen"}),
        (marked(["source", "target", "label"], 1, -1), "'label' holds only", {"edge_label_column": "label"}),
    ],
)
def test_two_readings_are_asked_about(tmp_path, nodes, edges, message, answer):
    with pytest.raises(TagboardError, match=message):
        imported(tmp_path, nodes, edges)
    assert content(imported(tmp_path, nodes, edges, **answer)[0])[1] == LIBRARY[1]


def test_ends_among_other_columns_without_a_node_table(tmp_path):
    edges = "DIRECTED\tloans\nPLAIN\n" + lines("7{n}3\tb{0}\t|\tb{1}", LOANS)
    with pytest.raises(TagboardError, match="or columns 2 and 4"):
        imported(tmp_path, None, edges)
    assert len(imported(tmp_path, None, edges, source_column=2, target_column=4)[0].edges) == len(LOANS)


def test_a_first_row_of_0_and_1_is_explained_where_both_are_nodes(tmp_path):
    nodes = BOOKS_CSV + "0,Zero,crime\n"
    dataset, account = imported(tmp_path, nodes, FORMS["pandas header"])
    assert "0-1" in content(dataset)[1] and "is read as an edge (if it is a header, give --header)" in account
    assert content(imported(tmp_path, nodes, FORMS["pandas header"], header=True)[0])[1] == LIBRARY[1]


def test_lists_of_one_length_need_the_option(tmp_path):
    dataset, _ = imported(tmp_path, BOOKS_CSV, "1 2 3\n2 4 5\n", adjacency=True)
    assert content(dataset)[1] == ["1-2", "1-3", "2-4", "2-5"]


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (delimited(None, np.eye(6, dtype=int)[::-1].tolist()), "adjacency matrix"),
        (",a,b,c,d\n1,1,0,0,1\n2,0,1,1,0\n3,1,1,0,0\n", "adjacency matrix"),
        ("1 2 0\n2 3 0\n", "'column 3' holds only '0'"),
        ("user_id,item_id,rating\n1,2,5\n2,3,4\n", "both hold the id '2'"),
        (FORMS["1 and 0"] + "1,5,\n", "line 26: '' does not say whether the pair is an edge"),
        ("source,target\n1,2,3\n1,4,5\n", "line 2 has 3 cells"),
        ("1 2\n1 3 4\n2 3\n", "line 2 has 3 cells"),
    ],
)
def test_what_would_be_another_graph_is_refused(tmp_path, edges, message):
    with pytest.raises(TagboardError, match=message):
        imported(tmp_path, BOOKS_CSV, edges)


def test_columns_that_share_no_node_are_two_sides(tmp_path):
    pairs = [(f"u{user}", f"i{item}") for user in range(12) for item in range(12) if (user + item) % 3]
    dataset, account = imported(tmp_path, None, delimited(["user", "item"], pairs))
    assert {(id_[0], side) for id_, side in zip(dataset.ids, dataset.sides, strict=True)} == {("u", 0), ("i", 1)}
    assert "Two sides, of 12 and 12 nodes" in account
    both_ways = delimited(None, pairs + [pair[::-1] for pair in pairs])
    assert "Warning: Every edge joins two sides" in imported(tmp_path, None, both_ways)[1]
    assert imported(tmp_path, BOOKS_CSV, LOANS_CSV)[0].sides is None
