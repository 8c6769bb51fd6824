"""Options that several commands share."""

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
