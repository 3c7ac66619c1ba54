"""Seeded synthetic scenarios.

A VM's demand and lifetime depend only on the seed, its type and its number within the type. So a change of
hosts, order or rate, or one more VM, leaves every other VM what it was.
"""

import math
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from weighbridge.scenario.documents import read_document
from weighbridge.scenario.model import RESOURCES, About, Scenario
from weighbridge.scenario.recipe import RECIPE_FORMAT, Recipe, VmType
from weighbridge.scenario.validation import build

DAY_S = 86400
NOISE_MEMORY_S = 1800
# For each of RESOURCES: memory in use varies far less than the rates do, and has no daily rhythm.
VARIABILITY = np.array([1, 0.25, 1, 1])
FOLLOWS_DAY = np.array([1, 0, 1, 1])


def generate(path: Path, seed: int | None = None, draw: int = 0) -> Scenario:
    """Generate the scenario that a recipe describes. `seed` replaces its own, and `draw` is added to that."""
    recipe = read_document(path, Recipe, RECIPE_FORMAT)
    name = path.stem if seed is None else f"{path.stem}-{seed}"
    seed = (recipe.seed if seed is None else seed) + draw
    requests = _requests(recipe, seed)
    about = About(
        **recipe.model_dump(include=set(About.model_fields) - {"notes"}),
        notes=[*recipe.notes, f"Synthetic: generated from {path.name} with seed {seed}."],
    )
    return build(name, _hosts(recipe), requests, _demand(recipe, requests, seed), about)


def _random(seed: int, purpose: str, type_name: str = "") -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), zlib.crc32(type_name.encode())])


def _hosts(recipe: Recipe) -> pd.DataFrame:
    return pd.DataFrame(
        {"host": f"{kind.name}-{number:0{len(str(kind.count))}}", **kind.model_dump()}
        for kind in recipe.hosts
        for number in range(1, kind.count + 1)
    )


def _requests(recipe: Recipe, seed: int) -> pd.DataFrame:
    rows = []
    numbers: Counter[str] = Counter()
    lifetimes = {name: _random(seed, "lifetimes", name) for name in recipe.all_types}
    for group in recipe.vms:
        kind = recipe.all_types[group.type]
        shared = {
            **kind.model_dump(include={"vcpus", "ram_mb", "disk_gb"}),
            **group.model_dump(include={"zone", "extra_specs"}),
            **{f"expect_{resource}": mean for resource, mean in kind.demand if recipe.hints},
            "profile": group.type,
        }
        for place, draw in enumerate(lifetimes[group.type].exponential(size=group.count)):
            numbers[group.type] += 1
            lifetime_s = math.ceil(draw * group.mean_lifetime_s) if group.mean_lifetime_s else math.inf
            rows.append(
                {
                    "vm": f"{group.type}-{numbers[group.type]:03}",
                    "lifetime_s": lifetime_s if lifetime_s < recipe.duration_s else math.inf,
                    "number": numbers[group.type],
                    "progress": (place + 0.5) / group.count,
                    **shared,
                }
            )
    requests = pd.DataFrame(rows)
    if recipe.arrivals.order == "shuffled":
        requests = requests.take(_random(seed, "order").permutation(len(requests)))
    elif recipe.arrivals.order == "interleaved":
        requests = requests.sort_values("progress", kind="stable")
    return requests.assign(arrival_s=_arrival_times(recipe, seed)).reset_index(drop=True)


def _arrival_times(recipe: Recipe, seed: int) -> np.ndarray:
    first_of_burst = np.arange(0, recipe.vm_count, recipe.arrivals.burst)
    if recipe.arrivals.spacing == "even":
        times = first_of_burst * recipe.arrival_window_s / recipe.vm_count
    else:  # a Poisson process, given its count
        times = np.sort(_random(seed, "arrivals").uniform(0, recipe.arrival_window_s, len(first_of_burst)))
    return np.floor(times).repeat(recipe.arrivals.burst)[: recipe.vm_count]


def _demand(recipe: Recipe, requests: pd.DataFrame, seed: int) -> pd.DataFrame:
    interval_s = recipe.sampling_interval_s
    times = np.arange(0, recipe.duration_s, interval_s)
    arrival, lifetime = (requests[[column]].to_numpy() for column in ("arrival_s", "lifetime_s"))
    alive = (times + interval_s > arrival) & (times < arrival + lifetime)
    values = np.empty((len(requests), len(times), len(RESOURCES)))
    for name, of_type in requests.sort_values("number").groupby("profile"):
        random = _random(seed, "demand", str(name))
        values[of_type.index] = _series(recipe.all_types[str(name)], len(of_type), times, interval_s, random)
    vm, step = np.nonzero(alive)
    samples = {resource: values[..., i][alive].round(3) for i, resource in enumerate(RESOURCES)}
    names = pd.Categorical.from_codes(vm, pd.Index(requests["vm"]))
    return pd.DataFrame({"vm": names, "time_s": times[step], **samples}, copy=False)


def _series(
    kind: VmType, count: int, times: np.ndarray, interval_s: float, random: np.random.Generator
) -> np.ndarray:
    """demand[vm, step, resource]: the type's mean, times log-normal factors whose own mean is 1."""
    draws = random.standard_normal((count, 1 + len(times), len(RESOURCES)))
    level, wander = draws[:, :1], draws[:, 1:]
    kept = math.exp(-interval_s / NOISE_MEMORY_S)
    for step in range(1, len(times)):
        wander[:, step] = kept * wander[:, step - 1] + math.sqrt(1 - kept**2) * wander[:, step]
    spread, noise = kind.spread * VARIABILITY, kind.noise * VARIABILITY
    factor = np.exp(spread * level + noise * wander - (spread**2 + noise**2) / 2)
    day = 1 - kind.daily_swing * np.outer(np.cos(2 * np.pi * times / DAY_S), FOLLOWS_DAY)
    factor *= day * [getattr(kind.demand, resource) for resource in RESOURCES]
    return np.minimum(factor, [kind.vcpus, kind.ram_mb, np.inf, np.inf], out=factor)
