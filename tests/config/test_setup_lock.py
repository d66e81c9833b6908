import threading

from config.setup_lock import setup_lock


def test_a_second_starter_waits_for_the_first(db):
    second_is_in = threading.Event()

    def start_second():
        with setup_lock():
            second_is_in.set()

    with setup_lock():
        threading.Thread(target=start_second, daemon=True).start()
        assert not second_is_in.wait(0.6)
    assert second_is_in.wait(30)
