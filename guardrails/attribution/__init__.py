"""Who a reply says said something in a group, and who really did."""
