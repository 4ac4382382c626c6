"""Why PyTorch cannot use this machine's GPU, and which build of it could."""

import os
import shlex
import subprocess
import sys
import warnings
from typing import NamedTuple

import torch
from torch.torch_version import TorchVersion

from helpers.errors import UserError
from helpers.models.devices import has_apple_gpu


class Card(NamedTuple):
    name: str
    driver: int
    capability: float


class Build(NamedTuple):
    """One of PyTorch's wheels: the oldest driver that runs it, and the compute capabilities that it was made for.

    `last` is the last release of PyTorch to have it.
    """

    tag: str
    driver: int
    lowest: float
    highest: float
    last: str = ""


BUILDS = (Build("cu130", 580, 7.5, 99), Build("cu126", 525, 5.0, 9.0, "2.14.1"))


def require_gpu() -> None:
    if not has_apple_gpu() and not _cuda_works():
        raise UserError(f"This profile needs a GPU. {_cause()} To run on the CPU, set `device: any` in the profile.")


def _cuda_works() -> bool:
    """A build that lacks code for the card still reports that CUDA is available."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return torch.cuda.is_available() and bool(torch.ones(1, device="cuda").sum())
        except RuntimeError as error:
            return "out of memory" in str(error)


def _cause() -> str:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides them all."
    if (card := _first_card()) is None:
        return "None was found: `nvidia-smi` is missing or fails. Install NVIDIA's driver, or give Docker `--gpus all`."
    found = f"PyTorch {torch.__version__} cannot use the {card.name} with driver {card.driver}."
    suited = [build for build in BUILDS if build.lowest <= card.capability <= build.highest]
    if not suited:
        return f"{found} The card is too old for any build."
    build = next((build for build in suited if build.driver <= card.driver), None)
    if build is None:
        return f"{found} Upgrade the driver to {suited[0].driver} or later."
    if build.tag == f"cu{torch.version.cuda}".replace(".", ""):
        return f"{found} This is the right build, so check CUDA_VISIBLE_DEVICES and the driver's installation."
    releases = filter(None, [torch.__version__.split("+")[0], build.last])
    wheel = f"torch=={min(releases, key=TorchVersion)}+{build.tag}"
    index = f"https://download.pytorch.org/whl/{build.tag}"
    return f"{found} Install this build:\n  {shlex.quote(sys.executable)} -m pip install {wheel} --index-url {index}\n"


def _first_card() -> Card | None:
    query = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        lines = subprocess.run(query, capture_output=True, text=True, check=True, timeout=30).stdout.splitlines()
        name, driver, capability = lines[0].rsplit(", ", 2)
        return Card(name, int(driver.split(".")[0]), float(capability))
    except (OSError, subprocess.SubprocessError, IndexError, ValueError):
        return None
