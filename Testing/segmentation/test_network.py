from importlib.resources import files

import numpy as np
import pytest
import torch

from cardiacmotion.segmentation.network import logits
from Training.train import SIMULATORS, UNet, loss, simulate, train


@pytest.mark.parametrize("network", SIMULATORS)
def test_training_learns_and_numpy_runs_what_it_learned(network):
    torch.manual_seed(0)
    model, (images, quarters) = UNet(), simulate(network, 4, seed=7)
    inputs, shares = torch.from_numpy(images).float(), torch.from_numpy(quarters) / 4
    before = loss(model(inputs), shares).item()
    train(model, images, quarters, steps=4, upright=True, seed=0)
    assert loss(model(inputs), shares).item() < before
    arrays = model.arrays()
    expected = model(inputs[:1])[0].detach().permute(1, 2, 0).numpy()
    np.testing.assert_allclose(logits(arrays, images[0, 0].astype(np.float32)), expected, atol=1e-3)


def test_the_weights_are_small():
    assert sum(len((files("cardiacmotion.segmentation") / f"{name}.npz").read_bytes()) for name in SIMULATORS) < 2e6
