"""How well the models do on the programme's own decisions, and what they have learnt."""
