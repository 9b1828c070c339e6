"""Measures from inside one process, and writes probe.json. The speed benchmarks start it."""

import json
import logging
import sys
from itertools import islice
from pathlib import Path
from time import perf_counter

import numpy as np

from rasa_kbmem.cli import quiet_rasa


def train(*arguments):
    """`rasa train`, with the seconds of each component's own training."""
    from rasa.__main__ import main

    starts, seconds = {}, {}

    class Stopwatch(logging.Handler):
        def emit(self, record):
            name = record.getMessage().split("'")[-2]
            seconds[name] = record.created - starts.setdefault(name, record.created)

    logging.getLogger("rasa.engine.training.hooks").addHandler(Stopwatch())
    sys.argv = ["rasa", "train", *arguments]
    main()
    return {
        "fit": sum(each for name, each in seconds.items() if name.endswith("Policy") and name != "RulePolicy")
    }


def load():
    """From the archive to the first reply."""
    import rasa.core.policies.ted_policy  # noqa: F401

    from rasa_kbmem.adapters.player import Player

    quiet_rasa()
    started = perf_counter()
    Player(Path("models")).chat("hello")
    return {"load": perf_counter() - started}


def serve(stories):
    """The load, and predictions in the middle of test stories and 500 turns into them joined."""
    import rasa.core.policies.ted_policy  # noqa: F401

    from rasa_kbmem.adapters.player import Player
    from rasa_kbmem.adapters.replay import Replay
    from rasa_kbmem.adapters.stories import Story, read_blocks, stories_in

    quiet_rasa()
    told = stories_in(read_blocks(Path(stories), None))
    started = perf_counter()
    player = Player(Path("models"))
    player.chat("hello")
    found = {"load": perf_counter() - started}

    def milliseconds(story, sender, turns):
        times = []
        replay = Replay(player, story, sender)
        for _ in replay.questions():
            length = sum(
                e.type_name == "user" or getattr(e, "action_name", "action_listen") != "action_listen"
                for e in replay.tracker.events
            )
            if length > turns[-1]:
                break
            if length >= turns[0] - 2:  # the two turns before are predicted too, as they would be in a chat
                seconds = replay.answer(is_timed=True).seconds
                times += [1000 * seconds] if length >= turns[0] else []
        return times

    short = [
        time
        for n, story in enumerate(islice(told, 200))
        for time in milliseconds(story, str(n), range(8, 13))
    ]
    joined = Story("joined", "", [event for story in told[:60] for event in story.events])
    found["p50"], found["p99"] = np.percentile(short, [50, 99])
    return found | {"p50 at 500": np.median(milliseconds(joined, "joined", range(480, 521)))}


if __name__ == "__main__":
    Path("probe.json").write_text(
        json.dumps({"train": train, "load": load, "serve": serve}[sys.argv[1]](*sys.argv[2:]))
    )
