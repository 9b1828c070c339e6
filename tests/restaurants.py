"""Conversations with the example bot, each with a part of its last reply."""

LIST = "list the Italian places"  # Osteria del Faro, Trattoria Nonna Pia, Tre Limoni
SORRY = "Sorry, I didn't follow that."
# For the example bot of every release.
CONVERSATIONS = [
    (["what's the phone number of ramen hachi?"], "You can reach Ramen Hachi on 020 7946 0132."),
    (["mexican"], "How about La Chaparrita?"),
    (["some japanse food"], "How about Kitsune Counter?"),
    (["we'd love to have Thai tonight", "not that"], "How about Lemongrass Lantern?"),
    ([LIST], "1. Osteria del Faro: Italian, Docklands, about £41, rated 4.8\n2. Trattoria Nonna Pia"),
    ([LIST, "the second one"], "Trattoria Nonna Pia is Italian"),
    ([LIST, "the last"], "Tre Limoni is Italian"),
    ([LIST, "the cheapest"], "Trattoria Nonna Pia is Italian"),
    ([LIST, "the third one", "where is it?"], "Tre Limoni is at 25 Willow Walk"),
    ([LIST, "the fifth one"], "Which restaurant do you mean?"),
    (["Greek under 25"], "How about Yiayia's Kitchen?"),
    (["Mexican with at least 4.5 stars", "no"], "That was the last one."),
    (["Japanese with a terrace"], "How about Umi no Ie?"),
    (["what's the phone number of Tuk Tuk Yard?"], "I have no phone number for Tuk Tuk Yard"),
    (["what's the phone number?"], "Which restaurant do you mean?"),
    (["Japanese in Northgate"], "I know no place like that."),
    (["I want Ethiopian food"], "I know no place like that."),
    (["French in Riverside", "something else"], "That was the last one."),
    (["Italian in Docklands, no sorry, in Northgate"], "How about Gino's Corner?"),
    (["does El Colibri have a terrace?"], "No, El Colibrí only has tables inside."),
    (["xyzzy plugh frobnicate"], SORRY),
    (["Thai", "qwrt zxcv", "what's the address?"], "Baan Mali is at 36 Willow Walk"),
    (["Thai", "/restart", "what's the address?"], "Which restaurant do you mean?"),
    (["Thai", "no", "/back", "where is it?"], "Baan Mali is at"),
    (["italian " * 500], SORRY),
]
# That of format 1 books at once, with no form.
DIRECT_BOOKINGS = [
    (["Indian", "no", "no", "actually, the first one", "yes"], "You have a table at Saffron Veranda."),
    (["Thai in Docklands", "book it", "now something French"], "How about Chez Odile?"),
]
# Kinds of constraint that neither bot's stories have.
QUERIES = [
    (["anything but Italian"], {"cuisine": {"ne": "Italian"}}),
    (["I hate Thai"], {"cuisine": {"ne": "Thai"}}),
    (["French, not in Old Town"], {"cuisine": "French", "area": {"ne": "Old Town"}}),
    (["why not Greek"], {"cuisine": "Greek"}),
    (["I'm not fussy, Thai please"], {"cuisine": "Thai"}),
    (["Italian without a terrace"], {"cuisine": "Italian", "terrace": "false"}),
    (["over 30 a head"], {"price": {"gt": 30}}),
    (["between 20 and 30"], {"price": {"gte": 20, "lte": 30}}),
    (["Thai or Indian"], {"cuisine": ["Thai", "Indian"]}),
    (["something under 10"], {"price": {"lt": 10}}),
    (["Italian", "something cheaper"], {"cuisine": "Italian", "price": {"lt": 41}}),
    (["Thai in Riverside", "the area doesn't matter"], {"cuisine": "Thai"}),
]
