version: "3.1"

stories:
- story: book, and start anew
  steps:
  - intent: search
    user: something French in Old Town
  - slot_was_set:
    - kbmem_query: {cuisine: French, area: Old Town}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Chez Odile
  - action: utter_suggest
  - intent: accept
    user: sounds good
  - slot_was_set:
    - kbmem_row: Chez Odile
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: accept
    user: yes
  - action: utter_booked
  - intent: ask
    user: what's their number?
  - action: utter_tell
  - intent: search
    user: now something Thai
  - slot_was_set:
    - kbmem_query: {cuisine: Thai}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_suggest
  - intent: accept
    user: yes
  - slot_was_set:
    - kbmem_row: Baan Mali
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: accept
    user: yes please
  - action: utter_booked

- story: book by name
  steps:
  - intent: accept
    user: book a table at Tre Limoni
  - slot_was_set:
    - kbmem_row: Tre Limoni
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: accept
    user: ok
  - action: utter_booked

- story: only a yes to the confirmation books
  steps:
  - intent: pick
    user: tell me about Forno Rosso
  - slot_was_set:
    - kb_name: Forno Rosso
  - action: utter_describe
  - intent: accept
    user: yes
  - slot_was_set:
    - kbmem_row: Forno Rosso
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: wait
    user: don't book it yet
  - action: utter_not_booked
  - intent: accept
    user: ok
  - slot_was_set:
    - kbmem_row: Forno Rosso
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: ask
    user: where is it?
  - action: utter_tell
  - intent: accept
    user: yes
  - slot_was_set:
    - kbmem_row: Forno Rosso
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: refuse
    user: no
  - action: utter_not_booked
  - intent: accept
    user: yes please
  - slot_was_set:
    - kbmem_row: Forno Rosso
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: pick
    user: make it 8pm
  - action: utter_describe
  - intent: accept
    user: yes
  - slot_was_set:
    - kbmem_row: Forno Rosso
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: accept
    user: go ahead
  - action: utter_booked

- story: another restaurant after all
  steps:
  - intent: search
    user: Mexican please
  - slot_was_set:
    - kbmem_query: {cuisine: Mexican}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: La Chaparrita
  - action: utter_suggest
  - intent: wait
    user: let me think
  - action: utter_not_booked
  - intent: accept
    user: book it
  - slot_was_set:
    - kbmem_row: La Chaparrita
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: next
    user: show me another
  - slot_was_set:
    - kb_name: El Colibrí
  - action: utter_suggest
  - intent: accept
    user: yes
  - slot_was_set:
    - kbmem_row: El Colibrí
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: search
    user: how about Greek?
  - slot_was_set:
    - kbmem_query: {cuisine: Greek}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: The Blue Caique
  - action: utter_suggest
  - intent: accept
    user: ok
  - slot_was_set:
    - kbmem_row: The Blue Caique
  - action: booking_form
  - active_loop: booking_form
  - active_loop: null
  - action: utter_confirm
  - intent: accept
    user: yes
  - action: utter_booked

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
