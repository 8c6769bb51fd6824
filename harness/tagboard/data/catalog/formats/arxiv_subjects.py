"""arXiv's computer-science subject areas."""

# Spelt out, since zero-shot entries read the class names. In the order of ogbn-arxiv's label numbers.
SUBJECTS = {
    "na": "Numerical Analysis",
    "mm": "Multimedia",
    "lo": "Logic in Computer Science",
    "cy": "Computers and Society",
    "cr": "Cryptography and Security",
    "dc": "Distributed, Parallel, and Cluster Computing",
    "hc": "Human-Computer Interaction",
    "ce": "Computational Engineering, Finance, and Science",
    "ni": "Networking and Internet Architecture",
    "cc": "Computational Complexity",
    "ai": "Artificial Intelligence",
    "ma": "Multiagent Systems",
    "gl": "General Literature",
    "ne": "Neural and Evolutionary Computing",
    "sc": "Symbolic Computation",
    "ar": "Hardware Architecture",
    "cv": "Computer Vision and Pattern Recognition",
    "gr": "Graphics",
    "et": "Emerging Technologies",
    "sy": "Systems and Control",
    "cg": "Computational Geometry",
    "oh": "Other Computer Science",
    "pl": "Programming Languages",
    "se": "Software Engineering",
    "lg": "Machine Learning",
    "sd": "Sound",
    "si": "Social and Information Networks",
    "ro": "Robotics",
    "it": "Information Theory",
    "pf": "Performance",
    "cl": "Computation and Language",
    "ir": "Information Retrieval",
    "ms": "Mathematical Software",
    "fl": "Formal Languages and Automata Theory",
    "ds": "Data Structures and Algorithms",
    "os": "Operating Systems",
    "gt": "Computer Science and Game Theory",
    "db": "Databases",
    "dl": "Digital Libraries",
    "dm": "Discrete Mathematics",
}


def subject(code: str) -> str:
    """Of "cs.LG" or "arxiv cs lg"."""
    return SUBJECTS[code[-2:].lower()]
