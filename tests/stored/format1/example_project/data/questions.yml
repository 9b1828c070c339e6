version: "3.1"

stories:
- story: questions about a named restaurant
  steps:
  - intent: ask_phone
    user: what's the number for Forno Rosso?
  - slot_was_set:
    - kb_name: Forno Rosso
  - action: utter_phone
  - intent: ask_terrace
    user: does it have a terrace?
  - action: utter_has_terrace
  - intent: ask_address
    user: where is Ramen Hachi?
  - slot_was_set:
    - kb_name: Ramen Hachi
  - action: utter_address
  - intent: ask_terrace
    user: can we sit outside there?
  - action: utter_no_terrace
  - intent: thank
    user: thanks a lot
  - action: utter_welcome

- story: tell me about it
  steps:
  - intent: choose
    user: tell me about Baan Mali
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_describe
  - intent: ask_terrace
    user: is there outdoor seating?
  - action: utter_has_terrace
  - intent: accept
    user: please reserve it
  - action: utter_booked

- story: book by name
  steps:
  - intent: greet
    user: good evening
  - action: utter_greet
  - intent: ask_terrace
    user: does Little Edo have a terrace?
  - slot_was_set:
    - kb_name: Little Edo
  - action: utter_no_terrace
  - intent: ask_price
    user: how much is Casa Bellandi?
  - slot_was_set:
    - kb_name: Casa Bellandi
  - action: utter_price
  - intent: accept
    user: book a table at Tre Limoni
  - slot_was_set:
    - kb_name: Tre Limoni
  - action: utter_booked

- story: a restaurant without a phone
  steps:
  - intent: ask_phone
    user: can I call La Girouette?
  - slot_was_set:
    - kb_name: La Girouette
  - action: utter_no_phone
  - intent: ask_address
    user: what's the address then?
  - action: utter_address
  - intent: ask_phone
    user: how do I call Tuk Tuk Yard?
  - slot_was_set:
    - kb_name: Tuk Tuk Yard
  - action: utter_no_phone
  - intent: ask_terrace
    user: has it got tables outside?
  - action: utter_has_terrace

- story: no restaurant has been named
  steps:
  - intent: ask_phone
    user: what's the phone number?
  - action: utter_which_one
  - intent: choose
    user: Bistro Marcel
  - slot_was_set:
    - kb_name: Bistro Marcel
  - action: utter_phone

- story: a price before any restaurant
  steps:
  - intent: greet
    user: hey
  - action: utter_greet
  - intent: ask_price
    user: what does it cost?
  - action: utter_which_one
  - intent: choose
    user: Umi no Ie
  - slot_was_set:
    - kb_name: Umi no Ie
  - action: utter_price

- story: a booking before any restaurant
  steps:
  - intent: accept
    user: make a reservation
  - action: utter_ask_wishes
  - intent: search
    user: in Northgate
  - slot_was_set:
    - kbmem_query: {area: Northgate}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Peacock & Pepper
  - action: utter_suggest
  - intent: ask_terrace
    user: do they have a garden?
  - action: utter_has_terrace
  - intent: accept
    user: yep
  - action: utter_booked
