"""A small 3D convolutional autoencoder, trained on the study's own patches (Parajuli et al., section 3.2)."""

import numpy as np
import torch
from torch import nn

from cardiacmotion.arrays import Array

CODE_SIZE = 48
STEPS, BATCH = 400, 128


def embed(cubes: Array) -> Array:
    """Codes (..., CODE_SIZE) for patches (..., side, side, side) of unit length and even side."""
    side = cubes.shape[-1]
    patches = torch.from_numpy(np.ascontiguousarray(cubes, np.float32)).reshape(-1, 1, side, side, side) * side**1.5
    device = "cuda" if torch.cuda.is_available() else "cpu"
    coarse = (16, *(side // 2,) * 3)
    with torch.random.fork_rng(devices=[]):  # seeded, without disturbing the caller's random numbers
        torch.default_generator.manual_seed(0)  # weights, batches and noise are drawn on the CPU for any device
        encoder = nn.Sequential(
            nn.Conv3d(1, 16, 4, 2, 1), nn.ELU(), nn.Flatten(), nn.Linear(int(np.prod(coarse)), CODE_SIZE)
        )
        decoder = nn.Sequential(
            nn.Linear(CODE_SIZE, int(np.prod(coarse))),
            nn.ELU(),
            nn.Unflatten(1, coarse),
            nn.ConvTranspose3d(16, 1, 4, 2, 1),
        )
        encoder, decoder = encoder.to(device), decoder.to(device)
        optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], lr=3e-3)
        for _ in range(STEPS):
            batch = patches[torch.randint(len(patches), (BATCH,))]
            # Noise at the input teaches codes that survive speckle's decorrelation.
            noisy = batch + 0.5 * torch.randn_like(batch)
            loss = nn.functional.mse_loss(decoder(encoder(noisy.to(device))), batch.to(device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    with torch.no_grad():
        codes = torch.cat([encoder(batch.to(device)).cpu() for batch in patches.split(4096)])
    return codes.numpy().reshape(*cubes.shape[:-3], CODE_SIZE)
