"""The datasets that Tagboard knows how to get. Importing this loads no reader."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tagboard.data.lock import locked
from tagboard.data.sources import Source, fetch
from tagboard.errors import TagboardError
from tagboard.files import digest_of
from tagboard.schema.dataset import DatasetInfo

if TYPE_CHECKING:
    from tagboard.data.dataset import Dataset

SUITES: dict[str, tuple[str, ...]] = {
    "core": ("cora", "citeseer"),
    "fusion": ("cora", "citeseer", "wikics", "pubmed"),
    "tag4lp": (
        "cora",
        "pubmed",
        "arxiv-2023",
        "pwc-small",
        "pwc-medium",
        "history",
        "photo",
        "ogbn-arxiv",
        "citationv8",
    ),
}


@dataclass(frozen=True)
class CatalogEntry:
    info: DatasetInfo
    reader: str
    """`module:function` in `readers`. It takes the files in order, and returns the columns for `assemble`."""
    files: tuple[Source, ...] = ()
    nodes: int | None = None
    edges: int | None = None
    library: str | None = None
    """The installed package that it is built from."""

    @property
    def name(self) -> str:
        return self.info.name

    def origin(self) -> str:
        if self.library:
            from importlib.metadata import version

            return f"{self.library} {version(self.library)}"
        return digest_of(file.sha256 or file.blob or file.name for file in self.files)

    def fetch(self) -> list[Path]:
        pins = entry.files if (entry := locked(self.name)) else {}
        return [fetch(self.name, file.pinned(pins.get(file.name))) for file in self.files]

    def build(self) -> "Dataset":
        from tagboard.data.assemble import assemble

        module, function = self.reader.split(":")
        nodes, edges = getattr(import_module(f"tagboard.data.readers.{module}"), function)(*self.fetch())
        dataset = assemble(self.info, nodes, edges, drop_unknown=True)[0]
        if (self.nodes or dataset.num_nodes, self.edges or len(dataset.edges)) != (
            dataset.num_nodes,
            len(dataset.edges),
        ):
            raise TagboardError(f"{dataset} has the wrong size.")
        return dataset


def _github(repository: str, commit: str, path: str, **checksum: str) -> Source:
    url = f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"
    return Source(path.rpartition("/")[2], url, **checksum)


_LLM4NG = ("jianxiangyu/LLM4NG", "d0d2904329aed3bf9df4ce0b7bea9ef251d2c6d6")
_NEO4J = ("neo4j/graph-data-science-client", "aafe07f527a439ee4371601718a8aeffbda156f7")
_TAPE = ("XiaoxinHe/TAPE", "331e61664be928847af439b27de661eb8f182205")
_TRAIS = ("TRAIS-Lab/LLM-Structured-Data", "6a25eca725b44fe95eea25dc5e69f32765244896")

_ENTRIES = (
    CatalogEntry(
        DatasetInfo(
            name="scipy-api",
            title="SciPy API",
            description="The functions and classes of the installed SciPy, linked by the See Also sections "
            "of their docstrings and labelled by subpackage. It changes with SciPy's version.",
            credit="The SciPy developers",
            sources=["https://scipy.org"],
        ),
        "scipy_api:read",
        library="scipy",
    ),
    CatalogEntry(
        DatasetInfo(
            name="cora",
            title="Cora",
            description="Machine-learning papers with title and abstract, linked by citation, in seven topics.",
            credit="McCallum et al. 2000; Sen et al. 2008",
            sources=[f"https://github.com/{_LLM4NG[0]}", f"https://github.com/{_NEO4J[0]}"],
            repairs=[
                "276 abstracts and 44 titles that only repeat those of the paper listed above are blanked, "
                "which leaves one paper without text. Scores that use text are therefore not exactly "
                "comparable with those of papers that used the unrepaired file."
            ],
            largest_component=True,
        ),
        "citations:cora",
        (
            _github(
                *_LLM4NG,
                "dataset/cora_process/raw_text.txt",
                sha256="2cac9c11a11ec1c06d1e5b6df12668dfb1569dbc4d83a54ba1a38729bff254a6",
            ),
            _github(
                *_NEO4J,
                "src/graphdatascience/resources/cora/cora_nodes.parquet.gzip",
                sha256="c54c0625af98570287dcb25e9f29e0b229948352a8de1dbf202fa39f36bfe591",
            ),
            _github(
                *_LLM4NG,
                "dataset/cora_orig/cora.cites.gz",
                sha256="bbbfde6021351d71f93e46c308e99c9cd9755c48f9a990791da1749977a65643",
            ),
        ),
        nodes=2708,
        edges=5278,
    ),
    CatalogEntry(
        DatasetInfo(
            name="citeseer",
            title="Citeseer",
            description="Computer-science papers with title and abstract, linked by citation, in six fields.",
            credit="Giles et al. 1998; Sen et al. 2008",
            sources=[f"https://github.com/{_TAPE[0]}"],
            repairs=["335 citations that name a paper without text are dropped, as are self-citations."],
            largest_component=True,
        ),
        "citations:citeseer",
        (
            _github(
                *_TAPE,
                "dataset/CiteSeer-Orig/citeseer_texts.txt",
                sha256="9070723640766aaa09875ce72397a4325feecac968ed9fb44152820b651f1f17",
            ),
            _github(
                *_TAPE,
                "dataset/CiteSeer-Orig/citeseer.cites",
                sha256="cd9730630eaaa745058c2cd2cce6b9afb79ca71278a479aebec55f4cf5eb7f30",
            ),
        ),
        nodes=3186,
        edges=4225,
    ),
    CatalogEntry(
        DatasetInfo(
            name="arxiv-titles",
            title="arXiv titles",
            description="Titles of computer-science preprints, linked by citation and labelled by subject area. "
            "It is not TAG4LP's arxiv-2023.",
            credit="Huang, Zhang, Mei and Ma 2023 (arXiv:2309.16595)",
            sources=[f"https://github.com/{_TRAIS[0]}"],
            repairs=[
                "Titles are lower-cased and evenly spaced: their form gives away which collection they came from."
            ],
            largest_component=True,
        ),
        "arxiv:titles_only",
        (
            _github(
                *_TRAIS,
                "dataset/arxiv_2023/raw/titles.csv.gz",
                sha256="15e583319efdb8632d8ff64aa3948811da89b73744e3203a1bcef0c3fdd95a38",
            ),
            _github(
                *_TRAIS,
                "dataset/arxiv_2023/raw/labels.csv.gz",
                sha256="63a562fd69f8bb9abb6354c2fa998ef223d4d4199c1e40126d6876f13d34e3b6",
            ),
            _github(
                *_TRAIS,
                "dataset/arxiv_2023/raw/edges.csv.gz",
                sha256="5f2db3fcbbfb34a830622fa62f413254119aec915f105013a6ca3de206b5c090",
            ),
        ),
        nodes=33868,
        edges=303379,
    ),
)

CATALOG = {entry.name: entry for entry in _ENTRIES}
