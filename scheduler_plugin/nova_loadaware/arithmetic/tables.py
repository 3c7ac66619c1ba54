"""Arrays with a row for each host or VM, stored by column.

NumPy loops along what is adjacent in memory. Stored by row, a thousand hosts are a thousand loops of four.
"""

import numpy as np
from numpy.typing import ArrayLike


def of_columns(*columns: ArrayLike) -> np.ndarray:
    return np.array(columns).T


def take(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return table.T.take(rows, axis=-1).T
