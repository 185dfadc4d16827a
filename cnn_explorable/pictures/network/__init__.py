"""The parts of a network, as pictures."""
