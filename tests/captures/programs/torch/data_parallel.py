"""Data-parallel training on NCCL ranks, which take turns on one GPU."""
import contextlib
import io

import torch
import torch.distributed as distributed
from matplotlib.figure import Figure
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from catalog import Fixed, Step, noise, program, trainer


def encoder(width: int, depth: int) -> nn.Module:
    layer = nn.TransformerEncoderLayer(width, 4, 4 * width, batch_first=True, device="cuda", dtype=torch.bfloat16)
    return nn.TransformerEncoder(layer, depth)


@program("no-sync", steps=3, ranks=2)
def accumulation(fixed: Fixed) -> Step:
    model, parts = DistributedDataParallel(encoder(1024, 2)), noise(4, 32, 512, 1024)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)

    def step(index: int) -> None:
        for place, part in enumerate(parts, 1):
            with model.no_sync() if "no-sync" in fixed and place < len(parts) else contextlib.nullcontext():
                model(part).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
    return step


def average_gradients(model: nn.Module) -> None:
    for weight in model.parameters():
        distributed.all_reduce(weight.grad)
        weight.grad /= distributed.get_world_size()


@program("buckets", steps=3, ranks=2)
def gradient_averaging(fixed: Fixed) -> Step:
    model = DistributedDataParallel(encoder(128, 4)) if "buckets" in fixed else encoder(128, 4)
    optimizer, batch = torch.optim.SGD(model.parameters(), lr=0.01), noise(128, 256, 128)

    def step(index: int) -> None:
        model(batch).square().mean().backward()
        if "buckets" not in fixed:
            average_gradients(model)
        optimizer.step()
        optimizer.zero_grad()
    return step


def plot_samples(samples: torch.Tensor) -> None:
    figure = Figure()
    for axes, sample in zip(figure.subplots(1, 2), samples.float().cpu()):
        axes.imshow(sample)
    figure.savefig(io.BytesIO(), format="png")


@program("rarely", steps=6, ranks=2)
def first_rank_plots(fixed: Fixed) -> Step:
    train, batch = trainer(DistributedDataParallel(encoder(256, 2))), noise(128, 512, 256)

    def step(index: int) -> None:
        train(batch)
        if distributed.get_rank() == 0 and index % 3 == 1 and "rarely" not in fixed:
            plot_samples(batch[:2])
    return step
