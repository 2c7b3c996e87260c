"""Cross plans: which parents to cross, predicted and chosen to the breeder's own taste."""
