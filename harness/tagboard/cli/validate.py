"""`tagboard validate`."""

from pathlib import Path

import click


@click.command("validate")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def command(paths: tuple[Path, ...]) -> None:
    """Check manifests and factsheets, or folders of them.

    A factsheet must fit the schema, agree with its outcomes, and be of today's entry, data, split and protocol.
    """
    from tagboard.errors import TagboardError
    from tagboard.progress import say
    from tagboard.results.validation import find_documents, validate

    documents = list(dict.fromkeys(document for path in paths for document in find_documents(path)))
    invalid = 0
    for document in documents:
        try:
            validate(document)
        except TagboardError as error:
            say(str(error))
            invalid += 1
    if invalid:
        raise TagboardError(f"{invalid} of {len(documents)} files failed.")
    click.echo(f"{len(documents)} file{'s are' if len(documents) > 1 else ' is'} valid.")
