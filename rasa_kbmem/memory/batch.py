"""What every network takes and gives: arrays by name."""

import numpy as np

Batch = dict[str, np.ndarray]
