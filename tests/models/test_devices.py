from collections import Counter
from types import SimpleNamespace

import pytest
import torch

from helpers.errors import UserError
from helpers.models import devices
from helpers.models.devices import device_map, gpus, room_for
from helpers.models.fast.training import fastest_precision
from helpers.models.talkie import TalkieConfig, TalkieForCausalLM
from helpers.stimuli.registry import registry

GB = 10**9


@pytest.fixture
def two_cards(monkeypatch):
    monkeypatch.delenv("LOCAL_RANK", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (24 * GB, 24 * GB))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 0)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: 0)


def test_a_model_spreads_only_when_one_card_is_too_small(two_cards):
    spec = registry()["talkie-1930"]
    assert list(room_for(spec, 9 * GB)) == [0]
    assert list(room_for(spec, 27 * GB)) == [0, 1]
    with pytest.raises(UserError, match="four_bit"):
        room_for(spec, 53 * GB)


def test_a_launched_process_keeps_to_its_own_card(two_cards, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setattr("accelerate.PartialState", lambda cpu: SimpleNamespace(device=torch.device("cuda:1")))
    assert gpus() == [1]


def test_talkies_blocks_are_shared_out_by_room():
    spec = registry()["talkie-1930"]
    with torch.device("meta"):
        net = TalkieForCausalLM(TalkieConfig())
    assert net.num_parameters() == pytest.approx(spec.parameters, rel=1e-3)
    places = device_map(net, {0: 10 * GB, 1: 20 * GB}, spec)
    blocks = [places[f"model.blocks.{layer}"] for layer in range(40)]
    assert blocks == sorted(blocks) and Counter(blocks) == {0: 12, 1: 28}
    assert places["model.embed_tokens"] == places["model.norm"] == places["lm_head"] == 0


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
@pytest.mark.parametrize("architecture", ["llama", "talkie", "gpt1900"])
def test_two_cards_generate_what_one_does(architecture, opened, written, monkeypatch):
    folder = written(architecture)
    one = opened(folder)
    monkeypatch.setattr("helpers.models.networks.room_for", lambda *_: {0: GB, 1: GB})
    two, ids = opened(folder), torch.arange(9, device=one.device)[None]
    assert len({weight.device for weight in two.net.parameters()}) == 2
    assert torch.equal(two.net.generate(ids, max_new_tokens=5), one.net.generate(ids, max_new_tokens=5))


def test_a_mac_puts_half_precision_on_its_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 48 * GB)
    spec = registry()["talkie-1930"]
    assert device_map(None, room_for(spec, 27 * GB), spec) == {"": "mps"}
    assert room_for(spec.changed(dtype="float32"), 1) == {}
    monkeypatch.setenv("ACCELERATE_USE_CPU", "true")
    assert room_for(spec, 1) == {}


def test_arm_uses_no_private_operations(opened, written, monkeypatch):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "SVE256")
    model = opened(written("gpt2", hidden_size=128))
    assert not any("forward" in vars(layer) for layer in model.net.modules())
    assert fastest_precision(torch.device("cpu")) == "float32"


@pytest.mark.parametrize(
    ("groups", "file", "variables"),
    [
        ("0::/", "memory.max", {}),
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max", {}),
        ("5:cpu:/other\n4:memory:/slurm/job_7/step_0", "memory/slurm/job_7/memory.limit_in_bytes", {}),
        ("0::/", "", {"SLURM_MEM_PER_NODE": "64"}),
        ("0::/", "", {"SLURM_MEM_PER_CPU": "16", "SLURM_CPUS_ON_NODE": "4"}),
    ],
)
def test_a_jobs_limit_on_memory_is_seen(tmp_path, monkeypatch, groups, file, variables):
    (tmp_path / "own").write_text(groups)
    (tmp_path / "memory.max").write_text("max\n")
    if file:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(f"{2**26}\n")
    monkeypatch.setattr("helpers.models.devices.OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("helpers.models.devices.GROUPS", tmp_path)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert devices.main_memory() == 2**26
