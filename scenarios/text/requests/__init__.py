"""Tells a question or a request from a remark, by its grammar. No model is called."""

from scenarios.text.requests.exchanges import Exchange, accepts_an_offer, answers_the_bot, has_open_request
from scenarios.text.requests.speech_acts import is_question, is_request

__all__ = ["Exchange", "accepts_an_offer", "answers_the_bot", "has_open_request", "is_question", "is_request"]
