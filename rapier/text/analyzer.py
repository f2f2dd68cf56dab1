"""From texts to a corpus that has the attributes asked for."""

import pkgutil
from collections.abc import Callable, Collection, Sequence

from rapier import limits
from rapier.arrays import Ints
from rapier.attributes import ATTRIBUTES, Recognizer
from rapier.errors import RapierError
from rapier.text.corpus import Corpus
from rapier.text.scanner import scan
from rapier.text.vocabulary import Vocabulary
from rapier.text.words import Words

# A layer is made from the `Words`, and gives a corpus one bundle for each position. Each is
# imported when a model needs it. Layers that are not listed are added by `Corpus.with_layer`.
_LAYERS = {
    "gaps": "rapier.text.layout:Gaps",
    "lines": "rapier.text.layout:Lines",
    "senses": "rapier.text.senses:Senses",
    "phrases": "rapier.syntax.layers:Phrases",
    "governors": "rapier.syntax.layers:Governors",
}


class Analyzer:
    """Tokenises batches, describing each new word once. Not for two threads at a time."""

    def __init__(
        self, attributes: Collection[str] = ATTRIBUTES, classes: Sequence[Recognizer] = ()
    ) -> None:
        self.vocabulary = Vocabulary()
        self.words = Words(self.vocabulary, attributes)
        wanted = {ATTRIBUTES[name].layer for name in attributes}
        self._layers: dict[str, Callable[[Corpus], Ints]] = {
            name: pkgutil.resolve_name(maker)(self.words)
            for name, maker in _LAYERS.items()
            if name in wanted
        }
        if classes:
            maker = pkgutil.resolve_name("rapier.text.recognizers:Recognizers")
            self._layers["recognizers"] = maker(self.words, classes)

    def __call__(self, texts: Sequence[str]) -> Corpus:
        if (longest := max(map(len, texts), default=0)) > limits.DOCUMENT_CHARACTERS:
            raise RapierError(
                f"A document has {longest:,} characters, and the limit is "
                f"{limits.DOCUMENT_CHARACTERS:,}. Split it into parts."
            )
        scanned = scan(texts)
        corpus = Corpus(texts, scanned.tokens, self.vocabulary, {"words": self.words(scanned)})
        for name, layer in self._layers.items():
            corpus.layers[name] = layer(corpus)
        return corpus
