version: "3.1"

rules:
- rule: greet
  steps:
  - intent: greet
  - action: utter_greet

- rule: explain what the bot does
  steps:
  - intent: help
  - action: utter_help

- rule: answer thanks
  steps:
  - intent: thank
  - action: utter_welcome

- rule: say goodbye
  steps:
  - intent: goodbye
  - action: utter_goodbye

- rule: own up to a message that was not understood
  steps:
  - intent: nlu_fallback
  - action: action_default_fallback

- rule: leave the form
  condition:
  - active_loop: booking_form
  steps:
  - or:
    - intent: wait
    - intent: refuse
  - action: action_deactivate_loop
  - active_loop: null
  - action: utter_not_booked
