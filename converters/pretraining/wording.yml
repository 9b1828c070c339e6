# Wording for templates.py, model-written. `a|b` is either, and () groups. $v is a value, $w another, $c a column's
# header, $n and $m are numbers, $row and $other are rows, $things the table's name, and $wish a thing that it lacks.
# Each pattern is filed under the roles of its slots, in order. A role of - leaves a slot unlabelled.
openings: ["hi, ", "Hello! ", "ok ", "ok so ", "hmm ", "thanks. ", "Great, thanks. ", "right, ", "um ", "hey ", "sorry, ",
           "Good morning. ", "cool. ", "and ", "quick question: ", "oh and ", "nice, ", "actually ", "wait, "]
closings: [" please", " pls", ", thanks", " thx", " if possible", " if you can", ", cheers", " for me", " then", " :)"]
joints: [", ", " and ", ". ", ". Also ", ", and ", "; ", ". Oh and ", " - "]
conjunctions: [", ", " and ", " ", ", ", " but ", ", and "]

category:
  eq: ["$v", "$v", "$v", "(in|with|from|by|for|at) $v", "$c (is |= |: |of |)$v", "$v $c", "(only|just) $v", "$v (only|ones)",
       "(why not|how about|what about|maybe|preferably|has to be|must be|I don't mind|nothing but|make it) $v",
       "$v (instead|would be nice|is fine|is a must)", "(can't go wrong with|wouldn't mind|can't do without) $v"]
  ne: ["(not|no|except|excluding|anything but|other than|apart from|without|not in|not from|nothing|avoid|skip) $v",
       "(I don't want|I hate|I can't stand|not keen on|leave out|that isn't|that aren't|outside|besides) $v", "non-$v",
       "$v (is out|won't do|is no good|excluded)", "any $c (but|except|other than) $v", "$c (not|isn't|is not) $v"]
  eq eq: ["(either |in |)$v or $w", "$v or $w", "$v/$w", "$v or (maybe|else|possibly) $w", "$v or $w, (either is fine|I don't mind which)"]
  ne ne: ["neither $v nor $w", "(not|no|without|anything but|except) $v or $w", "(except|excluding|apart from) $v and $w", "no $v(,| and) no $w"]
  eq -: ["$v (instead of|rather than) $w"]
  also: ["$v (is fine too|as well|would also do|is also ok)", "(also include|add|or) $v"]
number:
  eq: ["$n $c", "$c (of |is |= |)$n", "(with|exactly|with exactly) $n $c", "$c exactly $n", "(a |the |)$n( |-)$c( one|)", "$n $c"]
  lt: ["$c (under|below|less than|lower than|<|smaller than) $n", "(with |)(under|below|less than|fewer than) $n $c",
       "$c not (as much as|reaching) $n"]
  lte: ["$c (at most|up to|no more than|not over|not above|max|no higher than|not exceeding|<=|capped at|within) $n",
        "(at most|up to|no more than|not more than|max|a maximum of|nothing over|nothing above) $n $c", "(max|maximum) $c (of |)$n",
        "$n $c (or less|or fewer|max|tops|at most|or under|and below)", "$c (of |)$n (or less|or lower|or below|max|and under)"]
  gt: ["$c (over|above|more than|higher than|greater than|>|exceeding|beyond) $n", "(with |)(over|above|more than) $n $c"]
  gte: ["$c (at least|of at least|no less than|not under|not below|min|no lower than|>=) $n", "$n+ $c", "$c $n+",
        "(at least|no less than|no fewer than|minimum|a minimum of|nothing under|nothing below) $n $c", "(min|minimum) $c (of |)$n",
        "$n $c (or more|minimum|at least|and up|or above)", "$n or more $c", "$c (of |)$n (or more|or higher|or above|and up|upwards)"]
  near: ["$c (around|about|roughly|close to|approximately) $n", "(around|about|roughly) $n $c"]
  gte lte: ["$c between $n and $m", "between $n and $m $c", "$c (from |)$n to $m", "$n( to |-)$m $c", "$c in the $n-$m range"]
  gt lt: ["$c (over|above|more than) $n (but|and) (under|below|less than) $m"]
  eq eq: ["$n or $m $c"]
date:
  eq: ["$c (is |)$n"]
  lt: ["$c (before|earlier than|prior to) $n"]
  lte: ["$c (by|no later than|not after|up to|until) $n", "$c $n (or earlier|at the latest)", "nothing with $c after $n"]
  gt: ["$c (after|later than) $n"]
  gte: ["$c (since|no earlier than|not before) $n", "$c (from |)$n (onwards|or later)", "nothing with $c before $n"]
  gte lte: ["$c between $n and $m", "$c from $n (to|until) $m"]
flag:
  "yes": ["(with |has |must have |needs |that is |only |)$c", "$c (is a must|required|only|please)"]
  "no": ["(without|no|not|with no|that isn't|that doesn't have|that aren't) $c", "non-$c"]
ranking:
  min: ["(with |)(the |)[(lowest|smallest|least|fewest|minimum) $c]"]
  max: ["(with |)(the |)[(highest|biggest|most|largest|greatest|maximum) $c]"]
  less: ["(with |)(a |)[(lower|smaller|less|fewer) $c]"]
  more: ["(with |)(a |)[(higher|bigger|more|larger) $c]"]
  low: ["(with |)(a |)[(low|small) $c]"]
  high: ["(with |)(a |)[(high|large|lots of|plenty of) $c]"]
lifting:
  any: ["(any|forget the|never mind the|ignore the|drop the|I don't care about the|whatever) [$c]", "[$c] (doesn't matter|is not important|can be anything)"]
wishes:
  wish: ["(with|that has|must have|without|with good|and) $wish"]

# $all is the constraints.
requests:
  search: ["$all", "$all", "$things $all", "(find|show me|I need|I want|looking for|got|is there|do you have) (one|something|anything|$things) $all",
           "(which|what) (ones|$things) (are|have) $all", "any $things $all", "(which one|which|who) (is|has) $all"]
  list: ["(list|list all|show me all|show all|give me a list of|all the|name all the|list every one of the) $things $all", "list (them|everything|the ones|those) $all"]
  count: ["how many ($things|of them|are there|are|have|do you have) $all", "(count the|number of|total number of) $things $all"]
totals:
  sum: ["(what is the |what's the |)(total|combined|sum of the|overall) [$c]", "(add up|sum) the [$c]"]
  mean: ["(what is the |what's the |)(average|mean|avg|typical) [$c]"]
facts: ["(what is|what's|whats|tell me|give me|do you know) (the|its) $all", "(what is|what's|tell me) the $all (of|for) $row",
        "$row $all", "(and |)(the |its |)$all?", "what is $row's $all", "(what|which) $all (is it|does it have|is $row|does $row have)"]
checks: ["(is|does) (it|that|that one|this one|$row|$row) (have |)$all", "(is|does) $row (have |)$all?"]
