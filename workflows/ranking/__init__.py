"""The breeder index: training data, the ranking in the background, and its reasons."""
