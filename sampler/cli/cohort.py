"""`dpscope cohort`."""

from typing import Any

import click

from sampler.cli.batch import batch_options, progress, report_failures, show
from sampler.cli.inputs import take_input_options
from sampler.cli.options import refuse_replacing_inputs


@click.command()
@batch_options
def cohort(files: tuple[str, ...], output: str, force: bool, scheduler: str | None, **options: Any) -> None:
    """Cluster each patient in your files, into a folder of their own."""
    from sampler.runtime.jobs import executor_at
    from sampler.tuning.cohort import SUMMARY, fit_cohort, read_cohort

    patients = read_cohort(*files, **take_input_options(options))
    refuse_replacing_inputs([SUMMARY])
    with executor_at(scheduler) as executor:
        click.echo(f"Patients: {len(patients):,}.", err=True)
        table = fit_cohort(patients, output, executor=executor, force=force, progress=progress, **options)
    show(table.drop(columns="note"))
    click.echo(f"Results are in {output}")
    report_failures(table[table["verdict"] == "failed"].set_index("patient")["note"].to_dict())
