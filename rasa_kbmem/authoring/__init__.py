"""Help with writing a bot: a starter project, and a check of an existing one."""
