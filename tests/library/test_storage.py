import json
import shutil
import sys
import zipfile
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from plugtagger import PlugTaggerError, archive, atomic, storage
from plugtagger.catalog import Catalog, shipped_folder
from plugtagger.recipe import read_recipe


def edit_manifest(folder, **changes):
    path = folder / storage.MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_vectors(folder, **changes):
    path = folder / storage.VECTORS
    path.write_bytes(safetensors.torch.save(safetensors.torch.load(path.read_bytes()) | changes))


def history(plugin):
    return storage.History(storage.load_counts(plugin), storage.load_curve(plugin))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_saving_what_was_loaded_changes_nothing(plugin_copy, trained, tmp_path):
    plugin = storage.load_plugin(plugin_copy, "names")
    storage.save_plugin(plugin, history(plugin), tmp_path / "é é" / "names")
    assert contents(tmp_path / "é é" / "names") == contents(trained / "names")
    assert read_recipe(plugin_copy / storage.RECIPE) == plugin.manifest.recipe


FAULTS = {
    "not valid JSON": lambda f: (f / storage.MANIFEST).write_text("{"),
    "Upgrade Plug-Tagger": lambda f: edit_manifest(f, format=4, unheard_of=1),
    "at most 300": lambda f: edit_manifest(f, labels=list(map(str, range(301)))),
    "do not match": lambda f: edit_manifest(f, labels=["O"]),
    "other weights": lambda f: edit_manifest(f, fingerprint="0"),
    "do not fit": lambda f: edit_manifest(f, stand_in={"word": "x", "id": 10**6}),
    "safetensors cannot be read": lambda f: (f / storage.VECTORS).write_bytes(
        (f / storage.VECTORS).read_bytes()[:-9]
    ),
    "No such file": lambda f: (f / storage.VECTORS).unlink(),
    "limit of 50 MB": lambda f: (f / storage.VECTORS).write_bytes(bytes(50_000_001)),
    "NaN": lambda f: edit_vectors(f, keys=torch.full((2, 4, 64), torch.nan)),
    "huge numbers": lambda f: edit_vectors(f, keys=torch.full((2, 200, 64), 6e4).half()),
    "vectors or label words": lambda f: edit_vectors(f, keys=torch.zeros(2, 4, 63)),
    "unexpected tensor": lambda f: edit_vectors(f, code=torch.zeros(1)),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_plugin_is_refused_by_name(backbone, plugin_copy, message):
    FAULTS[message](plugin_copy)
    with pytest.raises(PlugTaggerError, match=f"'copy'.*{message}"):
        storage.load_plugin(plugin_copy).check_fits(backbone)


def test_a_bad_plugin_does_not_stop_the_others(plugin_copy):
    shutil.copytree(plugin_copy, plugin_copy.with_name("good"))
    FAULTS["NaN"](plugin_copy)
    plugins, problems = Catalog(plugin_copy.parent).scan()
    assert "good" in [plugin.name for plugin in plugins]
    assert ["'copy'" in problem for problem in problems] == [True]


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_loses_nothing(plugin_copy, monkeypatch, fault):
    def fail(*_):
        raise fault

    before, plugin = contents(plugin_copy), storage.load_plugin(plugin_copy)
    monkeypatch.setattr(storage, "model_card", fail)
    with pytest.raises(type(fault)):
        storage.save_plugin(plugin, history(plugin), plugin_copy)
    assert contents(plugin_copy) == before
    assert list(plugin_copy.parent.iterdir()) == [plugin_copy]


def test_a_kill_between_the_two_renames_leaves_the_previous_plugin(plugin_copy):
    plugin_copy.rename(plugin_copy.with_name(".copy.previous"))
    catalog = Catalog(plugin_copy.parent)
    assert "copy" in catalog.names()
    assert catalog.named("copy").prefix_length == 4


def test_at_every_moment_of_a_save_there_is_one_whole_plugin(plugin_copy):
    """Looks at the disk before each line that a save runs, as a kill there would leave it."""
    old = storage.load_plugin(plugin_copy)
    new = replace(old, manifest=old.manifest.model_copy(update={"temperature": 7.0}))
    record, seen = history(old), [contents(plugin_copy)]

    def look(frame, *_):
        if frame.f_code.co_filename not in (atomic.__file__, storage.__file__, shutil.__file__):
            return None
        if (now := contents(atomic.standing(plugin_copy))) != seen[-1]:
            seen.append(now)
        return look

    before = sys.gettrace()
    sys.settrace(look)
    try:
        storage.save_plugin(new, record, plugin_copy)
    finally:
        sys.settrace(before)
    assert seen[1:] == [contents(plugin_copy)]


def test_saving_never_replaces_other_files(plugin_copy):
    (plugin_copy / "notes.txt").write_text("mine")
    plugin = storage.load_plugin(plugin_copy)
    with pytest.raises(PlugTaggerError, match=r"notes\.txt"):
        storage.save_plugin(plugin, history(plugin), plugin_copy)


def test_a_plugin_is_read_again_once_it_changes(plugin_copy):
    catalog = Catalog(plugin_copy.parent)
    assert catalog.named("copy") is catalog.named("copy")
    edit_manifest(plugin_copy, temperature=3.5)
    assert catalog.named("copy").manifest.temperature == 3.5


@pytest.mark.parametrize("name", ["../copy", "a/b", "", ".hidden", "CHUNK", "copy"])
def test_a_new_name_is_neither_a_path_nor_taken(plugin_copy, name):
    with pytest.raises(PlugTaggerError, match=r"cannot name a task|in use"):
        Catalog(plugin_copy.parent).free_folder(name)


def test_a_plugin_hidden_by_a_shipped_one_is_reported(plugin_copy):
    plugin_copy.rename(plugin_copy.with_name("chunk"))
    assert "hidden by the shipped one" in Catalog(plugin_copy.parent).scan()[1][0]


@pytest.mark.parametrize("name", ["pos-penn", "chunk-conll03"])
def test_a_name_that_is_not_reserved_gives_way_to_the_users(plugin_copy, name, monkeypatch):
    own = plugin_copy.rename(plugin_copy.with_name(name))
    catalog, elsewhere = Catalog(own.parent), Catalog(own.parent / "empty")
    assert (catalog.find(name).folder, catalog.scan()[1]) == (own, [])
    assert own not in [plugin.folder for plugin in catalog.shipped()]
    assert elsewhere.find(name).folder == shipped_folder() / name
    monkeypatch.chdir(own.parent)
    assert elsewhere.find(name).folder == own


def test_lookup_by_name_takes_no_path(plugin_copy, tmp_path):
    for path in (str(plugin_copy), "../plugins/copy"):
        with pytest.raises(PlugTaggerError, match="no task"):
            Catalog(plugin_copy.parent).named(path)


def test_an_archive_writes_only_the_plugins_files(plugin_copy, tmp_path):
    path = tmp_path / "in.zip"
    path.write_bytes(archive.pack(storage.load_plugin(plugin_copy)))
    with zipfile.ZipFile(path, "a") as file:
        file.writestr("../../escaped.py", "")
    archive.unpack(path, tmp_path / "plugins" / "new", 10**6)
    assert contents(tmp_path / "plugins" / "new") == contents(plugin_copy)
    assert not list(tmp_path.rglob("escaped.py"))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"{}", "damaged"), (bytes(10**6 + 1), "1 MB once")],
    ids=["bad", "huge"],
)
def test_a_bad_archive_leaves_nothing(tmp_path, content, message):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(storage.MANIFEST, content)
    with pytest.raises(PlugTaggerError, match=message):
        archive.unpack(tmp_path / "in.zip", tmp_path / "plugins" / "new", 10**6)
    assert not list((tmp_path / "plugins").iterdir())
