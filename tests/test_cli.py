import subprocess
import sys

import pytest

from tests.bots import write
from tests.converters import flights
from tests.shop import KB


@pytest.mark.parametrize(
    "arguments", ["--help", "convert babi --train c.txt --out bot", "init --kb lamps.csv --out bot"]
)
def test_quick_commands_import_neither_tensorflow_nor_rasa(tmp_path, arguments):
    write(tmp_path, {"c.txt": flights.corpus(9, 1), "lamps.csv": KB})
    command = [sys.executable, "-X", "importtime", "-m", "rasa_kbmem", *arguments.split()]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    modules = {line.split()[-1] for line in imports.splitlines()}
    assert "rasa_kbmem.cli" in modules and not modules & {"tensorflow", "rasa"}
