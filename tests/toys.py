"""A toy corpus, and a tiny random backbone that can learn it in seconds."""

import random

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from plugtagger.corpus import Sentence

PEOPLE = ["Olivia", "Mark", "Anna Berg", "John Smith", "Zoë"]
PLACES = ["Paris", "Oslo", "New York", "Lima"]
VERBS = ["visits", "likes", "left", "paints"]
ENDINGS = [".", "today .", "with my words ."]
SPECIALS = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>", "mask": "<mask>"}


def sentences(count, seed=0):
    chance, made = random.Random(seed), []
    for _ in range(count):
        words, labels = [], []
        for choices, type_ in ((PEOPLE, "PER"), (VERBS, ""), (PLACES, "LOC"), (ENDINGS, "")):
            for index, word in enumerate(chance.choice(choices).split()):
                words.append(word)
                labels.append(f"{'I' if index else 'B'}-{type_}" if type_ else "O")
        made.append(Sentence(tuple(words), tuple(labels)))
    return made


def shapes(examples):
    """The same sentences under a per-word task."""
    return [
        Sentence(s.words, tuple("UPPER" if word[0].isupper() else "LOWER" for word in s.words))
        for s in examples
    ]


def conll(examples):
    rows = (zip(s.words, s.labels, strict=True) for s in examples)
    return "".join("".join(f"{word}\t{label}\n" for word, label in row) + "\n" for row in rows)


def save_backbone(folder, model_type="roberta", seed=0):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    text = [" " + " ".join(s.words) for s in sentences(200)] + [" nothing good bad It was"] * 20
    tokenizer.train_from_iterator(
        text,
        trainers.BpeTrainer(
            special_tokens=list(SPECIALS.values()),
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        ),
    )
    specials = {f"{name}_token": token for name, token in SPECIALS.items()}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **specials).save_pretrained(
        folder
    )
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        intermediate_size=128,
        max_position_embeddings=514,
        pad_token_id=1,
        initializer_range=0.08,
    )
    model = transformers.AutoModelForMaskedLM.from_config(config)
    with torch.no_grad():  # biases and norms start at 0 and 1, which would hide mistakes in them
        for parameter in model.parameters():
            if parameter.dim() == 1:
                parameter.add_(0.05 * torch.randn_like(parameter))
    model.save_pretrained(folder)
    return folder
