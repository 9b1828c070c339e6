import subprocess
import sys

import pytest
import tensorflow as tf
from tensorflow.python.framework.kernels import get_registered_kernels_for_op

from rasa_kbmem.architectures import GENERATING, SELECTING
from rasa_kbmem.training.loop import training_devices
from tests.bots import ROOT, Bot, train
from tests.shop import shop
from tests.training.training_setup import prepared

ARCHITECTURES = [{"architecture": name, "match_type": name != "kbmem"} for name in SELECTING]
ARCHITECTURES += [{"architecture": name, "generates": True} for name in GENERATING]
# These only pass values around, and are resolved when the graph is placed.
STRUCTURAL = {"Placeholder", "NoOp"}


def test_two_devices_give_the_result_of_one(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.training.two_devices", tmp_path],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    apart, moved = map(float, done.stdout.split())
    assert apart < 1e-4 < moved / 100


@pytest.mark.skipif(not tf.test.is_built_with_cuda(), reason="this TensorFlow lists no GPU kernels")
@pytest.mark.parametrize("settings", ARCHITECTURES, ids=str)
def test_every_op_of_training_has_a_gpu_kernel(tmp_path, settings):
    *_, trainer, batches = prepared(tmp_path, ["/device:CPU:0"], **settings)
    graph = trainer.trace(next(batches)).graph.as_graph_def()
    nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
    assert any(node.op == "MatMul" for node in nodes)

    def has_kernel(node):
        return any(
            kernel.device_type in ("GPU", "DEFAULT")
            and all(
                node.attr[c.name].type in c.allowed_values.list.type
                for c in kernel.constraint
                if node.attr[c.name].type
            )
            for kernel in get_registered_kernels_for_op(node.op).kernel
        )

    assert {(n.op, n.attr["T"].type) for n in nodes if n.op not in STRUCTURAL and not has_kernel(n)} == set()


def test_use_gpu_false_trains_on_the_cpu():
    assert training_devices(use_gpu=False) == ["/device:CPU:0"]


@pytest.mark.skipif(not tf.config.list_physical_devices("GPU"), reason="needs a GPU")
def test_a_model_that_trained_on_a_gpu_serves(tmp_path, caplog):
    caplog.set_level("INFO")
    model = train(shop(tmp_path))
    assert "Training on /device:GPU:0" in caplog.text
    assert Bot(model).last("a red lamp") == "Try Borealis for 20."
