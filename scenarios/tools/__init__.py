"""Tools, apart from what needs a conversation: the gateway and the built-in ones are in `conversations.tools`."""
