from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest
from scipy import stats

import helpers as ec
from helpers.cli.main import run
from helpers.emotions.readouts import report
from helpers.lab import text_emotions
from helpers.stimuli import screen

TOWNS = pd.DataFrame(
    {
        "name": ["Ely", "Rye", "Wem"],
        "text": ["Ely lay by the river.", "They walked to Rye in the rain.", "<b>Wem</b> has a mill."],
        "expected_emotions": ["sad", "Wild; glum", ""],
    }
)


@pytest.fixture
def fitting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain.stories().to_csv("stories.csv", index=False)
    pd.DataFrame({"text": map(plain.prose, range(4))}).to_csv("neutral.csv", index=False)
    return {"stories": "stories.csv", "neutral": "neutral.csv"}


def test_texts_may_be_their_own_scale(checkpoint, model, fitting):
    texts = [plain.prose(seed, 1 + 2 * seed) for seed in range(10)]
    found = ec.read_emotions(texts, str(checkpoint()), against=texts, **fitting)
    z = found.table.set_index(["channel", "emotion", "id"]).z.sort_index(level=[0, 1], sort_remaining=False)
    assert np.allclose(z["report", "sad"], stats.zscore(report(model, texts, ["sad"])[:, 0]), atol=1e-3)
    assert z["probe", "sad"].std(ddof=0) == pytest.approx(1) and "the 10 texts" in repr(found)
    again = ec.read_emotions(texts[3], str(checkpoint()), against=texts, **fitting)
    assert np.allclose(again.table.z, found.table.z[found.table.id == "4"], atol=1e-3)


def test_texts_do_not_depend_on_one_another(checkpoint, fitting):
    alone, both = (
        ec.read_emotions(texts, str(checkpoint()), **fitting) for texts in ("a", ["a", *map(plain.prose, range(12))])
    )
    assert np.allclose(alone.table.z, both.table.z[:6], atol=1e-3) and "openings of 9 stories" in repr(alone)


def test_a_name_that_carries_a_feeling_is_found_and_no_other(checkpoint, fitting, monkeypatch):
    measured = text_emotions._readouts

    def planted(subject, texts, layer, words, *how):
        found = measured(subject, texts, layer, words, *how)
        gains = [50 * ("Ely" in text) * (np.array(words) == "sad") for text in texts]
        return found.assign(report=list(np.stack(found.report) + gains))

    monkeypatch.setattr(text_emotions, "_readouts", planted)
    found = ec.read_emotions(TOWNS, str(checkpoint()), **fitting)
    p = found.names.query("channel == 'report'").set_index(["emotion", "name"]).p.sort_index()
    assert p["sad", "Ely"] == p["(expected)", "Ely"] == 1 / 3 and (p["sad"].drop("Ely") > 0.6).all()
    assert list(p["(expected)"].index) == ["Ely", "Rye"]
    assert "left out: glum" in repr(found) and "no single name can" in found._repr_html_()
    assert "raises most" in ec.read_emotions(TOWNS[["name", "text"]], str(checkpoint()), **fitting)._repr_html_()


def test_the_command_writes_both_tables_and_keeps_to_its_own_probe_and_files(checkpoint, fitting, capsys):
    TOWNS.to_csv("towns.csv", index=False)
    inputs = ["--stories", "stories.csv", "--neutral", "neutral.csv"]
    assert run(["emotions", "fit", "--model", str(checkpoint()), *inputs, "--out", "probe.safetensors"]) == 0
    read = ["emotions", "read", "towns.csv", "--probe", "probe.safetensors", *inputs, "--model"]
    assert [run([*read, str(checkpoint()), "--out", "z.csv"]) for _ in range(2)] == [0, 0]
    table, names = pd.read_csv("z.csv"), pd.read_csv("z-names.csv")
    assert list(table) == ["id", "channel", "emotion", "z"] and len(table) == 3 * 2 * 3
    assert names.p.between(0, 1).all() and (names.name == "(all)").sum() == 2
    assert run([*read, str(checkpoint(seed=1)), "--out", "z.csv"]) and "another model" in capsys.readouterr().err
    assert run([*read, str(checkpoint()), "--out", "neutral.csv"]) and len(pd.read_csv("neutral.csv")) == 4
    assert run([*read, str(checkpoint()), "--out", "z.xlsx"]) and "end in .csv" in capsys.readouterr().err
    TOWNS[["text"]].to_csv("towns.csv", index=False)
    assert run([*read, str(checkpoint()), "--out", "z.csv"]) == 0 and not Path("z-names.csv").exists()
    Path("z-names.csv").write_text("mine")
    assert run([*read, str(checkpoint()), "--out", "z.csv"]) == 0 and Path("z-names.csv").read_text() == "mine"


def test_a_short_story_is_named_with_its_file(checkpoint, fitting):
    plain.stories().assign(text=lambda rows: rows.text.mask(rows.index == 1, "Brief.")).to_csv("stories.csv")
    with pytest.raises(ec.UserError, match="stories.csv, row 3.*too few"):
        ec.read_emotions("It rained.", str(checkpoint()), **fitting)


def test_the_lens_gives_a_screened_table_and_page(checkpoint, model, fitting, monkeypatch, tmp_path):
    TOWNS.to_csv("towns.csv", index=False)
    folder = ["--model", str(checkpoint())]
    assert run(["lens", "fit", *folder, "--texts", "neutral.csv", "--layers", "1", "--out", "lens.safetensors"]) == 0
    found = ec.read_lens(TOWNS, str(checkpoint()), lens="lens.safetensors")
    assert len(found.table) == 20 * sum(len(model.tokenizer.encode(text)) for text in TOWNS.text)

    vile = max(found.table.word.str.strip(), key=lambda word: word.isalpha() * len(word))
    monkeypatch.setattr(screen, "offends", lambda texts: texts.str.strip() == vile)
    assert run(["lens", "read", "towns.csv", *folder, "--lens", "lens.safetensors", "--out", "grids"]) == 0
    words, page = pd.read_csv("grids/grids.csv").word.str.strip(), (tmp_path / "grids/index.html").read_text()
    assert screen.HIDDEN in set(words) and vile not in set(words) and f"&#34;{vile}&#34;" not in page
    assert "&lt;b&gt;Wem" in page and "<b>Wem" not in page and page.count('<table class="ec-lens"') == 3


def test_the_logit_lens_needs_no_fitting(checkpoint, model, fitting):
    found = ec.read_lens("It rained.", str(checkpoint()), logit=True)
    cell = found.grids.iloc[-1]
    state = model.net(model.tensor(model.encode("It rained.")), output_hidden_states=True).hidden_states[cell.layer + 1]
    logits = model.unembed(state) if cell.layer < len(model.blocks) - 1 else model.logits(state)
    assert cell.top[0] == model.tokenizer.decode([int(logits[0, -1, : model.tokenizer.size].argmax())])
    assert "logit lens" in repr(found) and '<table class="ec-lens"' in found._repr_html_()


def test_both_instruments_fit_a_model_whose_sizes_are_nested(shared, fitting, capsys):
    case = shared / "cases/models/gemma3-nested-config"
    folder = ["--model", str(case / "model")]
    assert run(["lens", "fit", *folder, "--texts", str(case / "texts.csv"), "--layers", "0", "--out", "lens.st"]) == 0
    fit = ["emotions", "fit", *folder, "--stories", "stories.csv", "--neutral", "neutral.csv", "--out", "probe.st"]
    assert run(fit) and "at most 80" in capsys.readouterr().err

    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(case / "model")
    for file in fitting.values():
        table = pd.read_csv(file)
        cut = [tokenizer.decode(tokenizer.encode(text, add_special_tokens=False)[:65]) for text in table.text]
        table.assign(text=cut).to_csv(file, index=False)
    assert run(fit) == 0


@pytest.mark.parametrize(
    ("name", "value", "default", "moves"),
    [
        ("prompt", "It made them", "readouts.TEMPLATE", {"report"}),
        ("cue", "I felt", "pooling.CUE", {"probe"}),
        ("layer", 0, "", {"probe"}),
    ],
)
def test_each_prompt_and_layer_reaches_the_numbers_and_the_notes(
    checkpoint, fitting, monkeypatch, name, value, default, moves
):
    def read(**options):
        return ec.read_emotions("It rained.", str(checkpoint()), **fitting, **options)

    first, changed = read(), read(**{name: value})
    assert set(first.table.channel[(first.table.z - changed.table.z).abs() > 1e-3]) == moves
    assert f"layer {value}" in changed.notes[0] or f"“{value}”" in changed.notes[0]
    if default:
        monkeypatch.setattr(f"helpers.emotions.{default}", f" {value}")
        assert np.allclose(read().table.z, changed.table.z, atol=1e-3)
