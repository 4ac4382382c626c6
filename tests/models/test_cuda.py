import pytest
import torch

from helpers.config.profiles import Training
from helpers.lens.jacobian import jacobians
from helpers.training.lora import train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def test_no_kernel_is_fetched_from_the_hub(opened, written):
    model = opened(written("llama"))
    assert model.device.type == "cuda" and not model.net.use_kernels


@pytest.mark.parametrize("four_bit", [False, True])
def test_an_adapters_lens_in_bfloat16_is_near_that_in_float32(four_bit, opened, written, tmp_path):
    folder, adapter = written("talkie", hidden_size=64), tmp_path / "adapter"
    settings = Training(epochs=8, learning_rate=0.01)
    train(opened(folder), ["It was dark and cold."], settings, adapter, tmp_path / "state")
    cases = [(str(adapter), "float32"), (str(adapter), "bfloat16"), (None, "float32")]
    exact, rounded, bare = (
        jacobians(opened(folder, adapter=each, dtype=dtype, four_bit=four_bit), range(30), [1]) for each, dtype in cases
    )
    assert (rounded - exact).norm() < 0.2 * (bare - exact).norm()
