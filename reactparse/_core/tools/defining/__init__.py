"""From a function, a class or another library's object to a `Tool` with a JSON Schema."""
