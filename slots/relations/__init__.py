"""Relations and events: rules that capture several arguments at once."""

from slots.relations.estimator import METHODS, RelationMapper
from slots.relations.extractor import RelationExplanation, restricted

__all__ = ["METHODS", "RelationExplanation", "RelationMapper", "restricted"]
