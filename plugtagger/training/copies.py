"""Extra training examples, made from the corpus's own."""

import random
from collections import defaultdict
from collections.abc import Sequence

from plugtagger.corpus import Example, Sentence, count_words
from plugtagger.labels import extents
from plugtagger.settings import TrainingSettings

SWAP_UP_TO_WORDS = 9000
MAX_SWAPPED_COPIES = 3


def copies(examples: Sequence[Example], settings: TrainingSettings) -> list[Example]:
    """In other letter cases, and with multiword tokens as they are written."""
    chance = random.Random(settings.seed)
    made = [
        example.recased(change)
        for change, share in ((str.lower, settings.lower_case), (str.upper, settings.upper_case))
        for example in chance.sample(examples, round(share * len(examples)))
    ]
    if settings.surface_forms:
        made += [item.surface for item in examples if isinstance(item, Sentence) and item.surface]
    return made


def swapped(sentences: Sequence[Example], seed: int) -> list[Sentence]:
    """Copies of a small corpus, with each span replaced by another of its type."""
    chance, known = random.Random(seed), defaultdict(list)
    for item in sentences:
        for start, end, type_ in extents(item.labels):
            known[type_].append((item.words[start:end], item.labels[start:end]))

    def swap(item: Example) -> Sentence:
        words, labels = list(item.words), list(item.labels)
        for start, end, type_ in reversed(extents(item.labels)):
            words[start:end], labels[start:end] = chance.choice(known[type_])
        return Sentence(tuple(words), tuple(labels))

    rounds = min(MAX_SWAPPED_COPIES, SWAP_UP_TO_WORDS // count_words(sentences))
    return [swap(item) for _ in range(rounds) for item in sentences if extents(item.labels)]
