"""Reading and writing the tables. Each function takes a connection, and gives named, typed fields."""
