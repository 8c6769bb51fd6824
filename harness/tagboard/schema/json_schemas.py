"""The JSON Schemas that the pydantic models generate. `python -m tagboard.schema.json_schemas DIR` writes them."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from tagboard.errors import TagboardError
from tagboard.schema.base import Record
from tagboard.schema.factsheet import Factsheet
from tagboard.schema.manifest import Manifest

MODELS: dict[str, type[Record]] = {"factsheet": Factsheet, "manifest": Manifest}


@cache
def json_schema(kind: str) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **MODELS[kind].model_json_schema()}


def schema_files() -> dict[str, str]:
    """Each schema's file name and text."""
    return {f"{kind}.schema.json": json.dumps(json_schema(kind), indent=1) + "\n" for kind in MODELS}


def check_schema(kind: str, document: Any, name: str) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    if fault := best_match(Draft202012Validator(json_schema(kind)).iter_errors(document)):
        raise TagboardError(f"{name} breaks the {kind} schema at {fault.json_path}: {fault.message[:300]}")


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        Path(sys.argv[1], file_name).write_text(text, encoding="utf-8")
