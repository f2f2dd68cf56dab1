"""`rapier extract`."""

import sys
from typing import Annotated

import typer

from rapier.errors import RapierError
from slots import formats
from slots.cli import options, terminal
from slots.cli.outputs import check_output, check_replaceable
from slots.formats import ReadOptions, sources
from slots.formats.records import counted


@options.reads
def extract(
    model: options.ModelFile,
    inputs: options.Inputs,
    output: options.Output = None,
    output_format: options.OutputFormat = None,
    min_confidence: options.MinConfidence = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", min=0, help="Use N processes; 0 is one a core."),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler; `local` starts one."),
    ] = None,
    partition_size: Annotated[
        float,
        typer.Option(
            metavar="MB", min=0.001, help="The input that a cluster's worker takes at once."
        ),
    ] = 16,
    tuples: options.Tuples = None,
    *,
    reading: ReadOptions,
) -> None:
    """Fill in a template, or find the relations, for each document."""
    from rapier.storage import read_model
    from slots.batch import Job, extract_files
    from slots.cli.models import for_model, only

    rules, kind = read_model(model), formats.output_format(output, output_format)
    job = Job(only(rules, reading.slots), min_confidence, for_model(reading, rules, labels=False))
    to_screen = output in (None, "-") and sys.stdout.isatty()
    if to_screen and kind in ("xlsx", "parquet"):
        raise RapierError(f"{kind} cannot be shown on a terminal. Give -o a file.")
    if cluster:
        check_replaceable(output)
        if kind != "jsonl" or not output or output == "-":
            raise RapierError("--cluster writes JSON Lines. Give -o a folder, or a .jsonl file.")
        if tuples:
            raise RapierError("--tuples needs all the documents in one place. Drop --cluster.")
        from slots.batch.cluster import extract_on_cluster

        size = int(partition_size * (1 << 20))
        with terminal.progress() as report:
            tally = extract_on_cluster(
                job, inputs, output, cluster, jobs, terminal.note, report, size
            )
    else:
        files = sources(inputs, job.options, terminal.note)
        check_output(output, [model, tuples, *(source.path for source in files)])
        check_replaceable(output)
        with terminal.progress(not to_screen) as report:
            tally = extract_files(
                job, files, output, kind, 1 if jobs is None else jobs, terminal.note, report, tuples
            )
    for error in tally.examples:
        terminal.note(f"error: {error}")
    if tally.errors:
        terminal.note(
            f"{counted(tally.errors, 'document')} could not be read. "
            'Each has an "error" in the output, and the rest were written.'
        )
        raise typer.Exit(1)
