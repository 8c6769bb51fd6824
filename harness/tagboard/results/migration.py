"""Factsheets of earlier schemas, brought up to date as they are read. Their files stay as they are."""

from typing import Any

from tagboard.schema.versions import STANDARD

ORIGINAL_MEASURES = ("scores", "transfer", "robustness", "reproducibility", "consistency", "fairness", "cost")


def upgraded(document: Any) -> Any:
    if not isinstance(document, dict) or document.get("schema_version") != 1:
        return document
    added = {
        "schema_version": 2,
        "entry_code": None,
        "setting": STANDARD,
        "sample": None,
        "baselines_left_out": {},
        "measure_versions": dict.fromkeys(ORIGINAL_MEASURES, 1),
        "headline": "accuracy",
    }
    if document.get("task") == "link":
        split = document["split"]
        unused = document["dataset"]["edges"] - split["train"] - split["valid"] - split["test"]
        added |= {"headline": "mrr_edge", "split": split | {"unused": unused}}
    return document | added
