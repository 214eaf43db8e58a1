import doctest
import re
from pathlib import Path

import pytest

from plugtagger.catalog import Catalog

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


@pytest.mark.real
@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_examples_give_the_output_shown(page):
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert (result.failed, result.attempted > 4) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
@pytest.mark.parametrize("task", ["ner", "chunk", "pos"])
def test_scores_are_those_that_the_plugins_record(page, task):
    score = f"{100 * Catalog().named(task).manifest.score:.2f}"
    assert re.search(rf"\| `{task}` \|.*{score}", Path(page).read_text(encoding="utf-8"))
