"""Files as people save them give the clean file's dataset."""

import csv
import gzip
import io
import json
import subprocess
import sys
import unicodedata

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.own_files import CONTENT, EDGES, EDGES_CSV, NODES, NODES_CSV, content, delimited, imported, saved
from tagboard.data.importing import files
from tagboard.errors import TagboardError

HEADERS = {"nodes": ["id", "text", "label"], "edges": ["source", "target"]}


def clean(header, rows):
    return delimited(header, rows)


def records(header, rows):
    return [dict(zip(header, row, strict=True)) for row in rows]


def json_lines(header, rows):
    return "".join(json.dumps(record) + "\n" for record in records(header, rows))


def parquet(header, rows):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records(header, rows)), sink)
    return sink.getvalue()


def spaced(header, rows):
    return "".join(", ".join('"' + cell.replace('"', '""') + '" ' for cell in row) + "\n" for row in [header, *rows])


FORMS = {
    "clean": clean,
    "semicolons": lambda h, r: delimited(h, r, delimiter=";"),
    "tabs": lambda h, r: delimited(h, r, delimiter="\t"),
    "bars": lambda h, r: delimited(h, r, delimiter="|"),
    "all quoted": lambda h, r: delimited(h, r, quoting=csv.QUOTE_ALL),
    "spaces around quotes": spaced,
    "byte-order mark": lambda h, r: "\ufeff" + clean(h, r),
    "CRLF": lambda h, r: clean(h, r).replace("\n", "\r\n"),
    "CR": lambda h, r: clean(h, r).replace("\n", "\r"),
    "no last line end": lambda h, r: clean(h, r).removesuffix("\n"),
    "padded capitals": lambda h, r: clean([f" {name.upper()} " for name in h], r),
    "empty rows": lambda h, r: "\n" + clean(h, [r[0], [], [""] * len(h), ["  "], *r[1:], [""] * 5]),
    "title": lambda h, r: "Node ID and text, from source to target\nExported,today\n\n" + clean(h, r),
    "title among empty cells": lambda h, r: delimited(["ID"] + [""] * (len(h) - 1), [h, *r], delimiter=";"),
    "Excel's separator line": lambda h, r: "sep=;\n" + delimited(h, r, delimiter=";"),
    "comments": lambda h, r: "# made by a script\n" + clean(h, [r[0], ["# the rest"], *r[1:]]),
    "pandas index": lambda h, r: clean(["", *h], [[number, *row] for number, row in enumerate(r)]),
    "trailing separator": lambda h, r: clean(h, [[*row, ""] for row in r]),
    "columns reversed": lambda h, r: clean(h[::-1], [row[::-1] for row in r]),
    "rows reversed": lambda h, r: clean(h, r[::-1]),
    "every row twice": lambda h, r: clean(h, r + r),
    "accents apart": lambda h, r: unicodedata.normalize("NFD", clean(h, r)),
    "gzip": lambda h, r: gzip.compress(clean(h, r).encode()),
    "JSON Lines": json_lines,
    "JSON Lines, commented": lambda h, r: (
        "// rows\n\n" + json_lines(h, r[:2]) + json_lines([n.title() for n in h], r[2:])
    ),
    "JSON array": lambda h, r: json.dumps(records(h, r), indent=2),
    "Parquet": parquet,
    "gzipped Parquet": lambda h, r: gzip.compress(parquet(h, r)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_digest(tmp_path, form):
    dataset, _ = imported(tmp_path, FORMS[form](HEADERS["nodes"], NODES), FORMS[form](HEADERS["edges"], EDGES))
    assert content(dataset) == CONTENT
    assert dataset.digest == imported(tmp_path)[0].digest


@pytest.mark.parametrize(
    "edges",
    [
        "p0 p1\np1 p2\np3 p2\np4 p0\n",
        "  p0   p1\np1\tp2 \n\np3 p2\np4 p0",
        "p0,p1\np1,p2\np3,p2\np4,p0\n",
        "p0 p1 0.5\np1 p2 1\np3 p2 2\np4 p0 1\n",
        "p0 p1 {}\np1 p2 {}\np3 p2 {}\np4 p0 {}\n",
        '"from" "to"\n"p0" "p1"\n"p1" "p2"\n"p3" "p2"\n"p4" "p0"\n',
        "Links from papers to papers\np0 p1\np1 p2\np3 p2\np4 p0\n",
        "# Nodes: 5 Edges: 4\n# FromNodeId\tToNodeId\np0\tp1\np1\tp2\np3\tp2\np4\tp0\n",
        "# source target\np0\tp1\np1\tp2\np3\tp2\np4\tp0\n",
        "% p0 is first\nsrc dst\np0 p1\np1 p2\np3 p2\np4 p0\n",
    ],
)
def test_edge_lists(tmp_path, edges):
    assert content(imported(tmp_path, edges=edges)[0]) == CONTENT


def test_nodes_called_like_a_header_keep_their_edge(tmp_path):
    dataset, _ = imported(tmp_path, "id\nu\nv\nw\n", "u v\nv w\n")
    assert content(dataset)[1] == ["u-v", "v-w"]


def test_ids_may_look_like_comments(tmp_path):
    dataset, _ = imported(tmp_path, "id,text\n#ai,one\n#ml,two\n%,three\n", "#ai #ml\n#ml %\n")
    assert content(dataset)[1] == ["#ai-#ml", "#ml-%"]


def test_an_unknown_first_edge_is_not_taken_for_a_title(tmp_path):
    with pytest.raises(TagboardError, match=r"line 1 \(if that is a header.*no node 'x'"):
        imported(tmp_path, edges="x y\np0 p1\n")
    assert "1 edge dropped" in imported(tmp_path, edges="x y\np0 p1\n", drop_unknown=True)[1]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_not_guessed(tmp_path, encoding):
    nodes, edges = NODES_CSV.encode(encoding), EDGES_CSV.encode(encoding)
    with pytest.raises(TagboardError, match=r"nodes.csv: .*not UTF-8.*--encoding"):
        imported(tmp_path, nodes, edges)
    assert content(imported(tmp_path, nodes, edges, encoding=encoding)[0]) == CONTENT


def test_json_numbers_stay_as_written(tmp_path):
    nodes = '{"id": 7}\n{"id": 7.0, "text": null}\n{"id": 9007199254740993, "text": "a", "x": [1], "label": 2}\n'
    dataset, _ = imported(tmp_path, nodes, '{"source": "7", "target": 9007199254740993}')
    assert content(dataset)[0] == {"7": ("", ""), "7.0": ("", ""), "9007199254740993": ("a", "2")}


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ("", "is empty"),
        ("id,text\n", "no nodes below the header"),
        ("# nothing\n", "nothing but comments"),
        (gzip.compress(NODES_CSV.encode())[:-12], "cut short"),
        (parquet(HEADERS["nodes"], NODES)[:-20], "cannot be read"),
        (b"PK\x03\x04", "workbook"),
        ('{"id": "p0"}\n{"id": \n', "line 2 is not valid JSON"),
        ('{"id": "p0"}\n\n[1]\n', "line 3 is not a JSON object"),
        ('{"id": "p0", "ID": "p1"}\n', "two spellings"),
        ('{"id": "p0", "label": ["a", "b"]}\n', "several labels"),
        ('{"id": "p0", "text": "\\ud83d"}\n', "surrogate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_named_with_its_fault(tmp_path, nodes, message):
    with pytest.raises(TagboardError, match=f"nodes.csv.*{message}"):
        imported(tmp_path, nodes)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(TagboardError, match="more than the limit"):
        imported(tmp_path, pack(NODES_CSV.encode() + b"\n" * 1000))


def test_a_packed_file_over_the_limit_takes_no_memory(tmp_path):
    """It unpacks to 1.25 GiB, the limit is set to 1 GiB, and the process may grow by half of that."""
    saved(tmp_path / "nodes.gz", gzip.compress(b"id,text\n" * 2**21) * 80)
    script = """
import resource, sys, psutil
from tagboard.data.importing import files, from_files
files.MAX_BYTES = 2**30
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**29,) * 2)
from_files(sys.argv[1])
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "nodes.gz"], capture_output=True, text=True)
    assert "more than the limit of 1 GiB" in done.stderr


@pytest.mark.parametrize("form", [clean, parquet])
def test_arrows_threads_hold_no_python_object(tmp_path, monkeypatch, form):
    """One that lets go of such an object while Python shuts down aborts the process."""
    sources, reader = [], pa.BufferReader
    monkeypatch.setattr(pa, "BufferReader", lambda source: sources.append(source) or reader(source))
    imported(tmp_path, form(HEADERS["nodes"], NODES))
    assert sources and all(isinstance(source, pa.Buffer) and source.is_mutable for source in sources)
