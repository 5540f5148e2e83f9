"""Models that are split or copied over NCCL ranks, which take turns on one GPU."""
import torch
import torch.distributed as distributed
from torch import nn
from torch.distributed.fsdp import fully_shard
from torch.nn.parallel import DistributedDataParallel

from catalog import Fixed, Step, descend, noise, perceptron, program


@program("keep", steps=3, ranks=2)
def frozen_shards(fixed: Fixed) -> Step:
    """Trains a head on a frozen body, whose weights FSDP gathers again for each micro-batch."""
    torch.cuda.set_device(0)
    body, head = nn.Sequential(*(perceptron(1024, 2) for _ in range(4))).requires_grad_(False), perceptron(1024, 1)
    for block in body:
        fully_shard(block, reshard_after_forward="keep" not in fixed)
    fully_shard(body)
    fully_shard(head)
    optimizer, parts = torch.optim.AdamW(head.parameters()), noise(3, 65536, 1024)

    def step(index: int) -> None:
        with torch.no_grad():
            features = torch.cat([body(part) for part in parts])
        descend(optimizer, head(features).square().mean())
    return step


def sample_nucleus(logits: torch.Tensor) -> torch.Tensor:
    chances, tokens = logits.float().softmax(1).sort(descending=True)
    chances = chances.masked_fill(chances.cumsum(1) - chances > 0.9, 0)
    return tokens.gather(1, torch.multinomial(chances, 1)).flatten()


@program("on-gpu", steps=6, stacks=True, ranks=2)
def last_stage_samples(fixed: Fixed) -> Step:
    """Decodes on two pipeline stages, of which the last samples on the CPU."""
    stage, words = perceptron(2048, 12), noise(50000, 2048)
    tokens, hidden = torch.zeros(32, dtype=torch.long, device="cuda"), noise(32, 2048)

    @torch.no_grad()
    def step(index: int) -> None:
        if distributed.get_rank() == 0:
            distributed.send(stage(words[tokens]), 1)
        else:
            distributed.recv(hidden, 0)
            logits = stage(hidden) @ words.T
            tokens.copy_(sample_nucleus(logits if "on-gpu" in fixed else logits.cpu()))
        distributed.broadcast(tokens, 1)
        tokens.tolist()
    return step


@program(steps=4, ranks=2)
def healthy_replicas(fixed: Fixed) -> Step:
    layers = [layer for _ in range(8) for layer in (nn.Conv2d(64, 64, 3, padding=1, bias=False), nn.SiLU())]
    model = DistributedDataParallel(nn.Sequential(*layers).cuda().bfloat16().to(memory_format=torch.channels_last))
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    fields = noise(128, 64, 384, 384).contiguous(memory_format=torch.channels_last)
    return lambda index: descend(optimizer, model(fields).mean())
