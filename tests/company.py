"""A shop with users' orders, and a clinic whose tables point to each other."""

SHOP = {
    "customers": (
        "id VARCHAR(20) PRIMARY KEY, name VARCHAR(40), email VARCHAR(40), password_hash VARCHAR(80)",
        [
            ("u1", "Alice Marsh", "alice@example.org", "$2b$12$first"),
            ("u2", "Bruno Keel", "bruno@example.org", "$2b$12$second"),
            ("u3", "Carla Dunn", "carla@example.org", "$2b$12$third"),
        ],
    ),
    "orders": (
        "order_number INT PRIMARY KEY, customer VARCHAR(20), status VARCHAR(20), carrier VARCHAR(20), "
        "total INT, placed DATE, FOREIGN KEY (customer) REFERENCES customers (id)",
        [
            (10441, "u1", "shipped", "Zephyr", 40, "2026-11-02"),
            (10442, "u2", "packing", "Albatross", 75, "2026-11-20"),
            (10443, "u1", "delivered", "Zephyr", 12, "2026-10-15"),
            (10444, "u3", "returned", "Quokka", 980, "2026-12-01"),
        ],
    ),
    "items": (
        "id INT PRIMARY KEY, order_id INT, product VARCHAR(40), quantity INT, "
        "FOREIGN KEY (order_id) REFERENCES orders (order_number)",
        [
            (1, 10441, "Brass Lantern", 1),
            (2, 10442, "Velvet Cushion", 3),
            (3, 10443, "Garden Twine", 2),
            (4, 10444, "Walnut Wardrobe", 1),
        ],
    ),
}
CLINIC = {
    "hospitals": (
        "id INT PRIMARY KEY, name VARCHAR(40), city VARCHAR(40)",
        [(1, "Saint Brannock", "Leeds"), (2, "Fairhaven", "Bristol")],
    ),
    "departments": (
        "id INT PRIMARY KEY, name VARCHAR(40), floor INT, phone VARCHAR(20), hospital_id INT, "
        "FOREIGN KEY (hospital_id) REFERENCES hospitals (id)",
        [
            (1, "Cardiology", 2, "0113 496 0001", 1),
            (2, "Dermatology", 5, "0117 496 0002", 2),
            (3, "Neurology", 3, "0113 496 0003", 1),
        ],
    ),
    "doctors": (
        "id INT PRIMARY KEY, name VARCHAR(40), fee INT, phone VARCHAR(20), evenings BOOLEAN, "
        "department_id INT, FOREIGN KEY (department_id) REFERENCES departments (id)",
        [
            (1, "Dr Ines Okoro", 90, "07700 900001", True, 1),
            (2, "Dr Maya Lindqvist", 70, "07700 900002", False, 2),
            (3, "Dr Tom Varga", 110, "07700 900003", True, 3),
            (4, "Dr Dev Marlo", 60, "07700 900004", True, 2),
            (5, "Dr Ruth Abara", 80, "07700 900005", False, None),
        ],
    ),
}


def install(database, tables):
    """Returns the tables' names, each before those that it points to."""
    database.drop(*reversed(tables))
    for name, (columns, rows) in tables.items():
        database.create(name, columns, rows)
    return list(reversed(tables))


def records(tables):
    """As a JSON file has them."""
    return {
        name: [
            dict(zip((part.split()[0] for part in columns.split(", ")), row, strict=False)) for row in rows
        ]
        for name, (columns, rows) in tables.items()
    }
