"""The Stacks project, a textbook of algebraic geometry: its statements and their cross-references."""

import re
import unicodedata
from collections import defaultdict

from tagboard.data.catalog.entry import Tables
from tagboard.data.catalog.repository_entry import RepositoryEntry, classes, edge_columns
from tagboard.data.repositories import Files, Repository
from tagboard.schema.dataset import DatasetInfo

_KINDS = "lemma|theorem|proposition|definition|remarks?|example|situation|exercise"
_BLOCK = re.compile(rf"^\\begin\{{({_KINDS}|proof)\}}(\[[^\n]*\])?(.*?)\\end\{{\1\}}", re.DOTALL | re.MULTILINE)
_CHAPTER = re.compile(r"\\hyperref\[(.*)-section-phantom\]\{(.*)\}")
_LABEL, _REF = re.compile(r"\\label\{(.*?)\}"), re.compile(r"\\ref\{(.*?)\}")
_COMMENT = re.compile(r"(?<!\\)%.*")
_ASIDE = re.compile(r"\\begin\{(reference|slogan|history)\}.*?\\end\{\1\}", re.DOTALL)
_MARKUP = re.compile(
    r"\(\\ref\{[^}]*\}\)|\\(?:ref|label|href|url)\{[^}]*\}|\\cite(?:\[[^\]]*\])?\{[^}]*\}"
    r"|\\(?:begin|end)\{(?:enumerate|itemize|quote|equation)\}|\\(?:item|medskip|noindent)\b"
)
_EMPHASIS = re.compile(r"(?:\{\\(?:it|bf|em)\b|\\emph\{)((?:[^{}]|\{[^{}]*\})*)\}")
_ACCENT = re.compile(r"""\\(['`"^])\{?([A-Za-z])(?:(?<=\{.)\})?|\{\\(v) ([A-Za-z])\}""")
_COMBINING = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "v": "\u030c"}


def read(files: Files) -> Tables:
    rows = [line.split(",") for line in files["tags/tags"].splitlines() if line and not line.startswith("#")]
    tags = {label: tag for tag, label in rows}
    position = {tag: number for number, (tag, _) in enumerate(rows)}  # tags are only ever appended
    chapter_name = _chapter_name(files["chapters.tex"])
    texts, parts = {}, {}
    cited: dict[str, list[str]] = defaultdict(list)
    for chapter, part in _parts(files["chapters.tex"]).items():
        statement = None
        for kind, title, body in _BLOCK.findall(_COMMENT.sub("", files.get(f"{chapter}.tex", ""))):
            if kind == "proof":
                # A proof follows its statement, unless its title names another.
                owner = next(iter(_referred_to(title, chapter, tags)), statement)
            else:
                body = _ASIDE.sub("", body)
                label = _LABEL.search(body)  # later ones name its items and equations
                owner = statement = tags.get(f"{chapter}-{label[1]}") if label else None
                if statement:
                    heading = f"{title[1:-1]}. " if title else ""
                    texts[statement], parts[statement] = _words(heading + body, chapter_name), part
            if owner:
                cited[owner] += _referred_to(body, chapter, tags)
    nodes = {
        "id": list(texts),
        "text": list(texts.values()),
        "label": classes(list(parts.values())),
        "time": [position[tag] for tag in texts],
    }
    return nodes, edge_columns(cited)


def _parts(contents: str) -> dict[str, str]:
    """By chapter. In `chapters.tex`, a part's title is a line of plain text."""
    parts, part = {}, ""
    for line in contents.splitlines():
        if chapter := _CHAPTER.search(line):
            parts[chapter[1]] = part
        elif line[:1].isalpha():
            part = line.strip()
    return parts


def _referred_to(latex: str, chapter: str, tags: dict[str, str]) -> list[str]:
    """Inside its own chapter, a label lacks the chapter's prefix."""
    return [tag for label in _REF.findall(latex) if (tag := tags.get(f"{chapter}-{label}") or tags.get(label))]


def _chapter_name(contents: str) -> re.Pattern[str]:
    """Finds "Morphisms of Spaces, " before "Lemma \\ref". Titles are shortened there, so it goes by their words."""
    words = sorted({word for _, title in _CHAPTER.findall(contents) for word in title.split()} | {"Homology", "Sets"})
    word = "|".join(map(re.escape, words))
    return re.compile(rf"(?<![\w'])(?![a-z])(?:(?:{word}) )*(?:{word}), (?=[A-Z][a-z]+ \(?\\ref)")


def _words(latex: str, chapter_name: re.Pattern[str]) -> str:
    """Formulas stay as they are written."""
    text = chapter_name.sub("", " ".join(latex.split()))
    text = _ACCENT.sub(lambda mark: (mark[2] or mark[4]) + _COMBINING[mark[1] or mark[3]], text)
    text = _EMPHASIS.sub(r"\1", _MARKUP.sub(" ", text))
    return re.sub(r" (?=[.,;)](?:\W|$))", "", unicodedata.normalize("NFC", " ".join(text.split())))


def _notice(files: Files) -> str:
    copyright_notice = files["introduction.tex"].partition("\\begin{verbatim}\n")[2].partition("\\end{verbatim}")[0]
    return "\n".join([copyright_notice, files["COPYING"], files["CONTRIBUTORS"]])


ENTRIES = (
    RepositoryEntry(
        DatasetInfo(
            name="stacks",
            title="The Stacks project",
            description="The lemmas, definitions and other statements of a textbook of algebraic geometry, linked by "
            "the references in them and their proofs, and labelled by the part of the book.",
            credit="The Stacks project authors; © 2005–2025 Johan de Jong",
            license="GFDL-1.2-or-later",
            sources=["https://github.com/stacks/stacks-project"],
            repairs=[
                "A node is a lemma, theorem, proposition, definition, remark, example, situation or exercise with a "
                "tag. Its text is the statement without its proof, with formulas in LaTeX.",
                "Labels, citations and references are removed from the texts, the last with their chapters' names.",
                "The time is the tag's position in the list of tags, which only grows at its end.",
            ],
        ),
        read,
        repository=Repository(
            ("https://github.com/stacks/stacks-project",),
            "4ac4815d5a00dc2eacab7824cf4e4baafe2773ac",
            r"[^/]*\.tex|tags/tags|COPYING|CONTRIBUTORS",
        ),
        notice=_notice,
        nodes=16_859,
        edges=43_243,
    ),
)
