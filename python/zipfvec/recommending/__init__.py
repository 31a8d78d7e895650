"""The parts of a Recommender: histories, counted pairs, tags, and the score that blends them."""
