"""How a component opens its knowledge base, stores where it is, and finds it again."""

from pathlib import Path

from rasa_kbmem.adapters.options import KnowledgeOptions
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.embedded import embed, read_embedded
from rasa_kbmem.knowledge.live import Source, open_source
from rasa_kbmem.knowledge.location import Location

_WHEREABOUTS = "knowledge.json"


def location_of(options: KnowledgeOptions, trained_in: str = "") -> Location | None:
    if options.knowledge_base is None:
        return None
    return Location(options.knowledge_base, tuple(map(str, options.tables or ())), trained_in)


def store_knowledge(options: KnowledgeOptions, kb: KnowledgeBase, folder: Path) -> None:
    if options.embed_knowledge_base:
        embed(kb, folder)
    else:
        write_stored(folder / _WHEREABOUTS, {"trained_in": str(Path.cwd()), "columns": kb.kinds})


def reopen_knowledge(options: KnowledgeOptions, folder: Path) -> Source:
    if embedded := read_embedded(folder):
        return Source(embedded)
    stored = read_stored(folder / _WHEREABOUTS)
    source = open_source(location_of(options, stored["trained_in"]))
    if missing := source.current().lacks(stored["columns"]):
        raise KBMemError(
            f"The knowledge base no longer has {missing}, which the model was trained with. "
            "Put that back, or update the stories and retrain."
        )
    return source
