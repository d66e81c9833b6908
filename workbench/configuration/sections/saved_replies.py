from workbench.configuration.sections.base import Section
from workbench.models.saved_reply import SavedReply


class SavedReplies(Section[SavedReply]):
    """Leaving `inbox` out means every inbox."""

    name = "saved_replies"
    model = SavedReply
