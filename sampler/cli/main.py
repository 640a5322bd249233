"""The `dpscope` command."""

import gc
import os
import sys
import threading
from typing import Any

import click

from sampler.cli.cohort import cohort
from sampler.cli.fit import fit
from sampler.cli.place import place
from sampler.cli.serve import serve
from sampler.cli.signatures import signatures
from sampler.cli.sweep import sweep
from sampler.cli.tree import tree
from sampler.errors import InputError


class Commands(click.Group):
    """Serves when no command is named, and shows an InputError as one line."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, *ctx.help_option_names, "--version"):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="dpscope")
def main() -> None:
    """Dirichlet-process clustering of read counts, and of measurements with their own uncertainty.

    With no command, dpscope opens the dashboard.
    """


for command in (serve, fit, place, tree, sweep, cohort, signatures):
    main.add_command(command)


def program() -> None:
    """The installed command."""
    # Imports make a million lasting objects, and collecting among them would take a fifth of a short run.
    gc.set_threshold(100_000, 10, 10)
    try:
        main()
    except SystemExit as ending:
        if ending.code and isinstance(ending.code, int) and threading.active_count() > 1:
            # After Ctrl-C a thread may still be compiling, and LLVM aborts if Python is torn down under it.
            sys.stdout.flush()
            os._exit(ending.code)
        raise
    finally:
        gc.freeze()
