"""Tables, queries and the entity matcher."""
