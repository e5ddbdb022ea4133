"""`python -m Training.train bright-blood` or `echo` simulates images, trains on them, and writes the weights."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

import cardiacmotion.segmentation
from cardiacmotion.arrays import Array
from cardiacmotion.segmentation.network import CLASSES, SIDE, WIDTHS, standardised
from Training.cine import random_slice
from Training.echo import random_plane

SIMULATORS = {"bright-blood": random_slice, "echo": random_plane}
STEPS = {"bright-blood": 18_000, "echo": 15_000}
BATCH, LEARNING_RATE, WEIGHT_DECAY = 24, 6e-3, 0.02


def _block(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True))


class UNet(nn.Module):
    """What `network.logits` runs, with batch normalisation."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(_block(a, b, 2) for a, b in zip((1, *WIDTHS), WIDTHS, strict=False))
        self.across = nn.ModuleList(_block(width, width) for width in WIDTHS)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in zip(WIDTHS, WIDTHS[1:], strict=False))
        self.up = nn.ModuleList(_block(width, width) for width in WIDTHS[:-1])
        self.out = nn.Conv2d(WIDTHS[0], 4 * CLASSES, 1)

    def forward(self, features: Tensor) -> Tensor:
        skipped = []
        for down, across in zip(self.down, self.across, strict=True):
            skipped.append(features := across(down(features)))
        for level in range(len(self.up))[::-1]:
            coarse = functional.interpolate(self.narrow[level](features), scale_factor=2)
            features = self.up[level](coarse + skipped[level])
        return functional.pixel_shuffle(self.out(features), 2)

    def arrays(self) -> dict[str, Array]:
        """Kernels (rows, columns, inputs, outputs) and biases, with the normalisation folded in."""
        found = {}
        for name, module in self.eval().named_modules():
            if isinstance(module, nn.Sequential):
                module = fuse_conv_bn_eval(module[0], module[1])  # type: ignore[type-var, arg-type]
            if isinstance(module, nn.Conv2d) and module.bias is not None:
                found[name] = module.weight.detach().permute(2, 3, 1, 0).numpy()
                found[f"{name}.bias"] = module.bias.detach().numpy()
        return found


def simulate(network: str, count: int, seed: int) -> tuple[Array, Array]:
    """Images, and the classes' shares in quarters."""
    images, quarters = np.empty((count, 1, SIDE, SIDE), np.float16), np.empty((count, CLASSES, SIDE, SIDE), np.uint8)
    for number in range(count):
        image, shares = SIMULATORS[network](np.random.default_rng([seed, number]))
        images[number], quarters[number] = standardised(image), 4 * shares
    return images, quarters


def loss(logits: Tensor, shares: Tensor) -> Tensor:
    """Cross-entropy, and 1 - Dice over the batch for the left ventricle's two labels, which are small."""
    logs = logits.float().log_softmax(1)
    found, true = logs[:, 1:3].exp(), shares[:, 1:3]
    dice = 2 * (found * true).sum((0, 2, 3)) / (found.square() + true.square()).sum((0, 2, 3)).clamp(1)
    return -(logs * shares).sum(1).mean() + 0.5 * (1 - dice.mean())


def train(model: UNet, images: Array, quarters: Array, steps: int, upright: bool, seed: int) -> None:
    """Images are mirrored, and turned too unless they must stay `upright`."""
    random, optimiser = np.random.default_rng(seed), torch.optim.AdamW(model.parameters(), weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.08)
    model.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    for step in range(steps):
        chosen, turns = random.integers(len(images), size=BATCH), 0 if upright else step // 2 % 4
        inputs, targets = (
            torch.from_numpy(np.rot90(part[chosen][..., :: 1 - 2 * (step % 2)], turns, (2, 3)).copy()).float()
            for part in (images, quarters)
        )
        with torch.autocast("cpu"):
            logits = model(inputs.contiguous(memory_format=torch.channels_last))
        optimiser.zero_grad()
        (value := loss(logits.contiguous(), targets / 4)).backward()
        optimiser.step()
        schedule.step()
        if step % 1000 == 0:
            print(f"step {step}: loss {value.item():.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=list(SIMULATORS))
    parser.add_argument("--images", type=int, default=36_000)
    parser.add_argument("--steps", type=int, help="by default, those of the weights that are shipped")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path(cardiacmotion.segmentation.__file__).parent)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    model, (images, quarters) = UNet(), simulate(options.network, options.images, options.seed)
    train(model, images, quarters, options.steps or STEPS[options.network], options.network == "echo", options.seed)
    halves = {name: array.astype(np.float16) for name, array in model.arrays().items()}
    np.savez_compressed(options.out / f"{options.network}.npz", **halves)  # type: ignore[arg-type]


if __name__ == "__main__":
    main()
