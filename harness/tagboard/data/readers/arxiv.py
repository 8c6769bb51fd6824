"""Citation graphs of arXiv's computer-science preprints."""

from pathlib import Path

import numpy as np

from tagboard.data.assemble import as_list
from tagboard.data.readers.formats import Tables, edge_list, read_columns

# Spelt out, since zero-shot entries read the class names.
SUBJECTS = {
    "ai": "Artificial Intelligence",
    "ar": "Hardware Architecture",
    "cc": "Computational Complexity",
    "ce": "Computational Engineering, Finance, and Science",
    "cg": "Computational Geometry",
    "cl": "Computation and Language",
    "cr": "Cryptography and Security",
    "cv": "Computer Vision and Pattern Recognition",
    "cy": "Computers and Society",
    "db": "Databases",
    "dc": "Distributed, Parallel, and Cluster Computing",
    "dl": "Digital Libraries",
    "dm": "Discrete Mathematics",
    "ds": "Data Structures and Algorithms",
    "et": "Emerging Technologies",
    "fl": "Formal Languages and Automata Theory",
    "gl": "General Literature",
    "gr": "Graphics",
    "gt": "Computer Science and Game Theory",
    "hc": "Human-Computer Interaction",
    "ir": "Information Retrieval",
    "it": "Information Theory",
    "lg": "Machine Learning",
    "lo": "Logic in Computer Science",
    "ma": "Multiagent Systems",
    "mm": "Multimedia",
    "ms": "Mathematical Software",
    "na": "Numerical Analysis",
    "ne": "Neural and Evolutionary Computing",
    "ni": "Networking and Internet Architecture",
    "oh": "Other Computer Science",
    "os": "Operating Systems",
    "pf": "Performance",
    "pl": "Programming Languages",
    "ro": "Robotics",
    "sc": "Symbolic Computation",
    "sd": "Sound",
    "se": "Software Engineering",
    "si": "Social and Information Networks",
    "sy": "Systems and Control",
}


def subject(code: str) -> str:
    """Of "cs.LG" or "arxiv cs lg"."""
    return SUBJECTS[code[-2:].lower()]


def titles_only(titles: Path, labels: Path, edges: Path) -> Tables:
    texts = [" ".join(title.lower().split()) for title in as_list(*read_columns(titles, ["titles"]))]
    classes = [subject(code) for code in as_list(*read_columns(labels, ["labels"]))]
    return {"id": np.arange(len(texts)), "text": texts, "label": classes}, edge_list(edges, header=True)
