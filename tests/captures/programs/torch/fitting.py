"""Training loops from science, reinforcement learning and fine-tuning."""
import gc
import logging
import random
import subprocess
import tempfile

import numpy
import torch
import transformers
from torch import nn
from torch.nn.functional import mse_loss, rms_norm, smooth_l1_loss
from torch.profiler import record_function

from catalog import Fixed, Step, descend, half_precision, noise, perceptron, program

LOG = logging.getLogger(__name__)


@program("single", steps=3, shapes=True)
def heat_equation(fixed: Fixed) -> Step:
    """Takes its type from NumPy's points; fixed with float32 and TF32."""
    torch.backends.cuda.matmul.allow_tf32 = True
    points = torch.from_numpy(numpy.random.rand(131072, 2)).cuda()
    points = (points.float() if "single" in fixed else points).requires_grad_()
    hidden = [layer for _ in range(4) for layer in (nn.Linear(1024, 1024), nn.Tanh())]
    model = nn.Sequential(nn.Linear(2, 1024), nn.Tanh(), *hidden, nn.Linear(1024, 1)).to(points)
    optimizer = torch.optim.Adam(model.parameters())

    def step(index: int) -> None:
        slopes, = torch.autograd.grad(model(points).sum(), points, create_graph=True)
        bends, = torch.autograd.grad(slopes[:, 0].sum(), points, create_graph=True)
        descend(optimizer, mse_loss(slopes[:, 1], 0.1 * bends[:, 0]))
    return step


@program("on-gpu", steps=3, cycles=3)
def offloaded_adam(fixed: Fixed) -> Step:
    model, batch = perceptron(2048, 10), noise(65536, 2048)
    weights = list(model.parameters())
    masters = [weight.detach().float() if "on-gpu" in fixed else weight.detach().float().cpu().pin_memory() for weight in weights]
    for master in masters:
        master.grad = torch.zeros_like(master, pin_memory=master.is_cpu)
    optimizer = torch.optim.AdamW(masters, 1e-5)

    def step(index: int) -> None:
        model(batch).square().mean().backward()
        for master, weight in zip(masters, weights):
            master.grad.copy_(weight.grad.float(), non_blocking=True)
        torch.cuda.current_stream().synchronize()
        optimizer.step()
        for master, weight in zip(masters, weights):
            weight.data.copy_(master.cuda(non_blocking=True))
        model.zero_grad()
    return step


def stack_states(states: list[numpy.ndarray], at_once: bool) -> torch.Tensor:
    return torch.tensor(numpy.array(states) if at_once else states).cuda().bfloat16()


def free_memory() -> None:
    gc.collect()


@program("array", "no-collect", steps=4, stacks=True)
def q_learning(fixed: Fixed) -> Step:
    online, target = (nn.Sequential(nn.Linear(512, 8192).cuda().bfloat16(), perceptron(8192, 6)) for _ in range(2))
    optimizer = torch.optim.Adam(online.parameters(), 1e-5, fused=True)
    memory, losses = [tuple(pair) for pair in numpy.random.rand(10000, 2, 512).astype("float32")], []

    def step(index: int) -> None:
        states, following = (stack_states(list(column), "array" in fixed) for column in zip(*random.sample(memory, 4096)))
        with torch.no_grad():
            goal = 1 + 0.99 * target(following).amax(1)
        loss = smooth_l1_loss(online(states)[:, 0], goal)
        descend(optimizer, loss)
        losses.append(loss.item())
        if index % 2 == 0 and "no-collect" not in fixed:
            free_memory()
    return step


def log_activations(module: nn.Module, inputs: object, output: torch.Tensor) -> None:
    LOG.debug(f"{type(module).__name__} gave {output.detach()}")


@program("autocast", "lazy-log", steps=3, stacks=True)
def distillation(fixed: Fixed) -> Step:
    """The teacher runs outside autocast, and a hook formats tensors for a log level that is off."""
    teacher, student = perceptron(2048, 8).float(), perceptron(2048, 8).float()
    optimizer, frames = torch.optim.AdamW(student.parameters(), fused=True), noise(64, 512, 2048).float()
    if "lazy-log" not in fixed:
        for layer in student[7::8]:
            layer.register_forward_hook(log_activations)

    def step(index: int) -> None:
        with record_function("teacher"), torch.no_grad(), torch.autocast("cuda", torch.bfloat16, enabled="autocast" in fixed):
            goal = teacher(frames)
        with record_function("student"), half_precision():
            loss = mse_loss(student(frames), goal)
        descend(optimizer, loss)
    return step


def spelled_out_norm(values: torch.Tensor, gain: torch.Tensor) -> torch.Tensor:
    wide = values.float()
    return gain * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-6)).to(values.dtype)


def memory_in_use() -> str:
    return subprocess.check_output(["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader"], text=True)


@program("norm", "no-query", steps=4)
def protein_mixer(fixed: Fixed) -> Step:
    layers = nn.ModuleList(nn.Linear(1024, 1024, bias=False, device="cuda", dtype=torch.bfloat16) for _ in range(12))
    gains = nn.ParameterList(noise(1024) for _ in layers)
    optimizer, residues = torch.optim.AdamW([*layers.parameters(), *gains], fused=True), noise(128, 1024, 1024)
    log = tempfile.TemporaryFile("w")

    def step(index: int) -> None:
        values = residues
        for layer, gain in zip(layers, gains):
            values = values + layer(rms_norm(values, (1024,), gain, 1e-6) if "norm" in fixed else spelled_out_norm(values, gain))
        loss = values.square().mean()
        descend(optimizer, loss)
        print(index, loss.item(), torch.cuda.memory_reserved() if "no-query" in fixed else memory_in_use(), file=log, flush=True)
    return step


@program(steps=6, cold=True)
def healthy_recomputing(fixed: Fixed) -> Step:
    """Trains with gradient checkpointing, and logs in every third step."""
    config = transformers.GPTNeoXConfig(vocab_size=4096, hidden_size=4096, num_hidden_layers=3, num_attention_heads=32, intermediate_size=16384,
                                        use_cache=False)
    with torch.device("cuda"):
        model, tokens = transformers.GPTNeoXForCausalLM(config).bfloat16().train(), torch.randint(4096, (8, 2048))
    model.gradient_checkpointing_enable()
    optimizer, log = torch.optim.AdamW(model.parameters(), 1e-5, fused=True), tempfile.TemporaryFile("w")

    def step(index: int) -> None:
        loss = model(tokens, labels=tokens).loss
        descend(optimizer, loss)
        if index % 3 == 2:
            print(index, loss.item(), file=log, flush=True)
    return step


@program(steps=6)
def healthy_compiled(fixed: Fixed) -> Step:
    torch.compiler.reset()
    model, batch = torch.compile(perceptron(8192, 3), mode="reduce-overhead"), noise(16384, 8192)
    optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=True)

    def step(index: int) -> None:
        torch.compiler.cudagraph_mark_step_begin()
        descend(optimizer, model(batch).mean())
    return step
