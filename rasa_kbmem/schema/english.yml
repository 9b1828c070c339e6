# General English, for reading tables and messages. Everything is in lower case.

# With a few other languages' words, or a user's 'nein' would be taken for a value to look for.
"yes": ["true", "yes", ja, oui, sí, sì, sim, да]
"no": ["false", "no", nein, nee, non, não, нет]

# What spreadsheets and exports write where a number, a date or a time is missing.
no_value: ["-", "–", "—", "?", n/a, na, "#n/a", nan, "null", none, unknown, "\\n",
           "#div/0!", "#value!", "#ref!", "#name?", "#num!"]
# The first cell of a row that adds up the others.
totals: [total, "total:", totals, grand total, subtotal, sum]

more_than: "more than {:,}"
months: [january, february, march, april, may, june, july, august, september, october, november, december]
weekdays: [monday, tuesday, wednesday, thursday, friday, saturday, sunday]
times: {noon: "12:00", midday: "12:00", midnight: "00:00"}

articles: [a, an, the]
# Between two values, one of these makes a list of them,
conjunctions: [or, and, nor, "&"]
# and any of these may stand beside it.
fillers: [a, an, the, in, at, "on", to, from, with, by, for, maybe, perhaps, else, also]

# For each quantity, its units: the size in the first unit, and then other spellings.
units:
  mass:
    g: [1, gram, grams]
    mg: [0.001]
    kg: [1000, kgs, kilo, kilos, kilogram, kilograms]
    t: [1000000, tonne, tonnes]
    oz: [28.349523125, ounce, ounces]
    lb: [453.59237, lbs, pound, pounds]
  length:
    m: [1, metre, metres, meter, meters]
    mm: [0.001, millimetres, millimeters]
    cm: [0.01, centimetres, centimeters]
    km: [1000, kilometre, kilometres, kilometer, kilometers]
    inch: [0.0254, inches, "\"", "”", "′′"]
    ft: [0.3048, foot, feet]
    yd: [0.9144, yard, yards]
    mi: [1609.344, mile, miles]
  area:
    m2: [1, sqm, sq m]
    sqft: [0.09290304, sq ft, ft2]
    ha: [10000, hectare, hectares]
    acre: [4046.8564224, acres]
  volume:
    l: [1, litre, litres, liter, liters]
    ml: [0.001]
    cl: [0.01]
  duration:
    min: [1, mins, minute, minutes, m]
    s: [0.016666666666666666, sec, secs, second, seconds]
    h: [60, hr, hrs, hour, hours]
    day: [1440, days]
    week: [10080, weeks, wk, wks]
    month: [43830, months]
    year: [525960, years, yr, yrs]
  data:
    gb: [1, gig, gigs, gigabyte, gigabytes]
    kb: [0.000001]
    mb: [0.001, megabytes]
    tb: [1000, terabyte, terabytes]
  power:
    w: [1, watt, watts]
    kw: [1000]
  energy:
    kwh: [1]
    wh: [0.001]
  frequency:
    hz: [1]
    mhz: [1000000]
    ghz: [1000000000]
  speed:
    km/h: [1, kph, kmh]
    mph: [1.609344]
  voltage: {v: [1, volt, volts]}
  charge: {mah: [1]}
  calories: {kcal: [1, cal, calories]}
  celsius: {°c: [1]}
  fahrenheit: {°f: [1]}
  share: {"%": [1, percent]}

currencies:
  gbp: [£, pound, pounds, quid]
  eur: [€, euro, euros]
  usd: [$, us$, dollar, dollars, bucks]
  jpy: [¥, yen]
  inr: [₹, rs, rs., rupees]
  aud: [a$]
  cad: [c$]
  brl: [r$]
  krw: [₩]
  rub: [₽]
  try: [₺]
  chf: []
  cny: [yuan]
  pln: [zł]
  sek: []
  nok: []
  dkk: []
  kr: []

# What the last word of a header says about its column.
headers:
  name: [name, title, label]
  number: [number, "no", nr, num, ref, reference]
  code: [id, code, sku]
  key: [id, key, fk, ref, uuid]
  first_name: [first_name, firstname, given_name, forename, first]
  last_name: [last_name, lastname, family_name, surname, last]
  tags: [tags, features, amenities, extras, facilities, genres, keywords, languages, sizes, skills, colours, colors]
  # These tell something of a row, but seldom name it.
  attribute: [address, area, author, brand, category, city, color, colour, comment, comments, country, customer,
              description, email, kind, location, mail, note, notes, owner, phone, region, state, status, street,
              summary, town, type, url, user, username, website]
  # A column is not read if its header has one of these, is one of the second kind, or ends in one of the third.
  secret: [password, passwd, pwd, passphrase, passcode, pass_hash, pw_hash, pin_hash, api_key, apikey, access_key,
           private_key, secret_key, api_token, access_token, auth_token, refresh_token, reset_token, session_token,
           session_id, session_key, security_answer, secret_answer, recovery_code, recovery_codes, otp, totp, mfa_seed,
           cvv, cvc, card_number, credit_card, ssn, social_security]
  whole_secret: [pin, pw, secret, card_pin, user_pin]
  secret_endings: [password, passwordhash, secretkey, privatekey, _secret]
  # These have plain meanings too, so they count only where the cells look like keys.
  perhaps_secret: [token, secret, credential, hash, salt, pass, pw]
