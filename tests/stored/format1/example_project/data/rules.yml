version: "3.1"

rules:
- rule: explain what the bot does
  steps:
  - intent: ask_help
  - action: utter_help

- rule: say goodbye
  steps:
  - intent: goodbye
  - action: utter_goodbye
