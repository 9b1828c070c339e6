"""A database that is locked, stopped or restarted."""

import signal
from contextlib import suppress

import pytest
import sqlalchemy

from rasa_kbmem.errors import KnowledgeBaseUnavailable
from tests.company import CLINIC, install
from tests.servers import wait_until
from tests.tables import names_of, source_at

LOCKS = {
    "sqlite": "BEGIN EXCLUSIVE",
    "postgresql": "LOCK TABLE doctors",
    "mysql": "LOCK TABLES doctors WRITE",
}


def answers(source):
    with suppress(KnowledgeBaseUnavailable):
        return len(names_of(source.current(), {})) == 5
    return False


def assert_fails_and_then_sends_nothing(source):
    assert not answers(source)
    sent = []
    fetch, source.database.fetch = source.database.fetch, lambda *given: sent.append(given) or fetch(*given)
    assert not answers(source)
    assert all(statement in source.database.probes for statement, *_ in sent)
    assert names_of(source.offline(), {}) == [] and source.offline().links("leeds")


def test_a_locked_table_fails_one_turn_and_is_tried_again(database):
    source = source_at(database.written_url, install(database, CLINIC), seconds=0.3)
    with database.connect() as connection:
        connection.execute(sqlalchemy.text(LOCKS[connection.dialect.name]))
        assert_fails_and_then_sends_nothing(source)
    wait_until(lambda: answers(source), 20)


def test_a_server_that_has_stopped_cannot_hang_a_turn(mariadb):
    source = source_at(mariadb.written_url, install(mariadb, CLINIC), seconds=0.4)
    mariadb.server.process.send_signal(signal.SIGSTOP)
    try:
        assert_fails_and_then_sends_nothing(source)
    finally:
        mariadb.server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: answers(source), 20)


@pytest.mark.parametrize("name", ["postgres", "mariadb"])
def test_a_stale_connection_is_replaced_without_a_failed_turn(request, name):
    server = request.getfixturevalue(name)
    source = source_at(server.written_url, install(server, CLINIC))
    assert answers(source)
    server.stop()
    server.start()
    assert answers(source)
