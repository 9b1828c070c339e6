from rasa_kbmem.cli import main
from tests.bots import DATA, Bot, needs_data, train, write

BOOKS = """\
    Reading list;;;
    Title;Genre;Pages;Price
    The Salt Road;Travel;320;12,50
    Night Ferry;Crime;280;8,99
    A Cold Key;Crime;410;9,99
    Up the Orinoco;Travel;150;
    Nine Bells;Crime;199;7,00
    """


def started(tmp_path, kb):
    assert main(["init", "--kb", str(kb), "--out", str(tmp_path / "bot")]) == 0
    assert main(["check", str(tmp_path / "bot")]) == 0
    return Bot(train(tmp_path / "bot"))


def test_init_makes_a_working_bot_from_a_spreadsheet(tmp_path):
    bot = started(tmp_path, write(tmp_path, {"books.csv": BOOKS}) / "books.csv")
    assert bot.chat("find me a crime book", "no", "what is its price?", "find me pages under 200") == [
        "How about Night Ferry?",
        "How about A Cold Key?",
        "The price of A Cold Key is 9.99.",
        "How about Nine Bells?",
    ]


def test_init_makes_a_working_bot_from_one_column(tmp_path):
    bot = started(tmp_path, write(tmp_path, {"pets.csv": "Pet\nAxolotl\nGerbil\n"}) / "pets.csv")
    assert bot.chat("show me all", "the last one")[0] == "I found:\n1. Axolotl\n2. Gerbil"


@needs_data
def test_init_makes_a_working_bot_from_rasas_example(tmp_path):
    bot = started(tmp_path, DATA / "bots" / "knowledgebasebot" / "knowledge_base_data.json")
    replies = bot.chat("any italian restaurant?", "no", "what is its price range", "list hotels in Berlin")
    assert replies[1:3] == ["How about I due forni?", "The price range of I due forni is mid-range."]
    assert replies[3].startswith("I found:\n1. Hilton")
