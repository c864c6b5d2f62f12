"""The numbers in which the built-in engine computes: bfloat16 where that is fast, else float32."""

import os
import threading

import torch
from torch import nn

from audit.providers.matrix_products import product
from audit.providers.spec import Precision

_BFLOAT16_INSTRUCTIONS = ("avx512_bf16", "amx_bf16", "bf16")
# PyTorch multiplies bfloat16 through oneDNN, whose instructions this variable can limit.
_INSTRUCTION_LIMIT = "ONEDNN_MAX_CPU_ISA"
_LIMITS_WITH_BFLOAT16 = ("DEFAULT", "ALL", "BF16", "FP16", "AMX", "AVX10")

# A smaller matrix is widened once: that costs little memory, and saves time on every token.
LEAST_WEIGHTS_KEPT_NARROW = 2**20
# So many float32 numbers stay in the processor's cache between being widened and being used.
WEIGHTS_WIDENED_AT_ONCE = 2**22
# With no more tokens than this, a pass spends its time on fetching the weights. Smaller parts then
# do better, as the left factor of the product, which the library does not copy into its own layout.
FEW_TOKENS, _PARTS_FOR_FEW_TOKENS = 48, 4


def current_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16_instructions() -> bool:
    """Whether the CPU has native bfloat16. Emulating it runs at a tenth of float32's speed."""
    limit = os.environ.get(_INSTRUCTION_LIMIT, "DEFAULT").upper()
    if not any(name in limit for name in _LIMITS_WITH_BFLOAT16):
        return False
    return any(torch.cpu.get_capabilities().get(name) for name in _BFLOAT16_INSTRUCTIONS)


def dtype_for(precision: Precision, device: torch.device) -> torch.dtype | None:
    """The type to compute in. None stands for the published one, which suits a GPU."""
    if precision != "auto":
        return {"bfloat16": torch.bfloat16, "float16": torch.float16}.get(precision, torch.float32)
    if device.type != "cpu":
        return None
    return torch.bfloat16 if has_bfloat16_instructions() else torch.float32


def compute_in_float32(network: nn.Module) -> None:
    """Compute as `network.float()` would, but store large matrices in their published precision."""
    workspace = _Workspace()
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear and _is_kept_narrow(child.weight):
                setattr(parent, name, _WideningLinear(child, workspace))
            elif type(child) is nn.Embedding and _is_kept_narrow(child.weight):
                setattr(parent, name, _WideningEmbedding(child.weight))
    network.float()


def _is_kept_narrow(weight: torch.Tensor) -> bool:
    return weight.element_size() < 4 and weight.numel() >= LEAST_WEIGHTS_KEPT_NARROW


class _Workspace(threading.local):
    """One stretch of memory for all layers. Fresh memory would cost a page fault every 4 kB."""

    def __init__(self) -> None:
        self._room = torch.empty(0)

    def widened(self, weights: torch.Tensor) -> torch.Tensor:
        if len(self._room) < weights.numel():
            with torch.inference_mode(False):
                self._room = torch.empty(weights.numel())
        return self._room[: weights.numel()].view_as(weights).copy_(weights)


class _NarrowWeights(nn.Module):
    def __init__(self, weight: torch.Tensor) -> None:
        super().__init__()
        # No parameter, so that the network neither converts it nor takes its type for its own.
        self._narrow = weight.detach()

    @property
    def weight(self) -> torch.Tensor:
        """The float32 weights, for architectures that read them instead of calling the layer."""
        return self._narrow.float()


class _WideningEmbedding(_NarrowWeights):
    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self._narrow[tokens].float()


class _WideningLinear(_NarrowWeights):
    def __init__(self, layer: nn.Linear, workspace: _Workspace) -> None:
        super().__init__(layer.weight)
        self.bias, self._workspace = layer.bias, workspace
        self._rows_at_once = max(1, WEIGHTS_WIDENED_AT_ONCE // layer.in_features // 64) * 64

    @torch.no_grad()
    def forward(self, states: torch.Tensor) -> torch.Tensor:
        widened, tokens = self._workspace.widened, states.reshape(-1, states.shape[-1]).contiguous()
        if len(tokens) <= FEW_TOKENS:
            parts = self._narrow.split(self._rows_at_once // _PARTS_FOR_FEW_TOKENS)
            columns = torch.cat([product(widened(part), tokens) for part in parts])
            outputs = columns.T.contiguous().view(*states.shape[:-1], len(columns))
        else:
            parts = self._narrow.split(self._rows_at_once)
            outputs = torch.cat([product(states, widened(part)) for part in parts], -1)
        return outputs if self.bias is None else outputs.add_(self.bias)
