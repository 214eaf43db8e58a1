"""The negative log-likelihood of the label word (paper, equation 5)."""

import torch
from torch import Tensor
from torch.nn import functional

from plugtagger.head import Head


def word_losses(
    head: Head, features: Tensor, word_ids: Tensor, targets: Tensor, rivals: Tensor
) -> Tensor:
    """Each word's loss; `targets` are places among the candidates.

    The softmax runs over the candidates, the word itself and `rivals`, a sample that stands for
    the rest of the vocabulary. Beating the rivals is what makes the free prediction agree with
    the restricted one.
    """
    rivals = rivals[~head.clashes(rivals)]
    rival_logits = head.bare_logits(features, rivals)  # (words, rivals)
    logits = [
        head.restricted_logits(features, word_ids),
        rival_logits.masked_fill(rivals == word_ids[:, None], -torch.inf),
    ]
    if not head.label_map.has_outside:
        own = head.own_logits(features, word_ids)
        logits.append(own.masked_fill(head.clashes(word_ids), -torch.inf)[:, None])
    return functional.cross_entropy(torch.cat(logits, dim=1), targets, reduction="none")


def stand_in_loss(head: Head, features: Tensor, word_ids: Tensor, targets: Tensor) -> Tensor:
    """Trains the stand-in's offset on every word, since real clashes are too few to learn from.

    The backbone likes to repeat its input, which gives a label word a head start wherever it is
    the input. At an O word the stand-in must win even if every label word had that start; at any
    other word it must lose even if none had.
    """
    features = features.detach()
    logits = head.candidate_logits(features)
    repeated = head.own_logits(features, word_ids)[:, None] + head.shifts(features)
    label_words = torch.maximum(repeated, logits).where(targets[:, None] == 0, logits)[:, 1:]
    margin = logits[:, 0] - label_words.detach().logsumexp(1)
    return functional.binary_cross_entropy_with_logits(margin, (targets == 0).float())
