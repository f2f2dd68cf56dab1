import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from slots.relations.assembly import assemble
from slots.relations.candidates import Candidates

ROLES = ("a", "b", "c")


def obvious(rows, once):
    """Join rows of (role, position) pairs, surest first, each to the first record that fits."""
    records = []
    for row in rows:
        fitting = (
            record
            for record in records
            if row & record
            and len(row | record) == len(dict(row | record)) == len({at for _, at in row | record})
        )
        home = next(fitting, set())
        if not any(pair[0] in once and pair in other for pair in row - home for other in records):
            records += [] if home else [home]
            home |= row
    return records


pairs = st.builds(
    lambda roles, places: set(zip(roles[:2], places[:2], strict=True)),
    st.permutations(ROLES),
    st.permutations(range(1, 5)),
)


@given(st.lists(pairs, max_size=8), st.sets(st.sampled_from(ROLES)))
def test_records_are_those_of_the_obvious_join(rows, once):
    starts = np.array([[dict(row).get(role, -1) for role in ROLES] for row in rows], np.int64)
    spans = np.stack((starts, starts + (starts > 0)), -1).reshape(-1, 3, 2)
    records = assemble(Candidates(None, ROLES, spans), np.linspace(0.9, 0.5, len(rows)), 0.1, once)
    found = [
        {(role, at) for role, at in zip(ROLES, places, strict=True) if at > 0}
        for places in records.spans[:, :, 0].tolist()
    ]
    assert found == obvious(rows, once)
