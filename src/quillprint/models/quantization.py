"""8-bit linear layers for x86 CPUs, through the oneDNN kernels in torch.

Inputs and weights are rotated by the same block Hadamard matrix, which leaves their product
unchanged and spreads each outlier over a block. Without it, rounding spoils a small model's text.
The product runs as a 1x1 convolution: on AVX2 that is the only oneDNN kernel that does not copy its
weights on every call, and so stays fast on a batch of a few tokens.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

lazy import torch
lazy from scipy.linalg import hadamard

from quillprint.models.tensor_cache import load_or_compute_tensors
from quillprint.runtime.parallel import get_job_count
from quillprint.runtime.progress import track_progress

_BLOCK_SIZE = 64
# AVX2 adds two products of an unsigned and a signed byte in 16 bits, so weights get only 7 bits.
_MAX_WEIGHT, _MAX_INPUT, _INPUT_OFFSET = 63, 127, 128
_CONVOLUTION_SHAPE = ([1, 1], [0, 0], [1, 1], 1)  # stride, padding, dilation, groups
_MAX_THREADS = 4  # each holds a float32 copy of a slice of one layer
_ROWS_PER_SLICE = 4096


def supports_quantization() -> bool:
    """Return whether this CPU has the integer kernels."""
    return torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def quantize_model(model: Any, cache_directory: Path) -> None:
    """Replace the linear layers of ``model`` by 8-bit ones, and make it compute in float32.

    The rounded weights are stored in ``cache_directory``, so later calls do not read the originals.
    """
    layers = {
        name: module
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear) and module.in_features % _BLOCK_SIZE == 0
    }

    def replace_layer(name: str) -> None:
        layer = layers[name]
        tensors = load_or_compute_tensors(cache_directory / name, lambda: _quantize_weight(layer))
        layer.forward = _QuantizedProduct(tensors["weight"], tensors["scales"], layer.bias)
        layer.weight = None

    with ThreadPoolExecutor(min(get_job_count(), _MAX_THREADS)) as executor:
        list(track_progress(executor.map(replace_layer, layers), "Loading the model", len(layers)))
    # The embedding table is large and only indexed, so it keeps its stored precision.
    embedding = model.get_input_embeddings()
    table, embedding.weight = embedding.weight, None
    model.float()
    embedding.weight = table
    embedding.register_forward_hook(lambda _module, _inputs, output: output.float())


class _QuantizedProduct:
    """The forward function of a linear layer. Each token's input has its own scale."""

    def __init__(self, weight: Any, scales: Any, bias: Any) -> None:
        self._scales, self._bias = scales.clone(), None if bias is None else bias.detach().float()
        self._zero_points = torch.zeros(len(scales), dtype=torch.int64)
        self._packed_weight = torch.ops.onednn.qconv_prepack(
            weight[:, :, None, None],
            scales,
            1.0,
            0,
            *_CONVOLUTION_SHAPE,
            [1, weight.shape[1], 1, 16],
        )
        zero_input = torch.full((1, weight.shape[1]), _INPUT_OFFSET, dtype=torch.uint8)
        self._offset_correction = -self._multiply_rows(zero_input, None)[0]

    def __call__(self, inputs: Any) -> Any:
        rows = _rotate_rows(inputs.reshape(-1, inputs.shape[-1]))
        input_scales = _compute_scales(rows, _MAX_INPUT)
        rounded = rows.div_(input_scales).add_(_INPUT_OFFSET + 0.5).to(torch.uint8)
        outputs = self._multiply_rows(rounded, self._offset_correction).mul_(input_scales)
        outputs = outputs.reshape(*inputs.shape[:-1], -1)
        return outputs if self._bias is None else outputs.add_(self._bias)

    def _multiply_rows(self, rows: Any, bias: Any) -> Any:
        """Return the product of unsigned 8-bit ``rows`` and the weights, plus ``bias``."""
        outputs = torch.ops.onednn.qconv_pointwise(
            *(rows[None, None].permute(0, 3, 1, 2), 1.0, 0),
            *(self._packed_weight, self._scales, self._zero_points, bias),
            *_CONVOLUTION_SHAPE,
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        return outputs[0, :, 0].T


def _quantize_weight(layer: Any) -> dict[str, Any]:
    weights, scales = [], []
    for weight_slice in layer.weight.detach().split(_ROWS_PER_SLICE):
        rows = _rotate_rows(weight_slice.float())
        scales.append(_compute_scales(rows, _MAX_WEIGHT))
        weights.append(rows.div_(scales[-1]).round_().to(torch.int8))
    return {"weight": torch.cat(weights), "scales": torch.cat(scales)[:, 0]}


def _compute_scales(rows: Any, max_integer: int) -> Any:
    return rows.abs().amax(1, keepdim=True).clamp_(min=1e-12) / max_integer


def _rotate_rows(rows: Any) -> Any:
    return (rows.reshape(-1, _BLOCK_SIZE) @ _get_rotation()).view(rows.shape)


@cache
def _get_rotation() -> Any:
    return torch.from_numpy(hadamard(_BLOCK_SIZE) / _BLOCK_SIZE**0.5).float()
