"""A model that is ready to train on the lamp shop's stories."""

from rasa.shared.core.domain import Domain

from rasa_kbmem.adapters.options import PolicyOptions
from rasa_kbmem.adapters.stories import read_blocks
from rasa_kbmem.adapters.training_data import TrainingData
from rasa_kbmem.architectures import model_class
from rasa_kbmem.training.settings import Settings
from tests.shop import RESPONSES, shop
from tests.tables import kb_in


def prepared(folder, devices, **settings):
    shop(folder, responses=RESPONSES | {"utter_kb_text": "{kbmem_text}"})
    domain, kb = Domain.load(str(folder / "domain.yml")), kb_in(folder / "kb.csv")
    data = TrainingData.gather(
        PolicyOptions(), read_blocks(folder / "data", domain), domain, domain.responses, kb
    )
    settings = Settings(epochs=1, **settings)
    extractor = data.extractor("en", settings.generates)
    model = model_class(settings)(settings, extractor.ontology)
    return model, data, *model.prepare(data.dialogues, extractor, devices)[1:]
