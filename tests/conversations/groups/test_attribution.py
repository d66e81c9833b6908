"""A wrong credit in live traffic."""

from conversations.models import Finding


def test_a_wrong_credit_is_held_and_corrected_however_old_the_message(group):
    group.writes("u1", "Perdi uma toalha azul no vestiário", name="Ana Souza")
    group.writes("u2", "Alguém quer jogar tênis?", name="Bruno")
    for _ in range(45):
        group.writes("u3", "kkkk", name="Davi")
    group.asks("u4", "o que eu perdi da conversa?", name="Carla")

    group.reply("O Bruno disse que perdeu uma toalha azul.")
    assert group.heard() == []
    assert 'a message from "Ana Souza"' in group.turn["correction"]
    assert list(Finding.objects.values_list("guard", "code")) == [("attribution", "wrong_speaker")]

    group.reply("A Ana disse que perdeu uma toalha azul.")
    assert group.heard() == ["A Ana disse que perdeu uma toalha azul."]
