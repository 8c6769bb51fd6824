"""The manual's commands and code run as written, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r'^(<!-- not run: .+ -->\n)?```(\w*)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)


def steps(page):
    """(language, file name, text). A page's Python blocks share their names, so they run as one, where the last is."""
    blocks = [(language, name, text) for skip, language, name, text in FENCE.findall(page.read_text()) if not skip]
    blocks = [block for block in blocks if block[1] or block[0] in ("python", "console")]
    code = [place for place, (language, name, _) in enumerate(blocks) if language == "python" and not name]
    joined = ("python", "", "\n".join(blocks[place][2] for place in code))
    return [joined if place in code else block for place, block in enumerate(blocks) if place not in code[:-1]]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(not name for _, name, _ in steps(page))], ids=lambda page: page.stem
)
def test_examples_run(page, tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, name, text in steps(page):
        if name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            continue
        script = "\n".join(line[2:] for line in text.replace("\\\n", "").splitlines() if line.startswith("$ "))
        command = [sys.executable, "-c", text] if language == "python" else ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{text}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text())):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
