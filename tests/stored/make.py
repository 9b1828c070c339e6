"""Stores a small model of each family in the present format: python -m tests.stored.make

Run it once when the format's number rises. Never replace the models of an earlier format.
"""

import shutil
import tempfile
from pathlib import Path

from rasa_kbmem.files import MODEL_FORMAT
from tests.bots import train
from tests.shop import RESPONSES, shop

KNOWLEDGE = {"knowledge_base": "kb.csv", "embed_knowledge_base": True}
POLICIES = {
    "pointer": {"name": "rasa_kbmem.KBMemPolicy", "width": 16},
    "published": {"name": "rasa_kbmem.KBMemPolicy", "architecture": "kb_memn2n", "match_type": True},
    "generator": {"name": "rasa_kbmem.HMNPolicy", "width": 24},
    "hmn": {"name": "rasa_kbmem.HMNPolicy", "architecture": "hmn", "width": 16, "epochs": 80},
}

if __name__ == "__main__":
    target = Path(__file__).parent / f"format{MODEL_FORMAT}"
    target.mkdir()
    for name, policy in POLICIES.items():
        with tempfile.TemporaryDirectory() as folder:
            project = shop(
                Path(folder),
                responses=RESPONSES | {"utter_kb_text": "{kbmem_text}"},
                pipeline=[
                    {"name": "WhitespaceTokenizer"},
                    {"name": "rasa_kbmem.KBEntityFeaturizer", **KNOWLEDGE},
                ],
                policies=[policy | KNOWLEDGE],
            )
            shutil.copyfile(train(project), target / f"{name}.tar.gz")
