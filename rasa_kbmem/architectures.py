"""The model class for each value of the option `architecture:`."""

from rasa_kbmem.baselines.model import KBMemN2NModel, MemN2NModel
from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.generation.hmn import model as hmn
from rasa_kbmem.generation.typed.model import TypedModel
from rasa_kbmem.policy.model import PolicyModel
from rasa_kbmem.prediction.model import Model
from rasa_kbmem.training.settings import Settings

SELECTING: dict[str, type[Model]] = {
    "kbmem": PolicyModel,
    "kb_memn2n": KBMemN2NModel,
    "memn2n": MemN2NModel,
}
GENERATING: dict[str, type[Model]] = {
    "kbmem": TypedModel,
    "hmn": hmn.HMNModel,
    "hmn_cfo": hmn.HMNContextFreeModel,
    "mem2seq": hmn.Mem2SeqModel,
    "seq2seq": hmn.Seq2SeqModel,
    "seq2seq_attention": hmn.Seq2SeqAttentionModel,
}


def model_class(settings: Settings) -> type[Model]:
    classes = GENERATING if settings.generates else SELECTING
    if settings.architecture not in classes:
        raise KBMemError(
            f"`architecture: {settings.architecture}` in config.yml is not one that this policy has. "
            f"{suggest(settings.architecture, classes)}"
        )
    return classes[settings.architecture]
