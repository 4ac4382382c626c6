"""Fit a lens: the mean of the prompts' Jacobians, saved as it goes."""

from collections.abc import Sequence
from pathlib import Path

import torch

from helpers.errors import UserError
from helpers.files.digests import digest
from helpers.lens.jacobian import MIN_TOKENS, jacobians
from helpers.lens.lens import About, Lens, merge, read_lens
from helpers.models import parallel
from helpers.models.fast import rounding
from helpers.models.model import Model
from helpers.progress import progress

METHOD = 1
FEWEST_TO_CONVERGE = 8


def fit(
    model: Model,
    texts: Sequence[str],
    layers: Sequence[int],
    out: Path,
    max_tokens: int = 128,
    tolerance: float = 0,
    exact: bool = False,
) -> None:
    """Fit on the first `max_tokens` of each text, the start token among them, and save the lens to `out`.

    `out` is a whole lens after every prompt, and a second call goes on from there. The fit stops early once every
    layer's relative standard error is under `tolerance`. Short and repeated prompts are passed over.
    Unless `exact`, a float32 model's products are rounded to bfloat16 on a CPU where that is quicker.
    """
    layers = sorted(set(layers))
    encoded = dict.fromkeys(tuple(model.encode(text)[:max_tokens]) for text in texts)
    prompts = [ids for ids in encoded if len(ids) >= MIN_TOKENS]
    if not prompts:
        raise UserError(f"No text gives the {MIN_TOKENS} tokens that a lens prompt needs.")
    about = About(
        model=model.name,
        identity=model.identity,
        dtype=str(model.dtype).removeprefix("torch."),
        n_prompts=0,
        max_tokens=max_tokens,
        four_bit=any(hasattr(weight, "quant_state") for weight in model.net.parameters()),
        rounded=not exact and rounding.pays(model),
        job=digest([METHOD, prompts]),
    )
    done, converged = parallel.on_main(lambda: _resume(out, about, layers, tolerance))
    step = parallel.state().num_processes
    for start in progress(range(done, len(prompts), step), f"Fitting a lens on {model.name}"):
        if converged:
            break
        shard = _fit_round(model, prompts[start : start + step], layers, about)
        converged = parallel.on_main(lambda: _add(out, shard, tolerance))  # noqa: B023


def _fit_round(model: Model, prompts: Sequence[tuple[int, ...]], layers: list[int], about: About) -> Lens:
    """A lens on one prompt for each process."""
    total, squares = torch.zeros(len(layers), model.width, model.width), []
    for ids in parallel.my_share(prompts):
        total = jacobians(model, ids, layers, about.rounded)
        squares.append(
            {layer: float(matrix.double().square().sum()) for layer, matrix in zip(layers, total, strict=True)}
        )
    counts = {"n_prompts": len(prompts), "prompts": list(map(digest, prompts)), "squares": parallel.gathered(squares)}
    mean = parallel.summed(total) / len(prompts)
    return Lens(dict(zip(layers, mean, strict=True)), about.model_copy(update=counts))


def _resume(out: Path, about: About, layers: list[int], tolerance: float) -> tuple[int, bool]:
    if not out.exists():
        return 0, False
    lens = read_lens(out)
    differences = {
        "another model": lens.about.identity != about.identity,
        "another precision": lens.about.dtype != about.dtype or lens.about.four_bit not in (None, about.four_bit),
        "rounded products": lens.about.rounded and not about.rounded,
        "other layers": list(lens.matrices) != layers,
        "other texts, or another length": lens.about.job != about.job,
    }
    for difference, found in differences.items():
        if found:
            raise UserError(f"{out} holds a lens fitted with {difference}. Write to another file.")
    return lens.about.n_prompts, _converged(lens, tolerance)


def _add(out: Path, shard: Lens, tolerance: float) -> bool:
    lens = merge([read_lens(out), shard]) if out.exists() else shard
    kept = {"job": shard.about.job, "max_tokens": shard.about.max_tokens}
    Lens(lens.matrices, lens.about.model_copy(update=kept)).save(out)
    return _converged(lens, tolerance)


def _converged(lens: Lens, tolerance: float) -> bool:
    return lens.about.n_prompts >= FEWEST_TO_CONVERGE and bool(lens.convergence().relative_error.max() < tolerance)
