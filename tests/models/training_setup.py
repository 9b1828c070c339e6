"""A learner that is ready to train on the lamp shop's stories."""

from rasa.shared.core.domain import Domain

from rasa_kbmem.adapters.lessons import Lessons
from rasa_kbmem.adapters.options import PolicyOptions
from rasa_kbmem.adapters.stories import read_blocks
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.sources.file import read_file
from rasa_kbmem.learners.families import learner_for
from rasa_kbmem.learners.settings import Settings
from tests.shop import RESPONSES, shop


def prepared(folder, devices, **settings):
    shop(folder, responses=RESPONSES | {"utter_kb_text": "{kbmem_text}"})
    domain, kb = Domain.load(str(folder / "domain.yml")), KnowledgeBase(read_file(folder / "kb.csv"))
    lessons = Lessons.gather(
        PolicyOptions(), read_blocks(folder / "data", domain), domain, domain.responses, kb
    )
    settings = Settings(epochs=1, **settings)
    reader = lessons.reader("en", settings.generates)
    learner = learner_for(settings)(settings, reader.inventory)
    return learner, lessons, *learner.prepare(lessons.dialogues, reader, devices)
