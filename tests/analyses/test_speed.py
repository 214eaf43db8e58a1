from analysis.speed.race import f1
from plugtagger.corpus import Sentence


def test_entities_are_scored_on_the_corpuss_words_however_a_contender_split_them():
    sentence = Sentence(("U.S.", "backs", "New", "York"), ("B-LOC", "O", "B-LOC", "I-LOC"))
    assert f1([sentence], [[(0, 1, "LOC"), (2, 3, "LOC"), (11, 19, "LOC")]]) == 1
    assert f1([sentence], [[(0, 4, "LOC"), (11, 14, "LOC")]]) == 0.5
