"""The one judgement of what a server sent, which every adapter calls."""
