"""What each pair of parents would give, and which crosses to make."""
