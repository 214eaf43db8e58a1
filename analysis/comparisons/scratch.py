"""Taggers with no pretraining."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from analysis.classifying import Labels
from analysis.comparisons.fitting import Peer
from plugtagger.corpus import Sentence

WIDTH = 128
DROPOUT = 0.3
REACH = 2


def _features(word: str) -> list[str]:
    """Spelling is all that such a tagger knows of a new word."""
    shape = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in word)
    shape, lower = re.sub(r"(.)\1+", r"\1", re.sub(r"\d", "0", shape)), word.lower()
    return [f"w{lower}", f"p{lower[:2]}", f"s{lower[-3:]}", f"e{lower[-1:]}", f"h{shape}"]


class _FromScratch(Peer):
    def __init__(self, labels: Labels, train: Sequence[Sentence]) -> None:
        super().__init__(labels)
        known = sorted({name for s in train for word in s.words for name in _features(word)})
        self._ids = {name: id_ for id_, name in enumerate(known, 1)}
        self.embedding = nn.EmbeddingBag(len(known) + 1, WIDTH, mode="sum", padding_idx=0)
        nn.init.normal_(self.embedding.weight[1:], std=0.2)
        self.classifier = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(WIDTH, len(labels.names)))

    def embed(self, sentences: Sequence[Sentence]) -> Sequence[Tensor]:
        """Each sentence as (words, width). Training hides features, as new words do."""
        words = (word for sentence in sentences for word in sentence.words)
        ids = torch.tensor([[self._ids.get(name, 0) for name in _features(word)] for word in words])
        if self.training:
            ids *= torch.rand(ids.shape) > DROPOUT / 2
        embedded = functional.dropout(self.embedding(ids), DROPOUT, self.training)
        return embedded.split([len(sentence.words) for sentence in sentences])


class BiLstm(_FromScratch):
    def __init__(self, labels: Labels, train: Sequence[Sentence]) -> None:
        super().__init__(labels, train)
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, bidirectional=True)

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        states, _ = self.lstm(rnn.pack_sequence(list(self.embed(sentences)), enforce_sorted=False))
        return self.classifier(torch.cat(rnn.unpack_sequence(states)))


class SmallTransformer(_FromScratch):
    """Two layers. Word order comes from a convolution, which needs less data than positions do."""

    def __init__(self, labels: Labels, train: Sequence[Sentence]) -> None:
        super().__init__(labels, train)
        self.order = nn.Conv1d(WIDTH, WIDTH, 2 * REACH + 1, padding=REACH, groups=8)
        layer = nn.TransformerEncoderLayer(WIDTH, 4, 2 * WIDTH, batch_first=True, norm_first=True)
        self.encoder = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        rows = list(self.embed(sentences))
        states = rnn.pad_sequence(rows, batch_first=True)  # (sentences, longest, width)
        present = torch.arange(states.shape[1]) < torch.tensor(list(map(len, rows)))[:, None]
        states = states + functional.gelu(self.order(states.mT).mT)
        return self.classifier(self.encoder(states, src_key_padding_mask=~present)[present])
