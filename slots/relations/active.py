"""Active learning: choose a rule, ask about its extractions, and correct the rules' worth.

The model records every answer, as a comment, so saving it is all that resuming needs.
"""

import hashlib
import itertools
import json
from collections.abc import Sequence

import attrs
import numpy as np

from rapier.arrays import Ints
from rapier.base import check_choice, checked_texts
from rapier.errors import RapierError
from rapier.results import Relation
from rapier.rules import Model, Rule, Target
from rapier.syntax import parse
from slots.relations.extractor import RelationExtractor, arguments_at
from slots.relations.judging import Judgement, judge
from slots.relations.lessons import tally, with_tally

ALPHA, BETA, GAMMA = 10, 30, 20
ANSWERS = ("correct", "error", "ignore")
POOL_CHARACTERS = 2_000_000  # Of a larger pool, a random part of this size is used.

_ANSWER = "answer"
_UNSURE = 0.35
_DOUBT = 0.05  # The variance of the weight of a rule that has few examples.


@attrs.frozen
class Choice:
    """A rule to ask about: the `index`th of its `relation`."""

    relation: str
    index: int
    name: str
    rule: Rule


@attrs.frozen
class Question:
    """An extraction, in the `sentence` (or sentences) between two offsets of the `text`."""

    id: str
    text: str
    relation: Relation
    sentence: tuple[int, int]
    choice: Choice
    key: str
    row: int


def constraints(rule: Rule) -> int:
    return sum(len(element.constraints) for element in rule.elements())


def priority(rule: Rule) -> float:
    """Return confidence - saturation - constraints / gamma."""
    right, wrong = tally(rule)
    saturation = min(max(right + wrong - ALPHA, 0), BETA - ALPHA - 1) / (BETA - ALPHA)
    return right / (right + wrong + 1) - saturation - constraints(rule) / GAMMA


def specialises(rule: Rule, general: Rule) -> bool:
    """Say whether a rule is another with the same constraints, or more."""
    shapes = [[[(e.least, e.most) for e in part] for part in r.patterns] for r in (rule, general)]
    if rule.captures != general.captures or shapes[0] != shapes[1]:
        return False
    pairs = zip(sum(rule.patterns, ()), sum(general.patterns, ()), strict=True)
    return set(general.conditions) <= set(rule.conditions) and all(
        set(theirs.constraints) <= set(ours.constraints) for ours, theirs in pairs
    )


class Session:
    """Questions about a pool of unlabelled texts. `model` always has the answers so far."""

    def __init__(
        self, model: Model, texts: Sequence[str], ids: Sequence[object] | None = None, seed: int = 0
    ) -> None:
        if not model.has_relations:
            raise RapierError("This model fills templates. Improve it with review instead.")
        self.model, self._seed = model, seed
        texts = checked_texts(texts)
        names = dict(zip(texts, map(str, range(len(texts)) if ids is None else ids), strict=True))
        distinct = list(names)
        order = np.random.default_rng(seed).permutation(len(distinct))
        sizes = np.cumsum([len(distinct[at]) for at in order])
        kept = np.sort(order[: sizes.searchsorted(POOL_CHARACTERS) + 1])
        self.texts = [distinct[at] for at in kept]
        self._ids = [names[text] for text in self.texts]
        self._judgements = {j.target.name: j for j in RelationExtractor(model).judge(self.texts)}
        self._asked = {n: np.zeros(len(j.candidates), bool) for n, j in self._judgements.items()}
        lines = (comment.split() for comment in model.comments)
        self._keys = {words[1] for words in lines if len(words) > 2 and words[0] == _ANSWER}

    @property
    def answered(self) -> int:
        return len(self._keys)

    def choices(self, relation: str | None = None) -> list[Choice]:
        """List the learned rules that speak for a relation, or for any."""
        if relation is not None:
            check_choice("relation", relation, self._judgements)
        return [
            Choice(name, index, judgement.target.rule_name(index), rule)
            for name, judgement in self._judgements.items()
            for index, rule in enumerate(judgement.target.rules)
            if relation in (None, name) and _is_learned(rule) and (rule.weight or 0) >= 0
        ]

    def choose(self, relation: str | None = None) -> Choice | None:
        """Return the rule of highest `priority` that has an extraction left to ask about."""
        ranked = sorted(self.choices(relation), key=lambda choice: -priority(choice.rule))
        # A weighted rule is worth a question only where the whole scorecard is in doubt.
        doubtful = (choice for choice in ranked if self._open(choice, _UNSURE).size)
        return next((c for c in itertools.chain(doubtful, ranked) if self.questions(c, 1)), None)

    def _open(self, choice: Choice, within: float) -> Ints:
        """Return a rule's unasked rows; if it is weighted, those this near to even chances."""
        judgement = self._judgements[choice.relation]
        rows = judgement.matches[choice.index]
        rows = np.unique(rows[~self._asked[choice.relation][rows]])
        near = abs(judgement.confidences[rows] - 0.5) <= within
        return rows if choice.rule.weight is None else rows[near]

    def questions(self, choice: Choice, k: int = 5, every: bool = False) -> list[Question]:
        """Return up to `k` of a rule's extractions: at random or, if weighted, the least sure.

        Unless `every` one is wanted, those of a weighted rule stop where the model is sure.
        """
        judgement, asked = self._judgements[choice.relation], self._asked[choice.relation]
        rows = np.random.default_rng(self._seed).permutation(self._open(choice, 0.5))
        if choice.rule.weight is not None:
            rows = rows[np.argsort(abs(judgement.confidences[rows] - 0.5), kind="stable")]
        found: list[Question] = []
        for row in rows.tolist():
            sure = (
                choice.rule.weight is not None and abs(judgement.confidences[row] - 0.5) > _UNSURE
            )
            if len(found) >= k or (found and sure and not every):
                break
            question = self._question(judgement, choice, row)
            if question.key in self._keys:
                asked[row] = True
            else:
                found.append(question)
        return found

    def answer(self, question: Question, verdict: str) -> Model:
        """Record one of the `ANSWERS`, and return the model. A question counts only once."""
        check_choice("answer", verdict, ANSWERS)
        if question.key in self._keys:
            return self.model
        self._keys.add(question.key)
        self._asked[question.choice.relation][question.row] = True
        judgement = self._judgements[question.choice.relation]
        target = judgement.target
        if verdict != "ignore":
            target = _corrected(judgement, question, verdict == "correct")
            self._judgements[target.name] = judge(target, judgement.candidates, judgement.matches)
        told = json.dumps({name: value.text for name, value in question.relation.args.items()})
        self.model = attrs.evolve(
            self.model,
            targets=tuple(target if t.name == target.name else t for t in self.model.targets),
            comments=(*self.model.comments, f"{_ANSWER} {question.key} {verdict} {told}"),
        )
        return self.model

    def _question(self, judgement: Judgement, choice: Choice, row: int) -> Question:
        candidates = judgement.candidates
        corpus, places = candidates.scene.original, candidates.places(row)
        args = arguments_at(candidates, row)
        confidence = round(float(judgement.confidences[row]), 3)
        sentences = parse(corpus).sentences
        edges = [min(places.values())[0], max(places.values())[1] - 1]
        first, last = sentences[sentences[:, 1].searchsorted(edges, "right")]
        document = candidates.documents[row]
        text = self.texts[document]
        identity = json.dumps(
            [text, choice.relation, [(n, a.start, a.end) for n, a in args.items()]]
        )
        key = hashlib.sha256(identity.encode()).hexdigest()[:12]
        relation = Relation(choice.relation, args, confidence, (choice.name,))
        sentence = corpus.characters(first[0], last[1])
        return Question(self._ids[document], text, relation, sentence, choice, key, row)


def _is_learned(rule: Rule) -> bool:
    return rule.enabled and not rule.by_hand


def _corrected(judgement: Judgement, question: Question, right: bool) -> Target:
    """Count the answer for the chosen rule and its specialisations, or for every weighted rule."""
    rules = list(judgement.target.rules)
    chosen = rules[question.choice.index]
    matching = np.flatnonzero(judgement.rules_of(np.array([question.row]))[0])
    moved = np.array([at for at in matching if _is_learned(rules[at])], np.int64)
    if chosen.weight is None:
        moved = moved[[specialises(rules[at], chosen) for at in moved]]
    else:
        moved = moved[[rules[at].weight is not None for at in moved]]
        _reweigh(rules, moved, float(judgement.confidences[question.row]), right)
    for at in moved:
        correct, errors = tally(rules[at])
        rules[at] = with_tally(rules[at], correct + right, errors + (not right))
    return attrs.evolve(judgement.target, rules=tuple(rules))


def _reweigh(rules: list[Rule], moved: Ints, confidence: float, right: bool) -> None:
    """Take the Bayesian step of a logistic model: well-tried rules move least."""
    doubts = np.array([_DOUBT / (1 + sum(tally(rules[at])) / BETA) for at in moved])
    confidence = min(max(confidence, 1e-6), 1 - 1e-6)
    steps = np.linspace(-1, 1, 2001)
    points = np.log(confidence / (1 - confidence)) + steps * doubts.sum()
    step = steps[np.argmin(abs(right - 1 / (1 + np.exp(-points)) - steps))]
    for at, doubt in zip(moved, doubts, strict=True):
        weight = round(float((rules[at].weight or 0) + step * doubt), 3)
        rules[at] = attrs.evolve(rules[at], weight=weight)
