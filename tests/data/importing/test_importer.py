import pytest

from support.own_files import CONTENT, NODES, content, delimited, imported
from tagboard.errors import TagboardError

ABC = "id,text\na,one\nb,two\nc,three\n"


def test_repeated_edges_are_merged_and_counted(tmp_path):
    dataset, account = imported(tmp_path, ABC, "a,b\na,b\nb,a\nb,c\nc,c\n")
    assert content(dataset)[1] == ["a-b", "b-c"]
    assert "2 rows merged" in account and "1 self-loop dropped" in account
    assert dataset.digest == imported(tmp_path, ABC, "a,b\nb,c\n")[0].digest


def test_self_loops_alone(tmp_path):
    with pytest.raises(TagboardError, match="No usable edges"):
        imported(tmp_path, ABC, "a,a\nb,b\n")


def test_odd_texts_stay_strings(tmp_path):
    dataset, _ = imported(tmp_path, "id,text\na,alpha\nb,\nc,NA\nd,null\n", "a,b\n")
    assert [content(dataset)[0][node][0] for node in "abcd"] == ["alpha", "", "NA", "null"]


def test_an_unknown_node_is_named_with_file_and_line(tmp_path):
    edges = 'Links\n\nsource,target,note\na,b,"two\nlines"\n\n,,\na,z,\n'
    with pytest.raises(TagboardError, match=r"edges.csv, line 8: there is no node 'z'.*--drop-unknown"):
        imported(tmp_path, ABC, edges)
    dataset, account = imported(tmp_path, ABC, edges, drop_unknown=True)
    assert content(dataset)[1] == ["a-b"]
    assert "1 edge dropped for naming an unknown node" in account


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (ABC + "a,other\n", "line 5: node 'a' was listed before with another text"),
        (ABC + ",four\n", "line 5: the node has no id"),
        ("id,text,split\na,one,train\nb,two,holdout\n", "line 3: the split is 'holdout'"),
        ("code,text\na,one\n", "no id column among 'code', 'text'. Name it with --id-column"),
        ("id,html\na,one\n", "no text column among 'id', 'html'. Name it with --text-column"),
        ("id,text,class,topic\na,one,x,y\n", r"the label could be 'class' \(column 3\) or 'topic'.*--label-column"),
        ("id,text,text\na,one,two\n", "the text could be"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, nodes, message):
    with pytest.raises(TagboardError, match=f"nodes.csv.*{message}"):
        imported(tmp_path, nodes, "a,b\n")


def test_title_and_abstract_are_joined(tmp_path):
    nodes = "Paper ID,Abstract,Title,Pages\na,More.,One,1\nb,More,Two?,2\nc,,Three,3\nd,Four,,4\n"
    dataset, account = imported(tmp_path, nodes, "a,b\n")
    assert [content(dataset)[0][node][0] for node in "abcd"] == ["One. More.", "Two? More", "Three", "Four"]
    assert "id from Paper ID, text from Title + Abstract; not used: 'Pages'" in account


@pytest.mark.parametrize(
    "columns",
    [("doi", "words", "area", "paper_a", "paper_b"), ("DOI", "Words", "3", "2", "3"), ("1", "2", "3", "2", "3")],
)
def test_columns_by_name_or_position(tmp_path, columns):
    options = {
        f"{role}_column": name for role, name in zip(("id", "text", "label", "source", "target"), columns, strict=True)
    }
    header = "n,paper_a,paper_b\n" if columns[3] == "paper_a" else ""
    edges = header + "0,p0,p1\n1,p1,p2\n2,p3,p2\n3,p4,p0\n"
    nodes = delimited(None if columns[0] == "1" else ["doi", "words", "area"], NODES)
    assert content(imported(tmp_path, nodes, edges, **options)[0]) == CONTENT


def test_a_named_column_must_exist(tmp_path):
    with pytest.raises(TagboardError, match="--label-column names 'topic', but the columns are 'id', 'text', 'label'"):
        imported(tmp_path, label_column="topic")


def test_columns_can_be_left_out(tmp_path):
    dataset, _ = imported(tmp_path, text_column="", label_column="")
    assert set(content(dataset)[0].values()) == {("", "")}


@pytest.mark.parametrize(("first", "second"), [("x", "NA"), ("0", "-1"), ("ML", "ml"), ("ML", "ML."), ("1", "1.0")])
def test_a_doubtful_label_needs_a_decision(tmp_path, first, second):
    nodes = f"id,text,label\na,one,{first}\nb,two,{second}\n"
    with pytest.raises(TagboardError, match=r"line 3: .*--exact-labels"):
        imported(tmp_path, nodes, "a,b\n")
    assert imported(tmp_path, nodes, "a,b\n", exact_labels=True)[0].class_names == sorted([first, second])
    assert content(imported(tmp_path, nodes, "a,b\n", unlabelled=second)[0])[0]["b"] == ("two", "")


def test_unlabelled_nodes_are_in_the_graph_and_in_no_split(tmp_path):
    rows = [(number, "text", ["x", "y", ""][number % 3]) for number in range(30)]
    dataset, account = imported(tmp_path, delimited(["id", "text", "label"], rows), "0 2\n")
    split = dataset.node_split()
    members = sorted(int(dataset.ids[node]) for part in (split.train, split.valid, split.test) for node in part)
    assert members == [number for number in range(30) if number % 3 != 2]
    assert dataset.num_nodes == 30 and "10 nodes without a label" in account


def test_own_splits_and_groups_are_kept(tmp_path):
    nodes = "id,text,label,split,group\na,,x,Train,g\nb,,y,val,h\nc,,x,test,\nd,,,test,g\ne,,y,,g\n"
    dataset, account = imported(tmp_path, nodes, "a b train\nb c Validation\nc d test\nb a test\n")
    split = dataset.node_split()
    assert [[dataset.ids[node] for node in part] for part in (split.train, split.valid, split.test)] == [
        ["a"],
        ["b"],
        ["c"],
    ]
    assert dict(zip(content(dataset)[0], dataset.groups, strict=True)) == {
        "a": "g",
        "b": "h",
        "c": "",
        "d": "g",
        "e": "g",
    }
    assert "Its own edge split: 1 train, 1 valid, 1 test" in account
    assert "1 labelled node in no part" in account
