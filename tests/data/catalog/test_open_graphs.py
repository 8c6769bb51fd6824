"""Each open graph's reader, on a tiny repository of its shape."""

import pytest

from support.own_files import content
from support.repositories import entry_of, relationship, stix
from tagboard.data.catalog import CATALOG, repository_entry
from tagboard.data.catalog.repository_entry import classes, months


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path))
    monkeypatch.setattr(repository_entry, "SMALLEST_CLASS", 1)
    monkeypatch.setattr(repository_entry, "MONTHS", tmp_path)

    def build(name, files, months=""):
        (tmp_path / f"{name}.txt").write_text(months)
        entry = entry_of(name, tmp_path / name / "repo", files)
        dataset = entry.build()
        times = dict(zip(dataset.ids, map(dataset.time_text, dataset.times), strict=True))
        return *content(dataset), times, entry.license_file.read_text()

    return build


RING = """/-
Copyright (c) 2020 The authors.
-/
module
public import Mathlib.Data.Pair
meta import Mathlib.Data.Bare -- no node
import all Mathlib.Order.Top
import Outside

/-!
# Rings

See `Mathlib/Data/Pair.lean`, Data.Pair or [a page](https://example.org/a_(b)) /- aside -/ for `Ring.one`.
```lean
import Mathlib.Order.Far
```
* `f[i](x)` by [Some Author][author1999]
-/
/-! Second -/
"""


def test_mathlib(build):
    files = {
        "LICENSE": "The licence\n",
        "Archive/Other.lean": "import Mathlib.Data.Pair\n/-! Not in the library -/",
        "Mathlib/Data/Bare.lean": "def bare := 1",
        "Mathlib/Data/Pair.lean": "/-! Pairs -/",
        "Mathlib/Order/Far.lean": "/-! Far -/",
        "Mathlib/Order/Top.lean": "/-! Tops -/",
        "Mathlib/RingTheory/Ring.lean": RING,
    }
    nodes, edges, times, notice = build("mathlib", files, "2021-01 2021-02\n2021-03 2024-12")
    assert nodes == {
        "Mathlib.Data.Pair": ("Pairs", "Basic Data Types"),
        "Mathlib.Order.Far": ("Far", "Order Theory"),
        "Mathlib.Order.Top": ("Tops", "Order Theory"),
        "Mathlib.RingTheory.Ring": (
            "Rings. See , or a page /- aside -/ for Ring.one. f[i](x) by Some Author",
            "Ring Theory",
        ),
    }
    assert edges == ["Mathlib.Data.Pair-Mathlib.RingTheory.Ring", "Mathlib.Order.Top-Mathlib.RingTheory.Ring"]
    assert (times["Mathlib.Order.Far"], times["Mathlib.RingTheory.Ring"]) == ("2021-02-01", "2024-12-01")
    assert notice == "The licence\n\nCopyright (c) 2020 The authors.\n"


def page(slug, body="Words.", title="null"):
    return {f"files/en-us/{slug.lower()}/index.md": f"---\ntitle: {title}\nslug: {slug}\n---\n\n{body}\n"}


GUIDE = """{{APIRef("DOM")}}{{PreviousMenuNext("Glossary/Unlinked")}}

> [!NOTE]
> Not this.

The **`a_b`** of {{HTMLElement("div")}}, a {{domxref("node.MAKE()", "maker")}}
and [a term](/en-US/docs/Old_(Term)#part) &amp; <kbd>more</kbd>.{{optional_inline}}

```js
{{Glossary("Unlinked")}}
```

\\{{Glossary("Unlinked")}} {{cssxref("&lt;color&gt;")}} {{cssxref("rgb()")}} {{jsxref("Array.prototype.at()")}}
<a href="/en-us/docs/web/http/reference/headers/accept">x</a> {{domxref("Nowhere")}}
"""


def test_mdn(build):
    linked = [
        "Glossary/Term",
        "Web/API/Node/make_static",
        "Web/CSS/Reference/Values/color_value",
        "Web/CSS/Reference/Values/color_value/rgb",
        "Web/HTML/Reference/Elements/div",
        "Web/HTTP/Reference/Headers/Accept",
        "Web/JavaScript/Reference/Global_Objects/Array/at",
    ]
    files = page("Games/Guide", GUIDE, '"A guide: `one`"') | {"LICENSE.md": "The licence"}
    files["files/en-us/_redirects.txt"] = "# FROM\tTO\n/en-US/docs/old_(term)\t/en-US/docs/Glossary/Term\n"
    for slug in (*linked, "Glossary/Unlinked", "Web/CSS/Reference/Properties/color"):
        files |= page(slug)
    nodes, edges, times, _ = build("mdn", files, "2025-06 " + "2020-09 " * 9)
    assert nodes["Games/Guide"] == ("A guide: one. The a_b of <div>, a maker and a term & more.", "Game development")
    assert nodes["Web/API/Node/make_static"] == ("null. Words.", "Web APIs")
    assert edges == [f"Games/Guide-{slug}" for slug in linked]
    assert times["Games/Guide"] == "2025-06-01"


CHAPTERS = r"""\begin{multicols}{2}
First Part
\item \hyperref[rings-section-phantom]{More on Rings}
Second Part
\item \hyperref[spaces-section-phantom]{Spaces}
\item \hyperref[index-section-phantom]{Index}
"""
RINGS = r"""
\begin{definition}
\label{definition-ring}
A {\it ring} is \'etale. % as in \ref{lemma-one}
\end{definition}

\begin{lemma}
\label{lemma-one}
One.
\end{lemma}
"""
SPACES = r"""
\begin{theorem}[Main theorem]
\label{theorem-main}
\begin{reference}
\cite{Book}
\end{reference}
By More on Rings, Definition
\ref{rings-definition-ring} we have \begin{enumerate}
\item \label{item-first} $x \in \mathcal{X}$ \cite[p. 1]{Book}.
\end{enumerate}
\end{theorem}

\begin{lemma}
\label{lemma-one}
Another one.
\end{lemma}

\begin{proof}
See Section \ref{section-start} and \ref{rings-lemma-one}.
\end{proof}

\begin{remark}
\label{remark-untagged}
See \ref{theorem-main}.
\end{remark}

\begin{proof}
By \ref{rings-definition-ring}.
\end{proof}

\begin{proof}[Proof of Theorem \ref{theorem-main}]
By \ref{lemma-one}.
\end{proof}
"""


def test_stacks(build):
    tags = "# tag,label\nA,spaces-section-start\nB,spaces-lemma-one\nC,rings-lemma-one\nD,rings-definition-ring\n"
    files = {
        "chapters.tex": CHAPTERS,
        "rings.tex": RINGS,
        "spaces.tex": SPACES,
        "tags/tags": tags + "E,spaces-theorem-main\nF,spaces-item-first\n",
        "introduction.tex": "\\begin{verbatim}\nCopyright\n\\end{verbatim}",
        "COPYING": "The licence",
        "CONTRIBUTORS": "The authors",
    }
    nodes, edges, times, notice = build("stacks", files)
    assert nodes == {
        "B": ("Another one.", "Second Part"),
        "C": ("One.", "First Part"),
        "D": ("A ring is étale.", "First Part"),
        "E": (r"Main theorem. By Definition we have $x \in \mathcal{X}$.", "Second Part"),
    }
    assert edges == ["B-C", "B-E", "D-E"]
    assert times == {"B": "1", "C": "2", "D": "3", "E": "4"}
    assert notice.split() == ["Copyright", "The", "licence", "The", "authors"]


def test_attack(build):
    description = "Uses [Phish](https://example.org/T1566) T1566.001 by <code>sh</code> (Citation: A (b) 2020)."
    files = (
        stix("malware", "Worm", description=description, created="2022-09-30T12:00:00.000Z")
        | stix("attack-pattern", "Phish")
        | stix("tool", "Saw")
        | stix("tool", "Revoked", revoked=True)
        | stix("campaign", "Deprecated", x_mitre_deprecated=True)
        | stix("x-mitre-tactic", "Tactic")
        | relationship("Worm", "Phish")
        | relationship("Worm", "Revoked")
        | relationship("Worm", "Saw", revoked=True)
    )
    nodes, edges, times, _ = build("attack", files | {"LICENSE.txt": ""})
    assert nodes == {
        "Worm": ("Worm. Uses Phish by sh.", "Malware"),
        "Phish": ("Phish", "Attack Technique"),
        "Saw": ("Saw", "Software Tool"),
    }
    assert (edges, times["Worm"]) == (["Phish-Worm"], "2022-09-30 12:00:00")


def test_a_class_of_under_forty_is_unlabelled():
    assert classes(["a"] * 40 + ["b"] * 39) == ["a"] * 40 + [""] * 39


@pytest.mark.parametrize("name", ["mathlib", "mdn"])
def test_a_month_is_shipped_for_each_node(name):
    assert len(months(name)) == CATALOG[name].nodes
