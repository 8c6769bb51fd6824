"""What all of Tagboard's records share."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from tagboard.errors import did_you_mean

Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]*$", max_length=80)]
EntryName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]*(@[\w.+%=,-]+)?$", max_length=200)]
"""A name, or a variant's: `gcn@hidden=64,layers=3`."""
SettingName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]*$", max_length=40)]
DatasetName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=80)]
Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]
Link = Annotated[str, StringConstraints(pattern=r'^https?://[^\s<>"]+$', max_length=2000)]

_ADVICE = {
    r"^[a-z0-9][a-z0-9-]*$": "use lower-case letters, digits and hyphens",
    r"^[A-Za-z0-9][A-Za-z0-9_.-]*$": "use letters, digits, '.', '_' and '-'",
    r'^https?://[^\s<>"]+$': "give an http or https address",
}


class Record(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in sorted(given.keys() - cls.__pydantic_fields__.keys()):
                raise ValueError(f"unknown key '{key}'.{did_you_mean(str(key), cls.__pydantic_fields__)}")
        return given


def explain(error: ValidationError) -> str:
    """One line per fault: where, and what is wrong."""
    lines = []
    for fault in error.errors():
        what = fault["msg"].removeprefix("Value error, ")
        if advice := _ADVICE.get(fault.get("ctx", {}).get("pattern", "")):
            what = f"{fault['input']!r} will not do: {advice}"
        where = ".".join(str(step) for step in fault["loc"] if not str(step).startswith(("function-", "<")))
        lines.append(f"  {where}: {what}" if where else f"  {what}")
    return "\n".join(lines)
