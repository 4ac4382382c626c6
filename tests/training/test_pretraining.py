import json
import math
import re
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
import pytest
import torch
from tqdm import tqdm
from transformers import AutoModelForCausalLM, AutoTokenizer

import helpers as ec
from helpers.cli.main import run
from helpers.config.pretraining import sized
from helpers.corpus import period
from helpers.corpus.cleaning import Anachronisms
from helpers.models.fast.kernels import has_onednn
from helpers.models.fast.training import int8_product
from helpers.training import checkpoint
from helpers.training.muon import Muon, orthogonalised
from helpers.training.next_token import sampled_vocabulary


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpora.write("corpus.jsonl", [*corpora.books(), corpora.book("late", 1925, "Late", "zyzzyva")])
    return ["pretrain", "--corpus", "corpus.jsonl", "--until", "1913", "--tokens", "20000", "--out"]


def test_a_model_learns_its_period_and_loads_in_plain_transformers(command, capsys):
    assert run([*command, "mine"]) == 0 and "bits per byte on unread authors" in capsys.readouterr().err
    net, tokenizer = AutoModelForCausalLM.from_pretrained("mine"), AutoTokenizer.from_pretrained("mine")
    assert (net.dtype, net.config.max_position_embeddings) == (torch.float32, 512)
    assert len(tokenizer.tokenize(" harvest")) == 1 and not any("zyz" in token for token in tokenizer.get_vocab())
    books, history = pd.read_csv("mine/books.csv"), json.loads(Path("mine/pretraining.json").read_text())["history"]
    assert books.group.value_counts().to_dict() == {"read": 7, "held out": 1} and books.dropna().year.max() <= 1913
    assert history[-1]["bits_per_byte"] < 0.7 * history[0]["bits_per_byte"]
    ids = tokenizer("The river isn’t", return_tensors="pt").input_ids
    expected = net(ids).logits[0, :-1].log_softmax(-1).gather(1, ids[0, 1:, None]).sum().item()
    assert ec.score({"endings": {"a": "The river isn’t"}}, "mine").logprob[0] == pytest.approx(expected, abs=1e-3)
    assert run([*command, "mine"]) == 0 and run([*command, "mine", "--seed", "1"]) == 1


def test_a_stopped_run_ends_as_an_unbroken_one_and_shows_each_later_step(command, monkeypatch, capsys):
    assert run([*command, "whole"]) == 0
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    steps, step = iter(range(99)), Muon.step

    def stopping(self):
        if next(steps) == 17:
            raise KeyboardInterrupt
        step(self)

    monkeypatch.setattr(Muon, "step", stopping)
    monkeypatch.setattr("helpers.lab.pretraining.tqdm", lambda **settings: tqdm(**settings | {"mininterval": 0}))
    assert run([*command, "broken"]) == 130 and capsys.readouterr()
    assert run([*command, "broken"]) == 0 and next(steps) == 41
    assert len(set(re.findall(r"Training: ([1-9][\d.]+)%", capsys.readouterr().err))) == 40 - 17
    assert Path("whole/model.safetensors").read_bytes() == Path("broken/model.safetensors").read_bytes()
    assert not Path("broken.unfinished").exists()


def test_minutes_end_a_run_by_the_clock(command):
    ec.pretrain("corpus.jsonl", 1913, "mine", minutes=0.002)
    last = json.loads(Path("mine/pretraining.json").read_text())["history"][-1]
    assert last["done"] == 1 and last["seconds"] >= 0.12 and last["tokens"] < 40_000


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--until 1700", "no usable text"),
        ("--until 1884", "only one"),
        ("--minutes 0", "minutes"),
        ("--out .", "other"),
    ],
)
def test_a_mistake_is_named(command, more, message, capsys):
    assert run([*command, "mine", *more.split()]) == 1 and message in capsys.readouterr().err


def test_a_books_ends_and_its_later_paragraphs_are_not_read(tmp_path):
    lines = [f"Paragraph {number:04} of the tale, {'and so on, ' * 10}to its end." for number in range(1000)]
    lines[50], lines[500] = "The author died in 1920.", "A robot came in."
    books = [{"id": "long", "year": 1900, "author": "A", "text": "\n\n".join(lines)}, corpora.book("short", 1900, "B")]
    corpus, late = corpora.write(tmp_path / "corpus.jsonl", books), Anachronisms.read()
    read = dict(period.bodies(corpus, period.audit(corpus, 1, 1913, ["b"], late), 1913, late))
    assert read["long"] == lines[81:500] + lines[501:985] and len(read["short"]) == 24


def test_the_size_follows_the_budget_and_the_corpus():
    widths = [sized(10**9, tokens, None, 1e11).width for tokens in (10**5, 10**7, 5 * 10**7, 10**9)]
    assert widths == [64, 192, 320, 768]
    assert (plan := sized(10**6, 10**9, None, 1e11)).tokens == 4 * 10**6 and plan.width == 128
    assert sized(10**9, None, 600, 1e11).width < sized(10**9, None, 600, 1e13).width


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-3), ("bfloat16", 0.03)])
def test_orthogonalising_keeps_the_directions_and_evens_the_sizes(monkeypatch, precision, error):
    monkeypatch.setattr("helpers.training.muon.fastest_precision", lambda _: precision)
    matrices = torch.randn(2, 48, 16, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    sizes = left.mT @ orthogonalised(matrices) @ right.mT
    assert torch.allclose(sizes, torch.eye(16).expand_as(sizes), atol=0.35)
    assert torch.allclose(sizes, torch.diag_embed(sizes.diagonal(dim1=1, dim2=2)), atol=error)


def test_the_sampled_softmax_holds_every_target_and_has_an_unbiased_denominator():
    draws, counts = torch.Generator().manual_seed(0), 1 / torch.arange(1.0, 501)
    chances, targets = counts * torch.rand(500, generator=draws), torch.tensor([3, 499, 250])
    samples = [sampled_vocabulary(counts, targets, 50, draws) for _ in range(500)]
    assert all(len(drawn) == 50 and set(targets.tolist()) <= set(drawn.tolist()) for drawn, _ in samples)
    totals = [float(chances[drawn] @ boost.exp()) for drawn, boost in samples]
    assert np.mean(totals) == pytest.approx(float(chances.sum()), abs=3 * np.std(totals) / math.sqrt(500))


@pytest.mark.skipif(not has_onednn(), reason="x86 only")
def test_a_product_in_bytes_is_near_the_exact_one_whatever_the_rows_sizes():
    draws = torch.Generator().manual_seed(0)
    left, right = (torch.randn(rows, 96, generator=draws) * torch.logspace(-6, 2, rows)[:, None] for rows in (40, 24))
    scale = left.norm(dim=1)[:, None] * right.norm(dim=1)
    assert ((int8_product(left, right) - left @ right.T) / scale).abs().max() < 0.01
    assert int8_product(torch.ones(3, 96), torch.ones(2, 96)).flatten().tolist() == pytest.approx([96] * 6)
