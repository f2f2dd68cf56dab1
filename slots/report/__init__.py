"""What a model does on documents, as HTML: a report, and the parts that the review page shares."""

from slots.report.page import RANKED, write_report

__all__ = ["RANKED", "write_report"]
