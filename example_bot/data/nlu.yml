version: "3.1"

# The parser gives each message its intent. A message with the same words as an example gets the example's.
nlu:
- intent: search
  examples: |
    - I'm hungry
- intent: accept
  examples: |
    - make a reservation
    - book a table
