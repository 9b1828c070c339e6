# kinds of column, model-written: `headers` are words in such a column's header, `words` are how a message refers to it,
# and `low` and `high`, for ordered kinds only, are words for a low and a high value.
price:
  headers: [price, cost, fee, fare, rent, rate, charge, tuition, premium, msrp, rrp, tariff, admission, toll, pricing,
    pricerange, usd, eur, gbp, amount, subscription, dues]
  words: [how much, pay, spend, budget, costs, priced, go for, goes for, sell for, afford, money, set me back,
    price range, price tag, dollars, euros, pounds, bucks, quid]
  low: [cheap, cheaper, cheapest, cheaply, affordable, inexpensive, bargain, economical, low cost, low priced,
    budget friendly, on a budget, reasonably priced]
  high: [expensive, pricey, pricy, pricier, priciest, dear, dearer, dearest, steep, steeper, steepest, costly, costlier,
    costliest, upscale, upmarket, high end, luxury, fancy, fancier, fanciest, posh]
pay:
  headers: [salary, pay, wage, wages, income, earnings, compensation, remuneration, stipend, bonus, payroll, comp]
  words: [how much, earn, earns, earning, earner, make, makes, paid, pays, paying, paycheck, take home]
  low: [low paid, lower paid, lowest paid, worst paid, poorly paid, underpaid, low paying, lowest paying, poorer,
    poorest]
  high: [well paid, better paid, best paid, highly paid, highest paid, high paying, best paying, highest paying,
    lucrative, top earner, rich, richer, richest]
rating:
  headers: [rating, score, stars, star, grade, review, quality, satisfaction, imdb, metascore, gpa, mark, nps]
  words: [rated, how good, reviewed, reviews, scored, graded, feedback, reputation, any good, people think]
  low: [bad, worse, worst, poor, poorer, poorest, terrible, awful, mediocre, low rated, lowest rated, poorly rated,
    badly reviewed]
  high: [good, better, best, top, great, greatest, excellent, finest, outstanding, acclaimed, top rated, highly rated,
    well rated, best rated, highest rated, well reviewed]
rank:
  headers: [rank, ranking, position, standing, seed, placing, placement, pos]
  words: [ranked, placed, seeded, finished, standings, league table, chart]
  low: [best, better, top, leading, first, highest ranked, higher ranked, top ranked, number one]
  high: [worst, worse, bottom, last, lowest ranked, lower ranked]
duration:
  headers: [duration, runtime, length, time, minutes, mins, min, hours, hrs, days, weeks, months, nights, seconds, term,
    playtime, period, turnaround]
  words: [how long, take, takes, last, lasts, lasting, running time, run for, how much time]
  low: [short, shorter, shortest, quick, quicker, quickest, quickly, fast, faster, fastest, brief, briefer, briefest,
    speedy]
  high: [long, longer, longest, lengthy, lengthier, lengthiest, slow, slower, slowest, time consuming]
distance:
  headers: [distance, dist, km, miles, mi, kilometres, kilometers, proximity, radius]
  words: [how far, how close, how near, away, far away, walk]
  low: [near, nearer, nearest, nearby, close, closer, closest, short, shorter, shortest, walking distance]
  high: [far, farther, farthest, further, furthest, distant, remote, remotest, long, longer, longest]
size:
  headers: [size, area, sqft, sqm, m2, km2, acres, acreage, hectares, footage, surface, dimensions, diameter, inches,
    volume]
  words: [how big, how large, how small, sized, square feet, square metres, square meters, floor space, space]
  low: [small, smaller, smallest, tiny, tinier, tiniest, little, compact, mini, cosy, cozy]
  high: [big, bigger, biggest, large, larger, largest, huge, spacious, roomy, roomier, roomiest, giant, massive, vast,
    enormous]
weight:
  headers: [weight, mass, wt, kg, lbs, lb, grams, oz, tonnes, tons, tonnage]
  words: [how heavy, how light, weigh, weighs, weighing, kilos, kilograms, pounds, ounces]
  low: [light, lighter, lightest, lightweight, ultralight, portable]
  high: [heavy, heavier, heaviest, hefty, heftier, heftiest, weighty, massive, bulky]
height:
  headers: [height, ht, stature, hgt]
  words: [how tall, how high, stand, stands]
  low: [short, shorter, shortest, low, lower, lowest, small, smaller, smallest]
  high: [tall, taller, tallest, high, higher, highest, towering]
length:
  headers: [length, len, span, wingspan, loa]
  words: [how long, how short, stretch, stretches]
  low: [short, shorter, shortest]
  high: [long, longer, longest, lengthy, lengthier, lengthiest]
speed:
  headers: [speed, velocity, mph, kph, kmh, knots, mbps, gbps, ghz, mhz, rpm, bandwidth, throughput, ppm]
  words: [how fast, how quick, how quickly, top speed]
  low: [slow, slower, slowest, slowly, sluggish]
  high: [fast, faster, fastest, quick, quicker, quickest, speedy, speedier, speediest, rapid, swift, swiftest,
    high speed]
age:
  headers: [age, ages, aged]
  words: [how old, how young, years old, year old, months old]
  low: [young, younger, youngest, youthful, junior, new, newer, newest]
  high: [old, older, oldest, elder, eldest, elderly, senior, mature]
year:
  headers: [year, yr, founded, built, established, released, published, vintage, opened, born, release, debut, launched,
    discovered, since]
  words: [when, what year, which year, how old, came out, come out, made in, date from, dates from, date back, decade,
    century]
  low: [old, older, oldest, early, earlier, earliest, first, ancient, classic, historic, antique]
  high: [new, newer, newest, recent, recently, most recent, late, later, latest, modern, young, younger, youngest,
    contemporary]
date:
  headers: [date, dated, created, updated, modified, posted, timestamp, datetime, dt, hired, joined, issued, submitted,
    ordered, filed, reported]
  words: [when, what day, which day, what date, how long ago, scheduled]
  low: [old, older, oldest, early, earlier, earliest, first, soon, sooner, soonest, next]
  high: [new, newer, newest, recent, recently, most recent, late, later, latest, last]
time:
  headers: [time, hour, slot, showtime, schedule, timeslot, kickoff]
  words: [when, what time, o'clock, time of day, scheduled]
  low: [early, earlier, earliest, first, soon, sooner, soonest]
  high: [late, later, latest, last]
start:
  headers: [start, starts, begin, begins, departure, depart, departs, dep, leave, leaves, opening, opens, open, checkin,
    kickoff, pickup, commencement]
  words: [when, what time, starting, beginning, leaving, departing, take off, takes off, set off, kick off, check in,
    commence]
  low: [early, earlier, earliest, first, soon, sooner, soonest, next]
  high: [late, later, latest, last]
end:
  headers: [end, ends, finish, arrival, arrive, arrives, arr, closing, closes, close, due, deadline, expiry, expiration,
    expires, until, checkout, eta, maturity]
  words: [when, what time, ending, finishes, arriving, get in, gets in, get there, land, lands, shut, shuts, expire,
    run out, runs out, check out, open until, till, valid until]
  low: [early, earlier, earliest, first, soon, sooner, soonest, next]
  high: [late, later, latest, last]
origin:
  headers: [origin, from, source, departure, src, orig, provenance, pickup]
  words: [where from, come from, comes from, coming from, leaving from, departing from, out of, starting from,
    originate, originates, made in, native to]
destination:
  headers: [destination, to, dest, arrival, terminus, dropoff, target]
  words: [where to, going to, go to, goes to, heading, headed, bound for, into, towards, arriving in, arriving at,
    fly to, get to]
place:
  headers: [city, area, location, region, country, town, place, state, district, neighbourhood, neighborhood, borough,
    county, province, site, venue, zone, continent, village, suburb, campus, branch, office, headquarters, hq, loc,
    municipality, territory]
  words: [where, whereabouts, located, based, situated, part of town, side of town, held, lives, found in]
person:
  headers: [author, owner, teacher, instructor, manager, assignee, contact, person, lead, agent, doctor, coach, host,
    speaker, writer, tutor, professor, lecturer, supervisor, guide, organizer, organiser, curator, chef, founder, ceo,
    reporter, editor, captain, driver, technician, rep, trainer, creator, inventor, designer, architect, customer,
    client, requester]
  words: [who, whom, whose, by whom, in charge, responsible, run by, led by, taught by, written by, owned by,
    managed by, assigned to, handled by, wrote, teaches, owns, runs, leads, manages, handles]
category:
  headers: [category, type, kind, genre, class, style, group, classification, cat, subcategory, family, variety,
    segment, format, subtype]
  words: [what kind, what type, what sort, sort of, kind of, type of, classified, categorised, categorized]
phone:
  headers: [phone, telephone, tel, mobile, cell, ph, hotline, extension, ext, landline]
  words: [number, phone number, contact number, call, ring, dial, reach, contact, get in touch]
address:
  headers: [address, addr, street, road, location]
  words: [where, where exactly, located, directions, find it, get there, street address, whereabouts]
capacity:
  headers: [capacity, seats, seating, sleeps, occupancy, guests, passengers, berths, places, spots, pax, cap]
  words: [how many people, how big, hold, holds, fit, fits, seat, seater, accommodate, accommodates, room for, people]
  low: [small, smaller, smallest, intimate, tiny]
  high: [big, bigger, biggest, large, larger, largest, roomy, roomier, roomiest, spacious, huge]
quantity:
  headers: [quantity, qty, stock, inventory, count, units, copies, remaining, onhand]
  words: [how many, left, in stock, on hand, available, supply]
  low: [few, fewer, fewest, scarce, scarcer, scarcest, running low, running out]
  high: [many, plenty, plentiful, abundant, well stocked]
depth:
  headers: [depth, draft, draught]
  words: [how deep, how shallow, how far down]
  low: [shallow, shallower, shallowest]
  high: [deep, deeper, deepest]
width:
  headers: [width, breadth, beam, wd]
  words: [how wide, how narrow, across]
  low: [narrow, narrower, narrowest, slim, slimmer, slimmest]
  high: [wide, wider, widest, broad, broader, broadest]
thickness:
  headers: [thickness, thick]
  words: [how thick, how thin]
  low: [thin, thinner, thinnest, slim, slimmer, slimmest]
  high: [thick, thicker, thickest, chunky, chunkier, chunkiest]
volume:
  headers: [volume, vol, litres, liters, ml, gallons, displacement, capacity]
  words: [how big, hold, holds, how many litres, how many liters]
  low: [small, smaller, smallest]
  high: [big, bigger, biggest, large, larger, largest]
temperature:
  headers: [temperature, temp, celsius, fahrenheit, kelvin, degrees]
  words: [how hot, how cold, how warm, heat]
  low: [cold, colder, coldest, cool, cooler, coolest, chilly, chillier, chilliest, freezing]
  high: [hot, hotter, hottest, warm, warmer, warmest, scorching]
power:
  headers: [power, horsepower, hp, bhp, watts, wattage, kw, mw, output, torque]
  words: [how powerful, how strong, horses]
  low: [weak, weaker, weakest, underpowered]
  high: [powerful, strong, stronger, strongest, mighty, mightiest, high powered]
calories:
  headers: [calories, calorie, kcal, cal, energy, kj]
  words: [how many calories, how fattening]
  low: [light, lighter, lightest, low cal, healthy, healthier, healthiest, slimming]
  high: [heavy, heavier, heaviest, rich, richer, richest, fattening, filling, hearty, calorific]
consumption:
  headers: [consumption, usage, kwh, draw]
  words: [use, uses, consume, consumes, electricity, energy use, burn, burns]
  low: [efficient, economical, frugal, thrifty, energy saving]
  high: [thirsty, thirstier, thirstiest, power hungry, wasteful, inefficient]
noise:
  headers: [noise, db, dba, decibels, loudness, sound]
  words: [how loud, how noisy, how quiet]
  low: [quiet, quieter, quietest, silent, peaceful]
  high: [loud, louder, loudest, noisy, noisier, noisiest]
difficulty:
  headers: [difficulty, level, complexity, skill, effort]
  words: [how hard, how difficult, how easy, how tough]
  low: [easy, easier, easiest, simple, simpler, simplest, gentle, gentler, gentlest, beginner, basic]
  high: [hard, harder, hardest, difficult, tough, tougher, toughest, challenging, demanding, advanced, strenuous,
    complex, tricky, trickier, trickiest]
priority:
  headers: [priority, urgency, importance, prio]
  words: [how urgent, how important, prioritised, prioritized]
  low: [minor, trivial, unimportant, non urgent, can wait]
  high: [urgent, important, critical, pressing, top priority]
severity:
  headers: [severity, impact, seriousness, sev, criticality]
  words: [how bad, how serious, how severe]
  low: [mild, milder, mildest, minor, trivial, slight]
  high: [severe, serious, bad, worse, worst, critical, major, grave, gravest]
risk:
  headers: [risk, volatility, danger, hazard, threat]
  words: [how risky, how safe, how dangerous]
  low: [safe, safer, safest, secure, conservative, stable, cautious]
  high: [risky, riskier, riskiest, dangerous, volatile, hazardous, aggressive, speculative, unsafe]
safety:
  headers: [safety, ncap, security]
  words: [how safe, crash test]
  low: [unsafe, dangerous]
  high: [safe, safer, safest, secure]
popularity:
  headers: [popularity, views, likes, downloads, followers, plays, streams, votes, subscribers, fans, installs,
    listeners]
  words: [how popular, viewed, liked, downloaded, followed, streamed, watched]
  low: [unpopular, obscure, niche, little known, lesser known]
  high: [popular, famous, trending, well known, best known, hottest, viral]
attendance:
  headers: [attendance, visitors, attendees, footfall, crowd, ridership, traffic, turnout, visits]
  words: [how busy, how many people, visited, attended]
  low: [quiet, quieter, quietest, empty, emptier, emptiest, uncrowded]
  high: [busy, busier, busiest, crowded, popular, packed]
population:
  headers: [population, pop, inhabitants, residents, citizens]
  words: [how many people, people live, live there, people, how big]
  low: [small, smaller, smallest, tiny, sparsely populated]
  high: [big, bigger, biggest, large, larger, largest, populous, populated]
density:
  headers: [density]
  words: [how dense, per square]
  low: [sparse, sparser, sparsest]
  high: [dense, denser, densest, densely, crowded]
experience:
  headers: [experience, exp, tenure, seniority, yoe]
  words: [how experienced, how long, years of experience, practising, practicing, been working]
  low: [inexperienced, junior, new, newer, newest, novice, rookie]
  high: [experienced, senior, seasoned, veteran, longest serving]
mileage:
  headers: [mileage, odometer, miles, km, kilometres, kilometers]
  words: [how many miles, on the clock, driven]
  low: [barely used, lightly used, hardly driven]
  high: [well used, heavily used]
efficiency:
  headers: [efficiency, mpg, economy, mpge, kmpl, seer]
  words: [how efficient, fuel economy, gas mileage, miles per gallon, on fuel, on gas]
  low: [inefficient, thirsty, thirstier, thirstiest, wasteful, gas guzzler]
  high: [efficient, economical, frugal, fuel efficient, energy efficient]
range:
  headers: [range, reach, autonomy]
  words: [how far, on a charge, on one charge, on a tank]
  low: [short, shorter, shortest]
  high: [long, longer, longest, far, farther, farthest, further, furthest]
emissions:
  headers: [emissions, emission, co2, carbon, pollution, aqi, pm25, ghg]
  words: [emit, emits, carbon footprint, air quality]
  low: [clean, cleaner, cleanest, green, greener, greenest, eco friendly]
  high: [dirty, dirtier, dirtiest, polluting, polluted]
strength:
  headers: [strength, intensity, potency, magnitude, force, tensile, concentration]
  words: [how strong, how intense]
  low: [weak, weaker, weakest, mild, milder, mildest, gentle, gentler, gentlest]
  high: [strong, stronger, strongest, intense, potent, powerful, bold, bolder, boldest]
hardness:
  headers: [hardness, mohs, firmness]
  words: [how hard, how firm, how soft]
  low: [soft, softer, softest, plush]
  high: [hard, harder, hardest, firm, firmer, firmest]
alcohol:
  headers: [alcohol, abv, proof, alc]
  words: [how strong, alcohol content, percent]
  low: [weak, weaker, weakest, light, lighter, lightest]
  high: [strong, stronger, strongest, boozy, boozier, booziest, alcoholic, potent]
spiciness:
  headers: [spiciness, spice, spicy, heat, scoville, shu, chilli, chili]
  words: [how spicy, how hot, kick]
  low: [mild, milder, mildest, bland]
  high: [spicy, spicier, spiciest, hot, hotter, hottest, fiery]
sweetness:
  headers: [sweetness, sugar, sugars, brix]
  words: [how sweet]
  low: [dry, drier, driest, unsweetened]
  high: [sweet, sweeter, sweetest, sugary]
bitterness:
  headers: [bitterness, ibu]
  words: [how bitter]
  low: [smooth, smoother, smoothest, mellow]
  high: [bitter, hoppy, hoppier, hoppiest]
fat:
  headers: [fat, fats, lipids]
  words: [how fatty, fat content]
  low: [lean, leaner, leanest]
  high: [fatty, fattier, fattiest, greasy, greasier, greasiest]
salt:
  headers: [salt, sodium, salinity]
  words: [how salty]
  low: [unsalted]
  high: [salty, saltier, saltiest]
protein:
  headers: [protein, proteins]
  words: [protein content]
  low: [protein poor]
  high: [protein rich, protein packed]
caffeine:
  headers: [caffeine]
  words: [how strong, buzz]
  low: [decaf, weak, weaker, weakest]
  high: [caffeinated, strong, stronger, strongest]
brightness:
  headers: [brightness, lumens, nits, luminosity, lux, luminance]
  words: [how bright]
  low: [dim, dimmer, dimmest, faint, fainter, faintest, dark, darker, darkest]
  high: [bright, brighter, brightest, luminous, brilliant]
memory:
  headers: [memory, ram, mem, vram]
  words: [gigs, gigabytes, gb]
  low: [small, smaller, smallest]
  high: [big, bigger, biggest, large, larger, largest]
storage:
  headers: [storage, disk, ssd, hdd, drive, gb, tb]
  words: [space, disk space, hard drive, store, gigs, gigabytes, terabytes]
  low: [small, smaller, smallest]
  high: [big, bigger, biggest, large, larger, largest, roomy, roomiest]
battery:
  headers: [battery, mah, wh, endurance]
  words: [battery life, last, lasts, charge, on a charge, how long]
  low: [short, shorter, shortest]
  high: [long lasting, longer lasting, longest lasting, long, longer, longest]
screen:
  headers: [screen, display, diagonal, inches]
  words: [screen size, inch, how big]
  low: [small, smaller, smallest, compact]
  high: [big, bigger, biggest, large, larger, largest]
resolution:
  headers: [resolution, megapixels, mp, pixels, dpi, ppi]
  words: [how sharp, picture quality, definition]
  low: [blurry, grainy]
  high: [sharp, sharper, sharpest, crisp, crisper, crispest, detailed]
latency:
  headers: [latency, ping, lag, delay, wait, waiting, response]
  words: [how long, waiting time, queue, response time]
  low: [fast, faster, fastest, quick, quicker, quickest, responsive, punctual, prompt]
  high: [slow, slower, slowest, laggy, delayed, late]
stops:
  headers: [stops, layovers, transfers, changes, connections, stopovers]
  words: [stop, layover, change, transfer, connection, stopover]
  low: [direct, nonstop, non stop]
  high: [indirect, connecting]
floor:
  headers: [floor, storey, story, level, floors, storeys, stories]
  words: [which floor, what floor, how high up]
  low: [low, lower, lowest, bottom, downstairs]
  high: [high, higher, highest, top, upper, upstairs, high up]
bedrooms:
  headers: [bedrooms, bedroom, beds, bed, br, bdrm, rooms]
  words: [how many rooms, how many beds, bedroomed]
  low: [small, smaller, smallest]
  high: [big, bigger, biggest, large, larger, largest]
bathrooms:
  headers: [bathrooms, bathroom, baths, bath, ba, toilets, wc]
  words: [showers, restrooms, washrooms, loos]
pages:
  headers: [pages, page, pp, pagecount]
  words: [how long, how many pages, length]
  low: [short, shorter, shortest, thin, thinner, thinnest, slim, quick read]
  high: [long, longer, longest, thick, thicker, thickest, lengthy]
episodes:
  headers: [episodes, seasons, chapters, tracks, lessons, modules, sessions]
  words: [how long, parts, instalments, installments]
  low: [short, shorter, shortest]
  high: [long, longer, longest, longest running]
players:
  headers: [players, player, participants]
  words: [how many people, how many can play, people, play with]
servings:
  headers: [servings, serves, portions, yield]
  words: [how many people, feed, feeds, serve, makes]
discount:
  headers: [discount, reduction, rebate, saving, savings, markdown, promo]
  words: [percent off, on sale, deal, offer, save, reduced]
  low: [full price]
  high: [discounted, best deal, better deal, marked down]
interest:
  headers: [interest, apr, apy, aer, yield, coupon, rate]
  words: [interest rate, percent, pays, earns]
revenue:
  headers: [revenue, sales, turnover, gross, takings, receipts, arr, mrr, sold]
  words: [how much, bring in, brings in, brought in, earned, made, grossed, box office, sell, sells]
  low: [worst selling, lowest grossing]
  high: [best selling, top selling, bestseller, highest grossing, top grossing, successful]
profit:
  headers: [profit, margin, ebitda, surplus, return, returns, roi]
  words: [how profitable, bottom line, gain, gains, performance]
  low: [unprofitable, loss making, worst performing]
  high: [profitable, lucrative, best performing, top performing]
budget:
  headers: [budget, funding, funds, spend, spending, expenditure, grant, investment, expenses]
  words: [how much, cost, spent, funded, allocated, money]
  low: [cheap, cheaper, cheapest, underfunded]
  high: [expensive, costly, costlier, costliest, well funded, best funded]
value:
  headers: [value, worth, valuation, wealth, assets, gdp, balance, total, amount, amt]
  words: [how much, valued, net worth, market cap]
  low: [poor, poorer, poorest, small, smaller, smallest]
  high: [valuable, rich, richer, richest, wealthy, wealthier, wealthiest, big, bigger, biggest, large, larger, largest]
growth:
  headers: [growth, increase, yoy, cagr]
  words: [grow, grows, grew, growing, rise, trend]
  low: [slow growing, slowest growing, shrinking, declining]
  high: [fast growing, faster growing, fastest growing, booming]
deposit:
  headers: [deposit, bond, downpayment]
  words: [up front, upfront, down payment, put down]
tax:
  headers: [tax, vat, gst, duty, levy]
  words: [taxed, taxes]
warranty:
  headers: [warranty, guarantee]
  words: [covered, guaranteed, coverage, how long]
  low: [short, shorter, shortest]
  high: [long, longer, longest, extended]
lifespan:
  headers: [lifespan, longevity, lifetime, expectancy, durability]
  words: [how long, live, lives, life expectancy, last, lasts]
  low: [short lived, shorter lived, shortest lived]
  high: [long lived, longer lived, longest lived, durable, long lasting]
progress:
  headers: [progress, completion, complete, completed, done]
  words: [how far along, percent complete, finished]
  low: [behind, furthest behind, barely started]
  high: [ahead, furthest along, nearly done, almost done, almost finished]
reliability:
  headers: [reliability, uptime, punctuality, availability, sla]
  words: [how reliable, on time]
  low: [unreliable, flaky]
  high: [reliable, dependable, punctual]
accuracy:
  headers: [accuracy, precision]
  words: [how accurate, how precise]
  low: [inaccurate, imprecise]
  high: [accurate, precise, exact]
acceptance:
  headers: [acceptance, admit, admissions]
  words: [get in, get into, accepted, admitted]
  low: [selective, competitive, exclusive, hardest to get into]
  high: [easy to get into, easiest to get into]
humidity:
  headers: [humidity, moisture, rh]
  words: [how humid]
  low: [dry, drier, driest, arid]
  high: [humid, damp, damper, dampest, muggy, muggiest, moist]
rainfall:
  headers: [rainfall, rain, precipitation, precip]
  words: [how wet, rains, showers]
  low: [dry, drier, driest, arid]
  high: [wet, wetter, wettest, rainy, rainier, rainiest]
snowfall:
  headers: [snowfall, snow, snowpack]
  words: [snows, powder]
  low: [snowless]
  high: [snowy, snowier, snowiest]
wind:
  headers: [wind, gust, gusts, windspeed]
  words: [how windy, breeze]
  low: [calm, calmer, calmest, sheltered]
  high: [windy, windier, windiest, breezy, gusty]
sunlight:
  headers: [sun, sunlight, sunshine, light, exposure]
  words: [how sunny, how much light]
  low: [shade, shady, shadier, shadiest, cloudy, cloudier, cloudiest]
  high: [sunny, sunnier, sunniest, bright, brighter, brightest]
altitude:
  headers: [altitude, elevation, alt, elev, asl]
  words: [how high, above sea level, height]
  low: [low, lower, lowest, low lying]
  high: [high, higher, highest, tall, taller, tallest, elevated, lofty]
slope:
  headers: [slope, gradient, incline, ascent, climb, gain, steepness]
  words: [how steep, climbing, uphill]
  low: [flat, flatter, flattest, gentle, gentler, gentlest]
  high: [steep, steeper, steepest, hilly, hillier, hilliest]
frequency:
  headers: [frequency, freq, recurrence, cadence]
  words: [how often, how frequently, every, times a day, times a week]
  low: [rare, rarer, rarest, rarely, infrequent, seldom]
  high: [frequent, frequently, often, regular, common, commonest]
dose:
  headers: [dose, dosage, mg, mcg, strength]
  words: [how much, take, milligrams, how strong]
  low: [weak, weaker, weakest, mild, milder, mildest]
  high: [strong, stronger, strongest, potent]
points:
  headers: [points, pts, goals, runs, score, tries]
  words: [scored, scorer, scoring, tally]
  low: [worst, lowest scoring]
  high: [best, top scorer, top scoring, highest scoring, leading, prolific]
wins:
  headers: [wins, won, victories, titles, trophies, championships, medals, awards]
  words: [win, winning, winner, prizes, honours, honors]
  low: [unsuccessful]
  high: [successful, winningest, decorated, award winning]
losses:
  headers: [losses, lost, defeats]
  words: [lose, loses, losing, beaten]
employees:
  headers: [employees, staff, headcount, workforce, workers, fte, members, students, enrollment, enrolment]
  words: [how many people, employ, employs, work there, enrolled, how big]
  low: [small, smaller, smallest]
  high: [big, bigger, biggest, large, larger, largest]
credits:
  headers: [credits, credit, ects, units]
  words: [worth, credit hours, count for]
condition:
  headers: [condition, cond, wear]
  words: [what shape, what state, used, second hand]
maker:
  headers: [maker, manufacturer, brand, make, producer, mfr, mfg, vendor, supplier, publisher, developer, studio, label,
    winery, brewery, builder]
  words: [who makes, who made, made by, makes, manufactured, produced by, built by, published by, supplied by, supplies,
    company]
operator:
  headers: [operator, airline, carrier, provider, company, agency, network, courier]
  words: [who operates, who runs, operated by, run by, provided by, flown by, fly with, offered by]
employer:
  headers: [employer, company, organisation, organization, org, firm, institution]
  words: [work for, works for, works at, employed by, hiring]
job:
  headers: [job, role, position, title, occupation, profession, designation]
  words: [work as, works as, for a living, job title, plays as]
team:
  headers: [team, club, squad, side, franchise]
  words: [play for, plays for, playing for, signed to]
status:
  headers: [status, state, stage, phase, outcome, resolution]
  words: [progress, going on, happening with, stand, stands, update on]
colour:
  headers: [colour, color, col, shade, hue, colours, colors, finish]
  words: [coloured, colored, come in, comes in, tint]
material:
  headers: [material, fabric, composition, metal, materials, construction]
  words: [made of, made from, made out of, built from]
shape:
  headers: [shape, form]
  words: [shaped, look like]
language:
  headers: [language, lang, languages, locale, subtitles]
  words: [speak, speaks, spoken, speaking, written in, taught in, tongue]
nationality:
  headers: [nationality, citizenship, nation, country]
  words: [where from, come from, comes from, citizen, born in]
currency:
  headers: [currency, ccy, curr]
  words: [money, pay in, paid in, denominated]
email:
  headers: [email, mail]
  words: [e-mail, email address, write to, message, contact, reach, get in touch]
website:
  headers: [website, url, web, link, homepage, site, www]
  words: [web page, webpage, web address, online]
postcode:
  headers: [postcode, zip, zipcode, postal, pincode]
  words: [post code, zip code, postal code]
identifier:
  headers: [id, code, sku, ref, reference, isbn, serial, number, barcode, upc, ean]
  words: [identifier, reference number, serial number, part number]
room:
  headers: [room, hall, gate, platform, building, terminal, aisle, shelf, ward, bay, desk]
  words: [where, which room, held in, kept, stored]
opening_hours:
  headers: [hours, opening, times, schedule, timetable]
  words: [when, open, opening hours, opening times, business hours, what time]
description:
  headers: [description, desc, summary, details, notes, about, overview, synopsis, plot, info, bio, comments, remarks,
    abstract]
  words: [describe, tell me about, what is it about, information, more about, story]
features:
  headers: [features, amenities, facilities, tags, extras, equipment, services, options, perks, benefits, highlights]
  words: [come with, comes with, include, includes, included, offer, offers, equipped]
ingredients:
  headers: [ingredients, ingredient, contents, toppings, allergens, components]
  words: [contain, contains, made with, what is in, what's in, allergic, allergy]
requirements:
  headers: [requirements, prerequisites, prerequisite, prereq, eligibility, qualifications, skills]
  words: [need, needs, require, requires, required, qualify, eligible]
department:
  headers: [department, dept, division, unit, team, faculty, section]
  words: [work in, works in, belong to, belongs to]
industry:
  headers: [industry, sector, vertical, market]
  words: [line of business, field, business]
subject:
  headers: [subject, topic, field, discipline, theme, major]
  words: [about, cover, covers, study, studies, deals with]
cuisine:
  headers: [cuisine, food, kitchen, cooking]
  words: [serve, serves, serving, eat, kind of food, type of food, dishes, menu]
diet:
  headers: [diet, dietary, feeding, prey]
  words: [eat, eats, feed on, feeds on]
cast:
  headers: [cast, actor, actors, actress, starring, star, stars, lead]
  words: [who is in, who's in, featuring, acted, acts, plays in, starred, appears in]
director:
  headers: [director, directors, filmmaker, dir]
  words: [directed, directed by, who directed, directs, made by]
artist:
  headers: [artist, band, singer, performer, musician, composer, painter, sculptor]
  words: [who, sings, sang, sung by, performed by, performs, painted, painted by, composed, recorded by]
specialty:
  headers: [specialty, speciality, specialisation, specialization, specialism, expertise, focus]
  words: [specialise, specialize, specialises, specializes, specialist, expert in, treats, field]
gender:
  headers: [gender, sex]
  words: [male or female, boy or girl, man or woman]
breed:
  headers: [breed, species, variety, cultivar, strain, grape, varietal]
  words: [what kind, what sort, kind of, type of]
habitat:
  headers: [habitat, biome, environment, ecosystem, terrain]
  words: [where, live, lives, found, native, grows]
weekday:
  headers: [weekday, day, days, dow]
  words: [when, what day, which day, day of the week]
season:
  headers: [season, month, months, semester, quarter, term]
  words: [when, time of year, what month, which month, in season]
fuel:
  headers: [fuel, powertrain, propulsion, engine]
  words: [run on, runs on, powered by, powered]
transmission:
  headers: [transmission, gearbox, trans]
  words: [gears, shift, manual or automatic]
platform:
  headers: [platform, os, system, console, compatibility]
  words: [run on, runs on, works on, works with, compatible, operating system, available on]
payment:
  headers: [payment, payments, tender]
  words: [pay by, pay with, paid by, paid with, accept, accepts, payment method]
audience:
  headers: [audience, certificate, certification, mpaa, esrb, pegi]
  words: [suitable for, aimed at, meant for, age rating, appropriate for]
purpose:
  headers: [purpose, use, uses, usage, indication, application, function]
  words: [used for, good for, what is it for, treats, helps with]
pets:
  headers: [pets, pet, dogs, dog, cats, animals]
  words: [pet friendly, dog friendly, pets allowed, dogs allowed, bring my dog, bring my cat, puppy]
children:
  headers: [children, kids, kid, child, family]
  words: [kid friendly, child friendly, family friendly, families, toddler, toddlers, little ones, my son, my daughter,
    baby]
parking:
  headers: [parking, garage, carpark, driveway]
  words: [park, car park, parking lot, parking space, leave my car, park my car]
wifi:
  headers: [wifi, internet, wlan, broadband, wireless]
  words: [wi-fi, get online, internet access, connection, hotspot]
accessibility:
  headers: [accessible, accessibility, wheelchair, disabled, ada, stepfree]
  words: [step free, wheelchair access, disabled access, disability, handicap, barrier free, ramp, reduced mobility]
outdoor:
  headers: [outdoor, outdoors, outside, terrace, patio]
  words: [open air, al fresco, alfresco, sit outside, outdoor seating]
indoor:
  headers: [indoor, indoors, covered]
  words: [inside, under cover, roofed]
vegetarian:
  headers: [vegetarian, veggie, veg, meatless]
  words: [meat free, no meat, without meat]
vegan:
  headers: [vegan]
  words: [plant based, no animal products]
gluten_free:
  headers: [gluten, glutenfree, gf]
  words: [gluten free, coeliac, celiac, no gluten, without gluten]
organic:
  headers: [organic, bio]
  words: [organically grown, pesticide free]
online:
  headers: [online, remote, virtual, wfh]
  words: [remotely, virtually, from home, work from home, distance learning, over video, telehealth]
in_stock:
  headers: [stock, instock, available, availability, stocked]
  words: [in stock, on hand, on the shelf, ready to ship, have any]
furnished:
  headers: [furnished, furniture]
  words: [with furniture, furnishings]
free:
  headers: [free, complimentary]
  words: [free of charge, no charge, no cost, for free, gratis, without paying]
smoking:
  headers: [smoking, smoker, smokers]
  words: [smoke, cigarette, cigarettes, smoking allowed]
refundable:
  headers: [refundable, refund, cancellation, cancellable, returnable]
  words: [money back, cancel, free cancellation, return it]
delivery:
  headers: [delivery, delivers, shipping]
  words: [deliver, delivered, ship, ships, to my door, order in]
takeaway:
  headers: [takeaway, takeout, carryout]
  words: [take away, take out, to go, carry out]
reservation:
  headers: [reservation, reservations, booking, bookable, appointment]
  words: [book, reserve, book ahead, in advance]
waterproof:
  headers: [waterproof, waterproofing, weatherproof, ipx]
  words: [water resistant, rainproof, watertight, get wet, in the rain, underwater]
wireless:
  headers: [wireless, bluetooth, cordless]
  words: [no cable, no wires, cable free]
breakfast:
  headers: [breakfast]
  words: [morning meal, breakfast included, bed and breakfast]
pool:
  headers: [pool, swimming]
  words: [swim, swimming pool, take a dip]
gym:
  headers: [gym, fitness]
  words: [work out, workout, exercise, fitness centre, fitness center]
air_conditioning:
  headers: [ac, aircon, conditioning, cooling]
  words: [air conditioning, air conditioned, air con, climate control]
lift:
  headers: [lift, elevator]
  words: [no stairs, without stairs]
garden:
  headers: [garden, yard, backyard, balcony]
  words: [outdoor space, outside space, lawn]
laundry:
  headers: [laundry, washer, dryer]
  words: [washing machine, wash clothes]
prescription:
  headers: [prescription, rx]
  words: [prescribed, doctor's note]
vaccinated:
  headers: [vaccinated, vaccination, vaccines, immunised, immunized]
  words: [shots, jabs, inoculated]
neutered:
  headers: [neutered, spayed, sterilised, sterilized]
  words: [fixed, desexed, castrated]
toxic:
  headers: [toxic, toxicity, poisonous, venomous]
  words: [poison, harmful, dangerous]
certified:
  headers: [certified, certificate, accredited, licensed, verified]
  words: [qualified, certification, approved, diploma]
active:
  headers: [active, enabled, current, operational]
  words: [in use, in service, still running, working]
insurance:
  headers: [insurance, insured, insurer]
  words: [covered, cover, coverage]
multiplayer:
  headers: [multiplayer, coop]
  words: [co-op, play with friends, play together]
