import subprocess
from html import escape

from rasa_kbmem.evaluation.entities import Entities
from rasa_kbmem.evaluation.evaluate import evaluate
from rasa_kbmem.evaluation.metrics import entity_f1
from tests.bots import stories_file, story, write
from tests.servers import IS_ROOT, program
from tests.shop import search

MARKUP = "<script>document.title='run'</script><img src=x>"


def test_the_page_shows_attention_and_keeps_dialogue_text_as_text(shop_model, tmp_path):
    wrong = story(*search("red", "Borealis"), f"another one {MARKUP}", {"kb_name": "Corvus"}, "utter_offer")
    evaluate(shop_model, write(tmp_path, {"stories.yml": stories_file(wrong)}) / "stories.yml", tmp_path)
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    quiet += " --disable-component-update --disable-sync"
    command = [program("chromium"), "--headless", *quiet.split(), *(["--no-sandbox"] if IS_ROOT else [])]
    command += [f"--user-data-dir={tmp_path}/profile", "--dump-dom", (tmp_path / "report.html").as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert escape(MARKUP, quote=False) in page
    assert "<script" not in page and "<img" not in page
    assert page.count('<table class="attention">') == 2 and "expected: Try Corvus for 45." in page


def test_the_two_entity_f1_figures_differ_as_their_names_say():
    replies = [
        Entities(frozenset(said), frozenset(gold)) for said, gold in (("a", "a"), ("b", "bcd"), ("e", ""))
    ]
    assert entity_f1(replies) == {"entity_f1": 0.75, "entity_f1_micro": 4 / 6}
