"""A bot from `init` on PostgreSQL: with ten million rows, under writes, and through faults."""

import json
import os
import random
import shutil
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import requests
import sqlalchemy

from benchmarks import harness
from benchmarks.harness import WORK, command
from benchmarks.scale import resident_mb
from rasa_kbmem.cli import quiet_rasa
from rasa_kbmem.project.check import check_project
from tests.bots import Bot, edit, write
from tests.manual import files_in
from tests.servers import Postgres, rasa_server, redis_server, running

ROWS = int(os.environ.get("KBMEM_ROWS", 10_000_000))
_COLOURS, _CITIES = (
    ["red", "blue", "green", "black", "white"],
    ["Leeds", "Lyon", "Porto", "Graz", "Ghent", "Turku"],
)
_THINGS = f"""
    CREATE TABLE things AS SELECT id, initcap(overlay(letters PLACING ' ' FROM 8)) AS name,
        (ARRAY{_COLOURS})[1 + floor(random() * 5)] AS colour,
        (ARRAY{_CITIES})[1 + floor(random() * 6)] AS city,
        5 + floor(random() * 895)::int AS price,
        date '2020-01-01' + floor(random() * 2000)::int AS added
    FROM generate_series(1, {ROWS}) AS id,
        translate(left(md5(id::text), 15), '0123456789', 'aeioulmnrs') AS letters;
    ALTER TABLE things ADD PRIMARY KEY (id)"""
# One conversation, with the start of each reply.
_TURNS = [
    ("something {colour} under {price}", "How about"),
    ("show me another", "How about"),
    ("what is its price?", "The price"),
    ("the cheapest {colour} one in {city}", "How about"),
    ("how many in {city} cost less than {price}?", "I count"),
    ("start over, list the newest ones that are not {colour}", "I found"),
    ("what colour is {name}?", "The colour"),
]
_WRITES_PER_SECOND, _IDLE_SECONDS = 100, 30
_USERS, _CONVERSATIONS = 50, 200


def _bot_on(postgres, folder, *options):
    """Runs `init`, makes the indexes that `check` advises, and trains."""
    os.environ["KB_URL"] = postgres.url
    shutil.rmtree(folder, ignore_errors=True)
    command(folder, "rasa_kbmem", "init", "--kb", "$KB_URL", *options, "--out", ".")
    for line in "\n".join(finding.text for finding in check_project(folder)).splitlines():
        if line.strip().startswith("CREATE INDEX"):
            postgres.execute(f"SET maintenance_work_mem = '1GB'; {line}")
    postgres.execute("VACUUM ANALYZE", autocommit=True)
    command(folder, "rasa", "train")


@contextmanager
def _writes(engine):
    is_done = threading.Event()

    def run():
        with engine.connect() as connection:
            due = time.monotonic()
            while not is_done.wait(max(0, (due := due + 1 / _WRITES_PER_SECOND) - time.monotonic())):
                price, row = random.randrange(5, 900), random.randint(1, ROWS)
                connection.exec_driver_sql(f"UPDATE things SET price = {price} WHERE id = {row}")

    (thread := threading.Thread(target=run)).start()
    yield
    is_done.set()
    thread.join()


def _measure():
    import rasa_kbmem.adapters.policy  # noqa: F401
    from rasa_kbmem.nlu.parser import parser

    engine = sqlalchemy.create_engine(os.environ["KB_URL"], isolation_level="AUTOCOMMIT")
    before, started = resident_mb(), time.perf_counter()
    bot = Bot(next(Path("models").absolute().glob("*.tar.gz")))
    bot.chat("hello")
    found = {"Load to first reply, s": time.perf_counter() - started}
    # The parser's own time is taken out of each turn's. Its lookups in the database stay in.
    networks, parsing = parser._shared[0], []
    parse = networks.parse

    def timed_parse(*arguments):
        started = time.perf_counter()
        result = parse(*arguments)
        parsing.append(time.perf_counter() - started)
        return result

    networks.parse, rng = timed_parse, random.Random(0)

    def turns(label):
        times = []
        for number in range(100):
            name = engine.execute(f"SELECT name FROM things WHERE id = {rng.randint(1, ROWS)}").scalar()
            values = {
                "colour": rng.choice(_COLOURS),
                "city": rng.choice(_CITIES),
                "price": rng.randrange(20, 900),
            }
            for text, start in _TURNS:
                parsing.clear()
                started = time.perf_counter()
                reply = bot.last(text.format(name=name, **values), sender=f"{label}{number}")
                times.append(1000 * (time.perf_counter() - started - sum(parsing)))
                if not reply.startswith(start):
                    raise SystemExit(f"'{text}' got '{reply}', so its time says nothing.")
        return dict(
            zip((f"{label}, p50, ms", f"{label}, p99, ms"), np.percentile(times, [50, 99]), strict=True)
        )

    found |= turns("A turn, parsing aside") | {"Memory added, parser included, MB": resident_mb() - before}
    with _writes(engine):
        found |= turns(f"With {_WRITES_PER_SECOND} writes a second")
    time.sleep(_IDLE_SECONDS)  # for the refresh that follows the last write
    sent = []
    source = next(
        n._component
        for name, n in bot.agent.processor.graph_runner._instantiated_nodes.items()
        if "KBMem" in name
    ).sessions.source
    sqlalchemy.event.listen(
        source.database._engine, "before_cursor_execute", lambda *given: sent.append(given)
    )
    time.sleep(_IDLE_SECONDS)
    return found | {f"Queries in {_IDLE_SECONDS} idle seconds": len(sent)}


def large():
    with running(Postgres) as postgres:
        postgres.execute(_THINGS)
        _bot_on(postgres, folder := WORK / "database")
        command(folder, "benchmarks.database", "--measure")
    found = json.loads((folder / "measured.json").read_text())
    return [["", f"{ROWS:,} rows"], *([name, f"{value:.1f}"] for name, value in found.items())]


def _verdict(reply, wanted, user):
    numbers = {word for word in reply.replace(".", " ").split() if word.isdigit() and len(word) == 5}
    if any((int(number) - 10_000) // 4 != user for number in numbers):
        return "Another user's row"
    return "Right" if reply == wanted else "Fell back" if reply == "Sorry, I didn't follow that." else "Wrong"


def faults():
    """Each conversation asks for one of its user's four orders, by its number and then as 'it'."""
    with running(Postgres) as postgres:
        orders = [
            (10_000 + n, f"user{n // 4}", ("shipped", "packing", "lost")[n % 3]) for n in range(4 * _USERS)
        ]
        postgres.create("orders", "order_number int PRIMARY KEY, customer text, status text", orders)
        _bot_on(postgres, folder := WORK / "faults", "--scope", "orders.customer=user_id")
        with redis_server(folder) as redis:
            write(folder, files_in("docs/deployment.md"))
            edit(folder / "endpoints.yml", "6379", str(redis.wait().port))
            with (
                rasa_server(folder / "models", folder) as first,
                rasa_server(folder / "models", folder) as second,
            ):
                yield from _through_faults(postgres, orders, first.wait(), second.wait())


def _through_faults(postgres, orders, first, second):
    verdicts = ("Right", "Fell back", "Wrong", "Another user's row")
    yield ["200 messages at once", *verdicts, "Seconds"]
    for number in range(_CONVERSATIONS):
        event = {"event": "slot", "name": "user_id", "value": orders[number][1]}
        requests.post(
            f"{first.url}/conversations/{number}/tracker/events", json=event, timeout=60
        ).raise_for_status()

    def everyone_asks(label, text, replicas):
        def ask(number):
            order, _, status = orders[number]
            body = {"sender": str(number), "message": text.format(order)}
            replies = requests.post(
                f"{random.choice(replicas).url}/webhooks/rest/webhook", json=body, timeout=120
            )
            reply = " ".join(each["text"] for each in replies.json())
            return _verdict(reply, f"The status of order {order} is {status}.", number // 4)

        started = time.perf_counter()
        with ThreadPoolExecutor(_CONVERSATIONS) as pool:
            counts = Counter(pool.map(ask, range(_CONVERSATIONS)))
        return [label, *(counts[name] for name in verdicts), f"{time.perf_counter() - started:.1f}"]

    again = "what is its status?"
    yield everyone_asks("Two replicas", "what is the status of order {}?", [first, second])
    first.stop()
    yield everyone_asks("One is killed", again, [second])
    first.start()
    first.wait()
    with postgres.connect() as connection:
        connection.exec_driver_sql("LOCK TABLE orders")
        yield everyone_asks("The table is locked", again, [first, second])
    time.sleep(5)
    yield everyone_asks("5 s after the lock", again, [first, second])
    postgres.stop()
    yield everyone_asks("The database is down", again, [first, second])
    postgres.start()
    time.sleep(5)
    yield everyone_asks("5 s after its restart", again, [first, second])


if __name__ == "__main__":
    quiet_rasa()
    if sys.argv[1:] == ["--measure"]:
        Path("measured.json").write_text(json.dumps(_measure()))
    else:
        harness.run_parts(__doc__, [large, faults])
