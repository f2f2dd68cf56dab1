"""Learn readable extraction rules from a few filled templates."""

from typing import TYPE_CHECKING, Any

from rapier.errors import NotationError, RapierError, RapierWarning
from rapier.results import Fill, Span

if TYPE_CHECKING:
    from rapier.estimator import Rapier

__all__ = ["Fill", "NotationError", "Rapier", "RapierError", "RapierWarning", "Span"]


def __getattr__(name: str) -> Any:
    # The estimator brings NumPy and Numba, which commands such as `--help` do without.
    if name == "Rapier":
        from rapier.estimator import Rapier

        return Rapier
    raise AttributeError(f"module 'rapier' has no attribute {name!r}")
