"""The models that check the meaning of replies: choosing them, examining them and calling them."""
