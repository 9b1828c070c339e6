"""Stores a small model of each architecture in the present format: python -m tests.stored.make

Run it once when the format's number rises. Never replace the models of an earlier format.
"""

import shutil
import tempfile
from pathlib import Path

from rasa_kbmem.files import MODEL_FORMAT
from tests.bots import story, train
from tests.shop import RESPONSES, search, shop

KNOWLEDGE = {"knowledge_base": "kb.csv", "embed_knowledge_base": True}
POLICIES = {
    "pointer": {"name": "rasa_kbmem.KBMemPolicy", "width": 16},
    "published": {"name": "rasa_kbmem.KBMemPolicy", "architecture": "kb_memn2n", "match_type": True},
    "generator": {"name": "rasa_kbmem.HMNPolicy", "width": 24},
    "memn2n": {"name": "rasa_kbmem.KBMemPolicy", "architecture": "memn2n", "match_type": True},
    **{
        name: {"name": "rasa_kbmem.HMNPolicy", "architecture": name, "width": width, "epochs": 80}
        for name, width in {
            "hmn": 16,
            "hmn_cfo": 16,
            "mem2seq": 16,
            "seq2seq": 24,
            "seq2seq_attention": 24,
        }.items()
    },
}

# Words that only the stories know, which call for a belief tracker.
TRACKED = [
    story(f"{start} {word} lamp", *search(colour, name)[1:])
    for word, colour, name in [
        ("ember", "red", "Borealis"),
        ("tidal", "blue", "Draco"),
        ("fern", "green", "Gemini"),
    ]
    for start in ("a", "one", "find a", "show me a") * 3
]


def store(target, policy, **options):
    with tempfile.TemporaryDirectory() as folder:
        project = shop(
            Path(folder),
            responses=RESPONSES | {"utter_kb_text": "{kbmem_text}"},
            pipeline=[
                {"name": "WhitespaceTokenizer"},
                {"name": "rasa_kbmem.KBEntityFeaturizer", **KNOWLEDGE},
            ],
            policies=[policy | KNOWLEDGE],
            **options,
        )
        shutil.copyfile(train(project), target)


if __name__ == "__main__":
    target = Path(__file__).parent / f"format{MODEL_FORMAT}"
    target.mkdir()
    for name, policy in POLICIES.items():
        store(target / f"{name}.tar.gz", policy)
    store(target / "tracker.tar.gz", POLICIES["pointer"], stories=TRACKED)
