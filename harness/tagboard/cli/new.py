import click


@click.command("new")
@click.argument("name")
@click.option(
    "--modality",
    type=click.Choice(["gnn", "text", "fusion"]),
    default="gnn",
    show_default=True,
    help="What it reads: edges and word counts, a language model's embeddings, or edges and embeddings.",
)
@click.option("--maintainer", "maintainers", multiple=True, metavar="LOGIN", help="Your GitHub login.")
def command(name: str, modality: str, maintainers: tuple[str, ...]) -> None:
    """Write a working entry to start from, in submissions/NAME."""
    from tagboard.submission.new import write_entry

    folder = write_entry(name, modality, maintainers)
    click.echo(
        f"Wrote {folder}/model.py and {folder}/submission.toml. Next:\n"
        f"  tagboard check {name}\n"
        f"  tagboard run {name} -d scipy-api"
    )
