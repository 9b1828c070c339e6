# Small words that the dialogue state looks for, as tokens.
negations: [not, "no", "'t", never, without, dont, non, nothing, nope]
# These turn a word into its opposite.
negating_affixes: [un, in, im, ir, il, dis, non, less, free]
# Just before a negation, these undo it.
affirming: [why]
# With one of these, a tag takes the place of the earlier ones.
replacing: [instead, rather, how about, what about, meant, swap, switch, change]
# With one of these, so does any value.
substitutions: [instead]
# These point at the row under discussion,
pronouns: [it, its, that, this, they, their, them, he, his, she, her, him]
# these at the user's own rows,
possessives: [my, our]
# These may stand between a noun and its number, as in 'order no. 17'.
numbering: [number, "no", nr, id, ref, reference]
# In a question about one's own order or request, these ask for its status,
progress: [where, shipped, dispatched, despatched, sent, posted, delivered, arrived, on its way, on the way, ready, paid,
           cancelled, canceled, refunded, returned, approved, accepted, rejected, confirmed, processed, completed,
           finished, done, resolved, fixed, closed, pending, delayed, late]
# unless one of these asks for something else.
open_questions: [when, who, why, how, which, what]
# and these at the rows of a list.
among: [these, those, them, one, three, two, list]
# These ask for another row,
others: [other, others, else, another, alternative, alternatives, different, more]
# these for a sum,
totals: [total, totals, sum, altogether, combined, in all, add, added, together, overall, across, between them, all]
# and these show that a message is a question.
questions: [is, are, was, were, does, do, did, can, could, will, would, has, have, any, what, how, whether, if, got]
# After 'or', one of these makes a bound and no alternative: '4 or more'.
bounds: [more, less, fewer, higher, lower, better, worse, above, below, over, under, later, earlier, newer, older,
         bigger, larger, smaller, longer, shorter, cheaper, greater, up, so, before, after, sooner, thereabouts]
# These only say how much or which way, and are no wish by themselves.
degrees: [too, very, quite, really, rather, fairly, pretty, per, way, round, around]
# Between two values, one of these takes back the first.
corrections: [sorry, i mean, i meant, no wait, oh no, or rather, actually no, scratch that, make that, oops]
# These show the act, where the network is unsure of it.
restarts: [start again, start over, start afresh, start fresh, start from scratch, new search, new topic, new idea,
           new question, different question, forget it, forget that, forget all that, never mind that]
details: [details, detail, info, information, everything, describe]
holds: [hold on, hang on, not yet, one moment, just a moment]
counts: [how many]
# A request for a number has one of these.
counting: [many, much, number, count, tally, amount, quantity, total, sum, "#"]
# These swap the two ends of a journey,
reversals: [other way, way back, return journey, return trip, reverse, opposite direction, other direction]
# these ask for any row at all,
anything: [anything, whatever, surprise me, any one, at random]
# these say that a column does not matter,
indifference: [any, anything, anywhere, whatever, whichever, wherever, either, surprise me, "'t care", dont care, not care,
               "'t matter", not matter, "'t mind", no preference, no particular, no certain, not picky, not important,
               doesnt matter, no matter, no specific, no object, no issue, have a preference, irrelevant, up to you,
               anytime, whenever]
# these say so of the column that would answer a question,
any_answer: {anywhere: where, wherever: where, anytime: when, whenever: when}
# these make a bound of the number after them,
comparisons: [under, below, over, above, than, least, most, max, min]
# and these may come before a name.
titles: [dr, doctor, mr, mrs, ms, miss, prof, professor, sir]

# How the bot puts a query into words.
tests: {eq: "{}", ne: "not {}", has: "with {}", has_any: "with {}", lacks: "without {}",
        lt: "under {}", lte: "at most {}", gt: "over {}", gte: "at least {}"}
tests_of_time: {lt: "before {}", lte: "up to {}", gt: "after {}", gte: "from {}"}
orders: {asc: "lowest {} first", desc: "highest {} first"}
orders_of_time: {asc: "earliest {} first", desc: "latest {} first"}
roles: {min: "the lowest {}", max: "the highest {}", low: "low {}", high: "high {}", less: "less {}", more: "more {}",
        any: "any {}", ask: "the {}", sum: "the total {}", mean: "the average {}", afresh: "a new search",
        place: "a place in the list", last: "the last one", previous: "the one before", size: "the length of the list"}
everything: anything
another: another

# How it states facts.
facts:
  first: "The {column} of {name} is {value}."
  further: "Its {column} is {value}."
  flag: "{name} is marked “{column}: {value}”."
  unknown: "I don't know the {column} of {name}."
  "true": "Yes, {}"
  "false": "No, {}"
