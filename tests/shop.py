"""A small bot that sells lamps."""

import sqlite3

from tests.bots import small_bot, story

KB = """
    name,colour,price,code
    Aurora,red,30,A-100
    Borealis,red,20,B-200
    Corvus,red,45,C-300
    Draco,blue,15,D-400
    Eridanus,blue,60,E-500
    Fornax,green,25,F-600
    Gemini,green,10,
    """
RESPONSES = {
    "utter_offer": "Try {kb_name} for {kb_price}.",
    "utter_code": "The code is {kb_code}.",
    "utter_none": "Nothing.",
    "utter_no_more": "No more.",
    "utter_sold": "Sold: {kb_name}.",
}


def search(colour, *offers, action="utter_kb_query"):
    turns = [f"a {colour} lamp", {"kbmem_query": {"colour": colour}}, action]
    for number, name in enumerate(offers):
        turns += [*(["another one"] if number else []), {"kb_name": name}, "utter_offer"]
    return turns


# The cheapest is offered first.
STORIES = [
    story(*search("red", "Borealis", "Aurora", "Corvus"), "what is its code", "utter_code"),
    story(*search("blue", "Draco", "Eridanus"), "another one", "utter_no_more"),
    story(
        *search("green", "Gemini", "Fornax"), "what is its code", "utter_code", "i will buy it", "utter_sold"
    ),
    story(*search("red", "Borealis"), "i will buy it", "utter_sold", *search("blue", "Draco")),
    story(*search("purple"), "utter_none"),
    story("what is the code of Corvus", {"kb_name": "Corvus"}, "utter_code"),
]


def shop(folder, **options):
    return small_bot(folder, **{"stories": STORIES, "responses": RESPONSES, "kb": KB, **options})


def database_in(folder):
    """Writes shop.db, which has the lamps and a table that the bot must never read."""
    with sqlite3.connect(folder / "shop.db") as database:
        database.executescript(
            "CREATE TABLE lamps (name TEXT PRIMARY KEY, colour TEXT, price INT, code TEXT);"
            "CREATE TABLE users (name TEXT PRIMARY KEY, code TEXT);"
            "INSERT INTO users VALUES ('Alice Marsh', 'S-3CRET')"
        )
        database.executemany("INSERT INTO lamps VALUES (?, ?, ?, ?)", [r.split(",") for r in KB.split()[1:]])
    return folder


def create_lamps(postgres):
    postgres.execute("DROP TABLE IF EXISTS lamps")
    postgres.execute("CREATE TABLE lamps (name text PRIMARY KEY, colour text, price integer, code text)")
    header, *rows = (line.split(",") for line in KB.split())
    records = [dict(zip(header, row, strict=True)) for row in rows]
    postgres.execute("INSERT INTO lamps VALUES (:name, :colour, :price, :code)", records)
