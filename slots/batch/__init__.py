"""Running a model over many documents: in this process, in several, or on a `cluster`."""

from slots.batch.local import extract_files
from slots.batch.work import Job, Tally

__all__ = ["Job", "Tally", "extract_files"]
