"""The errors that bad input raises. Each message is one line: where, what, and the remedy."""


class RapierError(ValueError):
    """Input that cannot be used."""


class NotationError(RapierError):
    """A rule or a model file that cannot be read."""

    def __init__(self, problem: str, line: int = 1, column: int = 1, source: str = "") -> None:
        super().__init__(problem, line, column, source)
        self.problem, self.line, self.column, self.source = problem, line, column, source

    def __str__(self) -> str:
        source = f"{self.source}: " if self.source else ""
        return f"{source}line {self.line}, column {self.column}: {self.problem}"


class RapierWarning(UserWarning):
    """Input that was used, though not all of it as given."""
