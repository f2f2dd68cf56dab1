"""Open IE: F1 on CaRB beside OLLIE's, and sentences a second."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.carb import best_score, read_triples
from benchmarks.report import print_table
from rapier.matching.extractor import batches
from rapier.text import Analyzer
from slots.openie import extract_tuples, find_tuples, stream_tuples

REPEATS = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", choices=("dev", "test"), default="test", help="tune on dev")


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def _spans(texts: list[str]) -> None:
    analyze = Analyzer(["word"])
    for batch in batches(texts):
        find_tuples(analyze(batch))


def _objects(texts: list[str]) -> None:
    for _ in stream_tuples(texts):
        pass


def _nltk(texts: list[str]) -> None:
    """Only sentences, tags and chunks, by the parts of NLTK and TextBlob that need no download."""
    from nltk import RegexpParser
    from nltk.tokenize import PunktSentenceTokenizer
    from textblob.en import tag

    split = PunktSentenceTokenizer().tokenize
    chunker = RegexpParser("NP: {<DT>?<JJ.*|CD>*<NN.*>+}\nVP: {<MD>?<VB.*>+}")
    for text in texts:
        for sentence in split(text):
            chunker.parse(tag(sentence, tokenize=False))


def _rate(work: Callable[[list[str]], None], texts: list[str]) -> str:
    work(texts[:10])
    started = time.process_time()
    work(texts)
    return f"{round(len(texts) / (time.process_time() - started), -2):,.0f}"


def run(data: Path, split: str = "test") -> None:
    folder = data / "carb"
    sentences = _lines(folder / f"{split}.txt")
    gold = read_triples(_lines(folder / f"{split}-gold.tsv"), gold=True)
    systems = {
        "rapier": [
            # CaRB knows a tuple by its whole line, even if we take that for two sentences.
            each._replace(sentence=(0, len(text))).carb_row(text)
            for text, found in zip(sentences, extract_tuples(sentences), strict=True)
            for each in found
        ]
    }
    if split == "test":
        systems["OLLIE"] = _lines(folder / "tool-output" / "ollie-test.tsv")
    scores = {name: best_score(gold, read_triples(rows, False)) for name, rows in systems.items()}
    rows = [(name, *score[:3], str(score.threshold)) for name, score in scores.items()]
    print_table(f"CaRB, {split}", ("System", "F1", "Precision", "Recall", "Threshold"), rows)
    speeds = [
        ("Tuples as token spans", _rate(_spans, sentences * REPEATS)),
        ("Tuples with text and offsets", _rate(_objects, sentences * REPEATS)),
        ("NLTK's Punkt and chunk parser, no tuples", _rate(_nltk, sentences * 2)),
    ]
    print_table("Open IE speed on one core", ("From raw text to", "Sentences a second"), speeds)
