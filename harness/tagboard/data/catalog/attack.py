"""MITRE ATT&CK for enterprises: who attacks, with what, how, and what helps. Linked nodes rarely share a class."""

import json
import re
from datetime import datetime

from tagboard.data.catalog.entry import Tables
from tagboard.data.catalog.formats.markdown import without_link_targets
from tagboard.data.catalog.repository_entry import RepositoryEntry, classes
from tagboard.data.repositories import Files, Repository
from tagboard.schema.dataset import DatasetInfo

_CLASSES = {
    "attack-pattern": "Attack Technique",
    "campaign": "Attack Campaign",
    "course-of-action": "Mitigation",
    "intrusion-set": "Threat Group",
    "malware": "Malware",
    "tool": "Software Tool",
}
_CITATION = re.compile(r"\(Citation:(?:[^()]|\([^()]*\))*\)")
_MARKUP = re.compile(r"</?(?:code|b)>|`|\*\*|^[ \t]*(?:\*|#+)[ \t]", re.MULTILINE)
_CATALOG_NUMBER = re.compile(r"\b(?:[TM]1|[SGC]0|S1|G1)\d{3}(?:\.\d{3})?\b")  # its letter is the class


def read(files: Files) -> Tables:
    from tagboard.data.assemble import joined_texts

    bundles = (json.loads(text) for path, text in files.items() if path.endswith(".json"))
    objects = [each for bundle in bundles for each in bundle["objects"]]
    current = [each for each in objects if not (each.get("revoked") or each.get("x_mitre_deprecated"))]
    things = [each for each in current if each["type"] in _CLASSES]
    links = [each for each in current if each["type"] == "relationship"]
    nodes = {
        "id": [each["id"] for each in things],
        "text": joined_texts([_words(each[field]) for each in things] for field in ("name", "description")),
        "label": classes([_CLASSES[each["type"]] for each in things]),
        "time": [datetime.fromisoformat(each["created"]) for each in things],
    }
    return nodes, {end: [each[f"{end}_ref"] for each in links] for end in ("source", "target")}


def _words(markdown: str) -> str:
    text = _MARKUP.sub("", without_link_targets(_CITATION.sub(" ", markdown)))
    return re.sub(r" (?=[.,;:](?: |$))", "", " ".join(_CATALOG_NUMBER.sub("", text).split()))


ENTRIES = (
    RepositoryEntry(
        DatasetInfo(
            name="attack",
            title="MITRE ATT&CK",
            description="Techniques, malware, tools, groups, campaigns and mitigations of cyberattacks with name and "
            "description, joined by their stated relationships and labelled by kind.",
            credit="© 2025 The MITRE Corporation. This work is reproduced and distributed with the permission of "
            "The MITRE Corporation.",
            license="MITRE's ATT&CK licence",
            sources=["https://github.com/mitre/cti"],
            repairs=[
                "Nodes and edges are the objects of Enterprise ATT&CK v18.1 that are neither revoked nor deprecated.",
                "A text is the name and the description, without citations, link targets and ATT&CK's own numbers.",
                "The time is when the object was created.",
            ],
        ),
        read,
        repository=Repository(
            ("https://github.com/mitre/cti",),
            "421deacb77191b38bdd1bf63268954e93da91365",
            rf"enterprise-attack/({'|'.join(_CLASSES)}|relationship)/.*\.json|LICENSE\.txt",
        ),
        notice=lambda files: files["LICENSE.txt"],
        nodes=1_743,
        edges=19_215,
    ),
)
