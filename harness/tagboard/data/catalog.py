"""The datasets that Tagboard knows how to get. Importing this loads no reader."""

from tagboard.data.catalog_entry import CatalogEntry
from tagboard.data.sources import Source
from tagboard.schema.dataset import DatasetInfo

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


def _github(repository: str, commit: str, path: str, **checksum: str) -> Source:
    url = f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"
    return Source(path.rpartition("/")[2], url, **checksum)


_LLM4NG = ("jianxiangyu/LLM4NG", "d0d2904329aed3bf9df4ce0b7bea9ef251d2c6d6")
_NEO4J = ("neo4j/graph-data-science-client", "aafe07f527a439ee4371601718a8aeffbda156f7")
_TAPE = ("XiaoxinHe/TAPE", "331e61664be928847af439b27de661eb8f182205")
_TRAIS = ("TRAIS-Lab/LLM-Structured-Data", "6a25eca725b44fe95eea25dc5e69f32765244896")
_TAPE_2023 = ("XiaoxinHe/TAPE", "26f1e43b6aa9de39a8f68ab79d1f2b607d8baf01")
_WIKICS = ("pmernyei/wiki-cs-dataset", "f5207315d649377f936edb66d7d93f5342f01d81")
_CSTAG = "https://huggingface.co/datasets/Sherirto/CSTAG"
_OGB = "https://snap.stanford.edu/ogb/data"
_TAG4LP_ARCHIVE = "https://drive.google.com/file/d/15ZWzRESVpNFowt3zfm3v8-5DGdnMjFzk"


def _at(url: str) -> Source:
    """A file whose checksum the first lock will pin."""
    return Source(url.rpartition("/")[2], url)


def _amazon(name: str, goods: str, nodes: int) -> CatalogEntry:
    info = DatasetInfo(
        name=name.lower(),
        title=name,
        description=f"Amazon {goods}, linked when bought or viewed together and labelled by category.",
        credit="Yan et al. 2023 (CS-TAG)",
        sources=[_CSTAG],
        largest_component=True,
    )
    return CatalogEntry(info, "cstag:products", (_at(f"{_CSTAG}/resolve/main/{name}/{name}.csv"),), nodes=nodes)


def _papers_with_code(size: str, nodes: int) -> CatalogEntry:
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
    return CatalogEntry(info, "pyg_pickles:papers_with_code", files, nodes=nodes, tasks=("link",))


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
        nodes=2_708,
        edges=5_278,
        component=(2_485, 5_069),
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
        nodes=3_186,
        edges=4_225,
        component=(1_946, 3_359),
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
        nodes=33_868,
        edges=303_379,
        component=(33_441, 302_830),
    ),
    CatalogEntry(
        DatasetInfo(
            name="pubmed",
            title="PubMed",
            description="Papers on diabetes with title and abstract, linked by citation, in three classes.",
            credit="Namata et al. 2012; Sen et al. 2008; texts from He et al. 2024 (TAPE)",
            sources=[f"https://github.com/{_TAPE[0]}"],
            largest_component=True,
        ),
        "citations:pubmed",
        (
            _github(*_TAPE, "dataset/Pubmed-Diabetes/pubmed.json", blob="5907f2c938f10339f2f2f3a2740824d3c8eee12d"),
            _github(
                *_TAPE,
                "dataset/Pubmed-Diabetes/data/Pubmed-Diabetes.NODE.paper.tab",
                blob="99c58208ab8447cee8504f7c9f832112b1fda1e7",
            ),
            _github(
                *_TAPE,
                "dataset/Pubmed-Diabetes/data/Pubmed-Diabetes.DIRECTED.cites.tab",
                sha256="5f8d710649f2808b2ffe73dfe9ab9ce7b06da2ccfe3fd3d6660520a8e4ae2141",
            ),
        ),
        nodes=19_717,
        edges=44_324,
    ),
    CatalogEntry(
        DatasetInfo(
            name="wikics",
            title="Wiki-CS",
            description="Wikipedia articles on computer science, joined by their hyperlinks, in ten branches.",
            credit="Mernyei and Cangea 2020",
            sources=[f"https://github.com/{_WIKICS[0]}"],
            repairs=["Its twenty node splits give way to Tagboard's 60 / 20 / 20 split."],
            largest_component=True,
        ),
        "wikics:read",
        (
            _github(*_WIKICS, "dataset/data.json", blob="f1b743119df1a7a3bca449039c54034ae623a756"),
            _github(*_WIKICS, "dataset/metadata.json", blob="e5057f935e3f6ec40b59e8987ed79ec6d16312cf"),
        ),
        nodes=11_701,
    ),
    CatalogEntry(
        DatasetInfo(
            name="arxiv-2023",
            title="arXiv 2023",
            description="Computer-science preprints of 2023 with title and abstract, linked by citation and "
            "labelled by subject area.",
            credit="He et al. 2024 (TAPE)",
            sources=[f"https://github.com/{_TAPE_2023[0]}"],
            largest_component=True,
        ),
        "pyg_pickles:arxiv_2023",
        (
            _github(*_TAPE_2023, "dataset/arxiv_2023/graph.pt", blob="c5ecd5893e9d2ce8bfe607a0de0bcafaf5b5f6a2"),
            _github(
                *_TAPE_2023, "dataset/arxiv_2023_orig/paper_info.csv", blob="1b2a6ed0bde0b716f2704ff1dcbe7dc4a5d27854"
            ),
        ),
        nodes=46_198,
        component=(13_153, 34_130),
    ),
    _papers_with_code("small", 140),
    _papers_with_code("medium", 86_795),
    _amazon("History", "history books with title and description", 41_551),
    _amazon("Photo", "photography products with a review each", 48_362),
    CatalogEntry(
        DatasetInfo(
            name="ogbn-arxiv",
            title="ogbn-arxiv",
            description="Computer-science preprints with title and abstract, linked by citation and labelled by "
            "subject area, with OGB's node split by year.",
            credit="Hu et al. 2020 (Open Graph Benchmark); Wang et al. 2020 (Microsoft Academic Graph)",
            sources=["https://ogb.stanford.edu/docs/nodeprop/"],
        ),
        "ogb:arxiv",
        (_at(f"{_OGB}/nodeproppred/arxiv.zip"), _at(f"{_OGB}/misc/ogbn_arxiv/titleabs.tsv.gz")),
        nodes=169_343,
    ),
    CatalogEntry(
        DatasetInfo(
            name="citationv8",
            title="CitationV8",
            description="Papers from DBLP with title and abstract, linked by citation, without labels.",
            credit="Yan et al. 2023 (CS-TAG); Tang et al. 2008",
            sources=[_CSTAG],
            largest_component=True,
        ),
        "cstag:citations",
        tuple(_at(f"{_CSTAG}/resolve/main/CitationV8/Citation-2015.{suffix}") for suffix in ("csv", "pt")),
        nodes=1_106_759,
        component=(1_084_224, 6_099_084),
        tasks=("link",),
    ),
    CatalogEntry(
        DatasetInfo(
            name="ogbn-papers100m",
            title="ogbn-papers100M",
            description="Papers of all fields with title and abstract, linked by citation. Those on arXiv are "
            "labelled by subject area, with OGB's node split by year.",
            credit="Hu et al. 2020 (Open Graph Benchmark); Wang et al. 2020 (Microsoft Academic Graph)",
            sources=["https://ogb.stanford.edu/docs/nodeprop/"],
            largest_component=True,
        ),
        "ogb:papers100m",
        (_at(f"{_OGB}/nodeproppred/papers100M-bin.zip"), _at(f"{_OGB}/misc/ogbn_papers100M/paperinfo.zip")),
        nodes=111_059_956,
        memory_gb=750,
    ),
)

CATALOG = {entry.name: entry for entry in _ENTRIES}
