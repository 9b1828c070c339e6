"""The default generator, which writes type tokens and fills them from rows."""
