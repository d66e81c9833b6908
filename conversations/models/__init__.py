from conversations.models.agent import Agent
from conversations.models.alarm import Alarm
from conversations.models.captain import CaptainCallback, CaptainDispatch
from conversations.models.chatwoot import ChatwootConversation
from conversations.models.contact_alias import ContactAlias
from conversations.models.contact_detail import ContactDetail
from conversations.models.conversation import Contact, Conversation, StateChange, TriageReason, Trial
from conversations.models.delivery import Delivery
from conversations.models.experiment import Arm, Assignment, Experiment, ExperimentChange
from conversations.models.inbox import Inbox
from conversations.models.inbox_limit import ApiKeyLimit, InboxLimit
from conversations.models.label import ConversationLabel, Label
from conversations.models.message import Message, MessageFile
from conversations.models.phone_message import PhoneMessage
from conversations.models.prompt import PromptPiece
from conversations.models.scheduled_message import ScheduledMessage
from conversations.models.speaker import NameWord, Speaker, Statement, Topic
from conversations.models.token_count import TokenCount
from conversations.models.turn import Attempt, Finding, ToolCall, Turn
from conversations.models.webhook_status import StoredWebhook, WebhookStatus

__all__ = [
    "Agent",
    "Alarm",
    "ApiKeyLimit",
    "Arm",
    "Assignment",
    "Attempt",
    "CaptainCallback",
    "CaptainDispatch",
    "ChatwootConversation",
    "Contact",
    "ContactAlias",
    "ContactDetail",
    "Conversation",
    "ConversationLabel",
    "Delivery",
    "Experiment",
    "ExperimentChange",
    "Finding",
    "Inbox",
    "InboxLimit",
    "Label",
    "Message",
    "MessageFile",
    "NameWord",
    "PhoneMessage",
    "PromptPiece",
    "ScheduledMessage",
    "Speaker",
    "StateChange",
    "Statement",
    "StoredWebhook",
    "TokenCount",
    "ToolCall",
    "Topic",
    "TriageReason",
    "Trial",
    "Turn",
    "WebhookStatus",
]
