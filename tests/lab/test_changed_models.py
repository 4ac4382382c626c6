"""A model that is steered or edited is measured as it stands, and never passes for the plain one."""

import numpy as np
import pytest

import helpers as ec
from helpers.lab.lab import Lab
from helpers.models.loading import load
from helpers.models.residuals import at_layer
from helpers.probes.scoring import score


@pytest.mark.parametrize("stored_first", [False, True])
@pytest.mark.parametrize("own_lab", [False, True])
def test_steered_scores_are_neither_stored_nor_replaced_by_plain_ones(checkpoint, probes, stored_first, own_lab):
    lab, name = Lab(), str(checkpoint())
    model = lab.model(name) if own_lab else load(lab.spec(name))
    plain = score(model, probes).logprob
    if stored_first:
        ec.score(probes, name, lab=lab)
    with at_layer(model, 1, lambda state: -state):
        found, steered = ec.score(probes, name, lab=lab), score(model, probes).logprob
    assert np.allclose(found.logprob, steered) and not np.allclose(steered, plain)
    assert set(found.model) == {f"{name} (changed)"}
    for again in (ec.score(probes, name, lab=lab), ec.score(probes.head(2), name)):
        assert np.allclose(again.logprob, plain[: len(again)], atol=1e-4) and set(again.model) == {name}


@pytest.mark.parametrize("edit", [lambda weight: weight.mul_(3), lambda weight: weight.data.copy_(weight.flip(0))])
def test_an_edited_weight_is_seen_by_its_own_lab_alone(checkpoint, probes, edit):
    lab, name = Lab(), str(checkpoint())
    plain = ec.score(probes.head(3), name, lab=lab).logprob
    model = lab.model(name)
    model.net(model.tensor([1, 2]), output_hidden_states=True)
    assert set(ec.score(probes.head(3), name, lab=lab).model) == {name}
    edit(model.net.transformer.h[0].mlp.c_fc.weight)
    edited = score(model, probes).logprob
    for given in (name, model):
        assert np.allclose(ec.score(probes, given, lab=lab).logprob, edited)
    assert not np.allclose(edited[:3], plain) and not np.allclose(ec.score(probes, name).logprob[3:], edited[3:])
    assert "as it then stood in memory" in ec.compare(probes, model).methods
