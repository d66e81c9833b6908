import pytest
from django.core.exceptions import ValidationError

from conversations.models import Label


@pytest.mark.django_db
def test_invisible_characters_alone_make_no_label():
    with pytest.raises(ValidationError, match="A label needs"):
        Label(name="\u200b").clean()
