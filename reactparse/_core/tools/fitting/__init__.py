"""From a call's input, as the model wrote it, to the arguments that its tool takes."""
