"""Seeds Python's, NumPy's and torch's generators without importing torch."""

import random

import numpy as np

from tagboard.on_import import on_import


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    on_import("torch", lambda torch: torch.manual_seed(seed))
