"""For each slot: cross-validate, fit on all the documents, and write the scorecard as rules."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import attrs
import numpy as np

from rapier.learning.task import Learned, Options, TrainingSet
from rapier.learning.weighted.calibration import calibrate_slots
from rapier.learning.weighted.descent import Gold, score
from rapier.learning.weighted.growing import grow_rules
from rapier.learning.weighted.proposals import BIAS, Proposals
from rapier.learning.weighted.scorecard import Settings, fit_scorecard
from rapier.learning.weighted.writing import rules_of
from rapier.results import Counts
from rapier.rules import Target

_FOLDS = 3
_MOST_THREADS = 4
_TOKENS_AT_ONCE = 3_000_000  # Over all threads, since each needs memory for the whole corpus.


def learn(data: TrainingSet, options: Options, settings: Settings | None = None) -> Learned:
    settings = settings or Settings()
    if options.max_rules:
        settings = attrs.evolve(settings, max_rules=options.max_rules)
    slots = list(data.examples)
    options.progress("Proposing rules", 0, len(slots))
    proposals = Proposals(data)
    golds = {slot: gold_of(data, slot) for slot in slots if len(data.examples[slot].spans)}
    fitted = {}
    # The kernels release the interpreter's lock, and no slot's rules depend on another's.
    threads = min(_MOST_THREADS, os.cpu_count() or 1, _TOKENS_AT_ONCE // len(data.corpus))
    pool = ThreadPoolExecutor(max(1, threads))
    try:
        shared = data, proposals, settings, options.seed
        jobs = {slot: pool.submit(_fit_slot, *shared, slot, gold) for slot, gold in golds.items()}
        for done, (slot, job) in enumerate(jobs.items()):
            options.progress(f"Learning {slot}", done, len(slots))
            fitted[slot] = job.result()
    finally:
        pool.shutdown(cancel_futures=True)
    targets = {slot: Target(slot) for slot in slots}
    scores = dict.fromkeys(slots, Counts())
    founds, words = [found for _, found in fitted.values()], proposals.columns.of("word")[0]
    calibrated = calibrate_slots(
        founds, list(golds.values()), (words, np.arange(words.max() + 1, dtype=np.int32))
    )
    for (slot, (target, _)), (chosen, counts) in zip(fitted.items(), calibrated, strict=True):
        targets[slot] = attrs.evolve(target, settings=chosen | dict(target.settings))
        scores[slot] = counts
    options.progress("Learned", len(slots), len(slots))
    # A single document cannot be held out.
    return Learned(tuple(targets.values()), scores if len(data.corpus.texts) > 1 else {})


def gold_of(data: TrainingSet, slot: str) -> Gold:
    examples, bounds = data.examples[slot], data.corpus.tokens.bounds
    first = examples.spans[:, 0].searchsorted(bounds)
    documents = data.corpus.documents[examples.spans[:, 0]]
    return Gold(bounds, first, documents, *attrs.astuple(examples, recurse=False))


def _fit_slot(
    data: TrainingSet, proposals: Proposals, settings: Settings, seed: int, slot: str, gold: Gold
) -> tuple[Target, Any]:
    """Return a slot's rules, and its candidates as cross-validation scored them."""
    found = cross_validate(proposals, gold, settings, seed)
    card = fit_scorecard(proposals, gold, np.arange(len(gold.complete)), settings, seed)
    chosen = {"length": range(1, card.longest + 1), "bias": round(float(card.weights[BIAS]), 2)}
    rules = rules_of(data, proposals, card)
    if settings.grow:
        rules += grow_rules(data, gold, found, settings.max_rules - len(rules))
    rules.sort(key=lambda rule: -(rule.weight or 0))
    return Target(slot, tuple(rules), chosen), found


def cross_validate(proposals: Proposals, gold: Gold, settings: Settings, seed: int) -> Any:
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
