"""A belief tracker, which learns from stories how each message changes the open queries."""
