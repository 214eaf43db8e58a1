import pytest

from app.web.site import Site
from plugtagger.catalog import Catalog
from plugtagger.precision import for_tagging


@pytest.mark.real
@pytest.mark.browser
def test_one_sentence_through_the_three_shipped_tasks(real_backbone, serve, visit):
    site = Site(real_backbone, Catalog(), trusted=True, fast=for_tagging(real_backbone))
    visitor = visit(serve(site))
    visitor.sees("#result mark").to_have_text(["United NationsORG", "EkeusPER", "BaghdadLOC"])
    text = "Olivia Smith flew to Paris ."
    for task, labels in (
        ("ner", "B-PER I-PER O O B-LOC O"),
        ("chunk", "B-NP I-NP B-VP B-PP B-NP O"),
        ("pos", "PROPN PROPN VERB ADP PROPN PUNCT"),
    ):
        visitor.tag(text, task)
        visitor.sees_labels(labels)
        chosen = site.plugin(task).manifest.label_words
        pairs = zip(text.split(), labels.split(), strict=True)
        expected = [chosen[label].word if label in chosen else word for word, label in pairs]
        visitor.sees("#result .pt-label-word").to_have_text(expected)
