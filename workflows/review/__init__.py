"""What the deciding screens are sent, and what they send back."""
