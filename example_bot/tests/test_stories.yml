version: "3.1"

stories:
- story: refuse once, then book and ask for the phone
  steps:
  - intent: greet
    user: hello there
  - action: utter_greet
  - intent: search
    user: could we get Indian in Northgate?
  - slot_was_set:
    - kbmem_query: {cuisine: Indian, area: Northgate}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Peacock & Pepper
  - action: utter_suggest
  - intent: reject
    user: hmm, not that one
  - slot_was_set:
    - kb_name: The Tiffin Tin
  - action: utter_suggest
  - intent: accept
    user: yes, book that
  - action: utter_booked
  - intent: ask_phone
    user: do you have their phone number?
  - action: utter_phone
  - intent: thank
    user: thanks so much
  - action: utter_welcome

- story: compare, then run out
  steps:
  - intent: search
    user: Thai for under 20 please
  - slot_was_set:
    - kbmem_query: {cuisine: Thai, price: {lt: 20}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Lemongrass Lantern
  - action: utter_suggest
  - intent: reject
    user: no, another
  - slot_was_set:
    - kb_name: Tuk Tuk Yard
  - action: utter_suggest
  - intent: ask_phone
    user: what's the number?
  - action: utter_no_phone
  - intent: reject
    user: something else please
  - action: utter_no_more

- story: choose from a list
  steps:
  - intent: show_list
    user: show me the French restaurants
  - slot_was_set:
    - kbmem_query: {cuisine: French}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Chez Odile, Le Petit Héron, Maison Colvert]
  - action: utter_list
  - intent: ask_cheapest
    user: which one is the cheapest?
  - slot_was_set:
    - kb_name: Le Petit Héron
  - action: utter_describe
  - intent: choose
    user: and the third one?
  - slot_was_set:
    - kb_name: Maison Colvert
  - action: utter_describe
  - intent: ask_terrace
    user: is there a terrace?
  - action: utter_no_terrace

- story: a named restaurant, typed carelessly
  steps:
  - intent: ask_address
    user: where is cafe kalamos
  - slot_was_set:
    - kb_name: Café Kalamos
  - action: utter_address
  - intent: ask_price
    user: how much does it cost?
  - action: utter_price

- story: two bookings
  steps:
  - intent: search
    user: Japanese with at least 4.5 stars
  - slot_was_set:
    - kbmem_query: {cuisine: Japanese, rating: {gte: 4.5}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Kitsune Counter
  - action: utter_suggest
  - intent: accept
    user: sounds great
  - action: utter_booked
  - intent: search
    user: I also need somewhere in Riverside
  - slot_was_set:
    - kbmem_query: {area: Riverside}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_suggest
  - intent: search
    user: is there a Greek one?
  - slot_was_set:
    - kbmem_query: {cuisine: Greek, area: Riverside}
  - action: utter_kb_query
  - action: utter_nothing_found
