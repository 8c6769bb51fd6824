"""TAG4LP's graphs of Papers with Code: a pickled PyG `Data`, and a table of texts in node order."""

from pathlib import Path

from tagboard.data.catalog.entry import CatalogEntry, Tables
from tagboard.data.sources import Source
from tagboard.schema.dataset import DatasetInfo

_TAG4LP_ARCHIVE = "https://drive.google.com/file/d/15ZWzRESVpNFowt3zfm3v8-5DGdnMjFzk"


def read(graph: Path, papers: Path) -> Tables:
    from tagboard.data.assemble import joined_texts
    from tagboard.data.catalog.formats.pyg import load_data
    from tagboard.data.catalog.formats.tables import numbered, read_columns

    return numbered({"text": joined_texts(read_columns(papers, ["feat"]))}, load_data(graph).edge_index)


def _entry(size: str, nodes: int) -> CatalogEntry:
    info = DatasetInfo(
        name=f"pwc-{size}",
        title=f"Papers with Code, {size}",
        description="Machine-learning papers from Papers with Code, linked by citation, without labels.",
        credit="The authors of TAG4LP",
        sources=[_TAG4LP_ARCHIVE],
        largest_component=True,
    )
    names = (f"pwc_w2v_{size}_undirec.pt", f"pwc_w2v_{size}_text.csv")
    files = tuple(Source(name, None, by_hand=f"unpack it from {_TAG4LP_ARCHIVE}") for name in names)
    return CatalogEntry(info, read, files, nodes=nodes, tasks=("link",))


ENTRIES = (
    _entry("small", 140),
    _entry("medium", 86_795),
)
