"""Every view, in Chromium."""

import json
import shutil

import pytest

from analysis.comparisons.study import Study
from app.web.site import MAX_TYPED_CHARACTERS
from plugtagger.catalog import Catalog
from plugtagger.corpus import Sentence
from plugtagger.evaluation import evaluate
from tests import toys

pytestmark = pytest.mark.browser

HOSTILE = "<script>alert(1)</script> <img src=x onerror=alert(2)> **b** ${alert(3)} {{x}} $a$ &amp;"


def words_of(site, task):
    return {label: word.word for label, word in site.plugin(task).manifest.label_words.items()}


def test_two_visitors_each_get_their_own_task(visit, address):
    one, two = visit(address), visit(address)
    one.tag("Mark likes Oslo.", "names")
    two.tag("Mark likes Oslo.", "shapes")
    one.type("tag-text", "Anna Berg left Lima.")
    two.type("tag-text", "Anna Berg left Lima.")
    one.sees_labels("B-PER I-PER O B-LOC O")
    two.sees_labels("UPPER UPPER LOWER UPPER LOWER")
    one.sees("#result mark").to_have_text(["Anna BergPER", "LimaLOC"])


def test_text_shows_as_typed(visitor):
    visitor.tag(HOSTILE, "mood")
    visitor.sees("#result mark").to_contain_text(HOSTILE)
    visitor.choose("tag-task", "names")
    visitor.press("All tasks at once")
    visitor.sees("#aligned").to_contain_text("onerror")
    assert "".join(visitor.page.locator("#result .pt-word").all_inner_texts()) == HOSTILE.replace(
        " ", ""
    )
    visitor.sees("#tagged :is(script, img, strong)").to_have_count(0)


def test_blank_long_and_too_long_text(visitor):
    visitor.tag("Mark likes Oslo today. " * 5000, "names")
    visitor.sees("#result").to_contain_text("of 25,000 words")
    visitor.type("tag-text", "a" * (MAX_TYPED_CHARACTERS + 1))
    visitor.sees("#tagged-notice").to_contain_text("the page takes 200,000")
    visitor.type("tag-text", " ")
    visitor.sees("#result").to_contain_text("Type a sentence")


def test_a_pair_task_shows_a_second_box(visitor):
    visitor.tag("Mark", "paired")
    visitor.sees("#result").to_have_text("This task reads two texts. Fill in both boxes.")
    for mood in ("good", "bad"):
        visitor.type("tag-pair", f"{mood} " * 4)
        visitor.sees("#result .pt-tag").to_have_text(mood)
    visitor.sees("#result .pt-bars .pt-label").to_have_text(["bad", "good"])


def test_all_tasks_at_once(visitor):
    visitor.tag("Mark likes Oslo.", "names")
    visitor.press("All tasks at once")
    visitor.sees("#aligned tr:has(th:text-is('names')) .pt-label").to_have_text(
        ["B-PER", "O", "B-LOC", "O"]
    )
    visitor.sees("#aligned tr:has(th:text-is('shapes')) .pt-label").to_have_text(
        ["UPPER", "LOWER"] * 2
    )
    assert b"names label word" in visitor.download("#aligned a")


def test_look_inside(visitor, site):
    visitor.open("Look inside")
    visitor.choose("inside-task", "names")
    visitor.type("inside-text", "Mark likes Oslo")
    visitor.sees("#layers .ytick").to_have_text(["Mark", "likes", "Oslo"])
    visitor.sees("#attention .heatmap-label").to_have_count(3 * 2)
    words = words_of(site, "names")
    visitor.sees("#label-probabilities .ytick >> nth=0").to_have_text(f"B-PER · {words['B-PER']}")
    visitor.page.locator("#inside-word").get_by_text("Oslo").click()
    visitor.sees("#with-plugin .ytick >> nth=0").to_have_text(words["B-LOC"])


def assert_chart_matches_table(visitor):
    listed = visitor.page.locator("#frequency-table td:first-child").all_inner_texts()
    visitor.sees("#frequencies .ytick").to_contain_text(listed[:10])


def test_label_word_explorer(visitor, site):
    words = words_of(site, "names")
    visitor.open("Label words")
    visitor.sees("#frequency-table .chosen").to_be_visible()
    assert_chart_matches_table(visitor)
    visitor.choose("words-task", "names")
    visitor.sees("#words-summary b").to_have_text(list(words.values()))
    visitor.choose("words-label", "B-LOC")
    visitor.sees("#frequency-table tr:has(.chosen) td >> nth=0").to_have_text(words["B-LOC"])
    visitor.sees("#frequency-table").to_contain_text("filtered: ")
    assert_chart_matches_table(visitor)
    visitor.sees("#frequencies .legend").to_contain_text("chosen")
    visitor.sees("#shares .xtick").to_have_text(list(words.values()))
    visitor.type("word-search", words["I-PER"])
    visitor.sees("#word-found tr:has(.chosen)").to_contain_text("I-PER")
    visitor.page.get_by_text("MergeBI").click()
    visitor.sees("#words-summary").to_contain_text("What if")
    visitor.sees("#shares .ytick").to_have_text(["O", "LOC", "PER"])
    visitor.press("Back to the trained settings")
    visitor.sees("#words-summary b").to_have_text(list(words.values()))


def test_switch_time_lab(visitor):
    visitor.open("Switch time")
    visitor.sees("#study-source").to_contain_text("A recorded run")
    visitor.sees("#ratios tr:has-text('adapters') td >> nth=-1").to_have_text("20×")
    visitor.type("stream-length", "200")
    visitor.press("Run live")
    visitor.sees("#study-status progress").to_be_visible()
    visitor.press("Cancel")
    visitor.sees("#study-status").to_contain_text("Cancelled")
    visitor.sees("#study-source").to_contain_text("A recorded run")

    visitor.type("stream-length", "5")
    visitor.press("Run live")
    visitor.sees("#study-source").to_contain_text("Your run: 5 requests among 3 tasks")
    visitor.sees("#medians tbody tr").to_have_count(10)
    visitor.sees("#from-disk .scatterlayer .point").to_have_count(5 * 5)


def test_tag_a_file(visitor, tmp_path):
    (tmp_path / "in.csv").write_text("id;text\n7;Mark likes Oslo.\n8;Mark left today.\n")
    visitor.open("Files")
    visitor.upload("file-upload", tmp_path / "in.csv")
    visitor.choose("file-task", "names")
    visitor.page.click("#file-run")
    visitor.sees("#findings tr:has-text('PER')").to_contain_text("Mark (2)")
    visitor.sees("#documents .entry").to_have_count(2)
    first = json.loads(visitor.download("text=Download JSON Lines").splitlines()[0])
    assert (first["row"], first["spans"][1]["text"]) == ({"id": "7"}, "Oslo")
    assert visitor.download("text=Download CoNLL").startswith(b"Mark\tB-PER\n")


def test_evaluate(visitor, site, tmp_path):
    wrong = Sentence(("Mark", "likes", "Oslo", "."), ("B-LOC", "O", "O", "O"))
    examples = [*toys.sentences(9, seed=3), wrong]
    (tmp_path / "gold.conll").write_text(toys.conll(examples), encoding="utf-8")
    visitor.open("Files", "Evaluate")
    visitor.upload("evaluate-upload", tmp_path / "gold.conll")
    visitor.choose("evaluate-task", "names")
    visitor.page.click("#evaluate-run")
    scores = evaluate(site.backbone, site.plugin("names"), examples).to_dict()
    expected = [f"{100 * scores[name]:.2f}" for name in ("precision", "recall", "f1", "accuracy")]
    visitor.sees("#evaluation-facts dd").to_contain_text(expected)
    visitor.sees("#worst .entry >> nth=0 >> mark").to_have_text(["MarkLOC", "MarkPER", "OsloLOC"])
    visitor.sees("#kinds .bartext").to_have_text(["0", "1", "1", "0"])
    visitor.sees("#confusion .ytick").to_have_text(["O", "LOC", "PER"])

    visitor.choose("evaluate-task", "shapes")
    visitor.page.click("#evaluate-run")
    visitor.sees("#evaluation-notice").to_contain_text("The task has: LOWER, UPPER")


def test_upload_train_and_tag(visitor, site, tmp_path):
    (tmp_path / "fresh.conll").write_text(toys.conll(toys.sentences(300)), encoding="utf-8")
    visitor.open("Train")
    visitor.upload("train-file", tmp_path / "fresh.conll")
    visitor.sees("#preview").to_contain_text("PER 300")
    visitor.page.locator("#candidates input[data-label=B-PER]").fill("good")
    visitor.type("train-name", "names")
    visitor.page.click("#start-training")
    visitor.sees("#training-notice").to_contain_text("in use")
    visitor.type("train-name", "fresh")
    visitor.page.click("#start-training")
    visitor.sees("#training-status").to_contain_text("Saved 'fresh'")
    visitor.sees("#live-curve .legend").to_contain_text("loss")
    visitor.open("Tag")
    visitor.tag("Olivia likes Lima.", "fresh")
    visitor.sees_labels("B-PER O B-LOC O")
    visitor.sees("#result .pt-label-word >> nth=0").to_have_text("good")


def test_corrections_are_kept_and_go_to_the_train_tab(visitor):
    visitor.tag("Mark likes Oslo.", "names")
    visitor.press("Correct the labels")
    visitor.sees("#corrections select").to_have_count(4)
    visitor.page.locator("#corrections select").nth(2).select_option("I-PER")
    visitor.page.click("#keep")
    assert json.loads(visitor.download("#kept a"))["tags"] == ["B-PER", "O", "B-PER", "O"]
    visitor.open("Train")
    visitor.press("Use the sentences kept")
    visitor.sees("#preview mark").to_have_text(["MarkPER", "OsloPER"])


def test_plugin_details_download_and_upload(visitor, site, tmp_path):
    folder = shutil.copytree(site.catalog.folder / "names", site.catalog.folder / "wordy")
    manifest = json.loads((folder / "plugin.json").read_text(encoding="utf-8"))
    manifest["recipe"]["about"]["description"] = HOSTILE
    (folder / "plugin.json").write_text(json.dumps(manifest))
    visitor.open("Plugins")
    visitor.sees("#plugin-list").to_contain_text("wordy")
    visitor.sees("#plugin-list").to_contain_text("with --backbone FacebookAI/roberta-base")
    visitor.choose("plugin-task", "wordy")
    visitor.sees("#plugin-card").to_contain_text(HOSTILE)
    visitor.sees("#plugin-card tbody td >> nth=0").to_have_text("held-out")
    visitor.sees("#curve .legend").to_contain_text("dev")
    (tmp_path / "twin.zip").write_bytes(visitor.download("#plugin-card a"))
    visitor.press("Add a plugin")
    visitor.upload("plugin-file", tmp_path / "twin.zip")
    visitor.page.get_by_role("button", name="Add", exact=True).click()
    visitor.sees("#plugin-list").to_contain_text("twin")


def test_results_keep_their_three_sources_apart(visit, address):
    visitor = visit(address)
    visitor.open("Results")
    for caption, task, theirs in (("NER", "ner", "91.50"), ("Chunking", "chunk", "96.41")):
        visitor.page.locator("#results-task").get_by_text(caption).click()
        full = Catalog().named(task).manifest.score
        reduced = Study.recorded("reduced").best(task, "layers").test_f1
        visitor.sees("#paper-scores").to_contain_text(f"{theirs} plugin in layers")
        visitor.sees("#full-scores").to_contain_text(f"{100 * full:.2f} plugin in layers")
        visitor.sees("#reduced-scores").to_contain_text(f"{100 * reduced:.2f} plugin in layers")
        visitor.sees("#from-reduced tbody tr").to_have_count(11)
        visitor.sees("#lengths .point").to_have_count(4)
        visitor.sees("#variants .point").to_have_count(5)


def test_nothing_overflows_a_phone(visit, address):
    visitor = visit(address, width=400, scheme="dark")
    for tab, figure in (
        ("Look inside", "layers"),
        ("Label words", "shares"),
        ("Switch time", "disk"),
        ("Results", "variants"),
        ("Plugins", "curve"),
    ):
        visitor.open(tab)
        visitor.page.wait_for_selector(f"#{figure} .main-svg")
        assert visitor.page.evaluate("document.documentElement.scrollWidth") == 400
