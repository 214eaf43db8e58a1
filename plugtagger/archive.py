"""A plugin as one zip file, to download from one app and upload to another."""

import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from plugtagger import atomic, storage
from plugtagger.errors import PlugTaggerError
from plugtagger.plugin import Plugin


def pack(plugin: Plugin) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in storage.FILES:
            if plugin.folder and (plugin.folder / name).exists():
                archive.writestr(f"{plugin.name}/{name}", (plugin.folder / name).read_bytes())
    return buffer.getvalue()


def unpack(path: Path, folder: Path, limit: int) -> Plugin:
    """Installs an archive's plugin. Only a plugin's own file names are written, and only here."""
    try:
        with zipfile.ZipFile(path) as archive, atomic.replacing_folder(folder) as draft:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise PlugTaggerError(
                    f"{path.name} holds more than {limit / 1e6:g} MB once unpacked. If it is a "
                    "plugin, unpack it into the plugin folder yourself."
                )
            for member in archive.infolist():
                name = PurePosixPath(member.filename).name
                if name not in storage.FILES:
                    continue
                if (draft / name).exists():
                    raise PlugTaggerError(f"{path.name} holds several plugins. Add one at a time.")
                (draft / name).write_bytes(archive.read(member))
            storage.load_plugin(draft, folder.name)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise PlugTaggerError(f"{path.name} is not a zip file that can be opened.") from error
    return storage.load_plugin(folder)
