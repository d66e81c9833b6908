"""Tools that act on a conversation, and the one gateway through which every call passes."""
