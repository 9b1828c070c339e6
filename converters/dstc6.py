"""Reads DSTC6 track 1: each item is the start of a dialogue, and candidates for its next reply."""

from pathlib import Path
from typing import Any

from rasa_kbmem.backends.sources.facts import parse_fact
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_json
from rasa_kbmem_converters.corpus import Answer, Said, Transcript

_ANSWERS = ".answers.json"


def read_dstc6(path: Path) -> list[Transcript]:
    if path.name.endswith(_ANSWERS):
        return []  # so that a folder's *.json can be given; it is read along with its items
    items, answers_file = read_json(path), path.with_suffix(_ANSWERS)
    try:
        answers = _best_candidates(read_json(answers_file)) if answers_file.exists() else {}
    except (KeyError, TypeError, ValueError):
        raise KBMemError(
            f"{answers_file} must be a list of {{dialog_id, lst_candidate_id}} objects."
        ) from None
    if not isinstance(items, list) or not items:
        raise KBMemError(f"{path} must be a list of items, each with dialog_id, utterances and candidates.")
    transcripts = []
    for number, item in enumerate(items, 1):
        place = f"{path}, item {number}"
        try:
            transcripts.append(_transcript(item, answers, place, answers_file))
        except (KeyError, TypeError, AttributeError):
            raise KBMemError(
                f"{place} needs dialog_id, a list of utterances, and candidates, "
                "each with candidate_id and utterance."
            ) from None
    return transcripts


def _best_candidates(entries: Any) -> dict[str, str]:
    return {
        str(entry["dialog_id"]): str(
            min(entry["lst_candidate_id"], key=lambda c: int(c["rank"]))["candidate_id"]
        )
        for entry in entries
    }


def _transcript(item: Any, answers: dict[str, str], place: str, answers_file: Path) -> Transcript:
    transcript = Transcript(str(item["dialog_id"]))
    is_users_turn = True
    for text in (utterance.strip() for utterance in item["utterances"]):
        if fact := parse_fact(text):
            transcript.add_fact(fact)
        else:
            transcript.lines.append(Said(text) if is_users_turn else Answer(text, place))
            is_users_turn = not is_users_turn
    candidates = {str(each["candidate_id"]): each["utterance"].strip() for each in item["candidates"]}
    answer = (
        item["answer"]["utterance"] if "answer" in item else candidates.get(answers.get(transcript.name, ""))
    )
    if answer is None:
        raise KBMemError(f"{place} has no answer. Give it an `answer`, or list it in {answers_file}.")
    if is_users_turn:
        raise KBMemError(
            f"{place} ends with the bot's turn. Its utterances must alternate, and end with the user's."
        )
    transcript.lines.append(Answer(answer.strip(), place, candidates=tuple(candidates.items())))
    return transcript
