"""What the connection tests and `roteiro doctor` share: results, advice on failed calls, and the public address."""
