# How people say numbers, days and times in a message. Everything is in lower case.

# Beside the number words up to 100.
numbers: {a couple of: 2, a couple: 2, couple of: 2, couple: 2, a pair of: 2, single: 1, double: 2, triple: 3,
          half a dozen: 6, one and a half: 1.5, nil: 0, ground: 0, once: 1, twice: 2, quad: 4, dual: 2, solo: 1}
# These count only before a unit or a scale, as in 'half an hour' and 'a grand'.
shares: {a: 1, an: 1, half a: 0.5, half an: 0.5, half: 0.5, a quarter of an: 0.25, quarter of an: 0.25,
         a quarter of a: 0.25, quarter of a: 0.25, three quarters of an: 0.75}
scales: {dozen: 12, hundred: 100, k: 1000, grand: 1000, thousand: 1000, thousands: 1000, m: 1000000, mil: 1000000,
         mn: 1000000, million: 1000000, millions: 1000000, bn: 1000000000, billion: 1000000000, billions: 1000000000}
amounts: {a fiver: 5 gbp, a tenner: 10 gbp, a fortnight: 2 week, a decade: 10 year, a century: 100 year,
          freezing: "0"}
# Units that a message has and a table seldom does, each as an amount of one that it has.
units: {square metres: 1 m2, square meters: 1 m2, square metre: 1 m2, square meter: 1 m2, sq metres: 1 m2,
        sq meters: 1 m2, m²: 1 m2, square feet: 1 sqft, square foot: 1 sqft, sq feet: 1 sqft, cals: 1 kcal,
        calorie: 1 kcal, per cent: 1 %, ton: 1 t, tons: 1 t, stone: 14 lb, kms: 1 km, p: 0.01 gbp, pence: 0.01 gbp,
        cents: 0.01 usd, decades: 10 year, fortnights: 2 week, centimetre: 1 cm, millimetre: 1 mm, megabyte: 1 mb}
# Headers that are a unit.
header_units: {nights: day}
# Between two numbers, one of these lets the first share the unit of the second: '1 to 2 hours'.
range_words: ["-", "–", to, and, or, till, until]
# Places in a list that are no ordinals.
places: {top: 1, former: 1, latter: 2, middle: 2}

days: {today: 0, tonight: 0, now: 0, right away: 0, straight away: 0, immediately: 0, this morning: 0,
       this afternoon: 0, this evening: 0, tomorrow: 1, tmrw: 1, tmr: 1, tomorow: 1, tommorow: 1, tommorrow: 1,
       day after tomorrow: 2, yesterday: -1, last night: -1, day before yesterday: -2}
# Which one of a period is meant, counted from the present one.
offsets: {this: 0, current: 0, the: 0, next: 1, coming: 1, following: 1, last: -1, previous: -1, past: -1}
# Words that reach back from today, and words that reach forward.
back: [last, past, previous]
forward: [next, coming, within]
# The first month and the number of months, north of the equator.
seasons: {spring: [3, 3], summer: [6, 3], autumn: [9, 3], fall: [9, 3], winter: [12, 3],
          q1: [1, 3], q2: [4, 3], q3: [7, 3], q4: [10, 3]}
holidays: {christmas: [12, 25], xmas: [12, 25], christmas eve: [12, 24], new year: [1, 1], halloween: [10, 31]}
decades: {twenties: 20, thirties: 30, forties: 40, fifties: 50, sixties: 60, seventies: 70, eighties: 80,
          nineties: 90, noughties: 0}
# Monday is 0.
weekdays: {weekend: [5, 6], weekends: [5, 6], weekday: [0, 4], weekdays: [0, 4], weeknight: [0, 4],
           weeknights: [0, 4], during the week: [0, 4], midweek: [1, 3]}
parts_of_day: {morning: ["00:00", "11:59"], lunchtime: ["12:00", "13:59"], afternoon: ["12:00", "17:59"],
               evening: ["17:00", "23:59"], tonight: ["17:00", "23:59"], night: ["20:00", "23:59"],
               daytime: ["08:00", "17:59"]}
times: {lunch: "12:00"}
# Minutes from the hour.
clock: {half past: 30, half: 30, quarter past: 15, quarter to: -15, ten past: 10, ten to: -10}
