"""Adapters of one base, each put on a copy that shares with the base whatever it leaves alone."""

from copy import deepcopy
from dataclasses import replace

from helpers.models.adapters import apply_adapters, weight_names
from helpers.models.fast.kernels import speed_up
from helpers.models.identity import identity
from helpers.models.model import Model
from helpers.models.preflight import preflight
from helpers.models.sources import parts
from helpers.stimuli.registry import ModelSpec


def bare(spec: ModelSpec) -> ModelSpec | None:
    """The model under the last adapter, where it can be shared: below float32 an adapter is never merged."""
    if not spec.adapter or spec.dtype != "float32" or spec.four_bit:
        return None
    blank = dict.fromkeys(["label", "period", "cutoff", "licence", "adapter", "earlier_adapters", "name"])
    under = ModelSpec(name=spec.source, **{field: value for field, value in spec if field not in blank})
    if not spec.earlier_adapters:
        return under
    return under.changed(adapter=spec.earlier_adapters[-1], earlier_adapters=spec.earlier_adapters[:-1])


def adapted(base: Model, spec: ModelSpec) -> Model | None:
    """What `load(spec)` would give, or None if its last adapter does more than merge into some blocks or the head."""
    if not base.packs or base.device.type != "cpu" or getattr(base.net, "peft_config", None):
        return None
    preflight([spec])
    last, under = parts(spec).adapters[-1]
    if under is None or identity(under) != base.identity:
        return None
    folder = last.fetch()[0].parent
    names, paths, units = weight_names(folder), dict(base.net.named_modules()), set(base.blocks)
    if (head := base.net.get_output_embeddings()).weight is not base.net.get_input_embeddings().weight:
        units.add(head)
    prefixes = {block: f"{path}." for path, block in paths.items() if block in units}
    if not all(name.startswith(tuple(prefixes.values())) for name in names):
        return None
    own = {block for block, prefix in prefixes.items() if any(name.startswith(prefix) for name in names)}
    inner = {part for block in own for part in block.modules()}
    shared = [part for part in paths.values() if part not in inner and own.isdisjoint(part.modules())]
    net = apply_adapters(deepcopy(base.net, {id(part): part for part in shared}), [folder])
    if getattr(net, "peft_config", None):
        return None
    speed_up(net.eval().requires_grad_(False))
    return replace(base, name=spec.name, identity=identity(spec), net=net)
