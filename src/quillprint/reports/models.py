"""Terminal rendering of the model inventory."""

from rich.console import Group, RenderableType

from quillprint.reports.terminal import render_line, render_table
from quillprint.text.holdings import ModelInventory
from quillprint.text.syntax.pipelines import DOWNLOADABLE_LANGUAGES

_NONE = "none left"


def render_terminal(result: ModelInventory) -> RenderableType:
    """Return tables of the pipelines and downloads, and how to get the absent ones."""
    pipeline_rows = [
        (item.language, item.name, item.version or "", item.state, _format_megabytes(item.bytes))
        for item in result.models
        if item.state != "absent"
    ]
    absent = [model.language for model in result.models if model.state == "absent"]
    downloadable = " ".join(code for code in absent if code in DOWNLOADABLE_LANGUAGES)
    installable = " ".join(code for code in absent if code not in DOWNLOADABLE_LANGUAGES)
    headers = ("Language", "Pipeline", "Version", "State", "Size")
    download_rows = [
        (model.name, model.kind, _format_megabytes(model.bytes)) for model in result.downloads
    ]
    download_table = render_table(("Model", "Kind", "Size"), download_rows, text_columns=2)
    pipeline_table = render_table(headers, pipeline_rows, text_columns=4)
    lines = (
        f"\nFetched on first use, or by `quillprint models fetch CODE`: {downloadable or _NONE}",
        f"Installed by `python -m spacy download CODE_core_news_sm`: {installable or _NONE}",
        f"Cached tags and parses: {_format_megabytes(result.parse_bytes)}",
        f"Directory: {result.cache}",
    )
    return Group(
        pipeline_table if pipeline_rows else render_line("No pipeline is here yet."),
        Group(render_line(""), download_table) if download_rows else Group(),
        *map(render_line, lines),
    )


def _format_megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
