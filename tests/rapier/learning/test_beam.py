from rapier.learning.beam import beam_search


def neighbours(number, step):
    return [number - 1, number + 1]


def test_the_search_descends_to_the_cheapest_states():
    assert beam_search([0], neighbours, lambda n: abs(n - 9), width=3) == [9, 8, 10]


def test_parents_stay_so_that_patience_can_jump_over_a_useless_step():
    def search(patience):
        costs = {0: 5, 3: 1}
        jump = lambda n, step: [n + step]  # noqa: E731
        return beam_search([0], jump, lambda n: costs.get(n, 9), width=1, patience=patience)

    assert (search(2), search(3)) == ([0], [3])


def test_it_ends_when_finished_or_out_of_steps():
    far = {"cost": lambda n: -n, "width": 1}
    assert beam_search([0], neighbours, steps=4, **far) == [4]
    assert beam_search([0], neighbours, finished=lambda beam: beam[0] == 6, **far) == [6]
    assert beam_search([], neighbours, **far) == []


def test_ties_go_to_the_earlier_state_and_twins_to_the_cheaper():
    words = ["pear", "fig", "plum", "kiwi", "peach"]
    found = beam_search(words, lambda *_: [], len, width=9, identity=lambda word: word[0])
    assert found == ["fig", "pear", "kiwi"]
