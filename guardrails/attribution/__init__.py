"""Attribution in group chats: to whom a reply attributes words, and who really wrote them."""
