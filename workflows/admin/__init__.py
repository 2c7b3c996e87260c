"""People, sign-in, backups and archives."""
