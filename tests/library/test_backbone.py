import pytest
import torch
import transformers

from plugtagger import PlugTaggerError
from plugtagger.batching import Job, build_batch, plan_batches
from plugtagger.graph import Graph
from plugtagger.precision import for_tagging, with_precision
from plugtagger.pretrained import load_backbone
from plugtagger.runtime import GraphBackbone
from plugtagger.vectors import BARE, Vectors
from tests import toys

SENTENCES = ["Olivia likes apple", "United Nations official Ekeus heads for Baghdad .", "Hi"]


def random_vectors(backbone, kind, length=5):
    generator = torch.Generator().manual_seed(length)
    noise = torch.randn(2, len(backbone.layers), length, backbone.hidden_size, generator=generator)
    return {"bare": BARE, "layers": Vectors(*noise), "embedding": Vectors(inputs=noise[0, 0] / 10)}[
        kind
    ]


def our_logits(backbone, jobs):
    found = {}
    for batch, features in backbone.run(jobs):
        logits = backbone.output(features)
        sizes = [len(jobs[index].window.reads) for index in batch.members]
        found |= dict(zip(batch.members, logits.split(sizes), strict=True))
    return [found[index] for index in range(len(jobs))]


@torch.no_grad()
def reference_logits(model, job):
    embedded = model.get_input_embeddings()(torch.tensor(job.window.ids))
    if job.vectors.inputs is not None:
        embedded = torch.cat([job.vectors.inputs, embedded])
    first = 0 if model.config.model_type == "bert" else model.config.pad_token_id + 1
    cache = None
    if job.vectors.keys is not None:
        cache = transformers.DynamicCache()
        for depth, pair in enumerate(zip(job.vectors.keys, job.vectors.values, strict=True)):
            heads = model.config.num_attention_heads
            cache.update(*(t.unflatten(1, (heads, -1)).transpose(0, 1)[None] for t in pair), depth)
    states = model.base_model(
        inputs_embeds=embedded[None],
        position_ids=first + torch.arange(len(embedded))[None],
        past_key_values=cache,
    ).last_hidden_state
    head = model.cls if model.config.model_type == "bert" else model.lm_head
    return head(states)[0, [job.vectors.input_count + read for read in job.window.reads]]


def assert_parity(backbone, tolerance=1e-4, graph_tolerance=1e-4):
    """Batches that mix no plugin, both kinds and two lengths: in torch, and as a graph."""
    model = transformers.AutoModelForMaskedLM.from_pretrained(backbone.name).eval()
    kinds = [("bare", 1), ("layers", 5), ("layers", 2), ("embedding", 5)]
    jobs = [
        Job(backbone.vocabulary.windows(sentence.split())[0], vectors)
        for vectors in (random_vectors(backbone, *kind) for kind in kinds)
        for sentence in SENTENCES
    ]
    expected = [reference_logits(model, job) for job in jobs]
    torch.testing.assert_close(our_logits(backbone, jobs), expected, atol=tolerance, rtol=0)
    graph = GraphBackbone.of(backbone, Graph(backbone))
    torch.testing.assert_close(our_logits(graph, jobs), expected, atol=graph_tolerance, rtol=0)


@pytest.mark.parametrize("model_type", ["roberta", "xlm-roberta", "bert"])
def test_forward_pass_matches_transformers(model_type, tmp_path):
    assert_parity(load_backbone(str(toys.save_backbone(tmp_path, model_type)), device="cpu"))


@pytest.mark.real
def test_forward_pass_matches_transformers_on_roberta_base(real_backbone):
    assert_parity(real_backbone, graph_tolerance=2e-4)


@pytest.mark.large
@pytest.mark.parametrize(
    "name",
    [
        "FacebookAI/roberta-large",
        "distilbert/distilroberta-base",
        "google-bert/bert-base-cased",
        "FacebookAI/xlm-roberta-base",
    ],
)
def test_forward_pass_matches_transformers_on_other_checkpoints(name):
    backbone = load_backbone(name, device="cpu")
    assert_parity(backbone, 1e-3, 1e-3)
    (window,) = backbone.vocabulary.windows(SENTENCES[1].split())
    assert (
        window.ids == transformers.AutoTokenizer.from_pretrained(name)(" " + SENTENCES[1]).input_ids
    )


def test_packed_rows_give_what_a_row_each_gives(backbone):
    vectors = random_vectors(backbone, "layers")
    jobs = [
        Job(backbone.vocabulary.windows(text.split())[0], vectors) for text in SENTENCES[::2] * 3
    ]
    (rows,) = plan_batches(jobs, range(len(jobs)), size=512)
    batch = build_batch(jobs, rows, backbone.device)
    assert len(rows) < len(jobs)
    apart = our_logits(backbone, jobs)
    torch.testing.assert_close(
        backbone.output(backbone.forward(batch)), torch.cat([apart[i] for i in batch.members])
    )


@pytest.mark.real
def test_sub_words_match_the_tokenizer(real_backbone):
    tokenizer = transformers.AutoTokenizer.from_pretrained(real_backbone.name)
    (window,) = real_backbone.vocabulary.windows(SENTENCES[1].split())
    assert window.ids == tokenizer(" " + SENTENCES[1]).input_ids


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
def test_faster_formats_stay_close_to_float32(backbone, precision):
    if precision == "int8" and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("int8 needs AVX2")
    fast, vectors = with_precision(backbone, precision), random_vectors(backbone, "layers")
    jobs = [Job(backbone.vocabulary.windows(SENTENCES[1].split())[0], vectors)]
    (exact,), (rough,) = our_logits(backbone, jobs), our_logits(fast, jobs)
    assert 0 < (rough - exact).norm() / exact.norm() < 0.03
    gradient = torch.randn(9, 128)
    exact, rough = (model.layers[0].expand.backward(gradient) for model in (backbone, fast))
    assert (rough - exact).norm() / exact.norm() < 0.03


@pytest.mark.parametrize("precision", ["bfloat16", "float16", "int8"])
def test_tagging_formats_stay_close_to_float32(backbone, precision):
    jobs = [
        Job(backbone.vocabulary.windows(text.split())[0], random_vectors(backbone, kind))
        for text, kind in zip(SENTENCES, ("layers", "embedding", "bare"), strict=True)
    ]
    exact, rough = (
        torch.cat(our_logits(model, jobs)) for model in (backbone, for_tagging(backbone, precision))
    )
    assert 0 < (rough - exact).norm() / exact.norm() < 0.03


@pytest.mark.real
def test_in_int8_a_sentence_does_not_depend_on_its_batch(real_backbone):
    fast, vectors = for_tagging(real_backbone, "int8"), random_vectors(real_backbone, "layers", 24)
    texts = [*SENTENCES, " ".join(SENTENCES * 3)]
    jobs = [Job(fast.vocabulary.windows(text.split())[0], vectors) for text in texts]
    alone = [our_logits(fast, [job])[0] for job in jobs]
    torch.testing.assert_close(our_logits(fast, jobs * 15), alone * 15, atol=1e-3, rtol=0)


def test_an_unknown_precision_is_refused(backbone):
    with pytest.raises(PlugTaggerError, match="no precision 'int4'"):
        for_tagging(backbone, "int4")


def test_other_architectures_are_refused_by_name(tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(PlugTaggerError, match="is a gpt2 model"):
        load_backbone(str(tmp_path))


def test_a_model_with_no_lm_head_is_refused(backbone, tmp_path):
    model = transformers.AutoModelForTokenClassification.from_pretrained(backbone.name)
    model.save_pretrained(tmp_path)
    with pytest.raises(PlugTaggerError, match="no LM head"):
        load_backbone(str(tmp_path))


def test_a_failed_download_says_what_to_do(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(PlugTaggerError, match=r"connection to huggingface\.co"):
        load_backbone("nobody/not-cached")
