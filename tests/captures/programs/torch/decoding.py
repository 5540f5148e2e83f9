"""Programs that serve a model."""
import torch
import triton
import triton.language as language
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from torch.profiler import record_function

from catalog import Fixed, Step, noise, perceptron, program


class CachedAttention(nn.Module):
    def __init__(self, batch: int, prompt: int, in_place: bool) -> None:
        super().__init__()
        self.project, self.rest = nn.Linear(2048, 3 * 2048, device="cuda", dtype=torch.bfloat16), perceptron(2048, 2)
        self.length, self.in_place = prompt, in_place
        self.keys, self.values = (noise(batch, 16, prompt + 256 * in_place, 128) for _ in range(2))

    def remember(self, key: torch.Tensor, value: torch.Tensor) -> None:
        if self.in_place:
            self.keys[:, :, self.length], self.values[:, :, self.length] = key[:, :, 0], value[:, :, 0]
        else:
            self.keys, self.values = torch.cat([self.keys, key], 2), torch.cat([self.values, value], 2)
        self.length += 1

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        query, key, value = self.project(hidden).view(-1, 3, 16, 1, 128).unbind(1)
        self.remember(key, value)
        attended = scaled_dot_product_attention(query, self.keys[:, :, :self.length], self.values[:, :, :self.length])
        return hidden + self.rest(attended.flatten(1))


@program("in-place", steps=12, stacks=True, marked=False)
def growing_cache(fixed: Fixed) -> Step:
    words = nn.Embedding(32000, 2048, device="cuda", dtype=torch.bfloat16)
    layers = nn.Sequential(*(CachedAttention(48, 4000, "in-place" in fixed) for _ in range(8)))
    tokens = torch.randint(32000, (48,), device="cuda")

    @torch.no_grad()
    def step(index: int) -> None:
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            tokens.copy_((layers(words(tokens)) @ words.weight.T).argmax(1))
    return step


@program("pad", steps=5)
def reranker(fixed: Fixed) -> Step:
    """Scores a query's candidates, of which each query has another number, in four passes."""
    torch.compiler.reset()
    model, candidates = torch.compile(perceptron(4096, 6), mode="reduce-overhead", dynamic=True), noise(4, 2304, 4096)

    @torch.no_grad()
    def step(index: int) -> None:
        count = 2304 if "pad" in fixed else 2100 + index
        with record_function("rerank"):
            for part in candidates:
                torch.compiler.cudagraph_mark_step_begin()
                model(part[:count])[:, 0].topk(10)
    return step


@triton.jit
def quantize_kernel(source, target, span, BLOCK: language.constexpr):
    first = language.program_id(0) * span
    for offset in range(0, span, BLOCK):
        places = first + offset + language.arange(0, BLOCK)
        values = language.load(source + places).to(language.float32)
        scale = language.max(language.abs(values)) / 127 + 1e-8
        language.store(target + places, language.floor(values / scale + 0.5) * scale)


@program("grid", steps=4)
def fake_quantizer(fixed: Fixed) -> Step:
    """Runs one Triton program for each sample; fixed with one for each token."""
    layers, batch = [perceptron(4096, 1) for _ in range(8)], noise(8, 2048, 4096)
    programs = 8 * 2048 if "grid" in fixed else 8

    @torch.no_grad()
    def step(index: int) -> None:
        values = batch
        for layer in layers:
            rounded = torch.empty_like(values)
            quantize_kernel[(programs,)](values, rounded, values.numel() // programs, BLOCK=4096)
            values = layer(rounded)
    return step


@program(steps=5)
def healthy_ensemble(fixed: Fixed) -> Step:
    members, batch = [(perceptron(4096, 8), torch.cuda.Stream()) for _ in range(12)], noise(8192, 4096)

    @torch.no_grad()
    def step(index: int) -> None:
        main, votes = torch.cuda.current_stream(), []
        for member, stream in members:
            stream.wait_stream(main)
            with torch.cuda.stream(stream):
                votes.append(member(batch).mean(1))
        for _, stream in members:
            main.wait_stream(stream)
        torch.stack(votes).mean(0)
    return step
