"""Run every benchmark, or the named ones: each module here that defines `run(data)`."""

import argparse
import importlib
import os
import re
import sys
from pathlib import Path

HERE = Path(__file__).parent


def available() -> list[str]:
    # Read, not imported, so that one benchmark does not need the peers of the others.
    runs = re.compile(r"^def run\(", re.MULTILINE)
    return sorted(path.stem for path in HERE.glob("*.py") if runs.search(path.read_text("utf-8")))


def main() -> None:
    # Every figure is for one core unless it says otherwise.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    names = available()
    chosen = [word for word in sys.argv[1:] if word in names]
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description="Print Markdown tables of results. Name a benchmark to see its own options.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(names)}")
    parser.add_argument(
        "--data",
        type=Path,
        default=HERE.parent.parent / "shared" / "data",
        metavar="FOLDER",
        help="the folder of corpora (default: ../shared/data)",
    )
    modules = {name: importlib.import_module(f"benchmarks.{name}") for name in chosen or names}
    if len(chosen) == 1 and hasattr(modules[chosen[0]], "add_arguments"):
        modules[chosen[0]].add_arguments(parser)
    options = vars(parser.parse_intermixed_args())
    if unknown := sorted(set(options.pop("names")) - set(names)):
        parser.error(f"there is no benchmark {unknown[0]}. Choose from: {', '.join(names)}.")
    data = options.pop("data")
    if not data.is_dir():
        parser.error(f"{data} is not a folder. Give --data; datasets/README.md lists the sources.")
    for module in modules.values():
        module.run(data, **options)


if __name__ == "__main__":
    main()
