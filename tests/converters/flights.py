"""A corpus in bAbI's format from another domain: opaque names, and the lowest number offered first."""

import random

CITIES = {False: ["lisbon", "oslo", "vienna"], True: ["quito", "lagos", "perth"]}
CABINS = ["economy", "business"]


def flights(is_new):
    chance = random.Random(is_new)
    return [
        {
            "name": f"f{chance.getrandbits(32):x}",
            "goal": city,
            "cabin": cabin,
            "fare": str(fare),
            "gate": f"g{chance.getrandbits(24):x}",
        }
        for city in CITIES[is_new]
        for cabin in CABINS
        for fare in chance.sample(range(100, 999), 4)
    ]


def facts(rows):
    return [
        f"{row['name']} R_{column} {value}"
        for row in rows
        for column, value in row.items()
        if column != "name"
    ]


def kb_text():
    return "".join(f"1 {fact}\n" for fact in facts(flights(False) + flights(True)))


def corpus(count, seed, is_new=False):
    chance, dialogues = random.Random(seed), []
    for _ in range(count):
        city, cabin = chance.choice(CITIES[is_new]), chance.choice(CABINS)
        rows = [row for row in flights(is_new) if (row["goal"], row["cabin"]) == (city, cabin)]
        lines = [f"i must fly to {city}\twhich cabin", f"{cabin} please\tlooking"]
        if chance.random() < 0.5:
            lines = [f"a seat in {cabin} to {city}\tlooking"]
        lines += [f"<SILENCE>\tapi_call {cabin} {city}", *facts(rows)]
        offers = sorted(rows, key=lambda row: int(row["fare"]))[: chance.randint(1, 3)]
        lines += [
            f"{'not that' if at else '<SILENCE>'}\ttake {row['name']} for {row['fare']}"
            for at, row in enumerate(offers)
        ]
        lines += ["fine\tbooked", f"where do i board\tat {offers[-1]['gate']}"]
        dialogues.append("".join(f"{number} {line}\n" for number, line in enumerate(lines, 1)))
    return "\n".join(dialogues)
