"""From what went wrong to a tested change: causes, proposals and replays."""
