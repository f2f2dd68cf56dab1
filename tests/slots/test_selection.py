import pytest
from hypothesis import given
from hypothesis import strategies as st

from rapier import Rapier, RapierError
from rapier.rules import parse_model
from slots.selection import choose_documents

MODEL = Rapier.from_model(
    parse_model(
        """rapier-rules 1
        slot city  length=1..1  bias=-9.0
          +18 [word=in] <[kind=capital]>
          +9 [word=near] <[kind=capital]>
          +10 [word=by] <[kind=capital]>
        """
    )
)


def test_doubtful_texts_and_those_with_nothing_found_come_before_sure_ones():
    texts = ["One in Oslo", "Two near Rome", "Three in Bern", "Nothing here", "Five in Riga"]
    assert set(choose_documents(MODEL, texts, 2)) == {1, 3}


def test_a_doubtful_value_that_recurs_comes_first():
    texts = ["One near Oslo", "Two near Rome", "Three near Bern", "Four near Rome"]
    assert all(choose_documents(MODEL, texts, seed=seed)[0] in (1, 3) for seed in range(5))


def test_a_copy_of_what_is_chosen_or_labelled_waits():
    texts = ["Work near Rome", "Work near Rome", "Live by Oslo"]
    assert choose_documents(MODEL, texts, 2)[1] == 2
    assert choose_documents(MODEL, texts) != [2]
    assert choose_documents(MODEL, texts, labelled=["Work near Rome"]) == [2]


@given(
    st.sampled_from([MODEL, None]),
    st.lists(st.sampled_from(["", "!", "in Oslo", "near Rome", "by Bern near Riga"]), max_size=6),
    st.integers(0, 8),
)
def test_the_choice_is_distinct_positions_and_repeats(model, texts, count):
    chosen = choose_documents(model, texts, count)
    assert len(set(chosen) & set(range(len(texts)))) == len(chosen) == min(count, len(texts))
    assert choose_documents(model, iter(texts), count) == chosen


def test_a_bad_count_is_refused():
    with pytest.raises(RapierError, match="count"):
        choose_documents(MODEL, ["a"], -1)
