version: "3.1"

stories:
- story: book the first suggestion
  steps:
  - intent: greet
    user: hi
  - action: utter_greet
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
  - action: utter_booked
  - intent: thank
    user: thanks
  - action: utter_welcome

- story: book the second suggestion
  steps:
  - intent: search
    user: I'd like Italian food
  - slot_was_set:
    - kbmem_query: {cuisine: Italian}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Osteria del Faro
  - action: utter_suggest
  - intent: reject
    user: something else
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_suggest
  - intent: accept
    user: yes please
  - action: utter_booked
  - intent: ask_phone
    user: what's their phone number?
  - action: utter_phone
  - intent: ask_address
    user: and the address?
  - action: utter_address

- story: no wishes yet
  steps:
  - intent: greet
    user: hello
  - action: utter_greet
  - intent: search
    user: I'm hungry
  - action: utter_ask_wishes
  - intent: search
    user: somewhere in Docklands
  - slot_was_set:
    - kbmem_query: {area: Docklands}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Osteria del Faro
  - action: utter_suggest
  - intent: ask_price
    user: is it expensive?
  - action: utter_price
  - intent: reject
    user: no thanks
  - slot_was_set:
    - kb_name: The Blue Caique
  - action: utter_suggest
  - intent: reject
    user: another one please
  - slot_was_set:
    - kb_name: Ramen Hachi
  - action: utter_suggest
  - intent: accept
    user: perfect
  - action: utter_booked

- story: narrow the search
  steps:
  - intent: search
    user: find me a restaurant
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
  - intent: accept
    user: book it
  - action: utter_booked

- story: change the cuisine
  steps:
  - intent: search
    user: any Thai places in Riverside?
  - slot_was_set:
    - kbmem_query: {cuisine: Thai, area: Riverside}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_suggest
  - intent: ask_address
    user: where is it?
  - action: utter_address
  - intent: search
    user: how about Italian instead?
  - slot_was_set:
    - kbmem_query: {cuisine: Italian, area: Riverside}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Tre Limoni
  - action: utter_suggest
  - intent: reject
    user: not that one
  - slot_was_set:
    - kb_name: Forno Rosso
  - action: utter_suggest
  - intent: accept
    user: ok
  - action: utter_booked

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
  - intent: reject
    user: no
  - slot_was_set:
    - kb_name: Umi no Ie
  - action: utter_suggest
  - intent: reject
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
  - intent: reject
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
  - intent: search
    user: try Northgate
  - slot_was_set:
    - kbmem_query: {cuisine: Greek, area: Northgate}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Yiayia's Kitchen
  - action: utter_suggest
  - intent: accept
    user: that works
  - action: utter_booked

- story: a cuisine that the town lacks
  steps:
  - intent: search
    user: I want Korean food
  - slot_was_set:
    - kbmem_query: {cuisine: Korean}
  - action: utter_kb_query
  - action: utter_nothing_found
  - intent: search
    user: then Japanese food
  - slot_was_set:
    - kbmem_query: {cuisine: Japanese}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Kitsune Counter
  - action: utter_suggest
  - intent: ask_price
    user: how much is it?
  - action: utter_price
  - intent: search
    user: somewhere for less than 30
  - slot_was_set:
    - kbmem_query: {cuisine: Japanese, price: {lt: 30}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Ramen Hachi
  - action: utter_suggest
  - intent: accept
    user: yes
  - action: utter_booked

- story: a budget
  steps:
  - intent: search
    user: Italian under 25
  - slot_was_set:
    - kbmem_query: {cuisine: Italian, price: {lt: 25}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Trattoria Nonna Pia
  - action: utter_suggest
  - intent: reject
    user: next
  - slot_was_set:
    - kb_name: Forno Rosso
  - action: utter_suggest
  - intent: accept
    user: great, let's go there
  - action: utter_booked

- story: an upper limit
  steps:
  - intent: search
    user: up to 20 pounds in Old Town
  - slot_was_set:
    - kbmem_query: {area: Old Town, price: {lte: 20}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Lemongrass Lantern
  - action: utter_suggest
  - intent: search
    user: no more than 10 a head
  - slot_was_set:
    - kbmem_query: {area: Old Town, price: {lte: 10}}
  - action: utter_kb_query
  - action: utter_nothing_found

- story: a good rating
  steps:
  - intent: search
    user: French with at least 4 stars
  - slot_was_set:
    - kbmem_query: {cuisine: French, rating: {gte: 4}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Chez Odile
  - action: utter_suggest
  - intent: search
    user: and under 40
  - slot_was_set:
    - kbmem_query: {cuisine: French, rating: {gte: 4}, price: {lt: 40}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Le Petit Héron
  - action: utter_suggest
  - intent: accept
    user: sure
  - action: utter_booked

- story: a rating and a budget at once
  steps:
  - intent: search
    user: under 20 and rated at least 4.4
  - slot_was_set:
    - kbmem_query: {price: {lt: 20}, rating: {gte: 4.4}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: La Chaparrita
  - action: utter_suggest
  - intent: accept
    user: I'll take it
  - action: utter_booked
  - intent: search
    user: now something in Riverside rated 4.5 or better, at most 26 a head
  - slot_was_set:
    - kbmem_query: {area: Riverside, rating: {gte: 4.5}, price: {lte: 26}}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_suggest

- story: eating outside
  steps:
  - intent: search
    user: a Japanese place with a terrace
  - slot_was_set:
    - kbmem_query: {cuisine: Japanese, terrace: true}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Umi no Ie
  - action: utter_suggest
  - intent: accept
    user: go ahead
  - action: utter_booked
  - intent: search
    user: and somewhere we can sit outside in Northgate
  - slot_was_set:
    - kbmem_query: {area: Northgate, terrace: true}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: La Chaparrita
  - action: utter_suggest

- story: a second booking
  steps:
  - intent: search
    user: Mexican in Riverside
  - slot_was_set:
    - kbmem_query: {cuisine: Mexican, area: Riverside}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: El Colibrí
  - action: utter_suggest
  - intent: accept
    user: yes
  - action: utter_booked
  - intent: search
    user: I need somewhere for Friday too
  - action: utter_ask_wishes
  - intent: search
    user: Thai
  - slot_was_set:
    - kbmem_query: {cuisine: Thai}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: Baan Mali
  - action: utter_suggest
  - intent: accept
    user: lovely
  - action: utter_booked
  - intent: thank
    user: thank you
  - action: utter_welcome

- story: back to an earlier suggestion
  steps:
  - intent: search
    user: I fancy Greek
  - slot_was_set:
    - kbmem_query: {cuisine: Greek}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: The Blue Caique
  - action: utter_suggest
  - intent: reject
    user: got anything different?
  - slot_was_set:
    - kb_name: Yiayia's Kitchen
  - action: utter_suggest
  - intent: reject
    user: nah
  - slot_was_set:
    - kb_name: Café Kalamos
  - action: utter_suggest
  - intent: choose
    user: actually, the first one
  - slot_was_set:
    - kb_name: The Blue Caique
  - action: utter_describe
  - intent: accept
    user: yes
  - action: utter_booked

- story: the one before
  steps:
  - intent: search
    user: we want Mexican tonight
  - slot_was_set:
    - kbmem_query: {cuisine: Mexican}
  - action: utter_kb_query
  - slot_was_set:
    - kb_name: La Chaparrita
  - action: utter_suggest
  - intent: ask_phone
    user: can I have the number?
  - action: utter_phone
  - intent: thank
    user: cheers
  - action: utter_welcome
  - intent: reject
    user: do you have another?
  - slot_was_set:
    - kb_name: El Colibrí
  - action: utter_suggest
  - intent: choose
    user: go back to the previous one
  - slot_was_set:
    - kb_name: La Chaparrita
  - action: utter_describe
