import torch

from plugtagger.head import Head, LabelMap


def test_the_stand_in_is_a_candidate_only_at_a_label_word(backbone):
    torch.manual_seed(0)
    features, offsets = torch.randn(2, 64), torch.randn(3, 64)
    head = Head(backbone, LabelMap({"B-PER": 20, "I-PER": 21}, stand_in=22), offsets)
    word_ids = torch.tensor([30, 20])
    bare, free = backbone.output(features), head.free_logits(features, word_ids)
    expected = torch.stack([free[0, [30, 20, 21]], free[1, [22, 20, 21]]])
    torch.testing.assert_close(head.restricted_logits(features, word_ids), expected)
    changed = [row.nonzero()[:, 0].tolist() for row in free != bare]
    assert changed == [[20, 21], [20, 21, 22]]
