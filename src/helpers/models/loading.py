"""From a name to a loaded model."""

from dataclasses import replace
from pathlib import Path

import huggingface_hub as hub
import torch
import transformers

from helpers.errors import UserError
from helpers.models.adapters import apply_adapter
from helpers.models.identity import hub_errors, identity, version_of
from helpers.models.kernels import speed_up
from helpers.models.model import Model
from helpers.models.tokenizers import from_transformers
from helpers.project import locate
from helpers.stimuli.registry import ModelSpec, model_spec


def default_dtype() -> str:
    return "bfloat16" if torch.cuda.is_available() else "float32"


def load(model: str | Path | ModelSpec) -> Model:
    """Load a registry name, a folder or a hub id: in float32 on a CPU and bfloat16 on a GPU, unless the spec says."""
    spec = model_spec(model)
    transformers.logging.disable_progress_bar()
    dtype = getattr(torch, spec.dtype or default_dtype())
    folder = _folder(spec.source, spec.revision)
    net = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, trust_remote_code=False)
    tokenizer = from_transformers(transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False))
    if spec.start_token is not None:
        tokenizer = replace(tokenizer, start_token=spec.start_token)
    if spec.adapter:
        base = identity(spec.model_copy(update={"adapter": None}))
        net = apply_adapter(net, _folder(spec.adapter), base, merge=dtype == torch.float32 and not spec.four_bit)
    net.eval().requires_grad_(False)
    net.generation_config = transformers.GenerationConfig()
    speed_up(net)
    rows = net.get_input_embeddings().num_embeddings
    if tokenizer.size > rows:
        raise UserError(f"{spec.name}: the tokenizer has {tokenizer.size} tokens, but the model has only {rows}.")
    return Model(spec.name, identity(spec), net, tokenizer)


def _folder(source: str, revision: str | None = None) -> Path:
    if locate(source).is_dir():
        return locate(source)
    with hub_errors(source):
        patterns = ["*.json", "*.txt", "*.safetensors"]
        return Path(hub.snapshot_download(source, revision=version_of(source, revision), allow_patterns=patterns))
