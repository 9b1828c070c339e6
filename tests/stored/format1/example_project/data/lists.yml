version: "3.1"

stories:
- story: pick from a list by position
  steps:
  - intent: show_list
    user: list the Italian places
  - slot_was_set:
    - kbmem_query: {cuisine: Italian}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Osteria del Faro, Trattoria Nonna Pia, Tre Limoni]
  - action: utter_list
  - intent: choose
    user: the second one
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_describe
  - intent: accept
    user: yes
  - action: utter_booked

- story: the last of a list
  steps:
  - intent: show_list
    user: which Japanese restaurants are there?
  - slot_was_set:
    - kbmem_query: {cuisine: Japanese}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Kitsune Counter, Ramen Hachi, Umi no Ie]
  - action: utter_list
  - intent: choose
    user: the last one
  - slot_was_set:
    - kb_name: Umi no Ie
  - action: utter_describe
  - intent: ask_phone
    user: phone?
  - action: utter_phone
  - intent: ask_cheapest
    user: which is cheapest?
  - slot_was_set:
    - kb_name: Ramen Hachi
  - action: utter_describe

- story: the cheapest of a list
  steps:
  - intent: show_list
    user: give me a few options in Riverside
  - slot_was_set:
    - kbmem_query: {area: Riverside}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Baan Mali, Saffron Veranda, Tre Limoni]
  - action: utter_list
  - intent: ask_price
    user: how much does the third one cost?
  - slot_was_set:
    - kb_name: Tre Limoni
  - action: utter_price
  - intent: ask_cheapest
    user: the cheapest one please
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_describe
  - intent: accept
    user: book it
  - action: utter_booked

- story: the cheapest of a kind
  steps:
  - intent: ask_cheapest
    user: what's the cheapest French restaurant?
  - slot_was_set:
    - kbmem_query: {cuisine: French}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Bistro Marcel
  - action: utter_describe
  - intent: accept
    user: yes please
  - action: utter_booked
  - intent: ask_cheapest
    user: and the least expensive place in Docklands?
  - slot_was_set:
    - kbmem_query: {area: Docklands}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Tuk Tuk Yard
  - action: utter_describe

- story: a list after a suggestion
  steps:
  - intent: search
    user: somewhere in Old Town
  - slot_was_set:
    - kbmem_query: {area: Old Town}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Kitsune Counter
  - action: utter_suggest
  - intent: show_list
    user: what are the options?
  - slot_was_set:
    - kbmem_list: [Chez Odile, Trattoria Nonna Pia, Lemongrass Lantern]
  - action: utter_list
  - intent: choose
    user: the last
  - slot_was_set:
    - kb_name: Lemongrass Lantern
  - action: utter_describe
  - intent: ask_best
    user: which has the best rating?
  - slot_was_set:
    - kb_name: Chez Odile
  - action: utter_describe
  - intent: accept
    user: book the second one
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_booked

- story: a place that is not on the list
  steps:
  - intent: show_list
    user: show me the Indian restaurants under 30
  - slot_was_set:
    - kbmem_query: {cuisine: Indian, price: {lt: 30}}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Saffron Veranda, The Tiffin Tin, Monsoon Junction]
  - action: utter_list
  - intent: choose
    user: the fifth one
  - action: utter_which_one
  - intent: choose
    user: number 2
  - slot_was_set:
    - kb_name: The Tiffin Tin
  - action: utter_describe
  - intent: ask_best
    user: the best one
  - slot_was_set:
    - kb_name: Saffron Veranda
  - action: utter_describe

- story: nothing to list
  steps:
  - intent: show_list
    user: show me a list
  - action: utter_ask_wishes
  - intent: show_list
    user: list the Thai places in Northgate
  - slot_was_set:
    - kbmem_query: {cuisine: Thai, area: Northgate}
  - action: utter_kb_query
  - action: utter_nothing_found

- story: a question before a choice
  steps:
  - intent: show_list
    user: what Mexican places do you have?
  - slot_was_set:
    - kbmem_query: {cuisine: Mexican}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [La Chaparrita, El Colibrí, Tres Nopales]
  - action: utter_list
  - intent: ask_address
    user: where is it?
  - action: utter_which_one
  - intent: choose
    user: the third
  - slot_was_set:
    - kb_name: Tres Nopales
  - action: utter_address
  - intent: ask_cheapest
    user: which costs the least?
  - slot_was_set:
    - kb_name: La Chaparrita
  - action: utter_describe

- story: the best of a list, then a shorter list
  steps:
  - intent: show_list
    user: list the restaurants in Docklands
  - slot_was_set:
    - kbmem_query: {area: Docklands}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Osteria del Faro, The Blue Caique, Ramen Hachi]
  - action: utter_list
  - intent: ask_best
    user: which is best?
  - slot_was_set:
    - kb_name: Osteria del Faro
  - action: utter_describe
  - intent: show_list
    user: show me some for less than 25
  - slot_was_set:
    - kbmem_query: {area: Docklands, price: {lt: 25}}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Ramen Hachi, Monsoon Junction, Tres Nopales]
  - action: utter_list
  - intent: choose
    user: tell me about the last
  - slot_was_set:
    - kb_name: Tres Nopales
  - action: utter_describe
  - intent: ask_best
    user: and the top rated?
  - slot_was_set:
    - kb_name: Ramen Hachi
  - action: utter_describe

- story: a question when nothing was found
  steps:
  - intent: show_list
    user: can I see the French places in Docklands?
  - slot_was_set:
    - kbmem_query: {cuisine: French, area: Docklands}
  - action: utter_kb_query
  - action: utter_nothing_found
  - intent: ask_terrace
    user: is there outdoor seating?
  - action: utter_which_one
