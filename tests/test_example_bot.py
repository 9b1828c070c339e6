import subprocess
import sys

import pytest
import requests

from tests.restaurants import CONVERSATIONS, LIST
from tests.servers import rasa_server


@pytest.mark.parametrize(("messages", "expected"), CONVERSATIONS)
def test_the_bot_replies(example, messages, expected):
    assert expected in example.last(*messages)


def test_the_same_question_gives_the_same_order(example):
    first, second = example.chat(LIST, LIST)
    assert first == second == example.last(LIST)


@pytest.mark.parametrize("command", ["data validate", "test core --fail-on-prediction-errors"])
def test_rasas_own_commands_pass(example, command):
    done = subprocess.run(
        [sys.executable, "-m", "rasa", *command.split()], cwd=example.project, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


def test_rasa_run_serves_messages_and_predict_then_execute(example):
    with rasa_server(example.model, example.project) as server:
        server.wait()

        def post(path, **body):
            return requests.post(server.url + path, json=body, timeout=60).json()

        assert "Baan Mali" in post("/webhooks/rest/webhook", sender="rest", message="Thai")[0]["text"]
        said = []
        for text in ("Greek", "something else", "what's their phone number?"):
            post("/conversations/teacher/messages", text=text, sender="user")
            action = None
            while action != "action_listen":
                action = post("/conversations/teacher/predict")["scores"][0]["action"]
                said += [
                    m["text"]
                    for m in post("/conversations/teacher/execute", name=action)["messages"]
                    if m.get("text")
                ]
        assert said[1:] == [
            "How about Yiayia's Kitchen? It's Greek, in Northgate, and rated 4.2.",
            "You can reach Yiayia's Kitchen on 020 7946 0162.",
        ]
