"""Tables, typed columns, values and queries, as plain data."""
