"""The local page on which people label documents and correct rules; see docs/review.md."""
