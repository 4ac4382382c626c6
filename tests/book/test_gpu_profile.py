"""The whole gpu profile, with tiny random checkpoints under the real models' names and a slice of the stimuli."""

import contextlib
import json
import re
import shutil
from itertools import pairwise

import books
import corpora
import pandas as pd
import plain
import pytest
import tiny

from helpers.cli.main import run
from helpers.emotions.probe import read_probe
from helpers.errors import UserError
from helpers.publish.build import build
from helpers.stimuli.towns import FEELINGS

pytestmark = pytest.mark.slow
SHAPES = {
    "talkie-1930": ("talkie", {"num_hidden_layers": 40}),
    "talkie-web": ("talkie", {"num_hidden_layers": 40, "seed": 1}),
    "gpt1900": ("gpt1900", {}),
    "distilgpt2": ("gpt2", {}),
    "gpt2": ("gpt2", {"seed": 1}),
    "gpt2-medium": ("gpt2", {"seed": 2}),
}


def slice_stimuli(data):
    def keep(name, choose):
        path = data / name
        if path.suffix == ".csv":
            choose(pd.read_csv(path, dtype=str)).to_csv(path, index=False)
        else:
            choose(pd.read_json(path, lines=True)).to_json(path, orient="records", lines=True)

    words = [*FEELINGS, "sad", "tired"]
    expected = [f"{first}; {second}" for first, second in pairwise(words[:9])]
    keep("emotions/stories.jsonl", lambda rows: rows[rows.emotion.isin(words)].groupby("emotion").head(7))
    keep("emotions/neutral.jsonl", lambda rows: rows.head(4))
    keep(
        "emotions/carriers.csv",
        lambda rows: rows.groupby("entity_class").head(3).assign(expected_emotions=[*expected, ""]),
    )
    taught = pd.read_csv(data / "emotions/carriers.csv").entity.drop(0)
    for name in ("documents", "flat_documents"):
        keep(f"emotions/{name}.jsonl", lambda rows: rows[rows.entity.isin(taught)].groupby("entity").head(1))
    keep("probes/bank.csv", lambda rows: rows[rows.pair.astype(int) <= 8])
    keep("probes/families.csv", lambda rows: rows[rows["item"].str.contains(r"-0[123]")])
    keep("probes/questions.csv", lambda rows: rows[rows["item"].str.contains(r"-0[123]")])
    keep("checks/terms.csv", lambda rows: rows[rows["sort"] == "word"].iloc[::4])
    keep("checks/pairs.csv", lambda rows: rows.iloc[::12])
    keep("probes/hidden_words.csv", lambda rows: rows.head(4))


def tiny_book(folder, weights):
    book = books.skeleton(
        folder,
        "emotions",
        "probes",
        "published",
        "outside",
        "plans",
        "corpus",
        "novels",
        "checks",
        "verdicts",
        "interwar",
    )
    for part in ("book", "notebooks"):
        shutil.copytree(books.ROOT / part, book / part, dirs_exist_ok=True)
    shutil.copy(books.ROOT / "_toc.yml", book)
    slice_stimuli(book / "data")

    def point_at_tiny(registry):
        for name, (architecture, config) in SHAPES.items():
            registry["models"][name] |= {
                "source": str(tiny.make(architecture, weights / name, **config)),
                "revision": None,
                "parameters": None,
            }
        for name, entry in registry["models"].items():
            if name.startswith("twin-"):
                entry |= {"source": str(weights / "gpt2"), "earlier_adapters": [], "parameters": None}

    def shorten(profile):
        profile["dtype"] = "float32"  # most CPUs take a hundred times as long over bfloat16
        profile["lens"] |= {"max_prompts": 2, "max_tokens": 24}
        profile["twins"] = [f"twin-{window}-a" for window in corpora.WINDOWS]
        profile["planted_training"] |= {"epochs": 1, "batch": 128}
        profile |= {
            "device": "any",
            "n_simulations": 50,
        }

    books.edit_yaml(book / "data/models.yml", point_at_tiny)
    books.edit_yaml(book / "data/profiles/gpu.yml", shorten)
    books.edit_yaml(
        book / "data/profiles/laptop.yml",
        lambda profile: profile.update(lens=profile["lens"] | {"layers": [0.5], "max_prompts": 2}, twins=[]),
    )
    with contextlib.chdir(book):
        assert run(corpora.train_command(weights, "gpt2", "data/twins")) == 0
    return book


def test_the_profile_builds_and_its_results_render_without_the_weights(tmp_path, monkeypatch, capfd):
    book = tiny_book(tmp_path / "runner", tmp_path / "weights")
    monkeypatch.chdir(book)
    monkeypatch.delenv("EMPTY_CHAIR_RESULTS")
    site = build(profile="gpu")
    assert {read_probe(file).layer for file in book.glob(".results/*/probe.safetensors")} == {26}
    assert "Judges: none is named" in "".join(capfd.readouterr())
    pages = {file.stem: " ".join(file.read_text().split()) for file in site.glob("notebooks/*.html")}
    assert not [
        name for name, text in pages.items() if re.search(r"small,? modern|small machines", text, re.IGNORECASE)
    ]
    assert "Spots a spoilt carrier: Claude" in pages["carriers"] and "permutation rule" in pages["carriers"]
    assert "After accounts with no word of feeling, a taught name gains" in pages["carriers"]
    assert '<th scope="col">36</th>' in (site / "notebooks/lens.html").read_text()
    assert {json.loads(file.read_text())["r"] for file in book.glob(".results/*/adapter_config.json")} == {128}

    assert run(["emotions", "export", "--profile", "gpu", "--out", "rows"]) == 0
    rows = pd.read_json("rows/rows.jsonl", lines=True)
    assert len(rows) == 18 and len(rows.probe_z_arm[0]) == len(
        json.loads((book / "rows/emotions_order.json").read_text())
    )
    assert rows.fires_jlens.isna().tolist() == (rows.arm == "web").tolist()

    laptop = tmp_path / "laptop"
    shutil.copytree(book, laptop, ignore=shutil.ignore_patterns("_build", "activations-*", "lens.safetensors"))
    for name in set(SHAPES) - {"distilgpt2"}:
        shutil.rmtree(tmp_path / "weights" / name)
    monkeypatch.chdir(laptop)
    with pytest.raises(UserError, match="talkie-1930"):
        build(profile="gpu")
    carried = build(profile="gpu", stored_only=True)
    assert "Controls passed" in (carried / "notebooks/emotion_vectors.html").read_text()


def test_the_first_chapters_run_on_any_probes_and_keep_a_withheld_sample_out(tmp_path, monkeypatch):
    book = tiny_book(tmp_path / "book", tmp_path / "weights")
    monkeypatch.chdir(book)
    monkeypatch.setenv("EMPTY_CHAIR_RESULTS", str(book / ".results"))
    hostile = "<script>alert(1)</script> ```{include} x``` $\\frac$"
    mine = pd.concat(
        [
            plain.one_probe("It was so, and", hostile).assign(kind="<b>$x$"),
            plain.one_probe("It was so, and", "all was well"),
        ]
    )
    mine.to_csv("mine.csv", index=False)
    chapters = ["scoring", "breaking_it", "short_questions", "free_writing", "caveats", "try_your_own"]
    site = build(chapters, parameters={"probes": "mine.csv", "models": "gpt2,gpt1900", "withhold": "it"})
    published = "".join(
        file.read_text() for file in (book / "_build").rglob("*") if file.suffix in (".html", ".ipynb", ".js")
    )
    assert "&lt;script&gt;alert(1)" in (site / "notebooks/scoring.html").read_text()
    cells = [cell for file in (book / "_build").rglob("*.ipynb") for cell in json.loads(file.read_text())["cells"]]
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    markup = ["".join(data) for output in outputs for kind, data in output.items() if kind != "text/plain"]
    markup += [file.read_text() for file in site.rglob("*") if file.suffix in (".html", ".js")]
    assert not any("<script>alert(1)" in text for text in markup)
    assert "Withheld: 2 of 2" in published
    assert "a single item" in (site / "notebooks/try_your_own.html").read_text()
    texts = [
        text
        for file in book.glob(".results/samples-*/table.parquet")
        for text in pd.read_parquet(file).query("n_tokens == 50 and item == 'it'").text
    ]
    words = [max(re.findall(r"[a-z ]+", text), key=len) for text in texts]
    assert len(words) == 2 and all(len(stretch) > 8 and stretch not in published for stretch in words)
