"""`plugtagger serve`."""

from typing import Annotated

import typer

from app.cli import options
from app.cli.terminal import warn
from plugtagger.errors import PlugTaggerError


def serve(
    *,
    host: Annotated[
        str, typer.Option(envvar="GRADIO_SERVER_NAME", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 7860, or the next free one.")
    ] = None,
    backbone: options.Backbone = None,
    plugins: options.Plugins = None,
    precision: options.Precision = None,
    auth: Annotated[
        str | None,
        typer.Option(envvar="PLUGTAGGER_AUTH", metavar="USER:PASSWORD", help="Ask for a login."),
    ] = None,
    trust_visitors: Annotated[
        bool,
        typer.Option(
            "--trust-visitors",
            help="Allow training, plugin upload and live benchmarks on a public address.",
        ),
    ] = False,
) -> None:
    """Start the web app."""
    user, _, password = (auth or "").partition(":")
    if auth and not (user and password):
        raise PlugTaggerError("--auth takes a user name and a password, as in ada:secret.")
    warn("Loading the backbone. The first start downloads it (roberta-base is 500 MB).")
    from app.web.page import is_loopback, launch
    from app.web.site import Site

    site = Site.load(backbone, plugins, precision, trusted=trust_visitors or is_loopback(host))
    page, address = launch(site, host=host, port=port, auth=(user, password) if auth else None)
    print(f"Plug-Tagger is at {address} (Ctrl-C stops it)", flush=True)
    page.block_thread()
