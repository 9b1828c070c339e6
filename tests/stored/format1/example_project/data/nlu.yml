version: "3.1"

nlu:
- intent: greet
  examples: |
    - hi
    - hello
    - hey
    - hey there
    - good morning
    - good evening
    - good afternoon
    - hiya
    - hello there
    - hi bot
    - howdy
    - morning
    - evening

- intent: goodbye
  examples: |
    - bye
    - goodbye
    - see you
    - see you later
    - that's all for now
    - bye bye
    - good night
    - have a nice day
    - I'm done
    - catch you later
    - that will be all

- intent: thank
  examples: |
    - thanks
    - thank you
    - thanks a lot
    - many thanks
    - cheers
    - thank you so much
    - great, thanks
    - much appreciated
    - lovely, thank you
    - thx
    - thanks for your help

- intent: ask_help
  examples: |
    - help
    - what can you do?
    - how does this work?
    - who are you?
    - are you a bot?
    - what can I ask you?
    - I need help
    - what do you know?
    - how do I use this?

- intent: search
  examples: |
    - I'm hungry
    - find me a restaurant
    - I need somewhere to eat
    - can you recommend a place for dinner?
    - where should we eat tonight?
    - I'd like Italian food
    - something French in Old Town
    - any Thai places in Riverside?
    - I fancy Japanese
    - we want Indian tonight
    - Mexican please
    - Greek
    - in Docklands
    - somewhere near Northgate
    - Riverside
    - how about Thai instead?
    - what about Old Town?
    - make it Indian
    - actually, I'd prefer Greek
    - Italian under 30
    - somewhere for less than 20
    - no more than 25 a head
    - up to 40 pounds
    - Japanese with at least 4.5 stars
    - rated 4 or better
    - anything rated above 4.5
    - is there a Mexican restaurant in Northgate?
    - I'm looking for a French place
    - get me a table somewhere in Docklands
    - I'm in the mood for sushi
    - book a table at an Italian restaurant
    - a Thai place with a terrace
    - somewhere we can sit outside in Riverside
    - I want Korean food
    - do you have Turkish food?
    - no, Indian

- intent: show_list
  examples: |
    - show me a list
    - what are the options?
    - list the Italian places
    - show me all the French restaurants
    - which Japanese restaurants are there?
    - give me a few options in Riverside
    - can I see some choices?
    - list the restaurants in Docklands
    - what Indian places do you have?
    - show me several
    - give me the top three
    - what else is on the list?
    - let me see them all

- intent: accept
  examples: |
    - yes
    - yes please
    - sounds good
    - perfect
    - book it
    - that works
    - great, let's go there
    - ok
    - sure
    - I'll take it
    - go ahead
    - yeah
    - lovely
    - please reserve it
    - that's fine
    - let's do that
    - yep
    - book a table at Baan Mali
    - reserve Tre Limoni
    - book the second one
    - make a reservation
    - sounds great

- intent: reject
  examples: |
    - no
    - no thanks
    - something else
    - not that one
    - I don't like it
    - anything else?
    - another one please
    - next
    - nope
    - been there already
    - got anything different?
    - I'd rather not
    - not really
    - do you have another?
    - nah
    - try again
    - somewhere else please
    - that doesn't work for me

- intent: choose
  examples: |
    - the first one
    - the second one
    - the third
    - the last one
    - the last
    - number 2
    - actually, the first one
    - tell me about the second
    - the fifth one
    - what about the third one?
    - tell me about Chez Odile
    - Forno Rosso
    - what is Ramen Hachi like?
    - the previous one
    - go back to the one before
    - more about Little Edo please
    - the 2nd
    - I'm interested in the first

- intent: ask_cheapest
  examples: |
    - the cheapest
    - which is cheapest?
    - the cheapest one please
    - what's the least expensive?
    - which costs the least?
    - the lowest price
    - the most affordable one
    - the cheapest Italian place
    - what's the cheapest restaurant in Riverside?

- intent: ask_best
  examples: |
    - the best one
    - which is best?
    - which has the best rating?
    - the top rated
    - the highest rated one
    - which one has the most stars?
    - the best rated please

- intent: ask_phone
  examples: |
    - what's their phone number?
    - phone?
    - can I have the number?
    - how do I call them?
    - give me the phone number of Chez Odile
    - what's the number for Forno Rosso?
    - telephone number please
    - I'd like to ring them
    - how can I contact it?
    - and the phone?
    - what's the phone number of the second one?
    - can I call Baan Mali?

- intent: ask_address
  examples: |
    - where is it?
    - what's the address?
    - address please
    - how do I get there?
    - where is Tre Limoni?
    - what street is it on?
    - where can I find Ramen Hachi?
    - and the address?
    - where are they located?
    - where's the first one?
    - what's the address of Bistro Marcel?

- intent: ask_price
  examples: |
    - how much is it?
    - is it expensive?
    - what does it cost?
    - what are the prices like?
    - how much is Kitsune Counter?
    - how pricey is it?
    - what will I pay?
    - price?
    - how much does the second one cost?
    - how expensive is Umi no Ie?

- intent: ask_terrace
  examples: |
    - does it have a terrace?
    - can we sit outside there?
    - is there outdoor seating?
    - do they have a garden?
    - does Forno Rosso have a terrace?
    - can you eat outdoors at Little Edo?
    - has it got tables outside?
    - does the first one have a terrace?
