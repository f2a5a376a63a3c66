"""One base in memory, and a view of it for each adapter."""

import copy
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from engine.blueprint import BUILDING
from engine.errors import AdapterError, ModelError, QuantizationError, brief
from engine.machine import DTYPES
from engine.request import StagedAdapter, StagedBase

DEVICE_FAULTS = (torch.OutOfMemoryError, torch.AcceleratorError, MemoryError)


class LoadedBase:
    """Each adapter wraps its own copy of the module tree, and all copies share the base's tensors.

    So selecting is a lookup, no adapter can affect another, and a failed load touches nothing.
    """

    def __init__(self, staged: StagedBase, device: str) -> None:
        self.staged = staged
        self._bare = _load(staged, device)
        self._adapted: dict[StagedAdapter, Any] = {}
        self.unproven = self.precision == "nf4"  # no bitsandbytes kernel has run on it yet

    @property
    def precision(self) -> str:
        """Read off the model, not off what was asked for."""
        if _nf4_layers(self._bare):
            return "nf4"
        return next(name for name, dtype in DTYPES.items() if dtype == self._bare.dtype)

    @property
    def memory_bytes(self) -> int:
        models = torch.nn.ModuleList([self._bare, *self._adapted.values()])
        return sum(weight.numel() * weight.element_size() for weight in models.parameters())

    def select(self, adapter: StagedAdapter | None) -> Any:
        if adapter is None:
            return self._bare
        if adapter not in self._adapted:
            self._adapted[adapter] = _attach(self._bare, adapter)
        return self._adapted[adapter]

    def move(self, device: str) -> None:
        torch.nn.ModuleList([self._bare, *self._adapted.values()]).to(device)

    @torch.inference_mode()
    def check_kernel(self) -> None:
        """Run one NF4 layer on one row and on many, which are different kernels."""
        layer = _nf4_layers(self._bare)[0]
        for rows in (1, 64):
            ones = self._bare.get_input_embeddings().weight.new_ones(1, rows, layer.in_features)
            ones.sum().item()  # a faulty device fails here, and bitsandbytes is not blamed
            try:
                finite = layer(ones).isfinite().all().item()
            except torch.OutOfMemoryError:
                raise
            except Exception as error:
                raise QuantizationError(f"its first pass failed ({brief(error)})") from error
            if not finite:
                raise QuantizationError("its first pass gave NaN")
        self.unproven = False


def _nf4_layers(model: Any) -> list[Any]:
    return [module for module in model.modules() if type(module).__name__ == "Linear4bit"]


def _load(staged: StagedBase, device: str) -> Any:
    try:
        with BUILDING.held():
            loaded: Any = AutoModelForCausalLM.from_pretrained(
                staged.folder,
                dtype=DTYPES[staged.dtype],
                device_map=device,
                trust_remote_code=False,
                output_loading_info=True,
            )
    except DEVICE_FAULTS:
        raise
    except Exception as error:
        if staged.precision == "nf4" and staged.folder.exists():
            raise QuantizationError(f"it failed to load ({brief(error)})") from error
        raise ModelError(f"'{staged.repo}' failed to load ({brief(error)}).") from error
    model, report = loaded
    if report["missing_keys"]:  # transformers has filled them with random numbers
        raise ModelError(f"The weights of '{staged.repo}' lack {min(report['missing_keys'])}.")
    for layer in _nf4_layers(model):
        layer.compute_dtype = DTYPES[staged.dtype]  # an `nf4_repo` may name one that a T4 lacks
        layer.support_avx512bf16_for_cpu = False  # that path repacks weights for the CPU alone
    return model.requires_grad_(False)


def _attach(bare: Any, adapter: StagedAdapter) -> Any:
    shared = [*bare.parameters(), *bare.buffers(), *(m.quant_state for m in _nf4_layers(bare))]
    view = copy.deepcopy(bare, {id(item): item for item in shared})
    try:
        # PEFT's default would read straight to CUDA, which ZeroGPU's main process does not have.
        adapted = PeftModel.from_pretrained(
            view, adapter.folder, torch_device="cpu", strict_adapter_check="error"
        )
    except DEVICE_FAULTS:
        raise
    except Exception as error:
        raise AdapterError(
            f"The adapter '{adapter.repo}' failed to load ({brief(error)})."
        ) from error
    return adapted.get_base_model()
