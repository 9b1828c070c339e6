version: "3.1"

intents:
- greet
- goodbye
- thank
- ask_help
- search
- show_list
- accept
- reject
- choose
- ask_cheapest
- ask_best
- ask_phone
- ask_address
- ask_price
- ask_terrace

entities: [name, cuisine, area, phone, address]

slots:
  kb_name: {type: any, mappings: [{type: custom}]}
  kb_cuisine: {type: any, mappings: [{type: custom}]}
  kb_area: {type: any, mappings: [{type: custom}]}
  kb_price: {type: any, mappings: [{type: custom}]}
  kb_rating: {type: any, mappings: [{type: custom}]}
  kb_phone: {type: any, mappings: [{type: custom}]}
  kb_address: {type: any, mappings: [{type: custom}]}
  kbmem_query: {type: any, mappings: [{type: custom}]}
  kbmem_row: {type: any, mappings: [{type: custom}]}
  kbmem_list: {type: any, mappings: [{type: custom}]}

responses:
  utter_kb_query:
  - text: ""
  utter_kb_list_item:
  - text: "{kb_name}: {kb_cuisine}, {kb_area}, about £{kb_price}, rated {kb_rating}"
  utter_greet:
  - text: Hello! Tell me what you'd like to eat, and I'll find you a table.
  utter_help:
  - text: I find restaurants by cuisine, area, price and rating, and I know their phone numbers and addresses. Try "Italian under 30".
  utter_ask_wishes:
  - text: Gladly. Which cuisine, or which part of town?
  utter_suggest:
  - text: How about {kb_name}? It's {kb_cuisine}, in {kb_area}, and rated {kb_rating}.
  utter_list:
  - text: "The best rated are:\n{kbmem_list}"
  utter_describe:
  - text: "{kb_name} is {kb_cuisine}, at about £{kb_price} a head. Shall I book it?"
  utter_booked:
  - text: Done. You have a table at {kb_name}.
  utter_phone:
  - text: You can reach {kb_name} on {kb_phone}.
  utter_no_phone:
  - text: I have no phone number for {kb_name}, I'm afraid.
  utter_address:
  - text: "{kb_name} is at {kb_address}, in {kb_area}."
  utter_price:
  - text: Expect about £{kb_price} a head at {kb_name}.
  utter_has_terrace:
  - text: Yes, {kb_name} has a terrace.
  utter_no_terrace:
  - text: No, {kb_name} only has tables inside.
  utter_which_one:
  - text: Which restaurant do you mean?
  utter_nothing_found:
  - text: I know no place like that. Shall we try something else?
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
