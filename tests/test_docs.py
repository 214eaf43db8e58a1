import doctest
import re
import shlex
from pathlib import Path

import pytest

from analysis.comparisons.methods import METHODS
from analysis.comparisons.study import Study
from app.cli.main import main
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
@pytest.mark.parametrize("task", [plugin.name for plugin in Catalog().shipped()])
def test_scores_are_those_that_the_plugins_record(page, task):
    manifest = Catalog().named(task).manifest
    score = (
        f"{100 * (manifest.scores['test'].macro_f1 if task == 'offensive' else manifest.score):.2f}"
    )
    assert re.search(rf"\| `{task}` \|.*{score}", Path(page).read_text(encoding="utf-8"))


def test_comparisons_are_the_recorded_ones():
    page, reduced = Path("docs/comparisons.md").read_text("utf-8"), Study.recorded("reduced")
    for name in reduced.table()["method"]:
        scores = (f"{100 * reduced.best(task, name).test_f1:.1f}" for task in ("ner", "chunk"))
        assert re.search(rf"\| `{name}` \|.*\| {re.escape(' | '.join(scores))} \|", page)
    for run in Study.recorded("full").runs:
        assert re.search(rf"{re.escape(METHODS[run.method].title)}.*{100 * run.test_f1:.2f}", page)
    for task in ("ner", "chunk", "chunk-conll03", "pos-penn"):
        assert f"**{100 * Catalog().named(task).manifest.score:.2f}**" in page


@pytest.mark.real
def test_the_readmes_command_gives_the_output_shown(capsys):
    command, shown = re.findall(r"\$ plugtagger (.*)\n([^`]*)", PAGES[0].read_text("utf-8"))[0]
    with pytest.raises(SystemExit):
        main(shlex.split(command))
    assert capsys.readouterr().out.split() == shown.split()
