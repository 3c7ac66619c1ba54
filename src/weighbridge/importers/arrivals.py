"""Arrival times for VMs that a record shows only as being there already."""

import numpy as np
import pandas as pd


def spread_arrivals(
    requests: pd.DataFrame, demand: pd.DataFrame, room_s: np.ndarray, step_s: float, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Delay each VM by whole steps, at random within its `room_s`, and drop its demand from before then.

    Departures stay where they were. The codes of demand's `vm` are rows of `requests`.
    """
    delay_s = np.floor(np.random.default_rng(seed).uniform(0, room_s) / step_s) * step_s
    requests = requests.assign(
        arrival_s=requests["arrival_s"] + delay_s, lifetime_s=requests["lifetime_s"] - delay_s
    )
    vm, time = demand["vm"].cat.codes.to_numpy(), demand["time_s"].to_numpy()
    # The last sample before an arrival still holds at it.
    superseded = np.zeros(len(demand), dtype=bool)
    superseded[:-1] = (vm[1:] == vm[:-1]) & (time[1:] <= requests["arrival_s"].to_numpy()[vm[1:]])
    return requests, demand[~superseded]
