"""Programs that generate text, images or sound."""
import functools
from collections.abc import Callable

import torch
import transformers
from torch import nn

from catalog import Fixed, Step, noise, program


def ban_words(banned: list[int], tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
    for word in banned:
        scores[:, word] = -torch.inf
    return scores


@program("at-once", steps=2, stacks=True)
def banned_words(fixed: Fixed) -> Step:
    with torch.device("cuda"):
        model = transformers.GPT2LMHeadModel(transformers.GPT2Config(n_layer=4)).half().eval()
        prompts, banned = torch.randint(50000, (8, 32)), torch.randperm(50000)[:700]

    def ban_at_once(tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        return scores.index_fill(1, banned, -torch.inf)

    processors = transformers.LogitsProcessorList([ban_at_once if "at-once" in fixed else functools.partial(ban_words, banned.tolist())])

    def step(index: int) -> None:
        model.generate(prompts, attention_mask=torch.ones_like(prompts), max_new_tokens=5, do_sample=True, top_p=0.9, pad_token_id=0,
                       logits_processor=processors)
    return step


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([nn.Conv2d(3, 64, 4, 2, 1), nn.Conv2d(64, 256, 4, 2, 1), nn.Conv2d(256, 512, 4, 2, 1)])
        self.middle = nn.Sequential(*[layer for _ in range(6) for layer in (nn.Conv2d(512, 512, 3, padding=1), nn.SiLU())])
        self.up = nn.ModuleList([nn.ConvTranspose2d(wide, narrow, 4, 2, 1) for wide, narrow in ((512, 256), (256, 64), (64, 3))])

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        skipped = []
        for layer in self.down:
            images = nn.functional.silu(layer(images))
            skipped.append(images)
        images = self.middle(images)
        for layer in self.up:
            images = layer(images + skipped.pop())
        return images


def seeded_noise(like: torch.Tensor, generator: torch.Generator) -> torch.Tensor:
    return torch.randn(like.shape, generator=generator, device=generator.device).to(like.device)


@program("generator", steps=8, stacks=True)
def ddpm(fixed: Fixed) -> Step:
    unet = UNet().cuda().half().to(memory_format=torch.channels_last)
    generator = torch.Generator("cuda" if "generator" in fixed else "cpu").manual_seed(0)
    images, betas = torch.randn(64, 3, 256, 256, device="cuda"), torch.linspace(0.02, 1e-4, 1000).tolist()

    def step(index: int) -> None:
        with torch.no_grad():
            beta, guess = betas[index], unet(images.to(torch.half, memory_format=torch.channels_last))
            images.copy_((images - beta * guess) / (1 - beta) ** 0.5 + beta ** 0.5 * seeded_noise(images, generator))
    return step


def capture_graph(model: nn.Module, example: torch.Tensor) -> Callable[[torch.Tensor], torch.Tensor]:
    given, graph = example.clone(), torch.cuda.CUDAGraph()
    with torch.no_grad():
        model(given)
        with torch.cuda.graph(graph):
            result = model(given)

    def replay(values: torch.Tensor) -> torch.Tensor:
        given.copy_(values)
        graph.replay()
        return result
    return replay


@program("keep", steps=5)
def vocoder(fixed: Fixed) -> Step:
    layers = [layer for depth in range(24) for layer in (nn.Conv1d(256, 256, 3, padding="same", dilation=2 ** (depth % 4)), nn.LeakyReLU())]
    model, chunks = nn.Sequential(*layers).cuda().bfloat16(), noise(6, 4, 256, 2048)
    kept = capture_graph(model, chunks[0])

    def step(index: int) -> None:
        speak = kept if "keep" in fixed else capture_graph(model, chunks[0])
        torch.cat([speak(chunk).mean(1) for chunk in chunks]).cpu()
    return step


@program(steps=6, marked=False)
def healthy_graphed(fixed: Fixed) -> Step:
    layer = nn.TransformerEncoderLayer(4096, 32, 16384, batch_first=True, device="cuda", dtype=torch.bfloat16)
    model, frames = nn.TransformerEncoder(layer, 24).eval(), noise(4, 256, 4096)
    replay = capture_graph(model, frames)
    held = (replay, model)  # The graph does not keep the weights alive.

    def step(index: int) -> None:
        held[0](frames)
    return step
