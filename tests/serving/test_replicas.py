import random
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.bots import Bot, configure, edit, train, write
from tests.manual import files_in
from tests.servers import rasa_server, redis_server
from tests.shop import create_lamps, shop

CONVERSATIONS = 200


def test_two_replicas_agree_with_one_conversation_at_a_time(postgres, tmp_path):
    create_lamps(postgres)
    lamps = [
        {"name": f"Lamp{n}x{k}", "colour": f"shade{n}", "price": 10 * n + k, "code": f"K{n}x{k}"}
        for n in range(CONVERSATIONS)
        for k in (1, 2)
    ]
    postgres.execute("INSERT INTO lamps VALUES (:name, :colour, :price, :code)", lamps)
    model = train(configure(shop(tmp_path), knowledge_base=postgres.written_url, tables=["lamps"]))
    scripts = [[f"a shade{n} lamp", "another one", "what is its code"] for n in range(CONVERSATIONS)]
    alone = Bot(model)
    expected = [alone.chat(*script) for script in scripts]
    assert [replies[-1] for replies in expected] == [f"The code is K{n}x2." for n in range(CONVERSATIONS)]

    with redis_server(tmp_path) as redis:
        write(tmp_path, files_in("docs/deployment.md"))
        edit(tmp_path / "endpoints.yml", "6379", str(redis.wait().port))
        with rasa_server(model, tmp_path) as first, rasa_server(model, tmp_path) as second:

            def everyone_says(turn, replicas):
                def say(number):
                    url = random.Random(3 * number + turn).choice(replicas).url + "/webhooks/rest/webhook"
                    replies = requests.post(
                        url, json={"sender": str(number), "message": scripts[number][turn]}, timeout=120
                    )
                    return " | ".join(reply["text"] for reply in replies.json())

                with ThreadPoolExecutor(CONVERSATIONS) as pool:
                    assert list(pool.map(say, range(CONVERSATIONS))) == [
                        replies[turn] for replies in expected
                    ]

            everyone_says(0, [first.wait(), second.wait()])
            first.stop()
            first.start()
            everyone_says(1, [second])
            everyone_says(2, [first.wait(), second])


def test_a_kept_memory_predicts_what_a_fresh_one_does(example):
    from rasa.shared.core.trackers import DialogueStateTracker

    example.chat(
        "Indian", "no", "/back", "list the Thai places", "the second one", "gibberish qq", "where is it?"
    )
    events, processor = list(example.tracker().events), example.agent.processor
    for length in range(1, len(events)):
        kept, fresh = (
            processor._predict_next_with_tracker(
                DialogueStateTracker.from_events(sender, events[:length], processor.domain.slots)
            )
            for sender in ("kept", f"fresh {length}")
        )
        assert kept.probabilities == fresh.probabilities
