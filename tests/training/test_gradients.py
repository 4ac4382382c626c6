from types import SimpleNamespace

import pytest
import torch

from helpers.errors import UserError
from helpers.training import checkpoint
from helpers.training.gradients import accumulate

ROWS = torch.arange(24.0).reshape(8, 3) / 10


def gradients(most_rows):
    """Memory runs out on more rows than that, half way back: after the last layer has had its gradient."""
    torch.manual_seed(0)
    net = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.Linear(3, 1))

    def run_out(gradient):
        if len(gradient) > most_rows:
            raise torch.OutOfMemoryError

    def loss_of(indices):
        hidden = net[0](ROWS[list(indices)])
        hidden.register_hook(run_out)
        return net[1](hidden).square().sum()

    model = SimpleNamespace(net=net, check_finite=lambda loss: loss)
    loss = accumulate(model, range(8), loss_of, lambda _: 1, 8)
    return torch.cat([torch.tensor([loss]), *(weight.grad.flatten() for weight in net.parameters())])


def test_a_backward_pass_that_runs_out_of_memory_leaves_nothing_behind():
    assert torch.allclose(gradients(3), gradients(8))
    with pytest.raises(UserError, match="single text"):
        gradients(0)


@pytest.mark.parametrize(("n_weights", "waits"), [(10**6, 30), (5 * 10**8, 600)])
def test_a_large_state_is_saved_less_often(n_weights, waits, tmp_path, monkeypatch):
    weights = {"all": torch.nn.Parameter(torch.empty(n_weights, device="meta"))}
    saved = checkpoint.Checkpoint(tmp_path / "state", "job", weights, [torch.optim.AdamW(weights.values())], saved_at=0)
    for now in (waits - 1, waits):
        monkeypatch.setattr(checkpoint, "time", SimpleNamespace(monotonic=lambda now=now: now))
        saved.save_now_and_then([])
        assert saved.path.exists() == (now == waits)
