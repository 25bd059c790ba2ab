"""The chain of readers, the judgement of what they found, and the strict stage."""
