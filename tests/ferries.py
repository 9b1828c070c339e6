"""A bot that has one or two stories for each kind of query, and requests with values that no story has."""

from tests.bots import ANY_SLOT, small_bot, story

KB = """
    name,port,leaves,day,fare,crossing,extras
    Albatross,Dover,06:15,3 Mar 2025,€40,90 min,cafe; wifi
    Bittern,Hull,07:30,3 Mar 2025,€85,11 h,cabins; cafe; cinema
    Curlew,Poole,9:45 AM,5 Mar 2025,€55,4 h,wifi
    Dunlin,Dover,12:00,8 Mar 2025,€25,100 min,lounge; cafe
    Egret,Oban,2:30 PM,8 Mar 2025,€9,45 min,kennels
    Fulmar,Hull,18:30,12 Mar 2025,€70,12 h,cabins; wifi; kennels
    Gannet,Poole,21:00,14 Mar 2025,POA,6 h,cabins; lounge
    Heron,Larne,10:20,20 Mar 2025,€32,2 h,cinema; wifi; lounge
    Ibis,Oban,16:05,2 Apr 2025,€12,50 min,cafe
    """
RESPONSES = {
    "utter_offer": "{kb_name} at {kb_leaves} for {kb_fare}.",
    "utter_count": "There are {kbmem_number}.",
    "utter_total": "Together they cost {kbmem_number}.",
    "utter_mean": "On average {kbmem_number}.",
    "utter_none": "Nothing.",
}
TAUGHT = [
    ("a ferry from Dover", {"port": "Dover"}, "Albatross"),
    ("find me one from Hull", {"port": "Hull"}, "Bittern"),
    ("a ferry from Dover or Hull", {"port": ["Dover", "Hull"]}, "Albatross"),
    ("any port but Dover", {"port": {"ne": "Dover"}}, "Bittern"),
    ("a ferry from neither Dover nor Hull", {"port": {"ne": ["Dover", "Hull"]}}, "Curlew"),
    ("a fare between 50 and 60", {"fare": {"gte": 50, "lte": 60}}, "Curlew"),
    ("a ferry under €30", {"fare": {"lt": 30}}, "Dunlin"),
    ("a crossing under 60 min", {"crossing": {"lt": "60 min"}}, "Egret"),
    ("a ferry after 07:00", {"leaves": {"gt": "07:00"}}, "Bittern"),
    ("one from Hull before 8 am", {"port": "Hull", "leaves": {"lt": "08:00"}}, "Bittern"),
    ("a ferry on 5 March 2025", {"day": "2025-03-05"}, "Curlew"),
    ("one after 8 March 2025", {"day": {"gt": "2025-03-08"}}, "Fulmar"),
    ("a ferry with a cafe", {"extras": {"has": "cafe"}}, "Albatross"),
    ("one with a lounge", {"extras": {"has": "lounge"}}, "Dunlin"),
    ("one without a cafe", {"extras": {"lacks": "cafe"}}, "Curlew"),
    ("one with wifi and without a cafe", {"extras": {"has": "wifi", "lacks": "cafe"}}, "Curlew"),
    ("the cheapest from Dover", {"port": "Dover", "_order": {"fare": "asc"}}, "Dunlin"),
    ("how many from Dover", {"port": "Dover", "_count": True}, "utter_count"),
    ("the total fare from Hull", {"port": "Hull", "_sum": "fare"}, "utter_total"),
    ("the average fare from Dover", {"port": "Dover", "_mean": "fare"}, "utter_mean"),
    ("a ferry from Dover after 22:00", {"port": "Dover", "leaves": {"gt": "22:00"}}, "utter_none"),
]
# The messages, the query that the last one makes, and its reply.
REQUESTS = [
    (["a ferry from Oban or Larne"], {"port": ["Oban", "Larne"]}, "Egret at 2:30 PM for €9."),
    (["Larne, Poole or Oban"], {"port": ["Larne", "Poole", "Oban"]}, "Curlew"),
    (["any port but Poole"], {"port": {"ne": "Poole"}}, "Albatross"),
    (["neither Oban nor Larne"], {"port": {"ne": ["Oban", "Larne"]}}, "Albatross"),
    (["a fare between 10 and 26"], {"fare": {"gte": 10, "lte": 26}}, "Dunlin"),
    (["a ferry from Oban under €10"], {"port": "Oban", "fare": {"lt": 10}}, "Egret"),
    (["a crossing under 120 minutes"], {"crossing": {"lt": 2}}, "Albatross"),
    (["a ferry after 5pm"], {"leaves": {"gt": "17:00"}}, "Fulmar"),
    (["one from Poole before 10:00"], {"port": "Poole", "leaves": {"lt": "10:00"}}, "Curlew"),
    (["a ferry after 10:00 and before 13:00"], {"leaves": {"gt": "10:00", "lt": "13:00"}}, "Dunlin"),
    (["a ferry on 2025-03-14"], {"day": "2025-03-14"}, "Gannet at 21:00 for POA."),
    (["a ferry on April 2nd"], {"day": "2025-04-02"}, "Ibis"),
    (["a ferry after 12 March 2025"], {"day": {"gt": "2025-03-12"}}, "Gannet"),
    (["a ferry with kennels"], {"extras": {"has": "kennels"}}, "Egret"),
    (["a ferry with cabins and wifi"], {"extras": {"has": ["cabins", "wifi"]}}, "Fulmar"),
    (["one without wifi"], {"extras": {"lacks": "wifi"}}, "Bittern"),
    (["one with cabins without a cinema"], {"extras": {"has": "cabins", "lacks": "cinema"}}, "Fulmar"),
    (["the cheapest from Hull"], {"port": "Hull", "_order": {"fare": "asc"}}, "Fulmar"),
    (["the cheapest with wifi"], {"extras": {"has": "wifi"}, "_order": {"fare": "asc"}}, "Heron"),
    (["how many from Larne"], {"port": "Larne", "_count": True}, "There are 1."),
    (["how many with wifi"], {"extras": {"has": "wifi"}, "_count": True}, "There are 4."),
    (["the total fare from Oban"], {"port": "Oban", "_sum": "fare"}, "Together they cost €21."),
    (["the average fare from Oban"], {"port": "Oban", "_mean": "fare"}, "On average €10.50."),
    (["a ferry from Larne after 11:00"], {"port": "Larne", "leaves": {"gt": "11:00"}}, "Nothing."),
    (["any port but Hull", "with cabins"], {"port": {"ne": "Hull"}, "extras": {"has": "cabins"}}, "Gannet"),
    (["a ferry with cabins", "with kennels"], {"extras": {"has": ["cabins", "kennels"]}}, "Fulmar"),
    (["Oban or Poole", "after 15:00"], {"port": ["Oban", "Poole"], "leaves": {"gt": "15:00"}}, "Gannet"),
]


def ferries(folder, **options):
    def turns(text, query, reply):
        offer = [reply] if reply.startswith("utter_") else [{"kb_name": reply}, "utter_offer"]
        return [text, {"kbmem_query": query}, "utter_kb_query", *offer]

    narrowed = turns("with a lounge", {"port": "Dover", "extras": {"has": "lounge"}}, "Dunlin")
    stories = [*(story(*turns(*each)) for each in TAUGHT), story(*turns(*TAUGHT[0]), *narrowed)]
    return small_bot(folder, stories, RESPONSES, KB, domain={"slots": {"kbmem_number": ANY_SLOT}}, **options)
