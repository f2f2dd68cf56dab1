"""Sizes past which input is refused."""

DOCUMENT_CHARACTERS = 50_000_000
MODEL_BYTES = 50_000_000
RULE_CHARACTERS = 100_000
RULE_ELEMENTS = 2_000
# The most tokens in a filler, in a gap between captures, and in one list.
SPAN_TOKENS = 2_000
CANDIDATE_SPANS = 20_000_000  # In one document.
