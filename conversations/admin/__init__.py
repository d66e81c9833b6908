from conversations.admin import agents, alarms, contacts, conversations, inboxes, labels, messages, turns

__all__ = ["agents", "alarms", "contacts", "conversations", "inboxes", "labels", "messages", "turns"]
