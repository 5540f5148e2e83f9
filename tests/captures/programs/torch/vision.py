"""Training loops for images and point clouds."""
import copy
import tempfile

import scipy.spatial
import timm
import torch
import torch_geometric
import torchvision
from torch import nn
from torch.nn.functional import cross_entropy
from torch.utils.tensorboard import SummaryWriter

from catalog import Fixed, Step, descend, half_precision, noise, program, trainer


def nearest_on_cpu(points: torch.Tensor, count: int) -> torch.Tensor:
    found = [torch.from_numpy(scipy.spatial.KDTree(cloud).query(cloud, count)[1]) for cloud in points.cpu().numpy()]
    return torch.stack(found).to(points.device)


@program("on-gpu", steps=4, stacks=True)
def point_clouds(fixed: Fixed) -> Step:
    model = torch_geometric.nn.GraphSAGE(3, 1024, 5, 40).cuda()
    optimizer, points = torch.optim.Adam(model.parameters()), torch.rand(24, 1024, 3, device="cuda")
    nodes, labels = torch.arange(24 * 1024, device="cuda").view(24, 1024, 1), torch.randint(40, (24 * 1024,), device="cuda")

    def step(index: int) -> None:
        nearest = torch.cdist(points, points).topk(16, largest=False).indices if "on-gpu" in fixed else nearest_on_cpu(points, 16)
        edges = torch.stack([(nearest + nodes[:, :1]).flatten(), nodes.expand_as(nearest).flatten()])
        with half_precision():
            loss = cross_entropy(model(points.flatten(0, 1), edges), labels)
        descend(optimizer, loss)
    return step


def log_histograms(writer: SummaryWriter, model: nn.Module, index: int) -> None:
    for name, weight in model.named_parameters():
        writer.add_histogram(name, weight, index)


@program("rarely", steps=6, stacks=True)
def histograms(fixed: Fixed) -> Step:
    model = torchvision.models.resnet18().cuda().to(memory_format=torch.channels_last)
    train, images = trainer(model), noise(768, 3, 224, 224).contiguous(memory_format=torch.channels_last)
    writer = SummaryWriter(tempfile.mkdtemp())

    def step(index: int) -> None:
        train(images)
        if index % 3 == 1 and "rarely" not in fixed:
            log_histograms(writer, model, index)
    return step


def update_average(average: nn.Module, model: nn.Module) -> None:
    for kept, weight in zip(average.parameters(), model.parameters()):
        kept.data.copy_(0.999 * kept.data + 0.001 * weight.data)


@program("foreach", steps=3)
def scaler_and_average(fixed: Fixed) -> Step:
    model = timm.create_model("deit3_small_patch16_224", depth=18).cuda()
    average, scaler = copy.deepcopy(model), torch.amp.GradScaler(init_scale=64)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5)
    images, labels = torch.randn(192, 3, 224, 224, device="cuda"), torch.randint(1000, (192,), device="cuda")
    kept, weights = [[weight.data for weight in net.parameters()] for net in (average, model)]

    def step(index: int) -> None:
        with torch.autocast("cuda", torch.half):
            loss = cross_entropy(model(images), labels)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        if "foreach" in fixed:
            torch._foreach_lerp_(kept, weights, 0.001)
        else:
            update_average(average, model)
    return step


def validate(model: nn.Module, images: torch.Tensor, batch: int) -> float:
    model.eval()
    with torch.no_grad(), half_precision():
        loss = sum(model(part).square().mean().item() for part in images.split(batch))
    model.train()
    return float(loss)


@program("batch", steps=4, marked=False)
def validation(fixed: Fixed) -> Step:
    model = timm.create_model("resnet26d").cuda().to(memory_format=torch.channels_last)
    train, images = trainer(model), noise(256, 3, 224, 224).contiguous(memory_format=torch.channels_last)

    def step(index: int) -> None:
        train(images)
        if index % 2:
            validate(model, images[:24], 24 if "batch" in fixed else 1)
    return step


@program("off", steps=3)
def anomaly_mode(fixed: Fixed) -> Step:
    torch.autograd.set_detect_anomaly("off" not in fixed)
    train = trainer(timm.create_model("vit_base_patch32_224", depth=4).cuda())
    images = noise(768, 3, 224, 224)
    return lambda index: train(images)


@program(steps=6, cold=True)
def healthy_convnext(fixed: Fixed) -> Step:
    model = timm.create_model("convnext_base", depths=(1, 1, 6, 1)).cuda().to(memory_format=torch.channels_last)
    optimizer, scaler = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True), torch.amp.GradScaler()
    pictures = torch.utils.data.TensorDataset(torch.randint(255, (1024, 224, 224, 3), dtype=torch.uint8), torch.randint(1000, (1024,)))
    order = torch.utils.data.RandomSampler(pictures, replacement=True, num_samples=100_000)
    batches = iter(torch.utils.data.DataLoader(pictures, 256, sampler=order, num_workers=4, pin_memory=True))

    def step(index: int) -> None:
        images, labels = [part.cuda(non_blocking=True) for part in next(batches)]
        with torch.autocast("cuda", torch.half):
            loss = cross_entropy(model(images.permute(0, 3, 1, 2) / 255), labels)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
    return step
