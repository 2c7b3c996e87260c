"""Around the screens: the sign-in gate, and start-up and shut-down."""
