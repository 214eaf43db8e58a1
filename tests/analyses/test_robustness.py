import transformers

from analysis.robustness import peer_predictions, shared_f1
from plugtagger.corpus import Sentence
from tests import toys


def test_a_type_that_the_corpus_lacks_is_no_mistake():
    gold = [Sentence(("Dutch", "Anna", "left"), ("O", "B-PER", "O"))]
    assert shared_f1(gold, [["B-MISC", "B-PER", "O"]]) == 1
    assert shared_f1(gold, [["B-PER", "B-PER", "O"]]) == 2 / 3
    assert shared_f1(gold, [["O", "B-MISC", "O"]]) == 0


def test_a_peer_labels_every_word_under_its_own_names(backbone, tmp_path):
    names = {"I-PER": 0, "B-PER": 1, "O": 2}
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        backbone.name, label2id=names, id2label=dict(enumerate(names))
    )
    model.classifier.weight.data.zero_()
    model.classifier.bias.data.copy_(model.classifier.bias.new_tensor([2, 1, 0]))
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(backbone.name).save_pretrained(tmp_path)
    sentences = toys.sentences(20)
    found = peer_predictions(str(tmp_path), sentences)
    assert found["best label"] == [["I-PER"] * len(s.words) for s in sentences]
    assert found["Viterbi"] == [["B-PER"] + ["I-PER"] * (len(s.words) - 1) for s in sentences]
