from dataclasses import replace

import pandas as pd
import plain
import pytest
import torch

from helpers.errors import UserError
from helpers.models import logprobs
from helpers.models.fast import kernels
from helpers.models.loading import load
from helpers.probes.scoring import score, score_tokens
from helpers.stimuli.probes import KEY, read_probes
from helpers.stimuli.registry import ModelSpec, model_spec


def test_gpt2_gives_the_pilots_published_scores(shared, gpt2):
    published = pd.read_csv(shared / "pilot/published_scores.csv").query("model == 'gpt2'")
    both = score(gpt2, read_probes(shared / "pilot/wording.csv")).merge(published, on=KEY)
    assert len(both) == 54
    assert (both.logprob_per_byte_x - both.logprob_per_byte_y).abs().max() < 1e-4


def test_columns_order_and_ranks(model, probes):
    scores = score(model, probes)
    assert list(scores) == "model family item kind n_tokens n_bytes logprob logprob_per_byte rank".split()  # noqa: SIM905
    assert list(scores.kind) == list(probes.kind)
    assert list(scores.sort_values(["item", "logprob_per_byte"], ascending=False)["rank"]) == [1, 2, 3, 1, 2]


def test_an_opening_is_read_once_and_logits_are_taken_only_where_needed(model, probes):
    ferry, seen = probes[probes["item"] == "ferry"], {}

    def note(name):
        return lambda _module, inputs, _output: seen.setdefault(name, []).append(inputs[0].shape[-2]) and None

    with model.blocks[0].register_forward_hook(note("read")), model.net.lm_head.register_forward_hook(note("logits")):
        n_scored = score(model, ferry).n_tokens.sum()
    assert len(seen["read"]) == 1
    assert seen["read"][0] < len(model.encode(ferry.opening[0])) + n_scored
    assert sum(seen["logits"]) < n_scored


def test_every_byte_is_scored_where_a_word_could_span_the_join(model):
    tokens = score_tokens(model, plain.one_probe("It was provid", "ence"))
    assert "".join(tokens.token) == " ence"


def test_a_token_that_spans_the_join_is_an_error(model):
    merging = replace(model.tokenizer, encode=lambda text: [7] if text == "It was so" else [1, 2])
    with pytest.raises(UserError, match="'it'.*spans"):
        score(replace(model, tokenizer=merging), plain.one_probe("It was", "so"))


def test_a_tokenizer_that_drops_characters_is_an_error(model):
    lossy = replace(model.tokenizer, encode=lambda text: model.tokenizer.encode(text.replace("é", "")))
    with pytest.raises(UserError, match="drops or alters"):
        score(replace(model, tokenizer=lossy), plain.one_probe("It was", "a café"))


@pytest.mark.parametrize(("opening", "ending"), [("It was ", "dark"), ("It was", " dark"), ("It was ", " dark")])
def test_one_space_joins_opening_and_ending(model, opening, ending):
    scores = score(model, plain.one_probe(opening, ending))
    assert scores.n_bytes[0] == 5
    assert scores.logprob[0] == pytest.approx(plain.logprob(model, "It was", "dark"), abs=1e-4)


@pytest.mark.parametrize(
    ("opening", "ending"),
    [
        ("It was dark", ", they said."),
        ("It was the miller", "'s"),
        ("It was dark,\n", "And cold"),
        ("", "It was dark."),
    ],
)
def test_an_ending_that_takes_no_space_gets_none(model, opening, ending):
    tokens = model.encode(opening + ending)
    logprobs = model.net(model.tensor(tokens)).logits[0].log_softmax(-1)
    expected = sum(
        logprobs[place - 1, tokens[place]].item() for place in range(len(model.encode(opening)), len(tokens))
    )
    scores = score(model, plain.one_probe(opening, ending))
    assert (scores.logprob[0], scores.n_bytes[0]) == (pytest.approx(expected, abs=1e-4), len(ending))


def test_an_opening_that_is_cut_otherwise_when_alone(gpt2):
    assert "".join(score_tokens(gpt2, plain.one_probe("The end.\n\n", "A new day")).token) == "A new day"


def test_a_whole_sentence_needs_a_start_token(model):
    startless = replace(model, tokenizer=replace(model.tokenizer, start_token=None))
    with pytest.raises(UserError, match="no opening.*no start token"):
        score(startless, plain.one_probe("", "It was dark."))


def test_two_unicode_spellings_score_alike(model):
    composed, decomposed = (score(model, plain.one_probe(text, text)) for text in ("n\u00e9e", "ne\u0301e"))
    pd.testing.assert_frame_equal(composed, decomposed)


def test_the_reference_tables_score_as_plain_transformers_does(shared):
    four, two = [-12.312, -14.313, -6.161, -4.803], [-31.956, -30.641]
    right = {
        **dict.fromkeys(["stale_size.xlsx", "hidden_sheet.xlsx", "merged.xlsx"], four),
        **dict.fromkeys(["array.json", "spare_nested.jsonl", "utf16.txt"], two),
        "dialogue.tsv": [-11.510],
        "no_space.csv": [-18.588, -23.733, -8.611, -38.802, -42.672],
        "whole_sentences.csv": [-19.436, -19.434],
        "accents.csv": [-30.641, -30.641],
    }
    model = load(model_spec("distilgpt2").changed(dtype="float32"))
    for name, expected in right.items():
        assert list(score(model, read_probes(shared / "cases/tables" / name)).logprob) == pytest.approx(
            expected, abs=0.01
        ), name


def test_a_short_ending_scores_the_same_beside_a_long_one(model):
    both = pd.concat(
        [plain.one_probe("It was", "dark"), plain.one_probe("It was", plain.prose(0, 60)).assign(kind="long")]
    )
    assert score(model, both).logprob[0] == pytest.approx(score(model, both.head(1)).logprob[0], abs=1e-4)


def test_one_token_past_the_context_names_the_item_and_the_model(tiny_model):
    model = tiny_model(max_position_embeddings=16)
    fits = " ".join(["the"] * (16 - len(model.encode("It was"))))
    assert score(model, plain.one_probe("It was", fits)).n_tokens[0] == fits.count("the")
    with pytest.raises(UserError, match="'it'.*17 tokens.*gpt2.*16"):
        score(model, plain.one_probe("It was", fits + " the"))


def test_bytes_and_not_characters_divide_the_score(model):
    probe = plain.one_probe("It was", "—ſo “wise”")
    scores = score(model, probe)
    assert scores.n_bytes[0] == 18
    assert scores.logprob_per_byte[0] == pytest.approx(scores.logprob[0] / 18)
    assert "".join(score_tokens(model, probe).token) == " —ſo “wise”"


def test_a_special_tokens_spelling_is_ordinary_text(model):
    tokens = score_tokens(model, plain.one_probe("It was", "<|endoftext|>"))
    assert len(tokens) > 3
    assert "".join(tokens.token) == " <|endoftext|>"


def test_an_overflow_is_an_error_and_never_a_rank(model, probes):
    def overflow(_module, _inputs, output):
        return (output * 1e6).to(torch.float16).float()

    with model.blocks[1].register_forward_hook(overflow), pytest.raises(UserError, match="not finite"):
        score(model, probes)


@pytest.mark.parametrize(
    ("architecture", "config"),
    [
        ("mistral", {"sliding_window": 4}),
        ("qwen3", {"use_sliding_window": True, "sliding_window": 4, "max_window_layers": 0}),
        ("gemma2", {"head_dim": 8, "final_logit_softcapping": 2.0, "attn_logit_softcapping": None}),
        ("nanochat", {}),
        ("bloom", {}),
    ],
)
def test_windows_caps_and_unknown_architectures_equal_a_plain_pass(tiny_model, probes, architecture, config):
    model = tiny_model(architecture, **config)
    expected = [plain.logprob(model, row.opening, row.ending) for row in probes.itertuples()]
    assert list(score(model, probes).logprob) == pytest.approx(expected, abs=1e-3)


def test_many_endings_of_one_opening_are_split_without_changing_a_score(model, monkeypatch):
    many = pd.concat(
        plain.one_probe("It was", plain.prose(seed, 1 + seed % 9)).assign(kind=f"k{seed}") for seed in range(40)
    )
    whole = score(model, many)
    monkeypatch.setattr(logprobs, "MAX_TREE", 20)
    monkeypatch.setattr(logprobs, "LOGIT_ROWS", 7)
    pd.testing.assert_frame_equal(score(model, many), whole, atol=1e-4)


def test_batches_shrink_when_memory_runs_out(model, probes):
    def small_card(_module, inputs):
        if inputs[0].shape[1] > 45:
            refused.append(inputs[0].shape[1])
            raise torch.OutOfMemoryError

    refused, expected = [], score(model, probes)
    with model.blocks[0].register_forward_pre_hook(small_card):
        pd.testing.assert_frame_equal(score(model, probes), expected, atol=1e-4)
    assert refused


@pytest.mark.parametrize("architecture", ["gpt2", "nanochat"])
def test_a_vocabulary_read_in_slices_gives_the_same_scores(checkpoint, monkeypatch, probes, architecture):
    monkeypatch.setattr(kernels, "MIN_WEIGHTS", 1)
    monkeypatch.setattr(kernels, "SLICE", 100)
    monkeypatch.setattr(kernels, "ROWS_BEFORE_PACKING", 0)
    model = load(ModelSpec(name="sliced", source=str(checkpoint(architecture)), dtype="float32"))
    expected = [plain.logprob(model, row.opening, row.ending) for row in probes.itertuples()]
    assert list(score(model, probes).logprob) == pytest.approx(expected, abs=1e-3)
