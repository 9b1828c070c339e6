"""Which learner trains which architecture."""

from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.learners import writers
from rasa_kbmem.learners.learner import Learner
from rasa_kbmem.learners.pointer import PointerLearner
from rasa_kbmem.learners.published import KBMemN2NLearner, MemN2NLearner
from rasa_kbmem.learners.settings import Settings

SELECTING: dict[str, type[Learner]] = {
    "kbmem": PointerLearner,
    "kb_memn2n": KBMemN2NLearner,
    "memn2n": MemN2NLearner,
}
GENERATING: dict[str, type[Learner]] = {
    "kbmem": writers.TypedLearner,
    "hmn": writers.HMNLearner,
    "hmn_cfo": writers.HMNContextFreeLearner,
    "mem2seq": writers.Mem2SeqLearner,
    "seq2seq": writers.Seq2SeqLearner,
    "seq2seq_attention": writers.Seq2SeqAttentionLearner,
}


def learner_for(settings: Settings) -> type[Learner]:
    learners = GENERATING if settings.generates else SELECTING
    if settings.architecture not in learners:
        raise KBMemError(
            f"`architecture: {settings.architecture}` in config.yml is not one that this policy has. "
            f"{suggest(settings.architecture, learners)}"
        )
    return learners[settings.architecture]
