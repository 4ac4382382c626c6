"""PEFT adapters, loaded by PEFT, whole or not at all. They are merged, for speed, only where that changes nothing."""

import pickle
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from helpers.errors import UserError
from helpers.files.text import read_config
from helpers.models.fast.kernels import is_plain_linear


def apply_adapters(net: Any, folders: Sequence[Path]) -> Any:
    """`net` with each adapter put on in turn."""
    from peft import PeftModel

    unmerged = None
    for folder in folders:
        if unmerged is not None:
            _add_beside(unmerged, folder)
            continue
        if (rows := embedding_rows(folder)) > net.get_input_embeddings().weight.shape[0]:
            net.resize_token_embeddings(rows, mean_resizing=False)
        with _fitting(net, folder):
            wrapped = PeftModel.from_pretrained(net, str(folder), torch_device="cpu", strict_adapter_check="error")
        if _merges(wrapped):
            net = wrapped.merge_and_unload()
        else:
            _check_stands_alone(wrapped, folder)
            net, unmerged = wrapped.get_base_model(), wrapped
    return net


@contextmanager
def adapters_in_bfloat16(net: Any) -> Iterator[None]:
    """For a bfloat16 model on CUDA. PEFT keeps an unmerged adapter in float32, which makes a pass 40% slower."""
    if not getattr(net, "peft_config", None) or (net.device.type, net.dtype) != ("cuda", torch.bfloat16):
        yield
        return
    from peft.helpers import disable_input_dtype_casting

    with torch.autocast("cuda", torch.bfloat16), disable_input_dtype_casting(net):
        yield


def absent_targets(net: Any, targets: Any) -> list[str]:
    """The listed names that match no module. PEFT passes over them so long as another one matches."""
    names = [f".{name}" for name, _ in net.named_modules()]
    listed = targets if isinstance(targets, list) else []
    return [target for target in listed if not any(name.endswith(f".{target}") for name in names)]


def weight_names(folder: Path) -> list[str]:
    return list(_shapes(folder))


def embedding_rows(folder: Path) -> int:
    """The rows of any whole table of embeddings that an adapter holds. One trained with added tokens has more."""
    whole = re.compile(r"(embed_tokens|embed_in|wte|word_embeddings)(\.base_layer)?\.weight$")
    return max((shape[0] for name, shape in _shapes(folder).items() if whole.search(name)), default=0)


def _shapes(folder: Path) -> dict[str, torch.Size]:
    from peft import load_peft_weights

    try:
        weights = load_peft_weights(str(folder), device="cpu")
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, EOFError, OSError):
        raise UserError(f"The adapter in {folder} is damaged or holds more than tensors. It is refused.") from None
    return {name.removeprefix("base_model.model."): weight.shape for name, weight in weights.items()}


@contextmanager
def _fitting(net: Any, folder: Path) -> Iterator[None]:
    """PEFT warns of much that it then handles, and has no one kind of error for an adapter that does not fit."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (ValueError, RuntimeError, LookupError, TypeError, AttributeError, ImportError) as error:
        cause = textwrap.shorten(str(error), 400, placeholder=" …")
        if absent := absent_targets(net, read_config(folder / "adapter_config.json").get("target_modules")):
            cause += f" The model has no module named {absent[0]!r}."
        raise UserError(f"The adapter in {folder} does not fit this model: {cause}") from None


def _plain_layers(wrapped: Any) -> list[Any] | None:
    """The adapted layers, if adapting them is all that was done, and each is linear and has a weight of its own."""
    from peft.tuners.tuners_utils import BaseTunerLayer
    from peft.utils.other import AuxiliaryTrainingWrapper

    uses = Counter(weight.data_ptr() for _, weight in wrapped.named_parameters(remove_duplicate=False))
    layers = [part for part in wrapped.modules() if isinstance(part, BaseTunerLayer)]
    bases = [layer.get_base_layer() for layer in layers]
    whole = any(isinstance(part, AuxiliaryTrainingWrapper) for part in wrapped.modules())
    own = all(is_plain_linear(base) and uses[base.weight.data_ptr()] == 1 for base in bases)
    return layers if own and not whole else None


def _merges(wrapped: Any) -> bool:
    """Below float32, merging would round the adapter away. In a tied head, it would change the embeddings too."""
    config, layers = wrapped.active_peft_config, _plain_layers(wrapped)
    if not layers or any(layer.get_base_layer().weight.dtype != torch.float32 for layer in layers):
        return False
    if config.peft_type == "LORA":
        variants = {type(variant).__name__ for layer in layers for variant in layer.lora_variant.values()}
        return variants <= {"DoraLinearVariant"} and not config.lora_bias and not config.target_parameters
    return bool(config.peft_type == "IA3")


def _add_beside(wrapped: Any, folder: Path) -> None:
    """Plain LoRA adapters add up, so one beside another is the same as one on top of the other."""
    with _fitting(wrapped, folder):
        name = f"added{len(wrapped.peft_config)}"
        wrapped.load_adapter(str(folder), name, torch_device="cpu", strict_adapter_check="error")
    if not _all_plain_lora(wrapped):
        raise UserError(
            f"{folder} cannot go on top of the model's own adapter, which cannot be merged exactly at this precision. "
            "Without merging, only plain LoRA adapters can be put together."
        )
    wrapped.base_model.set_adapter(list(wrapped.peft_config))


def _all_plain_lora(wrapped: Any) -> bool:
    configs = wrapped.peft_config.values()
    if any(config.peft_type != "LORA" for config in configs):
        return False
    extras = ("modules_to_save", "trainable_token_indices", "layer_replication", "target_parameters")
    plain = all(config.init_lora_weights in (True, False, "gaussian") for config in configs)
    varied = any(getattr(part, "lora_variant", None) for part in wrapped.modules())
    return plain and not varied and not any(getattr(config, extra) for config in configs for extra in extras)


@torch.no_grad()
def _check_stands_alone(wrapped: Any, folder: Path) -> None:
    """We call the adapted network itself, which would miss anything that PEFT's wrapper does for each pass."""
    ids = torch.arange(8, device=wrapped.device)[None]
    with _fitting(wrapped, folder):
        theirs, ours = (net(input_ids=ids, use_cache=False).logits for net in (wrapped, wrapped.get_base_model()))
    if not torch.allclose(theirs, ours, rtol=1e-3, atol=1e-4, equal_nan=True):
        raise UserError(f"The adapter in {folder} does more than change the model's layers, and cannot be used.")
