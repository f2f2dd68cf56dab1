"""For each slot: cross-validate, fit on all the documents, and write the scorecard as rules."""

import os
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np

from rapier.learning.task import Learned, Options, TrainingSet
from rapier.learning.weighted.calibration import calibrate
from rapier.learning.weighted.descent import Gold, score
from rapier.learning.weighted.proposals import BIAS, Proposals
from rapier.learning.weighted.scorecard import Scorecard, Settings, fit_scorecard
from rapier.results import Counts
from rapier.rules import Rule, Target

_FOLDS = 3
_MOST_THREADS = 4


def learn(data: TrainingSet, options: Options, settings: Settings | None = None) -> Learned:
    settings = settings or Settings()
    if options.max_rules:
        settings = attrs.evolve(settings, max_rules=options.max_rules)
    slots = list(data.examples)
    options.progress("Proposing rules", 0, len(slots))
    proposals = Proposals(data)
    targets, scores = [], {}
    # The kernels release the interpreter's lock, and no slot depends on another.
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        jobs = [pool.submit(_learn_slot, data, proposals, s, settings, options.seed) for s in slots]
        for done, (slot, job) in enumerate(zip(slots, jobs, strict=True)):
            options.progress(f"Learning {slot}", done, len(slots))
            target, scores[slot] = job.result()
            targets.append(target)
    finally:
        pool.shutdown(cancel_futures=True)
    options.progress("Learned", len(slots), len(slots))
    return Learned(tuple(targets), scores)


def gold_of(data: TrainingSet, slot: str) -> Gold:
    examples, bounds = data.examples[slot], data.corpus.tokens.bounds
    first = examples.spans[:, 0].searchsorted(bounds)
    return Gold(bounds, first, examples.spans, examples.values, examples.marked, examples.complete)


def _learn_slot(
    data: TrainingSet, proposals: Proposals, slot: str, settings: Settings, seed: int
) -> tuple[Target, Counts]:
    gold = gold_of(data, slot)
    if not len(gold.spans):
        return Target(slot), Counts()
    found = cross_validate(proposals, gold, settings, seed)
    chosen, counts = calibrate(found, gold, proposals.columns.of("word")[0])
    card = fit_scorecard(proposals, gold, np.arange(len(gold.complete)), settings, seed)
    chosen |= {"length": range(1, card.longest + 1), "bias": round(float(card.weights[BIAS]), 2)}
    return Target(slot, _rules(proposals, card), chosen), counts


def cross_validate(proposals: Proposals, gold: Gold, settings: Settings, seed: int):
    """Score each document by a scorecard that was fitted without it."""
    # Dealing the documents out by their number of examples gives each fold its share.
    order = np.argsort(np.diff(gold.first), kind="stable")
    parts = []
    for fold in range(min(_FOLDS, len(order))):
        held = np.sort(order[fold::_FOLDS])
        rest = np.setdiff1d(order, held) if len(order) > 1 else held
        card = fit_scorecard(proposals, gold, rest, settings, seed)
        parts.append(score(card.sites, gold, held, card.weights, card.longest))
    found = np.concatenate(parts)
    return found[np.argsort(found["start"], kind="stable")]


def _rules(proposals: Proposals, card: Scorecard) -> tuple[Rule, ...]:
    members: dict[int, list[int]] = {}
    for proposal in np.flatnonzero(card.numbers > BIAS).tolist():
        members.setdefault(int(card.numbers[proposal]), []).append(proposal)
    weights = card.weights.astype(np.float64).round(2).tolist()
    order = sorted((number for number in members if weights[number]), key=lambda n: -weights[n])
    return tuple(attrs.evolve(proposals.rule(members[n]), weight=weights[n]) for n in order)
