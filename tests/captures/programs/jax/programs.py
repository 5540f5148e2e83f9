"""JAX programs. Each is told whether to fix its mistake, and returns its step."""
import pickle
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy
import optax
from flax.training.train_state import TrainState

Step = Callable[[int], object]


@dataclass(frozen=True)
class Program:
    build: Callable[[bool], Step]
    steps: int
    marked: bool = True
    healthy: bool = False


class Transformer(nn.Module):
    depth: int

    @nn.compact
    def __call__(self, values: jax.Array) -> jax.Array:
        width = values.shape[-1]
        for _ in range(self.depth):
            values += nn.MultiHeadDotProductAttention(8, dtype=jnp.bfloat16)(nn.LayerNorm(dtype=jnp.bfloat16)(values))
            values += nn.Dense(width, dtype=jnp.bfloat16)(nn.gelu(nn.Dense(4 * width, dtype=jnp.bfloat16)(values)))
        return values


class Classifier(nn.Module):
    @nn.compact
    def __call__(self, images: jax.Array) -> jax.Array:
        for stride in (2, 1, 1, 1, 1, 1):
            images = nn.relu(nn.Conv(256, (3, 3), stride, dtype=jnp.bfloat16)(images))
        return nn.Dense(10)(images.mean((1, 2)))


def noise(*shape: int) -> jax.Array:
    return jax.random.normal(jax.random.key(0), shape, jnp.bfloat16)


def first_state(model: nn.Module, batch: jax.Array) -> TrainState:
    return TrainState.create(apply_fn=model.apply, params=jax.jit(model.init)(jax.random.key(0), batch), tx=optax.adam(1e-4))


def train_step(state: TrainState, batch: jax.Array) -> tuple[TrainState, dict[str, object]]:
    loss, gradients = jax.value_and_grad(lambda params: jnp.square(state.apply_fn(params, batch)).mean())(state.params)
    return state.apply_gradients(grads=gradients), {"loss": loss, "norms": jax.tree.map(jnp.linalg.norm, gradients)}


def pendulums(fixed: bool) -> Step:
    """Integrates with a Python loop over plain jax.numpy calls."""
    def swing(angles: jax.Array, speeds: jax.Array) -> tuple[jax.Array, jax.Array]:
        for _ in range(40):
            speeds = speeds - 0.01 * (jnp.sin(angles) + 0.1 * speeds)
            angles = angles + 0.01 * speeds
        return angles, speeds

    advance, state = jax.jit(swing) if fixed else swing, (jnp.linspace(0, 3, 100_000), jnp.zeros(100_000))

    def step(index: int) -> object:
        nonlocal state
        state = advance(*state)
        return state
    return step


def fresh_jit(fixed: bool) -> Step:
    """Jits a new function for each evaluation."""
    batch = noise(64, 512, 1024)
    state, train = first_state(Transformer(2), batch), jax.jit(train_step)

    def make_metric() -> Callable[[jax.Array], jax.Array]:
        return jax.jit(lambda values: jax.nn.logsumexp(values.astype(jnp.float32), -1).mean())

    kept, predict = make_metric(), jax.jit(state.apply_fn)

    def step(index: int) -> object:
        nonlocal state
        state, _ = train(state, batch)
        if index % 3 == 1:
            return (kept if fixed else make_metric())(predict(state.params, batch))
        return state
    return step


def metrics(fixed: bool) -> Step:
    """Turns the loss and each gradient's norm into a float in every step."""
    batch = noise(64, 256, 512)
    state, train, history = first_state(Transformer(6), batch), jax.jit(train_step), []

    def step(index: int) -> object:
        nonlocal state
        state, measured = train(state, batch)
        history.append(measured if fixed else jax.tree.map(float, measured))
        return state
    return step


def augment(photos: numpy.ndarray) -> numpy.ndarray:
    shifted = numpy.roll(photos[:, :, ::-1], numpy.random.randint(8), 1)
    return ((shifted / 255 - 0.45) / 0.25).astype("float32")


def host_batches(fixed: bool) -> Step:
    """Augments each batch with NumPy in the training thread; fixed with threads that work ahead."""
    photos = numpy.random.randint(0, 255, (512, 96, 96, 3), dtype="uint8")
    state, train = first_state(Classifier(), jnp.asarray(augment(photos))), jax.jit(train_step)
    pool = ThreadPoolExecutor(6)

    def load() -> jax.Array:
        return jnp.asarray(augment(photos))

    ahead = [pool.submit(load) for _ in range(6 if fixed else 0)]

    def step(index: int) -> object:
        nonlocal state
        if fixed:
            ahead.append(pool.submit(load))
        state, _ = train(state, ahead.pop(0).result() if fixed else load())
        return state
    return step


def healthy(fixed: bool) -> Step:
    batch = noise(64, 512, 2048)
    state, train = first_state(Transformer(3), batch), jax.jit(train_step, donate_argnums=0)

    def step(index: int) -> object:
        nonlocal state
        state, _ = train(state, batch)
        return state
    return step


def heated_plate(fixed: bool) -> Step:
    """Asks in Python after each sweep whether the solver has converged; fixed with lax.while_loop."""
    def sweep(state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        plate, error = state
        return sum(jnp.roll(plate, shift, axis) for shift in (1, -1) for axis in (0, 1)) / 4, 0.9 * error

    def unsettled(state: tuple[jax.Array, jax.Array]) -> jax.Array:
        return state[1] > 1e-4

    start = (noise(4096, 4096).astype(jnp.float32), jnp.float32(1))
    advance, solve = jax.jit(sweep), jax.jit(lambda state: jax.lax.while_loop(unsettled, sweep, state))

    def step(index: int) -> object:
        if fixed:
            return solve(start)
        state = start
        while unsettled(state):
            state = advance(state)
        return state
    return step


def save_weights(weights: object) -> None:
    with tempfile.TemporaryFile() as file:
        pickle.dump(jax.device_get(weights), file)


def pickles(fixed: bool) -> Step:
    """Pickles an autoencoder's weights in every fourth step."""
    model = nn.Sequential([layer for width in (4096, 4096, 512, 4096, 4096) for layer in (nn.Dense(width, dtype=jnp.bfloat16), nn.relu)])
    batch = noise(65536, 4096)
    state, train = first_state(model, batch), jax.jit(train_step)

    def step(index: int) -> object:
        nonlocal state
        state, _ = train(state, batch)
        if index % 4 == 2 and not fixed:
            save_weights(state.params)
        return state
    return step


def healthy_scan(fixed: bool) -> Step:
    """Scans over stacked layers, and reads one number for each batch."""
    weights, batch = noise(24, 4096, 4096) / 64, noise(32768, 4096)

    @jax.jit
    def score(values: jax.Array, layers: jax.Array) -> jax.Array:
        return jax.lax.scan(lambda hidden, layer: (jnp.tanh(hidden @ layer), None), values, layers)[0].mean()

    return lambda index: float(score(batch, weights))


PROGRAMS = {"jax-pendulums": Program(pendulums, 4), "jax-fresh-jit": Program(fresh_jit, 6), "jax-metrics": Program(metrics, 6),
            "jax-host-batches": Program(host_batches, 8, marked=False), "jax-healthy": Program(healthy, 6, healthy=True),
            "jax-heated-plate": Program(heated_plate, 4), "jax-pickles": Program(pickles, 8),
            "jax-healthy-scan": Program(healthy_scan, 6, marked=False, healthy=True)}
