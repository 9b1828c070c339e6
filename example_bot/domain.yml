version: "3.1"

intents: [search, list, count, ask, pick, next, accept, refuse, wait, greet, thank, goodbye, help, nlu_fallback]

entities: [name, cuisine, area, price, rating, terrace, phone, address, party, date, time, number]

forms:
  booking_form:
    required_slots: [party, date, time]

slots:
  party:
    type: any
    mappings:
    - {type: from_entity, entity: party}
    - {type: from_entity, entity: number, conditions: [{active_loop: booking_form, requested_slot: party}]}
  date: {type: any, mappings: [{type: from_entity, entity: date}]}
  time: {type: any, mappings: [{type: from_entity, entity: time}]}
  kb_name: {type: any, mappings: [{type: custom}]}
  kb_cuisine: {type: any, mappings: [{type: custom}]}
  kb_area: {type: any, mappings: [{type: custom}]}
  kb_price: {type: any, mappings: [{type: custom}]}
  kb_rating: {type: any, mappings: [{type: custom}]}
  kbmem_query: {type: any, mappings: [{type: custom}]}
  kbmem_results: {type: any, mappings: [{type: custom}]}
  kbmem_row: {type: any, mappings: [{type: custom}]}
  kbmem_list: {type: any, mappings: [{type: custom}]}
  kbmem_number: {type: any, mappings: [{type: custom}]}
  kbmem_facts: {type: any, mappings: [{type: custom}]}
  kbmem_filter: {type: any, mappings: [{type: custom}]}
  kbmem_words: {type: any, mappings: [{type: custom}]}
  kbmem_choices: {type: any, mappings: [{type: custom}]}

responses:
  utter_kb_query:
  - text: ""
  utter_greet:
  - text: Hello! Tell me what you'd like to eat, and I'll find you a table.
  utter_help:
  - text: I find restaurants by cuisine, area, price and rating, and I know their phone numbers and addresses. Try "Italian under 30".
  utter_ask_wishes:
  - text: Gladly. Which cuisine, or which part of town?
  utter_suggest:
  - text: How about {kb_name}? It's {kb_cuisine}, in {kb_area}, and rated {kb_rating}. {kbmem_facts}
  utter_list:
  - text: "I know {kbmem_number} in all ({kbmem_filter}):\n{kbmem_list}"
  utter_kb_list_item:
  - text: "{kb_name}: {kb_cuisine}, {kb_area}, about £{kb_price}, rated {kb_rating}"
  utter_describe:
  - text: "{kb_name} is {kb_cuisine}, at about £{kb_price} a head. Shall I book it?"
  utter_count:
  - text: I know {kbmem_number} ({kbmem_filter}).
  utter_mean:
  - text: The average is {kbmem_number} ({kbmem_filter}).

  # The answer to any question, and how it words some of the columns.
  utter_tell:
  - text: "{kbmem_facts}"
  utter_kb_fact_cuisine:
  - text: "{kb_name} is {kb_cuisine}."
  utter_kb_fact_area:
  - text: "{kb_name} is in {kb_area}."
  utter_kb_fact_price:
  - text: Expect about £{kb_price} a head at {kb_name}.
  utter_kb_fact_address:
  - text: "{kb_name} is at {kb_address}, in {kb_area}."
  utter_kb_fact_phone:
  - text: You can reach {kb_name} on {kb_phone}.
  utter_kb_fact_phone_unknown:
  - text: I have no phone number for {kb_name}, I'm afraid.
  utter_kb_fact_terrace_true:
  - text: "{kb_name} has a terrace."
  utter_kb_fact_terrace_false:
  - text: "{kb_name} only has tables inside."

  utter_ask_party:
  - text: For how many people?
  utter_ask_date:
  - text: On which day?
  utter_ask_time:
  - text: At what time?
  utter_confirm:
  - text: A table for {party} at {kb_name}, on {date} at {time}. Shall I book that?
  utter_booked:
  - text: Done. You have a table at {kb_name}.
  utter_not_booked:
  - text: All right, I'll leave it for now.

  utter_kb_ask_which:
  - text: By {kbmem_words}, do you mean {kbmem_choices}?
  utter_kb_cannot_use:
  - text: I can't search by {kbmem_words}. Shall I go on without that?
  utter_kb_cannot_tell:
  - text: I don't know about {kbmem_words}, I'm afraid.
  utter_kb_cannot_find:
  - text: I know no place like that. Nothing on my list matches {kbmem_words}.
  utter_which_one:
  - text: Which restaurant do you mean?
  utter_nothing_found:
  - text: I know no place like that. I found nothing for “{kbmem_filter}”.
  utter_no_more:
  - text: That was the last one. Shall we try another cuisine or area?
  utter_kb_gone:
  - text: I'm afraid that {kb_name} is no longer on my list.
  utter_welcome:
  - text: You're welcome!
  utter_goodbye:
  - text: Goodbye, and enjoy your meal.
  utter_default:
  - text: Sorry, I didn't follow that. I can find restaurants, and tell you about them.
