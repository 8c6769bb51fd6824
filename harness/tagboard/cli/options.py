"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

task = click.option(
    "--task", type=click.Choice(["link", "node"], case_sensitive=False), help="Default: every task the entry has."
)
device = click.option(
    "--device", default="cpu", show_default=True, help="Where models run: cpu, cuda, cuda:N, mps or xpu."
)
jobs = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), help="Runs at a time. Default: one per core on small graphs."
)
sandbox = click.option(
    "--sandbox", is_flag=True, help="Run entries under bubblewrap, with no network and none of your files."
)
settings = click.option(
    "--setting",
    "settings",
    multiple=True,
    metavar="NAME",
    help="standard (the default), new-nodes, K-shot such as 5-shot, zero-shot, or all. May be repeated.",
)


def access(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --endpoint and --max-tokens, which the command gets as one `access`."""

    @click.option(
        "--endpoint",
        multiple=True,
        metavar="LABEL=URL",
        help="Let entries prompt this OpenAI-compatible server. Its key is read from TAGBOARD_KEY_<LABEL>.",
    )
    @click.option(
        "--max-tokens",
        type=click.IntRange(min=0),
        metavar="N",
        help="Stop before uncached prompts and replies pass N tokens. Default: 1,000,000 for endpoints.",
    )
    @wraps(command)
    def with_access(endpoint: tuple[str, ...], max_tokens: int | None, **others: Any) -> None:
        from tagboard.text.prompting.access import granted

        command(access=granted(endpoint, max_tokens), **others)

    return with_access
