recipe: default.v1
assistant_id: restaurant_bot
language: en

pipeline:
- name: rasa_kbmem.KBEntityFeaturizer
  knowledge_base: kb/restaurants.csv
  intents: true
  columns:
    price: {unit: GBP}
    terrace: {words: [outside, outdoor, garden]}
    # No restaurant has these. They are the booking form's.
    party: {type: number, stored: false, words: [people, guests, table]}
    date: {type: date, stored: false}
    time: {type: time, stored: false}

policies:
- name: RulePolicy
- name: rasa_kbmem.KBMemPolicy
  knowledge_base: kb/restaurants.csv
