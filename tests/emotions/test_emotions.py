import json
from dataclasses import replace

import numpy as np
import pandas as pd
import plain
import pytest
from safetensors.numpy import save_file
from sklearn.covariance import empirical_covariance
from sklearn.decomposition import PCA

from helpers.emotions import vectors
from helpers.emotions.accuracy import held_out, topic_folds, word_count_accuracy
from helpers.emotions.pooling import CUE, pool_carriers, pool_names, pool_stories
from helpers.emotions.probe import fit_probe, label, read_probe
from helpers.emotions.readouts import TEMPLATE, read_out, report
from helpers.emotions.steering import steering
from helpers.errors import UserError
from helpers.models.residuals import residuals


@pytest.fixture
def world():
    """Stories whose emotions have known directions, under noise that the neutral texts share."""
    rng = np.random.default_rng(0)
    stories = pd.DataFrame(
        [(f"e{emotion}", f"t{topic}") for emotion in range(10) for topic in range(8)], columns=["emotion", "topic"]
    )
    scale = np.r_[20, np.ones(23)]
    pooled = 50 + np.repeat(1.5 * rng.normal(size=(10, 24)), 8, axis=0) + rng.normal(size=(80, 24)) * scale
    return stories, *(np.repeat(each[:, None], 3, 1) for each in (pooled, 50 + rng.normal(size=(40, 24)) * scale))


@pytest.fixture
def probe(model, tmp_path):
    stories = plain.stories()
    pooled = pool_stories(model, [*stories.text, *map(plain.prose, range(4))], 2, tmp_path / "pooled")
    return fit_probe(model, 2, stories.emotion, pooled[:9], pooled[9:])


def test_pooling_in_a_batch_equals_pooling_alone_and_stops_at_the_layer(model, tmp_path):
    texts, later = [plain.prose(seed, 40 + 15 * seed) for seed in (2, 0, 1)], []
    with model.blocks[3].register_forward_hook(lambda *_: later.append(1)):
        pooled = pool_stories(model, texts, 1, tmp_path / "pooled")
    assert not later
    for text, found in zip(texts, pooled, strict=True):
        ids = model.encode(text)
        states = model.net(model.tensor(ids + model.tokenizer.encode(CUE)), output_hidden_states=True).hidden_states
        alone = [states[2][0, 50 : len(ids)].mean(0), states[2][0, 8 : len(ids)].mean(0), states[3][0, -1]]
        assert np.allclose(found, [each.cpu() for each in alone], atol=1e-4)


def test_a_story_too_short_to_pool_is_named(model, tmp_path):
    with pytest.raises(UserError, match="Text 2.*It was brief.*too few"):
        pool_stories(model, [plain.prose(0), "It was brief."], 1, tmp_path / "pooled")


def test_carriers_are_pooled_from_token_eight_or_at_the_name(model):
    text = "They walked through the fields toward the station by the bridge"
    pooled, ids = pool_carriers(model, [text], 1), model.encode(text)
    states = residuals(model, model.tensor(ids), [1])[1][0].cpu().numpy()
    name = slice(len(model.encode(text.split(" station")[0])), len(model.encode(text.split(" by")[0])))
    assert model.tokenizer.decode(ids[name]) == " station"
    assert np.allclose(pooled[0, 0], states[8:].mean(0), atol=1e-4)
    assert np.allclose(pool_names(model, [text], ["station"], 1)[0], states[name].mean(0), atol=1e-4)


def test_a_name_that_opens_its_text_is_never_read_at_the_first_position(model):
    bare = replace(model, tokenizer=replace(model.tokenizer, start_token=None))
    states = residuals(bare, bare.tensor(bare.encode("\n") + bare.encode("Ely")), [1])[1][0].cpu().numpy()
    assert np.allclose(pool_names(bare, ["Ely lay by the river."], ["Ely"], 1)[0], states[1:].mean(0), atol=1e-4)


def test_the_recipe_and_the_shrinkage_agree_with_scikit_learn(world, monkeypatch):
    stories, pooled, neutral = world[0], world[1][:, 0], world[2][:, 0]
    monkeypatch.setattr(vectors, "BLOCK", 7)
    _, labelled = label(stories.emotion, pooled)
    means, pca = pooled.reshape(10, 8, 24).mean(1), PCA(0.5).fit(neutral)
    expected = means - means.mean(0)
    expected -= expected @ pca.components_.T @ pca.components_
    found = vectors.study_vectors(labelled.means(), vectors.neutral_components(neutral))
    assert np.allclose(found, expected / np.linalg.norm(expected, axis=1, keepdims=True))
    within = empirical_covariance(pooled - np.repeat(means, 8, axis=0), assume_centered=True)
    shrunk = (within + np.diag(np.diag(within))) / 2
    assert np.allclose(vectors.within_covariance(means, labelled), shrunk)


def test_accuracy_is_high_on_a_known_signal_and_at_chance_on_shuffled_labels_or_noise(world):
    stories, pooled, neutral = world
    assert held_out(*world).groupby("readout").top1.mean().gt(0.9).to_dict() == {"probe": True, "whitened": True}
    assert held_out(*world, shuffle=True).top1.mean() < 0.25
    assert held_out(stories, np.random.default_rng(1).normal(size=pooled.shape), neutral).top1.mean() < 0.25
    assert word_count_accuracy(plain.stories()).top1.mean() == 1


def test_unusable_stories_get_a_message(world):
    stories, pooled, neutral = world
    with pytest.raises(UserError, match="'e0' need more topics"):
        held_out(stories.assign(topic=stories.topic.mask(stories.emotion == "e0", "t0")), pooled, neutral)
    with pytest.raises(UserError, match="no direction"):
        held_out(stories, np.ones_like(pooled), neutral)


def test_the_report_is_the_mean_per_token_from_one_pass(model):
    words, passes = ["sad", "at ease", "grief-stricken", "self-critical", "self-confident"], []
    with model.blocks[0].register_forward_hook(lambda *_: passes.append(1)):
        found = report(model, ["The ship lay in dock."], words)[0]
    prompt = "The ship lay in dock." + TEMPLATE
    assert len(passes) == 1
    assert found == pytest.approx(
        [plain.logprob(model, prompt, word) / len(model.tokenizer.encode(f" {word}")) for word in words], abs=1e-4
    )


def test_a_saved_probe_reads_the_same_and_knows_its_model(model, tiny_model, probe, tmp_path):
    carriers = pd.DataFrame({"entity_id": ["a", "b"], "carrier": [plain.prose(5, 20), plain.prose(6, 20)]})
    probe.save(tmp_path / "probe")
    found = (
        read_out(model, read_probe(tmp_path / "probe"), carriers).set_index(["channel", "entity_id", "emotion"]).value
    )
    pooled = pool_carriers(model, [carriers.carrier[1]], 2)[0, 0]
    assert found["probe", "b", "sad"] == pytest.approx(pooled @ probe.vectors[1] / np.linalg.norm(pooled), abs=1e-5)
    with pytest.raises(UserError, match="another model"):
        read_out(tiny_model(seed=1), probe, carriers)


def test_steering_adds_the_vector_and_leaves_no_trace(model, probe):
    tokens = model.tensor(model.encode("It was"))
    before = residuals(model, tokens, [2])[2][0, -1]
    with steering(model, probe, "sad", 0.5):
        added = residuals(model, tokens, [2])[2][0, -1] - before
    assert np.allclose(added.cpu(), 0.5 * float(before.norm()) * probe.vectors[1], atol=1e-4)
    assert residuals(model, tokens, [2])[2][0, -1].equal(before)


def test_a_writers_pass_is_held_out_whole(world):
    stories = world[0].assign(**{"pass": np.tile([1, 1, 1, 1, 2, 2, 2, 2], 10)})
    assert list(topic_folds(stories)) == list(stories["pass"] - 1)
    assert len(set(topic_folds(stories.assign(**{"pass": 1})))) == 8


def test_a_probe_of_version_1_opens_whole_and_reads(model, tmp_path):
    vectors, whitened = np.random.default_rng(0).normal(size=(2, 2, model.width)).astype("float32")
    about = {"model": "m", "identity": model.identity, "layer": 1, "emotions": ["calm", "sad"]}
    header = json.dumps({"format": "emotion probe", "version": 1} | about)
    save_file(
        {"vectors": vectors, "whitened": whitened, "centre": vectors[0]}, tmp_path / "old", {"empty_chair": header}
    )
    old, pooled = read_probe(tmp_path / "old"), pool_carriers(model, [plain.prose(5, 20)], 1)
    assert np.allclose(old.read(pooled)["whitened"], (pooled[:, 0] - vectors[0]) @ whitened.T, atol=1e-4)
    assert np.allclose(old.best(pooled), pooled[:, 0] @ vectors.T / np.linalg.norm(pooled[:, 0]), atol=1e-5)
