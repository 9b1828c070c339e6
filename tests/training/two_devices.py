"""Prints how far training on two logical devices ends from training on one, and from the start.

It is a script, since devices can be set up only before TensorFlow first runs.
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

from rasa_kbmem.policy.collating import collate
from tests.training.training_setup import prepared

tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2
)
results = []
for devices in (["/device:CPU:0"], ["/device:CPU:0", "/device:CPU:1"]):
    model, data, trainer, _ = prepared(Path(sys.argv[1]), devices)
    examples = [model.encoder.encode(model.extractor(data.kb), dialogue) for dialogue in data.dialogues]
    parts = [collate(examples[part :: len(devices)]) for part in range(len(devices))]
    results.append(trainer.fit(iter([parts] * 20))["action/bias"])
print(np.abs(results[0] - results[1]).max(), np.abs(results[0]).max())
