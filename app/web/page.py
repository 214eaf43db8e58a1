"""Lays the tabs out and starts the server."""

import ipaddress
from html import escape
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware

from app.web import downloads, widgets
from app.web.api import add_api
from app.web.guard import guarded
from app.web.site import MAX_QUEUED, MAX_UPLOAD_BYTES, Site
from app.web.tabs.evaluate import EvaluateTab
from app.web.tabs.inside import InsideTab
from app.web.tabs.label_words import LabelWordsTab
from app.web.tabs.plugins import PluginsTab
from app.web.tabs.results import ResultsTab
from app.web.tabs.switch_time import SwitchTimeTab
from app.web.tabs.tag import TagTab
from app.web.tabs.tag_file import TagFileTab
from app.web.tabs.train import TrainTab
from plugtagger import highlight
from plugtagger.errors import PlugTaggerError

CACHE_SECONDS = 6 * 3600


def build_page(site: Site) -> gr.Blocks:
    with gr.Blocks(
        title="Plug-Tagger", analytics_enabled=False, delete_cache=(3600, CACHE_SECONDS)
    ) as page:
        widgets.html(
            f"<header><h1>Plug-Tagger</h1><p>One frozen {escape(Path(site.backbone.name).name)} "
            "does every task. A task is a plugin: a few vectors, passed in with the text.</p>"
            "</header>"
        )
        tasks = widgets.Tasks(site)
        with gr.Tab("Tag"):
            tag = TagTab(site, tasks)
        with gr.Tab("Look inside") as tab:
            InsideTab(site, tasks, tab.select)
        with gr.Tab("Label words") as tab:
            LabelWordsTab(site, tasks, tab.select)
        with gr.Tab("Switch time") as tab:
            SwitchTimeTab(site, tab.select)
        with gr.Tab("Results") as tab:
            ResultsTab(tab.select)
        with gr.Tab("Files"), gr.Tabs():
            with gr.Tab("Tag a file"):
                TagFileTab(site, tasks)
            with gr.Tab("Evaluate"):
                EvaluateTab(site, tasks)
        with gr.Tab("Train"):
            train = TrainTab(site, tasks, tag.corrections.kept)
        with gr.Tab("Plugins") as tab:
            plugins = PluginsTab(site, tasks, tab.select)
        tasks.refresh_on([page.load, tab.select, train.saved.change, plugins.added.change])
        add_api(site)
    return page.queue(max_size=MAX_QUEUED, api_open=False)


def launch(
    site: Site, *, host: str, port: int | None, auth: tuple[str, str] | None = None
) -> tuple[gr.Blocks, str]:
    """Serves the page in the background, and returns it with its address."""
    page = build_page(site)
    theme = gr.themes.Default(
        primary_hue="indigo",
        font=[
            gr.themes.LocalFont("Source Sans Pro", weights=(400, 700)),
            "system-ui",
            "sans-serif",
        ],
        font_mono=[gr.themes.LocalFont("IBM Plex Mono"), "monospace"],
        text_size=gr.themes.Size("10px", "12px", "14px", "15px", "17px", "22px", "26px"),
    ).set(body_text_color_subdued="*neutral_500", block_info_text_color="*neutral_500")
    try:
        _, address, _ = page.launch(
            server_name=host,
            server_port=port,
            auth=auth,
            theme=theme,
            css=highlight.stylesheet() + Path(__file__).with_name("page.css").read_text("utf-8"),
            max_threads=MAX_QUEUED + 40,  # waiting API calls leave threads for the page
            app_kwargs={"routes": [downloads.ROUTE], "middleware": [Middleware(guarded)]},
            max_file_size=MAX_UPLOAD_BYTES,
            enable_monitoring=False,
            run_history=False,
            footer_links=[],
            ssr_mode=False,
            share=False,
            quiet=True,
            prevent_thread_lock=True,
        )
    except OSError as error:
        raise PlugTaggerError(
            f"Cannot listen on {host}, port {port or 7860}. Choose another with --host or --port."
        ) from error
    return page, address


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
