"""Markdown tables and plots."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

IMAGES = Path(__file__).parent.parent / "docs" / "images"
COLOURS = ("#0b6bcb", "#d1682e", "#6b7280", "#2f9e6e", "#9b59b6", "#c2a018")

Curve = Mapping[float, float]


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = ""
) -> None:
    """Print a titled table. Floats get one decimal place, and None is left blank."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells]
    print(f"### {title}", "", *lines, "", *([note, ""] if note else []), sep="\n", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}"
    return "" if value is None else str(value).replace("|", "\\|")


def plot_curves(
    name: str, panels: Mapping[str, Mapping[str, Curve]], x: str, y: str, log: bool = True
) -> Path:
    """Draw `{panel: {line: {x: y}}}` into docs/images/`name`. The first line is the one stressed.

    With `log`, the x axis is logarithmic and has a tick at each point.
    """
    import matplotlib
    from matplotlib.figure import Figure

    columns = min(3, len(panels))
    rows = -(-len(panels) // columns)
    style = {"font.size": 10, "svg.hashsalt": name, "axes.edgecolor": "#9ca3af"}
    style |= {"figure.constrained_layout.hspace": 0.08, "figure.constrained_layout.wspace": 0.06}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        figure = Figure((max(5.5, 3.4 * columns), 2.6 * rows + 0.8), layout="constrained")
        for number, (title, lines) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, number)
            for rank, (label, curve) in enumerate(lines.items()):
                axes.plot(
                    *zip(*sorted(curve.items()), strict=True),
                    label=label,
                    color=COLOURS[rank % len(COLOURS)],
                    marker="o",
                    markersize=4,
                    linewidth=1.5 if rank else 2.4,
                    zorder=10 - rank,
                )
            if log:
                ticks = sorted({at for curve in lines.values() for at in curve})
                axes.set_xscale("log")
                axes.set_xticks(ticks, [f"{at:g}" for at in ticks])
                axes.minorticks_off()
            axes.set_title(title, loc="left", fontweight="bold", fontsize=11)
            axes.spines[["top", "right", "left"]].set_visible(False)
            axes.tick_params(length=0, labelcolor="#4b5563")
            axes.grid(axis="y", color="#e5e7eb")
        handles, labels = figure.axes[0].get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside upper right", ncols=4, frameon=False)
        figure.supxlabel(x, fontsize=10)
        figure.supylabel(y, fontsize=10)
        IMAGES.mkdir(parents=True, exist_ok=True)
        figure.savefig(IMAGES / name, dpi=150, metadata={"Date": None})
    return IMAGES / name
