"""Hub models and the preflight, against a hub made of folders."""

import shutil
from types import SimpleNamespace

import huggingface_hub as hub
import pytest
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

from helpers.errors import UserError
from helpers.models.identity import cache_folder
from helpers.models.preflight import listing, preflight
from helpers.stimuli.registry import ModelSpec, registry

COMMIT = "c" * 40


class Hub:
    def __init__(self):
        self.repos, self.gated, self.fetched, self.online = {}, set(), [], True

    def _folder(self, name, reading=False):
        if not self.online:
            raise hub.utils.httpx.ConnectError("no route")
        if name not in self.repos or (reading and name in self.gated):
            response = hub.utils.httpx.Response(403, request=hub.utils.httpx.Request("GET", "/"))
            raise (GatedRepoError if name in self.repos else RepositoryNotFoundError)(name, response=response)
        return self.repos[name]

    def model_info(self, name, revision):
        return self._folder(name) and SimpleNamespace(sha=COMMIT)

    def list_repo_tree(self, name, revision, recursive):
        folder = self._folder(name)
        for file in folder.rglob("*.*"):
            yield hub.RepoFile(path=file.relative_to(folder).as_posix(), size=file.stat().st_size, oid="0")

    def hf_hub_url(self, name, file, revision):
        return name

    def get_hf_file_metadata(self, name):
        self._folder(name, reading=True)

    def snapshot_download(self, name, revision, allow_patterns):
        for file in allow_patterns:
            target = cache_folder(name) / "snapshots" / revision / file
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(self._folder(name, reading=True) / file, target)
            self.fetched.append(file)


@pytest.fixture
def remote(tmp_path, monkeypatch):
    fake = Hub()
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    for function in ("model_info", "list_repo_tree", "hf_hub_url", "get_hf_file_metadata", "snapshot_download"):
        monkeypatch.setattr(hub, function, getattr(fake, function))
    return fake


@pytest.mark.parametrize("revision", [None, COMMIT])
@pytest.mark.parametrize("architecture", ["gpt2", "talkie", "gpt1900"])
def test_only_what_is_needed_is_fetched_and_only_once(architecture, revision, remote, opened, written):
    folder = remote.repos["maker/model"] = written(architecture)
    spare = {"optim_000100_rank0.pt", "README.md", "modeling.py"}
    spare |= {"gpt2": {"pytorch_model.bin"}, "gpt1900": {"model_000099.pt", "meta_000099.json"}}.get(
        architecture, set()
    )
    for file in spare:
        (folder / file).write_text("spare")
    first = opened("maker/model", revision=revision)
    assert not spare & set(remote.fetched)
    remote.online = False
    assert opened("maker/model", revision=revision).identity == first.identity


@pytest.mark.parametrize("revision", [None, COMMIT])
def test_an_unreachable_hub_is_one_clear_error(revision, remote, opened):
    remote.online = False
    with pytest.raises(UserError, match="maker/model is not on this machine"):
        opened("maker/model", revision=revision)


def test_preflight_names_every_fault_and_fetches_nothing(remote, written):
    remote.repos = dict.fromkeys(["maker/open", "maker/shut"], written("talkie"))
    remote.gated = {"maker/shut"}
    specs = [ModelSpec(name=name, source=f"maker/{name}") for name in ("open", "shut", "absent")]
    with pytest.raises(UserError) as caught:
        preflight([*specs, ModelSpec(name="vast", source="maker/open", parameters=10**14)])
    _, shut, absent, vast = str(caught.value).split("\n")
    assert "shut is gated" in shut and "absent is neither" in absent and "vast is too large" in vast
    assert remote.fetched == []


def test_preflight_weighs_downloads_against_the_disk(remote, written, monkeypatch):
    remote.repos["maker/model"] = written("talkie")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(UserError, match="larger disk"):
        preflight([ModelSpec(name="model", source="maker/model")])


def test_preflight_counts_an_unlisted_models_weights(written, monkeypatch):
    monkeypatch.setattr("helpers.models.preflight.capacity", lambda: 200_000)
    spec = ModelSpec(name="model", source=str(written("talkie")))
    preflight([spec.changed(dtype="bfloat16")])
    with pytest.raises(UserError, match="too large"):
        preflight([spec.changed(dtype="float32")])


def test_the_listing_gives_memory_and_no_entry_allows_remote_code():
    table = listing().set_index("name")
    assert list(table.columns) == ["period", "parameters", "licence", "memory"]
    assert table.memory["talkie-1930-4bit"] < 24 < table.memory["talkie-1930"]
    assert not any(spec.allow_remote_code for spec in registry().values())
