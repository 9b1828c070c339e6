version: "3.1"

stories:
- story: exclude a cuisine, and ask about the offer
  steps:
  - intent: search
    user: anything but Japanese in Old Town
  - slot_was_set:
    - kbmem_query: {cuisine: {ne: Japanese}, area: Old Town}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Chez Odile
  - action: utter_suggest
  - intent: next
    user: what else is there?
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_suggest
  - intent: ask
    user: what's the address?
  - action: utter_tell
  - intent: thank
    user: thanks
  - action: utter_welcome

- story: two cuisines and a budget
  steps:
  - intent: search
    user: Thai or Indian, less than 20 a head
  - slot_was_set:
    - kbmem_query: {cuisine: [Thai, Indian], price: {lt: 20}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Lemongrass Lantern
  - action: utter_suggest
  - intent: refuse
    user: no thanks
  - slot_was_set:
    - kb_name: The Tiffin Tin
  - action: utter_suggest

- story: pick from a list
  steps:
  - intent: list
    user: show me all the Japanese restaurants
  - slot_was_set:
    - kbmem_query: {cuisine: Japanese}
  - action: utter_kb_query
  - slot_was_set:
    - kbmem_list: [Kitsune Counter, Ramen Hachi, Umi no Ie]
  - action: utter_list
  - intent: pick
    user: the last one
  - slot_was_set:
    - kb_name: Umi no Ie
  - action: utter_describe
  - intent: wait
    user: hold on
  - action: utter_not_booked

- story: nothing fits
  steps:
  - intent: search
    user: French in Docklands
  - slot_was_set:
    - kbmem_query: {cuisine: French, area: Docklands}
  - action: utter_kb_query
  - action: utter_nothing_found
  - intent: count
    user: how many Greek places in Docklands?
  - slot_was_set:
    - kbmem_query: {cuisine: Greek, area: Docklands, _count: true}
  - action: utter_kb_query
  - action: utter_count
