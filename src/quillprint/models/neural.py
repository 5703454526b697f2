"""Loading and running transformers models: the extra ``neural``.

A model is loaded from a local directory, which ``hub`` locates or downloads. While it loads or
runs, the hub's client makes no request, and no code from the model's repository is executed.
"""

import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

lazy import torch
lazy import transformers

from quillprint.models.downloads import summarize_error
from quillprint.models.hub import (
    block_requests,
    download_model,
    find_model,
    get_derived_directory,
    import_hub,
)
from quillprint.models.quantization import quantize_model, supports_quantization
from quillprint.runtime.errors import InputError, QuillprintError
from quillprint.runtime.parallel import get_job_count

INSTALL_COMMAND = 'pip install ".[neural]"'
ModelKind = Literal["encoder", "masked", "causal", "seq2seq", "classifier"]
DEFAULT_CONTEXT_LENGTH = 512
_AUTO_CLASSES = {
    "encoder": ("AutoModel", "a text encoder"),
    "masked": ("AutoModelForMaskedLM", "a masked language model"),
    "causal": ("AutoModelForCausalLM", "a language model"),
    "seq2seq": ("AutoModelForSeq2SeqLM", "a translation model"),
    "classifier": ("AutoModelForSequenceClassification", "a classifier"),
}
# The libraries' settings are global, and a tokenizer mutates its state on every call.
_library_lock = threading.RLock()


class MissingExtraError(QuillprintError):
    """The job needs torch and transformers, and they are not installed."""


@dataclass(frozen=True)
class NeuralModel:
    """A transformers model in evaluation mode on ``device``, and its tokenizer."""

    name: str
    model: Any
    tokenizer: Any
    device: str

    @property
    def context_length(self) -> int:
        """The maximum sequence length, in tokens."""
        position_count = getattr(self.model.config, "max_position_embeddings", None)
        return int(min(position_count or DEFAULT_CONTEXT_LENGTH, self.tokenizer.model_max_length))

    def encode(self, texts: Sequence[str], pairs: Sequence[str] | None = None) -> Any:
        """Return a padded batch on ``device``, truncated to ``context_length`` tokens."""
        return self.tokenizer(
            list(texts),
            None if pairs is None else list(pairs),
            split_special_tokens=pairs is not None,  # a literal "</s>" must not split a pair
            padding=True,
            truncation=True,
            max_length=self.context_length,
            return_tensors="pt",
        ).to(self.device)


def has_neural() -> bool:
    """Return whether the extra is installed, without importing it."""
    return all(find_spec(package) for package in ("torch", "transformers"))


def require_neural(purpose: str) -> None:
    """Raise ``MissingExtraError``, which names ``purpose``, unless the extra is installed."""
    if not has_neural():
        raise MissingExtraError(
            f"{purpose} needs the extra `neural`. In Quillprint's directory, run: {INSTALL_COMMAND}"
        )


def fetch_model(name: str) -> Path:
    """Return the directory of the model ``name``, downloading it unless it is cached."""
    if directory := find_model(name):
        return directory
    require_neural(f"The model {name}")
    with _silence_libraries():
        return download_model(name)


def load_model(
    name: str | os.PathLike[str], kind: ModelKind, *, quantize: bool = False
) -> NeuralModel:
    """Load a model and its tokenizer from a directory or by hub name, on a GPU if available.

    With ``quantize``, its linear layers use 8-bit integers on a CPU that has the kernels.
    """
    name = os.fspath(name)
    require_neural(f"The model {name}")
    directory = fetch_model(name)
    class_name, description = _AUTO_CLASSES[kind]
    options = {"local_files_only": True, "trust_remote_code": False}
    try:
        with _silence_libraries(), block_requests():
            tokenizer = transformers.AutoTokenizer.from_pretrained(directory, **options)
            # By default transformers replaces layers with kernels that it downloads from the hub.
            model, loading_info = getattr(transformers, class_name).from_pretrained(
                directory, output_loading_info=True, use_kernels=False, **options
            )
        # transformers initializes a missing head randomly, and only logs a warning.
        if any("pooler" not in key for key in loading_info["missing_keys"]):
            raise ValueError("it was trained for another task")
    except Exception as error:  # transformers, tokenizers and safetensors have no common base class
        remedy = f", or run `quillprint models remove {name}` if its files are damaged"
        raise InputError(
            f"Cannot load {name} as {description}: {summarize_error(error)}. "
            f"Name another model{'' if Path(name).is_dir() else remedy}."
        ) from error
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    device = _select_device()
    if quantize and device == "cpu" and supports_quantization():
        quantize_model(model, get_derived_directory(name, directory))
    elif quantize and device == "mps":
        model = model.half()  # older Macs lack bfloat16
    elif device != "cuda":
        model = model.float()  # half precision is many times slower on most CPUs
    return NeuralModel(name, model.to(device).eval(), tokenizer, device)


@contextmanager
def inference_mode() -> Iterator[None]:
    """Run models in this block: serialized, offline, and on ``get_job_count()`` threads."""
    with _silence_libraries(), block_requests():
        thread_count = torch.get_num_threads()
        torch.set_num_threads(min(thread_count, get_job_count()))
        try:
            with torch.inference_mode():
                yield
        finally:
            torch.set_num_threads(thread_count)


def batch_by_length(lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """Batch indices by length. A batch of several has at most ``max_tokens`` when padded."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > max_tokens:
            batches.append([])
        batches[-1].append(index)
    return batches


def _select_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def _silence_libraries() -> Iterator[None]:
    """Hold the lock, and disable progress bars, warnings and logs, which can quote the input."""
    with _library_lock, ExitStack() as stack:
        hub_logging = import_hub().logging
        for logging in (hub_logging, transformers.logging):
            stack.callback(logging.set_verbosity, logging.get_verbosity())
            logging.set_verbosity(logging.CRITICAL)
        if transformers.logging.is_progress_bar_enabled():
            stack.callback(transformers.logging.enable_progress_bar)
        transformers.logging.disable_progress_bar()
        with warnings.catch_warnings(action="ignore"):
            yield
