"""Why an attachment was not kept, or not transcribed."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class FileProblem(models.TextChoices):
    """Agents get the value, as `file_error`."""

    TOO_LARGE = "too_large", _("The file is too large.")
    REFUSED_TYPE = "refused_type", _("This type of file is not accepted.")
    NOT_FETCHED = "not_fetched", _("The file could not be fetched.")
    TOO_MANY = "too_many", _("The message has too many files.")
    OVER_QUOTA = "over_quota", _("This inbox has reached its daily limit for files.")
    STORAGE_FAILED = "storage_failed", _("The file storage was full, or not working.")


class TranscriptProblem(models.TextChoices):
    """Agents get the value, as `transcript_error`."""

    NOT_SET_UP = "not_set_up", _("No model provider is set up to transcribe.")
    NOT_FETCHED = "not_fetched", _("The file could not be fetched.")
    UNKNOWN_FORMAT = "unknown_format", _("The file is not in a known audio format.")
    TOO_LARGE = "too_large", _("It is too long.")
    NO_SPEECH = "no_speech", _("No words were heard in it.")
    OVER_BUDGET = "over_budget", _("The bot had reached its daily limit.")
    FAILED = "failed", _("The transcription service failed.")


class FileNotKept(Exception):
    def __init__(self, problem: FileProblem, *, may_pass: bool = False, retry_after: float = 0) -> None:
        super().__init__(problem.value)
        self.problem, self.may_pass, self.retry_after = problem, may_pass, retry_after


class NotTranscribed(Exception):
    def __init__(self, problem: TranscriptProblem) -> None:
        super().__init__(problem.value)
        self.problem = problem
