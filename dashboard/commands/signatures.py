"""`dpscope signatures`."""

import click


@click.command()
def signatures() -> None:
    raise NotImplementedError
