"""Programs that train models of their own making on sequences and tables."""
import numpy
import pandas
import torch
from torch import nn

from catalog import Fixed, Step, descend, noise, perceptron, program


def unroll(cell: nn.LSTMCell, letters: torch.Tensor) -> torch.Tensor:
    state, outputs = None, []
    for letter in letters:
        state = cell(letter, state)
        outputs.append(state[0])
    return torch.stack(outputs)


@program("cudnn", steps=3)
def char_lstm(fixed: Fixed) -> Step:
    core = nn.LSTM(128, 256) if "cudnn" in fixed else nn.LSTMCell(128, 256)
    embed, _, decode = model = nn.ModuleList([nn.Embedding(96, 128), core, nn.Linear(256, 96)]).cuda()
    optimizer, text = torch.optim.Adam(model.parameters()), torch.randint(96, (101, 64), device="cuda")

    def step(index: int) -> None:
        letters = embed(text[:-1])
        outputs = core(letters)[0] if "cudnn" in fixed else unroll(core, letters)
        descend(optimizer, nn.functional.cross_entropy(decode(outputs).flatten(0, 1), text[1:].flatten()))
    return step


class CheckedBlock(nn.Module):
    def __init__(self, checked: bool) -> None:
        super().__init__()
        self.norm, self.mix, self.checked = nn.LayerNorm(1024), perceptron(1024, 2), checked

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        values = values + self.mix(self.norm(values))
        if self.checked and torch.isnan(values).any():
            raise ValueError("The activations hold NaN")
        return values


@program("unchecked", steps=4)
def nan_checks(fixed: Fixed) -> Step:
    torch.compiler.reset()
    model = torch.compile(nn.Sequential(*[CheckedBlock("unchecked" not in fixed) for _ in range(16)]).cuda().bfloat16())
    values = noise(24, 1024, 1024)

    def step(index: int) -> None:
        with torch.no_grad():
            model(values)
    return step


class AnnealedGate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.steps_done: int | torch.Tensor = 0

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values * torch.sigmoid(values * (1 + self.steps_done / 1000))


@program("tensor", steps=4)
def annealing(fixed: Fixed) -> Step:
    torch.compiler.reset()
    torch._dynamo.config.recompile_limit = 64
    gate, body, values = AnnealedGate(), perceptron(4096, 6), noise(16384, 4096)
    gate.compile()
    optimizer = torch.optim.SGD(body.parameters(), lr=1e-3, momentum=0.9)
    if "tensor" in fixed:
        gate.steps_done = torch.zeros((), device="cuda")

    def step(index: int) -> None:
        if index % 4 == 1:
            gate.steps_done += 4
        descend(optimizer, gate(body(values)).mean())
    return step


def causal_mask(length: int) -> torch.Tensor:
    return torch.triu(torch.full((length, length), -torch.inf), 1).to("cuda", torch.bfloat16)


def attend(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (queries @ keys.transpose(-1, -2) / 8 + mask).softmax(-1) @ values


@program("mask", "attention", steps=6, stacks=True, shapes=True)
def forecaster(fixed: Fixed) -> Step:
    layers = nn.ModuleList([nn.Linear(512, 3 * 512) for _ in range(6)]).cuda().bfloat16()
    history, kept = noise(8, 3072, 512), causal_mask(3072)
    attention = nn.functional.scaled_dot_product_attention if "attention" in fixed else attend

    def step(index: int) -> None:
        with torch.no_grad():
            values, mask = history, kept if "mask" in fixed else causal_mask(3072)
            for layer in layers:
                heads = layer(values).view(8, 3072, 3, 8, 64).permute(2, 0, 3, 1, 4)
                values = values + attention(*heads, mask).transpose(1, 2).flatten(2)
            values[:, -1].cpu()
    return step


def rows_to_tensor(ratings: pandas.DataFrame) -> torch.Tensor:
    return torch.tensor([[row["user"], row["film"], row["stars"]] for _, row in ratings.iterrows()])


@program("columns", "sparse", steps=5)
def film_ratings(fixed: Fixed) -> Step:
    ratings = pandas.DataFrame(numpy.random.randint(1, (8_000_000, 100_000, 6), (1_000_000, 3)), columns=["user", "film", "stars"])
    users, films = [nn.Embedding(count, 128, sparse="sparse" in fixed, device="cuda") for count in (8_000_000, 100_000)]
    optimizer = (torch.optim.SparseAdam if "sparse" in fixed else torch.optim.Adam)([users.weight, films.weight])
    losses = []

    def step(index: int) -> None:
        rows = ratings.iloc[index * 2048:(index + 1) * 2048]
        user, film, stars = (torch.tensor(rows.to_numpy()) if "columns" in fixed else rows_to_tensor(rows)).cuda().T
        loss = ((users(user) * films(film)).sum(1) - stars).square().mean()
        descend(optimizer, loss)
        losses.append(loss.item())
    return step
