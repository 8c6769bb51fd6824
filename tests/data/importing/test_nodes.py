"""Node tables as programs write them."""

import json

import pandas as pd
import pytest

from support.own_files import (
    BOOKS,
    BOOKS_CSV,
    LIBRARY,
    LOANS,
    LOANS_CSV,
    NEIGHBOURS,
    content,
    delimited,
    imported,
    lines,
    saved,
)
from tagboard.data.importing import read_nodes
from tagboard.errors import TagboardError

FRAME = pd.DataFrame(BOOKS, columns=["id", "text", "label"])
TEXTS = [text for _, text, _ in BOOKS]
FORMS = {
    "Gephi": delimited(["Id", "Label", "Category"], BOOKS),
    "Gephi, with a text": delimited(["Id", "Label", "Text", "Class"], [(n, f"b{n}", *rest) for n, *rest in BOOKS]),
    "Gephi, empty labels": delimited(["Id", "Label", "Text", "Class"], [(n, "", *rest) for n, *rest in BOOKS]),
    "Neo4j": delimited(["isbn:ID(Book)", "name:string", "topic", ":LABEL"], [(*row, "Book") for row in BOOKS]),
    "Neo4j, classes as labels": delimited([":ID", "title", ":LABEL"], BOOKS),
    "an id of its own name": delimited(["book_id", "display_name", "topic"], BOOKS),
    "an unnamed index": FRAME.set_index("id").rename_axis(None).to_csv(),
    "R's row names": '"text" "label"\n' + lines('"{0}" "{1}" "{2}"', BOOKS),
    "floats": FRAME.astype({"id": float}).to_csv(index=False),
    "a commented header": "# id\ttext\tlabel\n" + lines("{0}\t{1}\t{2}", BOOKS),
    "two files joined": delimited(FRAME.columns.tolist(), BOOKS[:5]) + delimited(FRAME.columns.tolist(), BOOKS[5:]),
    "one label in each list": delimited(["id", "text", "labels"], [(n, text, [label]) for n, text, label in BOOKS]),
    "Parquet, a range as index": FRAME.drop(columns="id").set_axis(pd.RangeIndex(1, 17, name="id")).to_parquet(),
    "Parquet, an unnamed index": FRAME.set_index("id").rename_axis(None).sample(frac=1, random_state=0).to_parquet(),
    "pandas' JSON": FRAME.to_json(),
    "JSON by id": FRAME.set_index("id").to_json(orient="index"),
    "a time that is none": delimited(["id", "text", "label", "time"], [(*row, "a while") for row in BOOKS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_digest(tmp_path, form):
    dataset, _ = imported(tmp_path, FORMS[form], LOANS_CSV)
    assert content(dataset) == LIBRARY
    assert dataset.digest == imported(tmp_path, BOOKS_CSV, LOANS_CSV)[0].digest


def with_links(name, spell):
    return FRAME.assign(**{name: [spell(some) for some in NEIGHBOURS.values()]})


LISTS = {
    "brackets": with_links("neighbours", str).to_csv(),
    "quoted": with_links("references", lambda some: str(list(map(str, some)))).to_csv(),
    "bars": with_links("referenced_works", lambda some: "|".join(map(str, some))).to_csv(),
    "spaces, and NA": with_links("links", lambda some: " ".join(map(str, some)) or "NA").to_csv(),
    "Postgres": with_links("cites", lambda some: "{" + ",".join(map(str, some)) + "}").to_csv(),
    "beside a count": with_links("references", str).assign(reference_count=3).to_csv(),
    "Parquet": with_links("neighbors", list).to_parquet(),
    "JSON Lines": with_links("related_products", list).to_json(orient="records", lines=True),
    "nested": with_links("related", lambda some: {"also_bought": some}).to_json(orient="records", lines=True),
    "records": with_links("references", lambda some: [{"paperId": n} for n in some]).to_json(orient="records"),
}


@pytest.mark.parametrize("form", LISTS)
def test_neighbours_in_a_list(tmp_path, form):
    assert content(imported(tmp_path, LISTS[form], None)[0]) == LIBRARY


def test_ids_in_a_list_may_hold_separators(tmp_path):
    nodes = delimited(["id", "links"], [("Paris, Texas", "New York|Rome"), ("New York", "Paris, Texas"), ("Rome", "")])
    assert content(imported(tmp_path, nodes, None)[0])[1] == ["New York-Paris, Texas", "Paris, Texas-Rome"]


def test_a_count_is_no_list_and_two_lists_are_asked_about(tmp_path):
    with pytest.raises(TagboardError, match=r"no list of neighbours.*--links-column"):
        imported(tmp_path, FRAME.assign(citations=3).to_csv(), None)
    both = with_links("also_buy", lambda some: some[:1]).assign(also_view=[some[1:] for some in NEIGHBOURS.values()])
    with pytest.raises(TagboardError, match=r"'also_buy'.* or 'also_view'"):
        imported(tmp_path, both.to_csv(), None)
    assert content(imported(tmp_path, both.to_csv(), None, links_column=["also_buy", "also_view"])[0]) == LIBRARY


@pytest.mark.parametrize("spell", [json.dumps, str, "|".join, "; ".join, ",".join, " ".join])
def test_several_labels_are_refused(tmp_path, spell):
    labels = [spell([label, "crime"] if number % 6 == 1 else [label]) for number, _, label in BOOKS]
    nodes = FRAME.assign(label=labels).to_csv()
    with pytest.raises(TagboardError, match=r"line 2: nodes have several labels.*--label-column"):
        imported(tmp_path, nodes, LOANS_CSV)
    assert len(imported(tmp_path, nodes, LOANS_CSV, exact_labels=True)[0].class_names) == 4


def test_a_class_may_have_a_comma(tmp_path):
    nodes = FRAME.replace({"crime": "Crime, true", "poetry": "Crime, invented"}).to_csv()
    assert imported(tmp_path, nodes, LOANS_CSV)[0].class_names == ["Crime, invented", "Crime, true", "travel"]


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "form", [lambda texts: "\n".join(texts) + "\n\n", json.dumps, lambda texts: delimited(["text"], zip(texts))]
)
def test_a_text_on_each_line(tmp_path, first, form):
    texts = ['# "Hash', "", *TEXTS[2:]]
    edges = lines("{0} {1}", [(source - 1 + first, target - 1 + first) for source, target in LOANS])
    with pytest.raises(TagboardError, match='--id-column ""'):
        imported(tmp_path, form(texts), edges)
    dataset, _ = imported(tmp_path, form(texts), edges, id_column="")
    assert content(dataset)[0] == {str(number): (text, "") for number, text in enumerate(texts, first)}


def test_lines_that_may_count_from_0_or_1(tmp_path):
    with pytest.raises(TagboardError, match="--first-id=0 or --first-id=1"):
        imported(tmp_path, "a\nb\nc\n", "1 2\n", id_column="")
    assert content(imported(tmp_path, "a\nb\nc\n", "1 2\n", id_column="", first_id=1)[0])[0]["2"] == ("b", "")


def test_a_first_line_that_may_be_a_header(tmp_path):
    nodes = "sentence\nThe first one\nThe second one\n"
    with pytest.raises(TagboardError, match="'sentence', may be a header"):
        imported(tmp_path, nodes, "1 0\n", id_column="")
    dataset, _ = imported(tmp_path, nodes, "1 0\n", id_column="", text_column="sentence")
    assert content(dataset)[0] == {"0": ("The first one", ""), "1": ("The second one", "")}


def test_ids_that_start_like_comments(tmp_path):
    nodes, edges = "# Names\n%C3%A9\tOne\n#ai\tTwo\nc\tThree\n", "% Links here\n%C3%A9\t#ai\n#ai\tc\n"
    dataset, _ = imported(tmp_path, nodes, edges, id_column="1", text_column="2")
    assert (dataset.num_nodes, content(dataset)[1]) == (3, ["#ai-%C3%A9", "#ai-c"])


def test_a_guessed_id_has_no_rival(tmp_path):
    nodes = delimited(["", "number", "text"], [(n, 17 - n, text) for n, text, _ in BOOKS])
    with pytest.raises(TagboardError, match="fit both column 1 and 'number'"):
        imported(tmp_path, nodes, LOANS_CSV)


def test_ids_and_texts_alone(tmp_path):
    path = saved(tmp_path / "new.csv", "Paper ID;Title;Abstract;Labels\nb;One;More;[1, 2]\na;Two;;[]\n")
    assert read_nodes(path) == (["b", "a"], ["One. More", "Two"])
