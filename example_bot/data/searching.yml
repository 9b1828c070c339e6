version: "3.1"

stories:
- story: offer the best rated first
  steps:
  - intent: search
    user: I'd like Italian food
  - slot_was_set:
    - kbmem_query: {cuisine: Italian}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Osteria del Faro
  - action: utter_suggest
  - intent: next
    user: something else
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_suggest
  - intent: ask
    user: what's their phone number?
  - action: utter_tell
  - intent: refuse
    user: not that one
  - slot_was_set:
    - kb_name: Tre Limoni
  - action: utter_suggest
  - intent: pick
    user: go back to the previous one
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_describe
  - intent: refuse
    user: no
  - slot_was_set:
    - kb_name: Forno Rosso
  - action: utter_suggest

- story: ask for a wish, and then narrow the search
  steps:
  - intent: search
    user: I'm hungry
  - action: utter_ask_wishes
  - intent: search
    user: Indian please
  - slot_was_set:
    - kbmem_query: {cuisine: Indian}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Saffron Veranda
  - action: utter_suggest
  - intent: search
    user: what about Northgate?
  - slot_was_set:
    - kbmem_query: {cuisine: Indian, area: Northgate}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Peacock & Pepper
  - action: utter_suggest
  - intent: ask
    user: where is it?
  - action: utter_tell
  - intent: search
    user: under 20
  - slot_was_set:
    - kbmem_query: {cuisine: Indian, area: Northgate, price: {lt: 20}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: The Tiffin Tin
  - action: utter_suggest

- story: every suggestion is refused
  steps:
  - intent: search
    user: Japanese in Docklands
  - slot_was_set:
    - kbmem_query: {cuisine: Japanese, area: Docklands}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Ramen Hachi
  - action: utter_suggest
  - intent: refuse
    user: no
  - slot_was_set:
    - kb_name: Umi no Ie
  - action: utter_suggest
  - intent: next
    user: anything else?
  - action: utter_no_more
  - intent: search
    user: make it Mexican
  - slot_was_set:
    - kbmem_query: {cuisine: Mexican, area: Docklands}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Tres Nopales
  - action: utter_suggest
  - intent: refuse
    user: nope
  - action: utter_no_more

- story: nothing is found
  steps:
  - intent: search
    user: is there a Greek restaurant in Riverside?
  - slot_was_set:
    - kbmem_query: {cuisine: Greek, area: Riverside}
  - action: utter_kb_query
  - action: utter_nothing_found
  - intent: list
    user: list them
  - slot_was_set:
    - kbmem_query: {cuisine: Greek, area: Riverside}
  - action: utter_kb_query
  - action: utter_nothing_found
  - intent: search
    user: try Northgate
  - slot_was_set:
    - kbmem_query: {cuisine: Greek, area: Northgate}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Yiayia's Kitchen
  - action: utter_suggest

- story: list, pick and turn the page
  steps:
  - intent: list
    user: list the Italian places
  - slot_was_set:
    - kbmem_query: {cuisine: Italian}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Osteria del Faro, Trattoria Nonna Pia, Tre Limoni]
  - action: utter_list
  - intent: pick
    user: the second one
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_describe
  - intent: next
    user: show more
  - slot_was_set:
    - kbmem_list: [Forno Rosso, Casa Bellandi, Gino's Corner]
  - action: utter_list
  - intent: next
    user: any others?
  - action: utter_no_more
  - intent: search
    user: something Thai
  - slot_was_set:
    - kbmem_query: {cuisine: Thai}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_suggest

- story: turn the page at once
  steps:
  - intent: list
    user: give me a few options in Riverside
  - slot_was_set:
    - kbmem_query: {area: Riverside}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Baan Mali, Saffron Veranda, Tre Limoni]
  - action: utter_list
  - intent: next
    user: more
  - slot_was_set:
    - kbmem_list: [Le Petit Héron, El Colibrí, Forno Rosso]
  - action: utter_list
  - intent: ask
    user: how much is the third one?
  - slot_was_set:
    - kb_name: Forno Rosso
  - action: utter_tell

- story: count and average
  steps:
  - intent: count
    user: how many French places are there?
  - slot_was_set:
    - kbmem_query: {cuisine: French, _count: true}
  - action: utter_kb_query
  - action: utter_count
  - intent: count
    user: what is their average price?
  - slot_was_set:
    - kbmem_query: {cuisine: French, _mean: price}
  - action: utter_kb_query
  - action: utter_mean
  - intent: count
    user: and the average rating?
  - slot_was_set:
    - kbmem_query: {cuisine: French, _mean: rating}
  - action: utter_kb_query
  - action: utter_mean
  - intent: count
    user: how many in Old Town?
  - slot_was_set:
    - kbmem_query: {cuisine: French, area: Old Town, _count: true}
  - action: utter_kb_query
  - action: utter_count
  - intent: list
    user: list them
  - slot_was_set:
    - kbmem_query: {cuisine: French, area: Old Town}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Chez Odile, Maison Colvert, Bistro Marcel]
  - action: utter_list

- story: questions with no search
  steps:
  - intent: ask
    user: what's the phone number?
  - action: utter_which_one
  - intent: pick
    user: the second one
  - action: utter_which_one
  - intent: ask
    user: where is Ramen Hachi?
  - slot_was_set:
    - kb_name: Ramen Hachi
  - action: utter_tell
  - intent: ask
    user: does it have a terrace?
  - action: utter_tell
  - intent: pick
    user: tell me about Baan Mali
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_describe
  - intent: search
    user: something Greek
  - slot_was_set:
    - kbmem_query: {cuisine: Greek}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: The Blue Caique
  - action: utter_suggest
