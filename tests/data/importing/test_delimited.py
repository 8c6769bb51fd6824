import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.own_files import content, imported
from tagboard.data.importing.delimited import DelimitedReader
from tagboard.data.importing.layout import Layout
from tagboard.errors import TagboardError

CELL = st.sampled_from(["a", "", " ", " b ", '"c"', '""', '"d""e"', '"f,\n\tg"', '"h', 'i"', '"j" k', "# l"])


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.tuples(CELL, CELL) | st.tuples(CELL), min_size=1, max_size=3), st.sampled_from(",\t "))
def test_the_fast_reader_agrees_with_the_strict_one_or_declines(rows, separator):
    reader = DelimitedReader("\n".join(map(separator.join, rows)).encode(), Layout(separator, ["x", "y"], 0, False))
    if (tidy := reader.read_tidy()) is not None:
        fast, strict = (
            [[cell.strip() for cell in column.to_pylist()] for column in columns]
            for columns in (tidy, reader.read_strictly())
        )
        assert fast == strict


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ('id,text\na,one\nb,"two\nc,three\n', "line 3 opens a quotation"),
        ('id,text\na,"one\nb,"two" more\n', "line 2 opens a quotation"),
        ('id,text\na,"one\nmore"\nb,two, three\n', "line 4 has 3 cells, but the table has 2 columns. Put quotes"),
        ("id,text,label\na,one,x\nb,two\n", "line 3 has 2 cells"),
    ],
)
def test_no_row_is_swallowed(tmp_path, nodes, message):
    with pytest.raises(TagboardError, match=message):
        imported(tmp_path, nodes, "a b\n")


def test_quotes_in_an_unquoted_tsv_are_text(tmp_path):
    dataset, account = imported(tmp_path, 'id\ttext\na\t"Open\nb\t"Go" on\nc\t5" disk\n', "a b\n")
    assert content(dataset)[0] == {"a": ('"Open', ""), "b": ('"Go" on', ""), "c": ('5" disk', "")}
    assert "quotation marks read as text" in account


@pytest.mark.parametrize("ragged", ["", "  \n"])
def test_a_text_of_100_000_words(tmp_path, ragged):
    text = " ".join(["word,"] * 100_000)
    dataset, _ = imported(tmp_path, f'id,text\na,"{text}"\n{ragged}b,short\n', "a b\n")
    assert content(dataset)[0]["a"] == (text, "")
