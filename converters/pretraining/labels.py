"""Turns a message's labelled pieces into the labels that each of its words may have."""

from collections.abc import Mapping
from math import isclose

import numpy as np

from rasa_kbmem.nlu.parser.linker import Linked, Linker
from rasa_kbmem.nlu.parser.links import IN_PROSE, QUANTITY, Link
from rasa_kbmem.nlu.parser.network import label_of
from rasa_kbmem.nlu.parser.values import is_content
from rasa_kbmem.parse import ACTS, COLUMN_ROLES, CONTEXT, OTHER_ROLES, VALUE_ROLES
from rasa_kbmem.schema.column import TEXTUAL
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.schema.values import as_number
from rasa_kbmem.training.arrays import Batch
from rasa_kbmem_converters.pretraining.corpus import Message, Piece

NONE = 0


class UnusableError(Exception):
    """The message cannot be labelled for this version of its table."""


def targets_of(message: Message, linked: Linked, linker: Linker, columns: Mapping[str, int]) -> Batch:
    """`columns` gives each column's place among the linker's. Labels count from 1, since 0 pads a batch."""
    labels: list[set[int]] = [{NONE} for _ in linked.words]
    needed, start = [], 0
    for piece in message.pieces:
        end = start + len(piece.text)
        words = [at for at, span in enumerate(linked.spans) if start <= span[0] < end]
        if piece.role and piece.text:
            for at, allowed in _word_labels(piece, words, linked, linker, columns).items():
                labels[at] = allowed
        elif piece.role in VALUE_ROLES:
            column = columns.get(piece.column, -1)
            fitting = [at for at in range(len(labels)) if _agrees(linked.links.get((at, column)), piece)]
            fitting = [at for at in fitting if labels[at] == {NONE}]
            if not fitting:
                raise UnusableError
            needed.append(label_of(piece.role, column))
            for at in fitting:
                labels[at].add(needed[-1])
        elif piece.role:
            needed.append(_label(piece, linker, columns))
            free = [at for at, allowed in enumerate(labels) if NONE in allowed]
            for at in _likeliest_words(linked, free, columns.get(piece.column)):
                labels[at].add(needed[-1])
        start = end
    table = np.zeros((len(labels) + 1, max(map(len, labels))), np.int32)
    for at, allowed in enumerate(labels, 1):
        table[at, : len(allowed)] = [label + 1 for label in allowed]
    acts = np.array([act in message.act.split() for act in ACTS], np.float32)
    return {"labels": table, "needed": np.array(needed, np.int32) + 1, "acts": acts}


def _likeliest_words(linked: Linked, words: list[int], column: int | None) -> list[int]:
    """Those that may speak of the column. Were any word allowed, the network would learn to label any."""
    if column is None or not words:
        raise UnusableError
    signs, likeness = linked.header_evidence(column)
    return [at for at in words if signs[at]] or sorted(words, key=lambda at: -likeness[at])[:2]


def _word_labels(
    piece: Piece, words: list[int], linked: Linked, linker: Linker, columns: Mapping[str, int]
) -> dict[int, set[int]]:
    if piece.role in VALUE_ROLES and piece.column in columns:
        column = columns[piece.column]
        links = {at: linked.links[at, column] for at in words if (at, column) in linked.links}
        if right := [at for at, link in links.items() if _agrees(link, piece)]:
            label = _label(piece, linker, columns)
            content = [at for at in right if is_content(linked.words[at])] or right
            return {at: {label} if at in content else {label, NONE} for at in right}
        if piece.column == CONTEXT or (links and linker.profiles[column].column.type not in TEXTUAL):
            raise UnusableError
        # The linker cannot give the value, so the best that the parser can do is to say so.
        piece = piece._replace(role="unknown")
    content = [at for at in words if is_content(linked.words[at])] or words
    roles = {at: linked.role_of(piece.role, at, columns.get(piece.column, -1)) for at in words}
    return {
        at: {_label(piece._replace(role=role), linker, columns), *[NONE] * (at not in content)}
        for at, role in roles.items()
    }


def _label(piece: Piece, linker: Linker, columns: Mapping[str, int]) -> int:
    if piece.role in OTHER_ROLES:
        return label_of(piece.role)
    if piece.column not in columns:
        if piece.role == "any":
            raise UnusableError
        return label_of("wish")
    if not linker.allowed_roles[columns[piece.column], COLUMN_ROLES.index(piece.role)]:
        raise UnusableError
    return label_of(piece.role, columns[piece.column])


def _agrees(link: Link | None, piece: Piece) -> bool:
    if link is None:
        return False
    if link.way == QUANTITY:
        found, wanted = as_number(link.values[0]), as_number(piece.value)
        if found is None or wanted is None:
            return bool(piece.text) or link.values[0] == piece.value
        return isclose(found, wanted, rel_tol=0.03)
    wanted_key = key_of(piece.value)
    if link.way == IN_PROSE:
        return key_of(link.values[0])[:4] in wanted_key
    return any(f" {wanted_key} " in f" {key_of(value)} " for value in link.values)
