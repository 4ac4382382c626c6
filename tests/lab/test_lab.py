import weakref

import pytest
import tiny

from helpers.errors import UserError
from helpers.lab.lab import Lab
from helpers.lab.probes import scores


def test_scores_are_reused_without_a_model_until_weights_or_precision_change(probes, tmp_path):
    folder = str(tiny.make("gpt2", tmp_path / "mine"))
    first, lab = scores(Lab(), probes.assign(note="kept"), folder), Lab()
    assert scores(lab, probes, folder).logprob.equals(first.logprob) and lab._held is None
    assert set(first.note) == {"kept"}
    assert not scores(lab, probes, [lab.spec(folder).changed(dtype="bfloat16")]).logprob.equals(first.logprob)
    tiny.make("gpt2", tmp_path / "mine", seed=1)
    assert not scores(lab, probes, folder).logprob.equals(first.logprob)


def test_only_one_model_is_in_memory(checkpoint):
    lab = Lab()
    first = weakref.ref(lab.model(str(checkpoint())).net)
    assert first() is lab.model(str(checkpoint())).net
    lab.model(str(checkpoint("llama")))
    assert first() is None


def test_two_models_cannot_share_a_name():
    with pytest.raises(UserError, match="same name"):
        Lab().specs("gpt2, openai-community/gpt2")
