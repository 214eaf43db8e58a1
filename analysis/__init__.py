"""Tables and figures about plugins, for the app and for notebooks."""
