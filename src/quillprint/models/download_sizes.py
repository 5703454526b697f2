"""The statement of a download's size, which comes before the download."""

from collections.abc import Iterable

from quillprint.models.hub import find_model
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import request_confirmation

_DOWNLOAD_GIGABYTES = {
    "HuggingFaceTB/SmolLM3-3B": 6.2,
    "HuggingFaceTB/SmolLM2-135M-Instruct": 0.27,
    "distilbert/distilroberta-base": 0.33,
    "cross-encoder/nli-deberta-v3-xsmall": 0.29,
}


def describe_download(names: Iterable[str]) -> str | None:
    """Return a sentence on the uncached models among ``names``, or None if there is none."""
    if not (missing := [name for name in dict.fromkeys(names) if not find_model(name)]):
        return None
    sizes = [
        f"{name} ({size:g} GB)" if (size := _DOWNLOAD_GIGABYTES.get(name)) else name
        for name in missing
    ]
    total = "models"
    if _DOWNLOAD_GIGABYTES.keys() >= set(missing):
        total = f"{sum(_DOWNLOAD_GIGABYTES[name] for name in missing):.1f} GB"
    return (
        f"The first use downloads {total} from Hugging Face: {', '.join(sizes)}. None of your "
        "text is sent."
    )


def confirm_download(names: Iterable[str]) -> bool:
    """State the size of the uncached models among ``names``, and return whether to continue."""
    description = describe_download(names)
    return not description or request_confirmation(Notice("download_size", description))
