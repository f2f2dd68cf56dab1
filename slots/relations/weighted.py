"""The default learner: a candidate's points are the sum of the weights of many small rules."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import attrs
import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from rapier.arrays import Flags, Floats, Ints
from rapier.results import Counts
from rapier.rules import SOME, Rule, Target, item
from slots.relations.assembly import assemble
from slots.relations.candidates import Candidates
from slots.relations.judging import chances, judge, rivals_of
from slots.relations.lessons import Course, Lesson, single_use, with_tally
from slots.relations.proposals import Proposer, bare, conditional, joined
from slots.relations.solver import Problem

# The bias is fixed, and low, so that what all the examples share earns points. A candidate
# without it is then doubted even if training had no such candidate.
BIAS = -6.0

_FOLDS = 3
_LASSO = 0.3
_MOST_CANDIDATES = 15_000
_FROM_RIGHT, _FROM_WRONG, _PROPOSING_ROWS = 2_500, 400, 1_000
_ROUGH_RULES = 80
_MOST_JOINED = 2_000
_RARE = 0.1  # Of the right candidates, for a class to count against a document.
# How freely a rule's weight may grow, by what it asks for.
_ARGUMENT_CLASS, _BROAD, _WORDS, _OTHER = 3.0, 1.0, 0.9, 0.6
_LEXICAL = ("word", "subject_of", "object_of")


# The solver's vectors are short, and on a busy machine BLAS threads make it ten times slower.
@threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
def learn(course: Course) -> tuple[list[Target], dict[str, Counts]]:
    """Learn the relations in turn, each seeing what the earlier ones find."""
    scene, names = course.scene, _in_order(course)
    targets, scores = [], {}
    for name in course.each(names):
        lesson = course.lesson(name, scene)
        target, scores[name] = _fit(course, lesson)
        targets.append(target)
        if name != names[-1]:
            records = judge(target, lesson.candidates).records()
            scene = scene.marked("found", records.marks(name, target.arguments))
    return targets, scores


def _in_order(course: Course) -> list[str]:
    """Start with those on the most widely shared argument, and of these with the commonest.

    Who won a game, and by what score, together say which team has which score.
    """
    names = list(course.events)
    uses = Counter(role for target in course.targets.values() for role in target.arguments)
    shared = {name: max(map(uses.__getitem__, course.targets[name].arguments)) for name in names}
    return sorted(names, key=lambda name: (-shared[name], -len(course.events[name])))


def _fit(course: Course, lesson: Lesson) -> tuple[Target, Counts]:
    """Return a relation with its rules, and its cross-validated counts."""
    if not lesson.right.any():
        return lesson.target, Counts(missed=lesson.wanted)
    interest = np.ones(len(lesson.right))
    if len(interest) > 4 * _MOST_CANDIDATES:
        # Few wrong candidates of a random sample are hard, so a first fit looks for those.
        rough = _weigh(attrs.evolve(course, max_rules=_ROUGH_RULES), lesson, interest)[0]
        found = np.sqrt(judge(rough, lesson.candidates).confidences)
        interest = found + found.mean() / 4 + 1e-9
    return _weigh(course, lesson, interest)


def _weigh(course: Course, lesson: Lesson, interest: Floats) -> tuple[Target, Counts]:
    target, rng = lesson.target, np.random.default_rng(course.seed)
    once = single_use(target.arguments, course.events[target.name])
    lesson, rivals, shares = _sampled(lesson, rivals_of(lesson.candidates, once), interest, rng)
    rules, columns, freedoms = _proposals(course, lesson, rng)
    doubts = list(_doubts(lesson, course.given_classes))
    points = np.full(len(rivals), BIAS)
    for rule in doubts:
        points[lesson.candidates.matched(rule)] += rule.weight
    matrix = sparse.csr_matrix(columns.T).astype(np.float64) @ sparse.diags(freedoms)
    problem = Problem(matrix, points, lesson.right, rivals, shares)
    threshold, counts = _cross_validate(problem, lesson, once)
    doubts = doubts[: course.max_rules // 3]
    weights = (_within_budget(problem, course.max_rules - len(doubts)) * freedoms).round(2)
    chosen = np.flatnonzero(weights)[np.argsort(-weights[weights != 0], kind="stable")]
    kept = [attrs.evolve(rules[at], weight=float(weights[at])) for at in chosen] + doubts
    tallied = []
    for rule in kept:
        rows = lesson.candidates.matched(rule)
        wrong = float(shares[rivals[rows]] @ lesson.wrong[rows])
        tallied.append(with_tally(rule, int(lesson.right[rows].sum()), round(wrong)))
    settings = {**target.settings, "bias": BIAS, "threshold": threshold}
    settings |= {"once": once} if once else {}
    return attrs.evolve(target, rules=(*target.rules, *tallied), settings=settings), counts


def _sampled(
    lesson: Lesson, rivals: Ints, interest: Floats, rng: np.random.Generator
) -> tuple[Lesson, Ints, Floats]:
    """Keep the groups of rivals that have a right candidate, and draw others by their interest."""
    rates = np.bincount(rivals, interest) / np.bincount(rivals)
    rates = np.minimum(1, rates * _MOST_CANDIDATES / interest.sum())
    rates[rivals[lesson.right]] = 1
    kept = (rng.random(len(rates)) < rates)[rivals] & (lesson.right | lesson.wrong)
    groups, rivals = np.unique(rivals[kept], return_inverse=True)
    old = lesson.candidates
    candidates = Candidates(old.scene, old.arguments, old.spans[kept])
    sample = Lesson(
        lesson.target, candidates, lesson.right[kept], lesson.wrong[kept], lesson.wanted
    )
    return sample, rivals, 1 / rates[groups]


def _proposals(
    course: Course, lesson: Lesson, rng: np.random.Generator
) -> tuple[list[Rule], Flags, Floats]:
    """Return rules that differ on the candidates, a row of matches for each, and their freedoms."""
    types = lesson.target.types.values()
    is_open = any(all(c.attribute != "class" for c in kind.constraints) for kind in types)
    classes = {*course.given_classes, *course.learned_classes}
    proposer = Proposer(lesson.candidates, classes, course.learned_classes, is_open)
    rules: list[Rule] = []
    for flags, most in (lesson.right, _FROM_RIGHT), (lesson.wrong, _FROM_WRONG):
        rows = np.sort(rng.permutation(np.flatnonzero(flags))[:_PROPOSING_ROWS])
        rules += proposer.propose(rows.tolist(), most)
    rules = list(dict.fromkeys(rules))
    columns = np.zeros((len(rules), len(lesson.right)), np.bool_)
    for column, rule in zip(columns, rules, strict=True):
        column[lesson.candidates.matched(rule)] = True
    freedoms = np.array([_freedom(rule, proposer) for rule in rules])
    pairs, both = _pairs(rules, columns, freedoms, lesson.right)
    rules += both
    columns = np.concatenate((columns, columns[pairs[:, 0]] & columns[pairs[:, 1]]))
    freedoms = np.concatenate((freedoms, freedoms[pairs].min(1)))
    packed, distinct = np.packbits(columns, axis=1), dict[bytes, int]()
    for at in np.argsort(-freedoms, kind="stable").tolist():
        distinct.setdefault(packed[at].tobytes(), at)
    kept = sorted(distinct.values())
    return [rules[at] for at in kept], columns[kept], freedoms[kept]


def _freedom(rule: Rule, proposer: Proposer) -> float:
    symbols = [(c.attribute, c.values[0]) for e in rule.elements() for c in e.constraints]
    if all(map(proposer.is_broad, symbols)):
        on_head = len(rule.captures) == 2 and not rule.patterns[1] == rule.patterns[3] == (SOME,)
        return _ARGUMENT_CLASS if on_head and symbols[0][0] == "class" else _BROAD
    return _WORDS if symbols[0][0] in _LEXICAL else _OTHER


def _pairs(
    rules: Sequence[Rule], columns: Flags, freedoms: Floats, right: Flags
) -> tuple[Ints, list[Rule]]:
    """Join the rules on an argument's class or common neighbour with the others.

    What "to" says of the team after it depends on whether the game is a win or a loss.
    """
    shown = columns[:, right].astype(np.float32)
    support, found = shown.sum(1), dict[tuple[int, int], tuple[float, Rule]]()
    for order in dict.fromkeys(rule.captures for rule in rules if len(rule.captures) == 2):
        free = bare(order)
        group = np.flatnonzero(np.array([r.captures == order for r in rules]) & (freedoms > _OTHER))
        for core in group.tolist():
            before, first, gap, second, after = rules[core].patterns
            on_head = not first == second == (SOME,) and freedoms[core] >= _BROAD
            beside = 1 in (len(before), len(after)) or len(gap) == 2
            if not (on_head or (beside and support[core] >= 0.2 * right.sum())):
                continue
            together = shown[group] @ shown[core]
            least = np.where(freedoms[group] >= _BROAD, 1, max(2, 0.3 * support[core]))
            for other, count in zip(group.tolist(), together * (together >= least), strict=True):
                if count and other != core and (rule := joined(rules[core], rules[other], free)):
                    found[min(core, other), max(core, other)] = count, rule
    best = sorted(found, key=lambda pair: -found[pair][0])[:_MOST_JOINED]
    return np.array(best, np.int64).reshape(-1, 2), [found[pair][1] for pair in best]


def _doubts(lesson: Lesson, classes: Collection[str]) -> Iterator[Rule]:
    """Count against a document that has, or lacks, a user's class as the examples seldom do.

    People label texts that state the relation, so there may be no wrong candidate to teach this.
    """
    examples, types = int(lesson.right.sum()), lesson.target.types.values()
    own = {value for kind in types for each in kind.constraints for value in each.values}
    for name in classes:
        # An argument's own class is evidence of the relation, however seldom it is seen.
        for mode in ("lacks",) if name in own else ("has", "lacks"):
            rule = conditional("document", mode)(lesson.target.arguments[:1], item("class", name))
            share = (lesson.right[lesson.candidates.matched(rule)].sum() + 0.5) / (examples + 1)
            if share < _RARE and len(lesson.target.arguments) == 2:
                yield attrs.evolve(rule, weight=round(float(np.log(share / _RARE / 2)), 2))


def _cross_validate(problem: Problem, lesson: Lesson, once: Sequence[str]) -> tuple[float, Counts]:
    """Return a threshold, and the counts that it gives on documents left out."""
    folds = np.unique(lesson.candidates.documents, return_inverse=True)[1] % _FOLDS
    points = problem.points.copy()
    for fold in range(_FOLDS):
        held = folds == fold
        points[held] += problem.matrix[held] @ problem.only(~held).solve(_LASSO)
    confidences = chances(points, problem.rivals)
    rows = assemble(lesson.candidates, confidences, 0.02, once).rows

    def counts(threshold: float) -> Counts:
        taken = rows[confidences[rows] >= threshold]
        right = int(lesson.right[taken].sum())
        spurious = round(float(problem.shares[problem.rivals[taken]] @ lesson.wrong[taken]))
        return Counts(right, spurious, max(0, lesson.wanted - right))

    # For true probabilities, F1 is highest at a threshold near half its value. That is trusted
    # over the best threshold seen until there are many examples.
    tried = {at / 40: counts(at / 40) for at in range(1, 33)}
    best = max(tried, key=lambda at: tried[at].f1)
    expected = 0.45 * (tried[best] + Counts(right=10)).f1
    threshold = round(float(np.average([best, expected], weights=[lesson.right.sum(), 300])), 2)
    return threshold, counts(threshold)


def _within_budget(problem: Problem, most: int) -> Floats:
    """Raise the lasso until few enough rules are left, then fit those alone."""
    kept, lasso = np.arange(problem.matrix.shape[1]), _LASSO
    weights = np.zeros(len(kept))
    while True:
        found = attrs.evolve(problem, matrix=problem.matrix[:, kept]).solve(lasso)
        if lasso == _LASSO and len(kept) <= most:
            weights[kept] = found
            return weights
        # However high the lasso, the strongest rules stay to be fitted again.
        size = min(len(kept) - 1, max(most, int((abs(found) > 0.02).sum())))
        kept = np.sort(kept[np.argsort(-abs(found), kind="stable")[:size]])
        lasso = _LASSO if size <= most else lasso * 1.6
