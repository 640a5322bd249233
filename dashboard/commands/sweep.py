"""`dpscope sweep`."""

import click


@click.command()
def sweep() -> None:
    raise NotImplementedError
