"""The parts of the pages that predict from plots and validate the predictions."""
